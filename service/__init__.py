"""Vingtun: a blackjack backend that can prove every round."""
