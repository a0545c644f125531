"""Who has a place at which of a room's tables. A place is reserved before its seat is taken."""

from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

from service.rules.refusals import Refusal
from service.store import keys
from service.store.connection import Client
from service.store.durability import Durability
from service.store.events.batching import BatchedCommands, BatchedScript
from service.store.events.follow_ups import GRACE_MILLIS, NewPlace, member
from service.store.events.streams import IdempotencyKey, check_repeat, partition_for_new

_RESERVE = files(__package__).joinpath("reserve.lua").read_bytes()
_RELEASE = files(__package__).joinpath("release.lua").read_bytes()
# After either, a table takes no more joins, so that it ends and can be archived.
OPEN_MILLIS = 6 * 3_600_000
MOST_VISITS = 1000
# Matching passes over a new table, which is for friends. It fills an empty one like any other.
ANY_TABLE, NEW_TABLE, EMPTY_TABLE = "any", "new", "empty"

_REFUSALS = {
    b"no_such_table": ("not_found", "This room has no such table, or everyone has left it."),
    b"table_closed": ("table_closed", "This table takes no more joins. Ask for a `new_table`."),
    b"table_full": ("table_full", "This table is full."),
}


class Holder(NamedTuple):
    app: str
    room: str
    player_id: str


class Place(NamedTuple):
    """`id` is the reference of its seating, and at a wallet table the id of its debit."""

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


class Application(NamedTuple):
    """The place to reserve if the player has none. `wanted` may also be a table's id."""

    wanted: str
    id: str
    buy_in: int
    edition: str
    capacity: int
    at: int
    # Why the player may not have a table opened for them, if so.
    opening_refusal: Refusal | None
    # Tables to which they are not to be matched.
    passed_over: Sequence[str]


class Held(NamedTuple):
    place: Place
    # Whether the request's idempotency key now stands for this place.
    recorded: bool = False
    # For a repeat of a request: whether that made a new place.
    first_was_new: bool | None = None
    # Whether this request added the place's table to the room.
    opened_table: bool = False


class Occupancy(NamedTuple):
    tables: int
    players: int


class Places:
    def __init__(self, client: Client, durability: Durability) -> None:
        self._client = client
        self._batched = BatchedCommands(client)
        self._durability = durability
        self._reserve = BatchedScript(client, _RESERVE)
        self._release = BatchedScript(client, _RELEASE)

    def reserve(
        self,
        holder: Holder,
        application: Application | None,
        idempotency_key: IdempotencyKey | None,
    ) -> Held | None:
        """The player's place, which is new if they had none and there is an application."""
        partition = keys.partition_for(holder.app, holder.room)
        key, body = idempotency_key or ("", "")
        names = (*_keys(holder), keys.follow_ups(partition), keys.idempotency(partition, key))
        terms = _terms(holder, application) if application else ()
        if application:
            self._durability.require(names[0])
        match self._reserve(names, (holder.player_id, body, *terms)):
            case [b"held" | b"reserved" | b"opened" as how, place]:
                return Held(Place.parse(place.decode()), how != b"held", None, how == b"opened")
            case [b"may_not_open"] if application and application.opening_refusal:
                raise application.opening_refusal
            case [b"repeated", record]:
                first_body, outcome, place = record.decode().split(" ", 2)
                check_repeat(idempotency_key, first_body)
                return Held(Place.parse(place), True, outcome == "new")
            case [reply] if reply in _REFUSALS:
                raise Refusal(*_REFUSALS[reply])
        return None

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


def _keys(holder: Holder) -> tuple[str, ...]:
    kinds = (keys.room_places, keys.room_tables, keys.room_vacancies)
    return tuple(key(holder.app, holder.room) for key in kinds)


def _record_key(holder: Holder, idempotency_key: IdempotencyKey) -> str:
    return keys.idempotency(keys.partition_for(holder.app, holder.room), idempotency_key.key)


def _terms(holder: Holder, it: Application) -> tuple[str | bytes | int, ...]:
    return (
        it.wanted,
        keys.new_table_id(partition_for_new(None)),
        f"{it.id} {it.buy_in} {it.edition}",
        it.edition,
        member(NewPlace(*holder, it.id)),
        it.at + GRACE_MILLIS,
        it.capacity,
        it.at,
        it.at - OPEN_MILLIS,
        MOST_VISITS,
        int(it.opening_refusal is None),
        *it.passed_over,
    )
