"""Rollups: one row that stands for up to an hour of an archived table's postings.

A rollup's text begins with its first position, and so sorts among postings. None crosses the hour,
so a reader finds all that reach a time by starting at that time's hour.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, groupby, islice, pairwise
from operator import add
from typing import NamedTuple, TypeVar

import msgspec

from service.books.postings import LedgerPosition, PlayerPosting, read_player_posting
from service.books.rows import MEMBER, Row, Rows

_HOUR_MILLIS = 3_600_000
_MOST_POSTINGS = 500
_T = TypeVar("_T")


class Sums(NamedTuple):
    """Some postings of one player, added up."""

    rounds: int = 0
    bought_in: int = 0
    cashed_out: int = 0
    bank_sales: int = 0
    net: int = 0

    @classmethod
    def of(cls, it: PlayerPosting) -> "Sums":
        return cls(len(it.rounds_ended), it.bought_in, it.cashed_out, it.bank_sales, it.net)

    @classmethod
    def total(cls, parts: Iterable["Sums"]) -> "Sums":
        return cls(*map(sum, zip(*parts, strict=True)))

    def plus(self, other: "Sums") -> "Sums":
        return Sums(*map(add, self, other))


class PlayerRollup(NamedTuple):
    """The sums of a run of one player's postings. The archive gives the postings themselves."""

    first: LedgerPosition
    last: LedgerPosition
    sums: Sums

    def __str__(self) -> str:
        return _text(self.first, (self.last.at, self.last.seq, *self.sums))

    @classmethod
    def parse(cls, text: str) -> "PlayerRollup":
        first, (at, seq, *sums) = _parse(text)
        return cls(first, LedgerPosition(at, first.table_id, seq), Sums(*sums))


def hour_of(millis: int) -> int:
    return millis - millis % _HOUR_MILLIS


def rolled_up(postings: Rows, roll_up: Callable[[list[str]], Iterable[str]]) -> Rows:
    """The rows that replace some postings. Each `_postings` key has a `_rollups` key for them."""
    members = defaultdict(list)
    for row in postings:
        members[row.key.replace("_postings:", "_rollups:", 1)].append(row.name)
    return {Row("zset", key, it): MEMBER for key, names in members.items() for it in roll_up(names)}


def player_rollups(members: Iterable[str]) -> Iterator[str]:
    for run in _runs(map(read_player_posting, members)):
        sums = Sums.total(Sums.of(own) for _, own in run)
        yield str(PlayerRollup(run[0][0], run[-1][0], sums))


def position_rollups(members: Iterable[str]) -> Iterator[str]:
    """Rollups that keep every position, as steps of time and seq. Otherwise one page of an app's
    entries would have to open the archive of every table that was in play at the time.
    """
    for run in _runs((LedgerPosition.parse(member), None) for member in members):
        steps = [n for (a, _), (b, _) in pairwise(run) for n in (b.at - a.at, b.seq - a.seq)]
        yield _text(run[0][0], steps)


def positions_in(rollup: str) -> Iterator[LedgerPosition]:
    first, steps = _parse(rollup)
    times = accumulate(steps[::2], initial=first.at)
    seqs = accumulate(steps[1::2], initial=first.seq)
    return (LedgerPosition(at, first.table_id, seq) for at, seq in zip(times, seqs, strict=True))


def _runs(
    postings: Iterable[tuple[LedgerPosition, _T]],
) -> Iterator[list[tuple[LedgerPosition, _T]]]:
    for _, of_hour in groupby(postings, lambda posting: hour_of(posting[0].at)):
        while run := list(islice(of_hour, _MOST_POSTINGS)):
            yield run


def _text(first: LedgerPosition, numbers: Sequence[int]) -> str:
    return f"{first} {msgspec.json.encode(numbers).decode()}"


def _parse(text: str) -> tuple[LedgerPosition, list[int]]:
    first, _, numbers = text.partition(" ")
    return LedgerPosition.parse(first), msgspec.json.decode(numbers, type=list[int])
