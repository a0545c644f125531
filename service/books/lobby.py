"""The lobby: a line for each table, and the lists in which it stands."""

from collections.abc import Iterable
from itertools import product
from typing import Any, NamedTuple

from msgspec import Struct

from service.rules.instants import to_instant
from service.rules.state import Table
from service.rules.terms import GameName, Instant, RoomName, Status

# A status, a game, and who is seated.
Standing = tuple[str, str, list[str]]


class Listing(NamedTuple):
    """One combination of the lobby's filters. Empty means any.

    A reader may give several values of `status`, with commas.
    """

    status: str = ""
    game: str = ""
    player_id: str = ""
    room: str = ""

    def by_status(self) -> set["Listing"]:
        return {self._replace(status=status) for status in self.status.split(",")}

    def admits(self, table: Table) -> bool:
        """Whether a table that was found under this listing still belongs there."""
        return not listings(table, self.room).isdisjoint(self.by_status())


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


def place_of(table: Table) -> str:
    """A table as a member of a listing. Places sort by the time of creation."""
    return f"{table.created_at:013d}.{table.id}"


def standing(table: Table) -> Standing:
    """What the lobby lists a table by. Few commits change it."""
    return table.status, table.game, [seat.player_id for seat in table.seats.values()]


def listings(table: Table, room: str = "") -> set[Listing]:
    """Every combination of filters that a table matches, so that no page needs a scan."""
    return listings_of(*standing(table), room)


def listings_of(status: str, game: str, players: Iterable[str], room: str) -> set[Listing]:
    return {Listing(*each) for each in product(("", status), ("", game), ("", *players), [room])}
