"""What a room stores about each of its tables, and about a player who is between two of them."""

from typing import NamedTuple

from msgspec import Struct

from service.log.decoding import decoder
from service.rooms.hosts import HostsGame, read_hosts_game
from service.rooms.records import RoomRecord


class Listing(Struct, frozen=True, omit_defaults=True):
    """A table as its room counts it. The scripts add fields of their own."""

    edition: str
    capacity: int
    opened_at: int
    # False at a friends' table.
    matched: bool
    taken: int
    visits: int
    host: str | None = None
    # As text, because Lua's JSON would turn an empty list into an object.
    game: str | None = None

    @classmethod
    def new(cls, room: RoomRecord, now: int, host: str | None, game: HostsGame | None) -> "Listing":
        capacity = room.options["max_seats"] - room.bots
        text = game.text() if game else None
        return cls(room.edition, capacity, now, host is None, 0, 0, host, text)

    @property
    def hosts_game(self) -> HostsGame | None:
        return read_hosts_game(self.game.encode()) if self.game else None


read_listing = decoder(Listing, "a room's table")


class Stack(NamedTuple):
    """The chips with which a player left a table in order to move. They buy the next seat."""

    table_id: str
    place_id: str
    chips: int
    # Whether they have gone back to a wallet meanwhile.
    wallet: bool

    def __str__(self) -> str:
        return f"{self.table_id} {self.place_id} {self.chips} {int(self.wallet)}"

    @classmethod
    def parse(cls, text: str) -> "Stack":
        table_id, place_id, chips, wallet = text.split()
        return cls(table_id, place_id, int(chips), wallet == "1")

    @property
    def seconds_kept(self) -> int:
        """A wallet keeps its chips anyway, so there it need only outlast a client's retries."""
        return 120 if self.wallet else 30 * 86_400

    def buy_in(self, room: RoomRecord) -> int:
        """The same chips, unless the room has changed so that they are of no use in it."""
        usable = self.wallet == room.wallet and self.chips >= room.least_playable
        return self.chips if usable else room.buy_in.default
