"""Measuring the odds, by playing the real rules many times."""
