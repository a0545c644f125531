"""Finding the rounds in an exported log."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from service.audit.round_detail import Record
from service.log.entries import Entry
from service.rules import events as e


class LoggedRound(NamedTuple):
    """One round's events, and the player in each seat as it opened."""

    number: int
    records: list[Record]
    seated: dict[int, str]


def rounds_in(entries: Iterable[Entry]) -> Iterator[LoggedRound]:
    """Each round as soon as it is whole, and the last as far as the log goes."""
    seated: dict[int, str] = {}
    current: LoggedRound | None = None
    ended = False
    for entry in entries:
        event = entry.event
        if current and ((ended and entry.cause) or isinstance(event, e.RoundOpened)):
            yield current
            current = None
        if isinstance(event, e.RoundOpened):
            current, ended = LoggedRound(event.round, [], seated.copy()), False
        elif isinstance(event, e.SeatTaken):
            seated[event.seat] = event.player_id
        if current:
            current.records.append(Record(entry.seq, entry.at, entry.round, entry.cause, event))
            ended = ended or isinstance(event, e.RoundEnded)
    if current:
        yield current
