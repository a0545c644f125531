"""The errors that reading or checking a log can raise."""

from typing import Literal

Check = Literal[
    "format", "chain", "receipt", "conduct", "rules", "cards", "chips", "fork", "signature"
]


class Unreadable(Exception):
    """The input is not a log that this release can judge."""

    def __init__(self, line: int, detail: str) -> None:
        super().__init__(detail)
        self.line = line
        self.detail = detail


class Unsound(Exception):
    """The event at `seq` is not what a true log would have there."""

    def __init__(self, seq: int, check: Check, detail: str) -> None:
        super().__init__(detail)
        self.seq = seq
        self.check: Check = check
        self.detail = detail


class Unattested(Exception):
    """The log or a receipt lacks the house's signature, so it proves nothing against the house."""
