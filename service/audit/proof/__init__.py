"""Checking the proof of one round."""
