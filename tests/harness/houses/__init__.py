"""Dishonest houses, played against basic strategy on the real rules. See docs/trust.md."""
