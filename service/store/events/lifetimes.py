"""When each of an app's tables was open. The append keeps this in step with the log.

An open table's row is `open.CREATED.TABLE`, and a closed one's is `DIGITS.CLOSED.CREATED.TABLE`.
`DIGITS` counts those of its life in milliseconds. That limits how long after a period a table can
have closed and yet have been open in it, so a search need not read on to the present.
"""

from collections.abc import Iterator
from itertools import islice, product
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

    def open_at(self, app: str, millis: int) -> set[tuple[int, str]]:
        """The time of creation and the id of each earlier table that was still open at a time.

        The work depends on how many tables were open at once about then, and not on history.
        """
        pipe = self._client.pipeline(transaction=False)
        for partition, (low, high) in product(keys.PARTITIONS, _ranges(Period(millis, millis))):
            pipe.zrangebylex(keys.lifetimes(partition, app), f"[{low}", f"({high}")
        found = (_creation(row.decode()) for rows in pipe.execute() for row in rows)
        return {(created_at, table_id) for created_at, table_id in found if created_at < millis}

    def _overlapping(self, key: str, period: Period) -> Iterator[str]:
        for low, high in _ranges(period):
            found = map(_creation, members_between(self._client, key, low, high))
            yield from (table_id for created_at, table_id in found if created_at < period.until)


def _ranges(period: Period) -> list[tuple[str, str]]:
    """Where to find the rows of a period's tables, among those of some that were made after it."""
    since, until = map(sortable, period)
    # The open ones come first, so that one which closes meanwhile is not missed.
    return [("open.", f"open.{until}")] + [
        (f"{digits}.{since}", f"{digits}.{sortable(period.until + 10**digits)}")
        for digits in range(1, TIME_DIGITS + 1)
    ]


def _creation(row: str) -> tuple[int, str]:
    *_, created_at, table_id = row.split(".")
    return int(created_at), table_id
