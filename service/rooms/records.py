"""The settings of each app's rooms."""

from importlib.resources import files
from typing import Any

import msgspec
from msgspec import Struct

from service.log.decoding import decoder
from service.rules.terms import GameName
from service.store import keys
from service.store.connection import Client
from service.store.durability import Durability
from service.store.events.batching import BatchedCommands

_PUT = files(__package__).joinpath("put.lua").read_bytes()


class BuyInRange(Struct, frozen=True):
    """What a join may buy in for, and does if it names no amount."""

    min: int
    max: int
    default: int


class RoomRecord(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A room's settings, with every default filled in."""

    name: str
    game: GameName
    rules_version: int
    options: dict[str, Any]
    sandbox: bool
    buy_in: BuyInRange
    bots: int
    private: bool
    # A digest of the game, options and bots. A join goes only to a table of the same edition.
    edition: str
    # The options that it would have had by default, and that its operator turned off.
    turned_off: tuple[str, ...] = ()
    open: bool = True
    host_may_set: tuple[str, ...] = ()

    @property
    def wallet(self) -> bool:
        return bool(self.options.get("wallet"))

    @property
    def least_playable(self) -> int:
        return least_playable(self.options["min_stake"], self.options["credit_limit"])


def least_playable(min_stake: int, credit_limit: int | None) -> int:
    """The least buy-in with which a seat can stake."""
    return 0 if credit_limit is None else max(min_stake - credit_limit, 0)


read_room = decoder(RoomRecord, "a room")


class Rooms:
    """The stored rooms of every app."""

    def __init__(self, client: Client, durability: Durability) -> None:
        self._client = client
        self._batched = BatchedCommands(client)
        self._durability = durability
        self._put = client.register_script(_PUT)

    def put(self, app: str, room: RoomRecord, most: int) -> bool:
        """Store a room. False if it is new, and the app has `most` already."""
        text = msgspec.json.encode(room).decode()
        self._durability.require(keys.rooms(app))
        if not self._put([keys.rooms(app)], [room.name, text, most]):
            return False
        self._durability.confirm_field(keys.rooms(app), room.name, text)
        return True

    def get(self, app: str, name: str) -> RoomRecord | None:
        raw = self._batched("HGET", keys.rooms(app), name)
        return read_room(raw) if raw else None

    def largest_buy_in(self, app: str, name: str) -> int | None:
        room = self.get(app, name)
        return room.buy_in.max if room else None

    def of_app(self, app: str) -> list[RoomRecord]:
        return sorted(map(read_room, self._client.hvals(keys.rooms(app))), key=lambda it: it.name)

    def remove(self, app: str, name: str) -> None:
        self._durability.require(keys.rooms(app))
        self._client.hdel(keys.rooms(app), name)
        self._durability.confirm_field(keys.rooms(app), name, None)
