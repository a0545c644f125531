"""Computed play for both roles of the private game. See docs/private-strategy.md."""

from service.bots.rotating_bank.choices import choose

__all__ = ["choose"]
