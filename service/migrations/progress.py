"""Telling how far a long step has got, in lines that suit a terminal and a log alike."""

import time
from collections.abc import Callable

Say = Callable[[str], None]
_SECONDS_BETWEEN_LINES = 2


class Progress:
    """A count of the events that one step has been through."""

    def __init__(self, say: Say, step: str, total: int) -> None:
        self._say = say
        self._step = step
        self._total = total
        self._done = 0
        self._tell()

    def add(self, events: int) -> None:
        self._done += events
        if self._done == self._total or time.monotonic() >= self._next_line:
            self._tell()

    def _tell(self) -> None:
        self._say(f"{self._step}: {self._done:,} of {self._total:,} events.")
        self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
