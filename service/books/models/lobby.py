"""The lobby: a line for each table, and the lists in which it stands."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any, NamedTuple

from msgspec import Struct

from service.books.model import ReadModel, Step
from service.books.rows import MEMBER, Index, Rows
from service.rules import timers
from service.rules.instants import to_instant
from service.rules.state import Table
from service.rules.terms import GameName, Instant, RoomName, Status

LOBBY = Index("lobby", "zset")


class Listing(NamedTuple):
    """One combination of the lobby's filters. Empty means any.

    A reader may give several values of `status`, with commas.
    """

    status: str = ""
    game: str = ""
    player_id: str = ""
    room: str = ""

    def key(self, partition: int, app: str) -> str:
        # A room's name and a player's id may hold colons, but no slash.
        return LOBBY.key(partition, app, "/".join(self))

    def by_status(self) -> set["Listing"]:
        return {self._replace(status=status) for status in self.status.split(",")}

    def admits(self, table: Table) -> bool:
        """Whether a table that was found under this listing still belongs there."""
        return not _listings(table, [self.room]).isdisjoint(self.by_status())


class Occupant(Struct):
    """Who has a seat. `bot` names a bot's strategy, and is null for a person."""

    seat: int
    player_id: str
    name: str | None
    bot: str | None


class TableSummary(Struct):
    """A table in the lobby, as of its event `seq`. `room` is null if it was made by hand.

    `players` counts the people seated, without bots. `next_deadline` is when the clock will next
    act if nobody else does, if only to close an idle table. It is null once the table has closed.
    """

    id: str
    name: str | None
    room: RoomName | None
    game: GameName
    options: Any
    sandbox: bool
    status: Status
    round: int
    seq: int
    created_at: Instant
    last_event_at: Instant
    next_deadline: Instant | None
    players: int
    seats: list[Occupant]


def place_of(created_at: int, table_id: str) -> str:
    """A table's place in any listing. Places sort by the time of creation."""
    return f"{created_at:013d}.{table_id}"


def table_at(place: str) -> str:
    return place.partition(".")[2]


def summary(
    table: Table, name: str | None, room: str | None, seat_names: Mapping[int, str]
) -> TableSummary:
    deadline = timers.next_deadline(table)
    return TableSummary(
        id=table.id,
        name=name,
        room=room,
        game=table.game,
        options=table.options,
        sandbox=table.sandbox,
        status=table.status,
        round=table.round,
        seq=table.seq,
        created_at=to_instant(table.created_at),
        last_event_at=to_instant(table.at),
        next_deadline=None if deadline is None else to_instant(deadline),
        players=sum(not seat.bot for seat in table.seats.values()),
        seats=[
            Occupant(number, seat.player_id, seat_names.get(number), seat.bot)
            for number, seat in sorted(table.seats.items())
        ],
    )


class LobbyIndex(ReadModel):
    """Lists a table under every combination of filters that it matches, so no page needs a scan."""

    name = "lobby"
    indexes = (LOBBY,)

    def fold(self, step: Step) -> Rows:
        if step.before and _standing(step.before) == _standing(step.after):
            return {}
        rooms, place = {"", step.home.room}, place_of(step.after.created_at, step.table_id)
        old = _listings(step.before, rooms) if step.before else set()
        new = _listings(step.after, rooms)
        return {
            LOBBY.row(it.key(step.partition, step.home.app), place): MEMBER if it in new else None
            for it in old ^ new
        }


def _standing(table: Table) -> tuple[str, list[str]]:
    return table.status, [seat.player_id for seat in table.seats.values()]


def _listings(table: Table, rooms: Iterable[str]) -> set[Listing]:
    status, players = _standing(table)
    return {Listing(*it) for it in product(("", status), ("", table.game), ("", *players), rooms)}
