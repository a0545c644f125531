"""Who has a place at which of a room's tables. A place is reserved before its seat is taken."""

import secrets
from collections.abc import Sequence
from importlib.resources import files
from typing import Literal, NamedTuple

import msgspec

from service import clock
from service.players.wallet_state import Owner
from service.rooms.hosts import HostsGame
from service.rooms.listings import Listing, Stack, read_listing
from service.rooms.records import RoomRecord
from service.rules.refusals import Refusal
from service.store import keys
from service.store.connection import Client
from service.store.durability import Durability
from service.store.events.batching import BatchedCommands, BatchedScript
from service.store.events.follow_ups import GRACE_MILLIS, NewPlace, member
from service.store.events.streams import IdempotencyKey, check_repeat, partition_for_new

# After this long, or this many visits, a table takes no more joins, so that it can be archived.
OPEN_MILLIS = 6 * 3_600_000
MOST_VISITS = 1000
# The fullest table with a free seat; a table for friends, to which nobody is matched; and a table
# that is opened now, but to which others are matched.
ANY_TABLE, NEW_TABLE, EMPTY_TABLE = "any", "new", "empty"
# How long a move that has died holds up others at its two tables.
MOVE_MILLIS = 3000
# For a move. Tables that will not do are put last, so the next try looks at others.
_MOST_LOOKED_AT = 10
# How long a room remembers that someone waits at a full table. The libraries ask more often.
_SHUT_IN_MILLIS = 5000

# What a join learned of a table at which it did not sit: that it will not do for this player, for
# anyone just now, or for anyone ever.
Verdict = Literal["", "passed_over", "unfit", "retired"]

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
    # Whether it ends a move, and so spends the player's `Stack`.
    moved: bool = False

    def __str__(self) -> str:
        return f"{self.table_id} {self.terms}"

    @property
    def terms(self) -> str:
        return f"{self.id} {self.buy_in} {self.edition}{' moved' if self.moved else ''}"

    @property
    def move_reference(self) -> str:
        """The reference of leaving this seat for another. No client's can have a space."""
        return f"move {self.id}"

    @classmethod
    def parse(cls, text: str) -> "Place":
        table_id, place_id, buy_in, edition, *moved = text.split()
        return cls(table_id, place_id, int(buy_in), edition, bool(moved))


class Wanted(NamedTuple):
    """The place that a join would reserve."""

    # A table's id, or one of the three kinds of table.
    table: str
    buy_in: int
    passed_over: Sequence[str]
    game: HostsGame | None
    stack: Stack | None
    # Raised if the player would need a table that the room does not have yet.
    opening_refusal: Refusal | None


class Prospects(NamedTuple):
    """Where a waiting player might move, and whether even an empty table would be better."""

    stranded: bool
    table_ids: list[str]


class StackChanged(Exception):
    """The player has begun or ended a move since their `Stack` was read."""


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
        self._reserve = _script(client, "reserve.lua")
        self._release = _script(client, "release.lua")
        self._prospects = _script(client, "prospects.lua")
        self._plan_move = _script(client, "plan_move.lua")
        self._joinable = _script(client, "joinable.lua")
        self._put_last = _script(client, "put_last.lua")

    def find(self, holder: Holder, key: IdempotencyKey | None) -> Claim | None:
        """The place that a repeated request had, or else the one that the player has."""
        reply = self._run(holder, key)
        return None if reply == [b"none"] else _claim_of(reply, key)

    def reserve(
        self, holder: Holder, key: IdempotencyKey | None, room: RoomRecord, wanted: Wanted
    ) -> Claim:
        """The place that `find` would give, or else a new one."""
        new_table_id, now = keys.new_table_id(partition_for_new(None)), clock.now()
        place_id, stack = f"deb_{secrets.token_hex(12)}", wanted.stack
        host = holder.player_id if wanted.table == NEW_TABLE else None
        asked = {
            "wanted": wanted.table,
            "terms": Place("", place_id, wanted.buy_in, room.edition, bool(stack)).terms,
            "stack": str(stack or ""),
            "passed_over": wanted.passed_over,
            "most_looked_at": _MOST_LOOKED_AT,
            "may_open": wanted.opening_refusal is None,
            "new_table_id": new_table_id,
            "new_listing": Listing.new(room, now, host, wanted.game),
        }
        self._durability.require(_keys(holder)[0])
        follow_up = (now + GRACE_MILLIS, member(NewPlace(*holder, place_id)))
        reply = self._run(holder, key, _rules(room), msgspec.json.encode(asked), *follow_up)
        if reply == [b"stack_changed"]:
            raise StackChanged
        if reply == [b"may_not_open"] and wanted.opening_refusal:
            raise wanted.opening_refusal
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

    def listing(self, holder: Holder, table_id: str) -> Listing | None:
        text = self._batched("HGET", keys.room_tables(holder.app, holder.room), table_id)
        return read_listing(text) if text else None

    def joinable(self, app: str, room: RoomRecord, table_id: str) -> Listing | None:
        """The listing of a table that takes joins, whether or not it is full."""
        text = self._joinable(_keys(Holder(app, room.name, "")), (table_id, _rules(room)))
        return read_listing(text) if text else None

    def table_ids(self, app: str, room: str) -> list[str]:
        return [it.decode() for it in self._client.hkeys(keys.room_tables(app, room))]

    def release(
        self, holder: Holder, place: Place, verdict: Verdict, sat: bool, stack: Stack | None
    ) -> None:
        """Free a place. `stack` is what its player left with, if they left in order to move."""
        kept = (str(stack), stack.seconds_kept) if stack else ("", 0)
        whose = (holder.player_id, str(place), place.table_id)
        values = (*whose, verdict, int(sat), int(place.moved), *kept, OPEN_MILLIS)
        self._release(_keys(holder), values)

    def prospects(self, holder: Holder, room: RoomRecord, place: Place) -> Prospects | None:
        """None at a friends' table, from which nobody is moved."""
        names = (*_keys(holder), keys.room_shut_in(holder.app, holder.room))
        values = (place.table_id, _rules(room), _MOST_LOOKED_AT, _SHUT_IN_MILLIS)
        reply = self._prospects(names, values)
        return Prospects(bool(reply[0]), [it.decode() for it in reply[1:]]) if reply else None

    def plan_move(
        self, holder: Holder, room: RoomRecord, place: Place, people: int, target: str | None
    ) -> bool:
        """Whether a player may leave a table of this many people for `target`, or for any."""
        whose = (holder.player_id, str(place), place.table_id, target or "")
        values = (*whose, _rules(room), people, clock.now() + MOVE_MILLIS)
        return bool(self._plan_move(_keys(holder), values))

    def put_last(self, holder: Holder, table_id: str) -> None:
        self._put_last(_keys(holder), (table_id,))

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


def _script(client: Client, name: str) -> BatchedScript:
    shared, own = (files(__package__).joinpath(it).read_bytes() for it in ("listings.lua", name))
    return BatchedScript(client, shared + own)


def _keys(holder: Holder) -> tuple[str, ...]:
    kinds = (keys.room_places, keys.room_tables, keys.room_vacancies)
    own = (keys.room_move(*holder), keys.room_tables_left(*holder))
    return (*(key(holder.app, holder.room) for key in kinds), *own)


def _rules(room: RoomRecord) -> bytes:
    """What decides whether a table takes joins."""
    now = clock.now()
    limits = {"oldest": now - OPEN_MILLIS, "most_visits": MOST_VISITS}
    return msgspec.json.encode({"edition": room.edition, "now": now, **limits})


def _record_key(holder: Holder, idempotency_key: IdempotencyKey) -> str:
    return keys.idempotency(keys.partition_for(holder.app, holder.room), idempotency_key.key)


def _claim_of(reply: list[bytes], key: IdempotencyKey | None) -> Claim:
    kind, text = (part.decode() for part in reply)
    if kind == "held":
        return Claim(Place.parse(text), "held")
    first_body, outcome, place = text.split(" ", 2)
    check_repeat(key, first_body)
    return Claim(Place.parse(place), "repeat_of_new" if outcome == "new" else "repeat_of_old")
