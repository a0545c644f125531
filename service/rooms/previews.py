"""What someone who is invited to a room's table may know of it before they sit down."""

from typing import Any

from msgspec import Struct

from service.rooms.hosts import as_hosted
from service.rooms.places import Places
from service.rooms.records import BuyInRange, Rooms
from service.rules.refusals import Refusal
from service.rules.terms import GameName
from service.tables.cache import TableCache


class RoomTable(Struct):
    """A table of a room, with its own `options` and `buy_in`. `players` leaves out the `bots`.
    Matching passes over one that is `for_friends`."""

    table_id: str
    game: GameName
    options: Any
    buy_in: BuyInRange
    players: int
    bots: int
    free_seats: int
    for_friends: bool


class Previews:
    """Describes a room's open tables. It names nobody, and shows no card."""

    def __init__(self, rooms: Rooms, places: Places, cache: TableCache) -> None:
        self._rooms = rooms
        self._places = places
        self._cache = cache

    def of(self, app: str, name: str, table_id: str, with_private: bool) -> RoomTable:
        room = self._rooms.get(app, name)
        if not (room and room.open and (with_private or not room.private)):
            raise _ended()
        listing = self._places.joinable(app, room, table_id)
        # A table is listed just before it is created.
        if not (listing and self._cache.find(table_id)):
            raise _ended()
        table = self._cache.current(table_id).table
        if table.closed or table.closing:
            raise _ended()
        hosted = as_hosted(room, listing.hosts_game)
        return RoomTable(
            table_id=table_id,
            game=hosted.game,
            options=hosted.options,
            buy_in=hosted.buy_in,
            players=sum(not seat.bot for seat in table.seats.values()),
            bots=hosted.bots,
            free_seats=max(listing.capacity - listing.taken, 0),
            for_friends=not listing.matched,
        )


def _ended() -> Refusal:
    return Refusal("not_found", "This room has no such table, or the table takes no more joins.")
