"""The second set of read models: each table's tally, the days' totals, and the rooms' lobbies.

The first release writes, archives and rebuilds the first set, and knows nothing of this one. So a
tally has its own head, which follows the table's snapshot, and a table whose tally is not level
with its snapshot is in the *backlog*.

A day's total is the sum of its tables' rows for that day. Both change in one transaction, the total
by the difference, so a log that is tallied again adds nothing twice.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec

from service.books.daily import Figures, Tally
from service.books.lobby import Listing, listings_of, place_of
from service.books.rows import MEMBER, Row, Rows
from service.rules.refusals import Refusal
from service.rules.state import Table
from service.store import keys
from service.store.connection import Client, master_of
from service.store.events.feeds import START
from service.store.events.streams import APP, ROOM

_PAGE = 200
_encode = msgspec.json.Encoder().encode
_decode_tally = msgspec.json.Decoder(Tally).decode
_decode_figures = msgspec.json.Decoder(Figures).decode


class Home(NamedTuple):
    """A table's app and room. The room is empty for a table made by hand."""

    app: str
    room: str

    @classmethod
    def of(cls, app: bytes, room: bytes | None) -> "Home":
        return cls(app.decode(), (room or b"").decode())


class DayKey(NamedTuple):
    """What a line of the daily report is about."""

    day: str
    game: str
    room: str


def read_tally(raw: bytes | None) -> Tally:
    """A stored tally, or a new one if it is missing or unreadable."""
    try:
        return _decode_tally(raw) if raw else Tally()
    except (msgspec.DecodeError, UnicodeDecodeError):
        return Tally()


def tally_row(table_id: str) -> Row:
    return Row(keys.tallies(keys.partition_of(table_id)), table_id)


def backlog_row(app: str, table_id: str) -> Row:
    return Row(keys.backlog(keys.partition_of(table_id)), f"{app} {table_id}")


def tally_rows(home: Home, table: Table, tally: Tally, days: Mapping[str, Figures]) -> Rows:
    """The rows of a tally that has just added to these days. Updates its `listed_as`."""
    partition, name = keys.partition_of(table.id), f"{table.id} {table.game} {home.room}"
    rows: Rows = {
        Row(keys.table_days(partition, home.app, day), name): _stored(figures)
        for day, figures in days.items()
    }
    if home.room and tally.head.seq == table.seq:
        rows |= _relist(home, table, tally)
    rows[tally_row(table.id)] = _encode(tally)
    return rows


def _relist(home: Home, table: Table, tally: Tally) -> Rows:
    before = tally.listed_as
    tally.listed_as = (table.status, sorted(seat.player_id for seat in table.seats.values()))
    if before == tally.listed_as:
        return {}
    old, new = (
        listings_of(it[0], table.game, it[1], home.room) if it else set[Listing]()
        for it in (before, tally.listed_as)
    )
    partition = keys.partition_of(table.id)
    return {
        Row(keys.lobby(partition, home.app, each), place_of(table)): MEMBER if each in new else None
        for each in old ^ new
    }


class Tallies:
    def __init__(self, client: Client) -> None:
        self._client = client

    def home_and_tally(self, table_id: str) -> tuple[Home, Tally]:
        pipe = self._client.pipeline(transaction=False)
        pipe.hmget(keys.metadata(table_id), APP, ROOM).hget(*tally_row(table_id))
        home, raw = pipe.execute()
        return Home.of(*home), read_tally(raw)

    def with_totals(self, partition: int, rows: Rows) -> Rows:
        """These rows and the totals that they change. The caller watches the partition's guard."""
        parts = {row: _total_row(row) for row in rows if row.kind == "table_days"}
        # A row that names no game is damage, and in no total.
        parts = {part: total for part, total in parts.items() if total.name}
        stored = self._look_up([*parts, *set(parts.values())]) if parts else {}
        totals = {row: _figures(stored[row]) for row in parts.values()}
        for part, row in parts.items():
            # One that is unreadable stays so, and refuses readers until it is rebuilt.
            if (total := totals[row]) is not None:
                new, old = (_figures(it[part]) or Figures() for it in (rows, stored))
                totals[row] = total + new - old
        changed = {row: _stored(total) for row, total in totals.items() if total is not None}
        return _guarded(partition, rows | changed)

    def wrong_totals(self, partition: int, app: str, day: str) -> Rows:
        """What would make a day's totals the sums of its tables'. The caller watches the guard."""
        key, pipe = keys.days(partition, app, day), self._client.pipeline(transaction=False)
        pipe.hgetall(keys.table_days(partition, app, day)).hgetall(key)
        # A key of the wrong type has no rows.
        parts, totals = (it if isinstance(it, dict) else {} for it in pipe.execute(False))
        sums: dict[bytes, Figures] = defaultdict(Figures)
        for name, raw in parts.items():
            if total := name.partition(b" ")[2]:
                sums[total] += _figures(raw) or Figures()
        proper = {name: _stored(sums[name]) for name in sums.keys() | totals.keys()}
        return {
            Row(key, name.decode()): it for name, it in proper.items() if it != totals.get(name)
        }

    def totals(self, app: str, days: Sequence[str]) -> dict[DayKey, Figures]:
        """An app's totals for some days, summed across the partitions."""
        wanted = [(partition, day) for day in days for partition in keys.PARTITIONS]
        pipe = self._client.pipeline(transaction=False)
        for partition, day in wanted:
            pipe.hgetall(keys.days(partition, app, day))
        sums: dict[DayKey, Figures] = defaultdict(Figures)
        for (_, day), totals in zip(wanted, pipe.execute(), strict=True):
            for name, raw in totals.items():
                if (figures := _figures(raw)) is None:
                    detail = f"The figures of {day} are damaged. Run `vingtun rebuild`."
                    raise Refusal("projection_behind", detail)
                game, _, room = name.decode().partition(" ")
                sums[DayKey(day, game, room)] += figures
        return sums

    def days_in(self, partition: int) -> set[tuple[str, str]]:
        """Each app and day for which a partition has totals, or rows of tables."""
        found, prefix = set(), keys.second_read_models(partition)
        for key in master_of(self._client, prefix).scan_iter(f"{prefix}*days:*", count=1000):
            kind, _, rest = key.decode().removeprefix(prefix).partition(":")
            if kind in ("days", "table_days"):
                app, _, day = rest.rpartition(":")
                found.add((app, day))
        return found

    def checkpoints(self) -> list[str]:
        """For each partition's feed, how far every commit is tallied or has its table in the
        backlog."""
        pipe = self._client.pipeline(transaction=False)
        for partition in keys.PARTITIONS:
            pipe.get(keys.tally_checkpoint(partition))
        return [position.decode() if position else START for position in pipe.execute()]

    def backlog(self, partition: int) -> Iterator[str]:
        low = b"-"
        while page := self._client.zrangebylex(keys.backlog(partition), low, "+", 0, _PAGE):
            yield from map(_table_in, page)
            low = b"(" + page[-1]

    def first_in_backlog(self, app: str | None) -> str | None:
        """A table of the app, or of any app, whose tally is not level."""
        bounds = (f"[{app} ", f"({app}!") if app else ("-", "+")
        pipe = self._client.pipeline(transaction=False)
        for partition in keys.PARTITIONS:
            pipe.zrangebylex(keys.backlog(partition), *bounds, 0, 1)
        return next((_table_in(page[0]) for page in pipe.execute() if page), None)

    def awaited(self, app: str, table_id: str) -> bool:
        """Whether the projector has yet to look at a table's tally, or to level it."""
        partition, pipe = keys.partition_of(table_id), self._client.pipeline(transaction=False)
        pipe.get(keys.checkpoint(partition)).get(keys.tally_checkpoint(partition))
        first, second, place = pipe.zscore(*backlog_row(app, table_id)).execute()
        return first != second or place is not None

    def _look_up(self, rows: Sequence[Row]) -> Rows:
        names = defaultdict(list)
        for row in rows:
            names[row.key].append(row.name)
        pipe = self._client.pipeline(transaction=False)
        for key, fields in names.items():
            pipe.hmget(key, fields)
        return {
            Row(key, name): value
            for (key, fields), values in zip(names.items(), pipe.execute(), strict=True)
            for name, value in zip(fields, values, strict=True)
        }


def _guarded(partition: int, rows: Rows) -> Rows:
    """Tables share their totals, so every write touches one key that every writer watches."""
    return rows | {Row(keys.tally_guard(partition), "written"): MEMBER} if rows else rows


def _total_row(part: Row) -> Row:
    return Row(part.key.replace(":table_days:", ":days:", 1), part.name.partition(" ")[2])


def _stored(figures: Figures) -> bytes | None:
    return _encode(figures) if figures else None


def _figures(raw: bytes | None) -> Figures | None:
    """Stored figures: zeros if there are none, and None if they are unreadable."""
    try:
        return Figures() if raw is None else _decode_figures(raw)
    except msgspec.DecodeError:
        return None


def _table_in(member: bytes) -> str:
    return member.decode().partition(" ")[2]
