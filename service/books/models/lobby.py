"""The lobby: a line for each table, and the lists in which it stands."""

from collections.abc import Iterable
from itertools import product
from typing import Any, NamedTuple

from msgspec import Struct

from service.books.model import ReadModel, Step
from service.books.rows import MEMBER, Index, Rows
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
    """Who has a seat."""

    seat: int
    player_id: str


class TableSummary(Struct):
    """A table in the lobby, as of its event `seq`. `room` is null if it was made by hand."""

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
    seats: list[Occupant]


def summary(table: Table, name: str | None, room: str | None) -> TableSummary:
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
        seats=[Occupant(n, seat.player_id) for n, seat in sorted(table.seats.items())],
    )


class LobbyIndex(ReadModel):
    """Lists a table under every combination of filters that it matches, so no page needs a scan."""

    name = "lobby"
    indexes = (LOBBY,)

    def fold(self, step: Step) -> Rows:
        if step.before and _standing(step.before) == _standing(step.after):
            return {}
        rooms, place = {"", step.home.room}, f"{step.after.created_at:013d}.{step.table_id}"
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
