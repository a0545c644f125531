"""Who has a place at which of a room's tables. A place is reserved before its seat is taken."""

import secrets
from collections.abc import Sequence
from importlib.resources import files
from typing import Literal, NamedTuple

from service import clock
from service.players.wallet_state import Owner
from service.rooms.records import RoomRecord
from service.rules.refusals import Refusal
from service.store import keys
from service.store.connection import Client
from service.store.durability import Durability
from service.store.events.batching import BatchedCommands, BatchedScript
from service.store.events.follow_ups import GRACE_MILLIS, NewPlace, member
from service.store.events.streams import IdempotencyKey, check_repeat, partition_for_new

_RESERVE = files(__package__).joinpath("reserve.lua").read_bytes()
_RELEASE = files(__package__).joinpath("release.lua").read_bytes()
# After this long, or this many visits, a table takes no more joins, so that it can be archived.
OPEN_MILLIS = 6 * 3_600_000
MOST_VISITS = 1000
# The fullest table with a free seat; a table for friends, to which nobody is matched; and a table
# that is opened now, but to which others are matched.
ANY_TABLE, NEW_TABLE, EMPTY_TABLE = "any", "new", "empty"

_REFUSALS = {
    b"no_such_table": ("not_found", "This room has no such table, or everyone has left it."),
    b"table_closed": ("table_closed", "This table takes no more joins. Ask for a `new_table`."),
    b"table_full": ("table_full", "This table is full."),
}


class Holder(NamedTuple):
    """A player in one of an app's rooms, where they may hold one place."""

    app: str
    room: str
    player_id: str

    @property
    def owner(self) -> Owner:
        return Owner(self.app, self.player_id)


class Place(NamedTuple):
    """A player's right to one seat at a room's table, from before it is taken until it is left.

    `id` is the reference of its seating, and at a wallet table the id of its debit.
    """

    table_id: str
    id: str
    buy_in: int
    edition: str

    def __str__(self) -> str:
        return " ".join(map(str, self))

    @classmethod
    def parse(cls, text: str) -> "Place":
        table_id, place_id, buy_in, edition = text.split()
        return cls(table_id, place_id, int(buy_in), edition)


class Claim(NamedTuple):
    """A player's place, and how a join came by it."""

    place: Place
    how: Literal[
        # The join reserved it, at a table that the room had or at one that it added.
        "reserved",
        "opened_table",
        # The player had it already.
        "held",
        # An earlier request with the same idempotency key reserved it, or was answered with it.
        "repeat_of_new",
        "repeat_of_old",
    ]

    @property
    def just_reserved(self) -> bool:
        return self.how in ("reserved", "opened_table")

    @property
    def recorded(self) -> bool:
        """Whether the place is this request's own, and is stored under its key if it has one."""
        return self.how != "held"


class Occupancy(NamedTuple):
    """How many tables and places a room has now."""

    tables: int
    players: int


class Places:
    """Reserves and frees places, and so matches players to tables."""

    def __init__(self, client: Client, durability: Durability) -> None:
        self._client = client
        self._batched = BatchedCommands(client)
        self._durability = durability
        self._reserve = BatchedScript(client, _RESERVE)
        self._release = BatchedScript(client, _RELEASE)

    def find(self, holder: Holder, key: IdempotencyKey | None) -> Claim | None:
        """The place that a repeated request had, or else the one that the player has."""
        reply = self._run(holder, key)
        return None if reply == [b"none"] else _claim_of(reply, key)

    def reserve(
        self,
        holder: Holder,
        key: IdempotencyKey | None,
        room: RoomRecord,
        buy_in: int,
        wanted: str,
        passed_over: Sequence[str],
        opening_refusal: Refusal | None,
    ) -> Claim:
        """The place that `find` would give, or else a new one.

        `wanted` is a table's id or one of the three kinds of table. `opening_refusal`, if given, is
        raised when the player would need a table that the room does not have yet.
        """
        place_id, now = f"deb_{secrets.token_hex(12)}", clock.now()
        new_table_id = keys.new_table_id(partition_for_new(None))
        self._durability.require(_keys(holder)[0])
        reply = self._run(
            holder,
            key,
            wanted,
            new_table_id,
            f"{place_id} {buy_in} {room.edition}",
            room.edition,
            member(NewPlace(*holder, place_id)),
            now + GRACE_MILLIS,
            room.options["max_seats"] - room.bots,
            now,
            now - OPEN_MILLIS,
            MOST_VISITS,
            int(opening_refusal is None),
            *passed_over,
        )
        if reply == [b"may_not_open"] and opening_refusal:
            raise opening_refusal
        if reply[0] in _REFUSALS:
            raise Refusal(*_REFUSALS[reply[0]])
        claim = _claim_of(reply, key)
        # The ids show whether this call made the place, even if a lost reply had it sent twice.
        if claim.place.id != place_id:
            return claim
        opened = claim.place.table_id == new_table_id
        return Claim(claim.place, "opened_table" if opened else "reserved")

    def confirm(self, holder: Holder, place: Place) -> None:
        self._durability.confirm_field(_keys(holder)[0], holder.player_id, str(place))

    def of(self, holder: Holder) -> Place | None:
        place = self._batched("HGET", _keys(holder)[0], holder.player_id)
        return Place.parse(place.decode()) if place else None

    def release(self, holder: Holder, place: Place, retire_table: bool = False) -> None:
        values = (holder.player_id, str(place), place.table_id, int(retire_table))
        self._release(_keys(holder), values)

    def remember(self, holder: Holder, place: Place, idempotency_key: IdempotencyKey) -> None:
        """Note that a request was answered with a place that it did not reserve."""
        record = f"{idempotency_key.body} old {place}"
        self._client.set(_record_key(holder, idempotency_key), record, ex=86_400, nx=True)

    def forget(self, holder: Holder, idempotency_key: IdempotencyKey) -> None:
        self._client.delete(_record_key(holder, idempotency_key))

    def occupancy(self, app: str, rooms: Sequence[str]) -> list[Occupancy]:
        pipe = self._client.pipeline(transaction=False)
        for room in rooms:
            pipe.hlen(keys.room_tables(app, room)).hlen(keys.room_places(app, room))
        counts = pipe.execute()
        return list(map(Occupancy, counts[::2], counts[1::2]))

    def _run(self, holder: Holder, key: IdempotencyKey | None, *terms: object) -> list[bytes]:
        partition, (digest, body) = keys.partition_for(holder.app, holder.room), key or ("", "")
        names = (*_keys(holder), keys.follow_ups(partition), keys.idempotency(partition, digest))
        return list(self._reserve(names, (holder.player_id, body, *terms)))


def _keys(holder: Holder) -> tuple[str, ...]:
    kinds = (keys.room_places, keys.room_tables, keys.room_vacancies)
    return tuple(key(holder.app, holder.room) for key in kinds)


def _record_key(holder: Holder, idempotency_key: IdempotencyKey) -> str:
    return keys.idempotency(keys.partition_for(holder.app, holder.room), idempotency_key.key)


def _claim_of(reply: list[bytes], key: IdempotencyKey | None) -> Claim:
    kind, text = (part.decode() for part in reply)
    if kind == "held":
        return Claim(Place.parse(text), "held")
    first_body, outcome, place = text.split(" ", 2)
    check_repeat(key, first_body)
    return Claim(Place.parse(place), "repeat_of_new" if outcome == "new" else "repeat_of_old")
