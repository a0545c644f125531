"""Reading the indexes of the app-wide books, merged across partitions in order of time.

Each index is a pair of sorted sets: the postings of tables in Redis, and the rollups that stand
for those of archived tables. Unpacked, a rollup gives the very members that it replaced.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby, repeat
from typing import NamedTuple

from service.books.models.entries import APP_POSTINGS, APP_ROLLUPS, TABLE_POSTINGS, TABLE_ROLLUPS
from service.books.models.statements import PLAYER_POSTINGS, PLAYER_ROLLUPS
from service.books.postings import (
    LedgerPosition,
    PlayerPosting,
    read_player_posting,
)
from service.books.rollups import PlayerRollup, Sums, hour_of, positions_in
from service.books.segments import Segments
from service.store import keys
from service.store.connection import Client

_PAGE = 500
_AFTER_ALL = "~"


class Span(NamedTuple):
    """From one time up to, but not including, another; and not before `start`.

    Only a player's postings can be read `newest_first`. They then begin just before `start`.
    """

    since: int = 0
    until: int | None = None
    start: LedgerPosition | None = None
    newest_first: bool = False


class _Bounds(NamedTuple):
    """A span as members' text, from `low` up to but not including `high`."""

    low: str
    high: str

    @classmethod
    def of(cls, span: Span) -> "_Bounds":
        low, high = f"{span.since:013d}", _AFTER_ALL if span.until is None else f"{span.until:013d}"
        if not span.start:
            return cls(low, high)
        start = str(span.start)
        return cls(low, min(high, start)) if span.newest_first else cls(max(low, start), high)

    def admit(self, member: str) -> bool:
        return self.low <= member < self.high

    def of_postings(self) -> tuple[str, str]:
        return f"[{self.low}", f"({self.high}"

    def of_rollups(self) -> tuple[str, str]:
        return f"[{hour_of(int(self.low[:13])):013d}", f"({self.high}"


class _Index(NamedTuple):
    postings: str
    rollups: str


class _Count(NamedTuple):
    """How many members a range of a sorted set had when a read began."""

    key: str
    ends: tuple[str, str]
    members: int


class _Moved(Exception):
    """A table was archived between two reads, which may both have missed it or both have it."""


_Unpack = Callable[[str, _Bounds], Iterator[str]]


class Postings:
    """The postings of an app, a table or a player, in order of time."""

    def __init__(self, client: Client, segments: Segments) -> None:
        self._client = client
        self._segments = segments

    def of_app(self, app: str, span: Span) -> Iterator[LedgerPosition]:
        indexes = [
            _Index(APP_POSTINGS.key(partition, app), APP_ROLLUPS.key(partition, app))
            for partition in keys.PARTITIONS
        ]
        return map(LedgerPosition.parse, self._members(indexes, span, _positions))

    def of_table(self, table_id: str, span: Span) -> Iterator[LedgerPosition]:
        index = _Index(TABLE_POSTINGS.key_of(table_id), TABLE_ROLLUPS.key_of(table_id))
        return map(LedgerPosition.parse, self._members([index], span, _positions))

    def of_player(
        self, app: str, player_id: str, span: Span
    ) -> Iterator[tuple[LedgerPosition, PlayerPosting]]:
        unpack = partial(self._player_postings, player_id)
        members = self._members_backwards if span.newest_first else self._members
        return map(read_player_posting, members(_of_player(app, player_id), span, unpack))

    def sums_by_table(self, app: str, player_id: str, span: Span) -> dict[str, Sums]:
        """A player's totals at each table.

        Opens an archive only if the span begins or ends within one of its rollups.
        """
        bounds = _Bounds.of(span)
        while True:
            with suppress(_Moved):
                sums: dict[str, Sums] = defaultdict(Sums)
                for member, packed in self._merged(_of_player(app, player_id), bounds):
                    for position, part in self._sums(player_id, member, packed, bounds):
                        sums[position.table_id] = sums[position.table_id].plus(part)
                return sums

    def _sums(
        self, player_id: str, member: str, packed: bool, bounds: _Bounds
    ) -> list[tuple[LedgerPosition, Sums]]:
        if packed:
            first, last, sums = PlayerRollup.parse(member)
            if bounds.admit(str(first)) and bounds.admit(str(last)):
                return [(first, sums)]
        members = self._player_postings(player_id, member, bounds) if packed else [member]
        return [(position, Sums.of(own)) for position, own in map(read_player_posting, members)]

    def _player_postings(self, player_id: str, rollup: str, bounds: _Bounds) -> Iterator[str]:
        first, last, _ = PlayerRollup.parse(rollup)
        if str(last) < bounds.low:
            return iter(())
        return filter(bounds.admit, self._segments.player_postings(player_id, first, last))

    def _members(self, indexes: list[_Index], span: Span, unpack: _Unpack) -> Iterator[str]:
        low, high = _Bounds.of(span)
        while True:
            with suppress(_Moved):
                bounds = _Bounds(low, high)
                for member in _unpacked(self._merged(indexes, bounds), bounds, unpack):
                    yield member
                    low = member + "\0"
                return

    def _members_backwards(
        self, indexes: list[_Index], span: Span, unpack: _Unpack
    ) -> Iterator[str]:
        """An hour at a time, since no rollup crosses the hour and each opens only forwards."""
        low, high = _Bounds.of(span)
        while True:
            with suppress(_Moved):
                bounds = _Bounds(low, high)
                merged = self._merged(indexes, bounds, backwards=True)
                for _, of_hour in groupby(merged, lambda it: hour_of(int(it[0][:13]))):
                    for member in reversed([*_unpacked(sorted(of_hour), bounds, unpack)]):
                        yield member
                        high = member
                return

    def _merged(
        self, indexes: list[_Index], bounds: _Bounds, backwards: bool = False
    ) -> Iterator[tuple[str, bool]]:
        """Members in order, and whether each is a rollup. Raises `_Moved` if one may be missed."""
        near, far = bounds.of_postings(), bounds.of_rollups()
        pipe = self._client.pipeline(transaction=False)
        for postings, rollups in indexes:
            pipe.zlexcount(rollups, *far)
            _ask_for_page(pipe, postings, near, backwards)
            _ask_for_page(pipe, rollups, far, backwards)
            pipe.zlexcount(rollups, *far)
        replies, sources = iter(pipe.execute()), []
        for index, count, *pages, recount in zip(indexes, *[replies] * 4, strict=True):
            if count != recount:
                raise _Moved
            for key, page, ends in zip(index, pages, (near, far), strict=True):
                members = self._from(key, page, ends, backwards, _Count(index.rollups, far, count))
                sources.append(zip(members, repeat(key == index.rollups)))
        yield from heapq.merge(*sources, reverse=backwards)

    def _from(
        self, key: str, page: list[bytes], ends: tuple[str, str], backwards: bool, rollups: _Count
    ) -> Iterator[str]:
        yield from map(bytes.decode, page)
        while len(page) == _PAGE:
            pipe = self._client.pipeline(transaction=False)
            last = f"({page[-1].decode()}"
            _ask_for_page(pipe, key, (ends[0], last) if backwards else (last, ends[1]), backwards)
            page, recount = pipe.zlexcount(rollups.key, *rollups.ends).execute()
            if recount != rollups.members:
                raise _Moved
            yield from map(bytes.decode, page)


def _ask_for_page(pipe: Client, key: str, ends: tuple[str, str], backwards: bool) -> None:
    if backwards:
        pipe.zrevrangebylex(key, *reversed(ends), 0, _PAGE)
    else:
        pipe.zrangebylex(key, *ends, 0, _PAGE)


def _of_player(app: str, player_id: str) -> list[_Index]:
    return [
        _Index(PLAYER_POSTINGS.key(n, app, player_id), PLAYER_ROLLUPS.key(n, app, player_id))
        for n in keys.PARTITIONS
    ]


def _positions(rollup: str, bounds: _Bounds) -> Iterator[str]:
    since = int(bounds.low[:13])
    return filter(
        bounds.admit, (str(position) for position in positions_in(rollup) if position.at >= since)
    )


def _unpacked(
    merged: Iterable[tuple[str, bool]], bounds: _Bounds, unpack: _Unpack
) -> Iterator[str]:
    """Postings in order, with rollups opened among them.

    Unlike `heapq.merge`, this opens a rollup only when its first posting is next.
    """
    waiting: list[tuple[str, Iterator[str]]] = []

    def queue(rest: Iterator[str]) -> None:
        if member := next(rest, None):
            heapq.heappush(waiting, (member, rest))

    def before(limit: str) -> Iterator[str]:
        while waiting and waiting[0][0] < limit:
            member, rest = heapq.heappop(waiting)
            yield member
            queue(rest)

    for member, packed in merged:
        yield from before(member)
        if packed:
            queue(unpack(member, bounds))
        else:
            yield member
    yield from before(_AFTER_ALL)
