"""Reading part of a sorted set whose members sort as text, and may begin with a time."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from service.store.connection import Client

TIME_DIGITS = 13
_LATEST = 10**TIME_DIGITS - 1
_PAGE = 200
# Of each of many runs, most of which a page of their merge will hardly touch.
_FIRST_PAGE = 20


class Period(NamedTuple):
    """The times from `since` to just before `until`."""

    since: int = 0
    until: int = _LATEST

    def holds(self, millis: int) -> bool:
        return self.since <= millis < self.until


def sortable(millis: int) -> str:
    """A time as text that sorts in order. One that is out of range becomes the nearest in range."""
    return f"{min(max(millis, 0), _LATEST):0{TIME_DIGITS}}"


def members_between(client: Client, key: str, low: str, high: str) -> Iterator[str]:
    """The members from `low` to just before `high`, fetched as they are wanted."""
    start = f"[{low}".encode()
    while page := client.zrangebylex(key, start, f"({high}", 0, _PAGE):
        yield from map(bytes.decode, page)
        start = b"(" + page[-1]


def merged_members(
    client: Client, runs: Sequence[tuple[str, str]], low: str, high: str
) -> Iterator[str]:
    """As `members_between`, for several runs merged in order.

    A run is a key and a prefix. The prefix is left out of the bounds, and of what is given.
    """

    def run(key: str, prefix: str, first: list[bytes]) -> Iterator[str]:
        rows = [row.decode() for row in first]
        more = len(rows) == _FIRST_PAGE
        rest = members_between(client, key, rows[-1] + "\0", prefix + high) if more else ()
        return (row.removeprefix(prefix) for row in chain(rows, rest))

    pipe = client.pipeline(transaction=False)
    for key, prefix in runs:
        pipe.zrangebylex(key, f"[{prefix}{low}", f"({prefix}{high}", 0, _FIRST_PAGE)
    return heapq.merge(*(run(*it, first) for it, first in zip(runs, pipe.execute(), strict=True)))
