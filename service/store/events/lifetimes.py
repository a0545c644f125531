"""When each of an app's tables was open. The append keeps this in step with the log.

An open table's row is `open.CREATED.TABLE`, and a closed one's is `DIGITS.CLOSED.CREATED.TABLE`.
`DIGITS` counts those of its life in milliseconds. That limits how long after a period a table can
have closed and yet have been open in it, so a search need not read on to the present.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from service.log.commits import Head
from service.store import keys
from service.store.connection import Client
from service.store.ranges import TIME_DIGITS, Period, members_between, sortable

_PAGE = 200


class Lifetime(NamedTuple):
    """When a table was created and, unless it is open, closed."""

    table_id: str
    created_at: int
    closed_at: int | None = None

    @property
    def open_row(self) -> str:
        return f"open.{sortable(self.created_at)}.{self.table_id}"

    @property
    def row(self) -> str:
        if self.closed_at is None:
            return self.open_row
        digits = len(str(self.closed_at - self.created_at))
        return f"{digits}.{sortable(self.closed_at)}.{sortable(self.created_at)}.{self.table_id}"


class Lifetimes:
    """Finds an app's tables by when they were open."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def open_during(self, app: str, period: Period) -> dict[str, Head]:
        """The head of each table whose life overlaps a period."""
        found = {}
        for partition in keys.PARTITIONS:
            table_ids = self._overlapping(keys.lifetimes(partition, app), period)
            while page := list(islice(table_ids, _PAGE)):
                heads = zip(page, self._client.hmget(keys.heads(partition), page), strict=True)
                found.update({table: Head.parse(head.decode()) for table, head in heads if head})
        return found

    def _overlapping(self, key: str, period: Period) -> Iterator[str]:
        since, until = map(sortable, period)
        # The open ones come first, so that one which closes meanwhile is not missed.
        ranges = [("open.", f"open.{until}")] + [
            (f"{digits}.{since}", f"{digits}.{sortable(period.until + 10**digits)}")
            for digits in range(1, TIME_DIGITS + 1)
        ]
        for low, high in ranges:
            for row in members_between(self._client, key, low, high):
                *_, created_at, table_id = row.split(".")
                if created_at < until:
                    yield table_id
