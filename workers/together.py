"""Doing several things at once, so that their waits for Redis overlap and they share an fsync."""

from collections.abc import Callable, Iterable
from typing import Any

from gevent.pool import Pool

_AT_ONCE = 32


def together(work: Callable[..., None], arguments: Iterable[tuple[Any, ...]]) -> None:
    """Call `work` with each of the arguments, several at a time.

    Every call is made, and then the first failure is raised. Failures are caught in their
    greenlets, since gevent would print them.
    """

    def attempt(each: tuple[Any, ...]) -> Exception | None:
        try:
            work(*each)
        except Exception as error:
            return error
        return None

    for failure in Pool(_AT_ONCE).map(attempt, arguments):
        if failure:
            raise failure
