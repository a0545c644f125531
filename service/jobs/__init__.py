"""Slow work that is safe to repeat. What is to be done is in our own keys; RQ only runs it."""
