"""Reading part of a sorted set whose members sort as text, and may begin with a time."""

from collections.abc import Iterator
from typing import NamedTuple

from service.store.connection import Client

TIME_DIGITS = 13
_LATEST = 10**TIME_DIGITS - 1
_PAGE = 200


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
