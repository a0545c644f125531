"""Setting a room up, with defaults that make it playable, and listing an app's rooms."""

import hashlib
from collections.abc import Set
from typing import Any, NamedTuple

from msgspec import Struct, structs

from service.auth.apps import App
from service.log.envelope import canonical
from service.rooms.closing import Closer
from service.rooms.hosts import check_host_may_set, check_table
from service.rooms.places import Places
from service.rooms.records import BuyInRange, RoomRecord, Rooms, least_playable
from service.rules import engine
from service.rules.actions import CreateTable
from service.rules.games import read_options
from service.rules.options import Options
from service.rules.refusals import Refusal, bad_field
from service.rules.terms import MAX_AMOUNT, GameName

MOST_ROOMS = 1000
_UNSEAT_AFTER_SECONDS = 120
_DEFAULT_STAKES = 10
# A room matches strangers. Without these, one could count a carried pack and name another's
# face-down card, or steer the casino's shoe from a seat of the house's, and the house could log a
# move that nobody sent.
_SAFEGUARDS: dict[GameName, tuple[str, ...]] = {
    "rotating_bank": ("shuffle_every_round", "signed_moves"),
    "permanent_bank": ("joint_cut", "signed_moves"),
}


class Room(Struct):
    """A room's settings, and how many `tables` and `players` it has now, bots apart.
    In `options`, `joint_cut` and `signed_moves` are false where a new room would have them."""

    name: str
    game: GameName
    options: Any
    buy_in: BuyInRange
    bots: int
    private: bool
    open: bool
    host_may_set: list[str]
    tables: int
    players: int


class RoomList(Struct):
    """The rooms of `app`, by name. A page keeps a guest's token by `app`, which outlasts a key."""

    app: str
    rooms: list[Room]


class RoomWish(NamedTuple):
    """A room as it was asked for. What `options` and `buy_in` leave out takes its default."""

    game: GameName
    options: dict[str, Any]
    buy_in: dict[str, int]
    bots: int
    private: bool
    open: bool = True
    host_may_set: tuple[str, ...] = ()


class Directory:
    """Sets up, lists and removes rooms."""

    def __init__(self, rooms: Rooms, places: Places, closer: Closer) -> None:
        self._rooms = rooms
        self._places = places
        self._closer = closer

    def put(self, app: App, name: str, wish: RoomWish) -> Room:
        record = _record(app, name, wish)
        lacking = _lacking_safeguards(record)
        defaults = {it: True for it in lacking if it not in wish.options}
        if defaults and not self._is_stored_without(defaults.keys(), app, record):
            record = _record(app, name, wish._replace(options=wish.options | defaults))
        turned_off = tuple(it for it in lacking if it in wish.options)
        record = structs.replace(record, turned_off=turned_off)
        if not self._rooms.put(app.name, record, MOST_ROOMS):
            raise Refusal("limit_reached", f"An app may have {MOST_ROOMS:,} rooms. Delete one.")
        if not record.open:
            self._closer.close_tables(app.name, name)
        return self._described(app.name, [record])[0]

    def remove(self, app: str, name: str) -> None:
        self._rooms.remove(app, name)

    def listed(self, app: str, with_private: bool) -> RoomList:
        records = [room for room in self._rooms.of_app(app) if with_private or not room.private]
        return RoomList(app, self._described(app, records))

    def _is_stored_without(self, safeguards: Set[str], app: App, record: RoomRecord) -> bool:
        """Whether this very room is already stored with these off, though nobody turned them off.

        Sending the same PUT again must not change such a room.
        """
        stored = self._rooms.get(app.name, record.name)
        if stored is None or stored.edition != record.edition:
            return False
        return safeguards.isdisjoint(stored.turned_off)

    def _described(self, app: str, records: list[RoomRecord]) -> list[Room]:
        counts = self._places.occupancy(app, [room.name for room in records])
        return [
            Room(
                it.name,
                it.game,
                _listed_options(it),
                it.buy_in,
                it.bots,
                it.private,
                it.open,
                list(it.host_may_set),
                *count,
            )
            for it, count in zip(records, counts, strict=True)
        ]


def _lacking_safeguards(room: RoomRecord) -> list[str]:
    """The options that protect strangers, and that the room could have but has not."""
    lacking = (name for name in _SAFEGUARDS[room.game] if not room.options.get(name))
    return [name for name in lacking if _allows(room, name)]


def _allows(room: RoomRecord, option: str) -> bool:
    try:
        read_options(room.game, room.options | {option: True}).check(room.sandbox)
    except Refusal:
        return False
    return True


def _listed_options(room: RoomRecord) -> dict[str, Any]:
    """Options that give the same room when they are put back."""
    return room.options | dict.fromkeys(_lacking_safeguards(room), False)


def _record(app: App, name: str, wish: RoomWish) -> RoomRecord:
    asked = {"unseat_after_seconds": _UNSEAT_AFTER_SECONDS} | wish.options
    options = read_options(wish.game, asked)
    check_table(options, wish.bots)
    if options.max_rounds:
        detail = "A room's tables end when their players have gone. `host_may_set` may list it."
        raise bad_field("options.max_rounds", detail)
    check_host_may_set(wish.host_may_set, options)
    buy_in = _buy_in(options, wish.buy_in, wish.options.get("starting_chips"))
    asked["starting_chips"] = buy_in.default
    made = engine.create(CreateTable(wish.game, asked, app.sandbox))
    edition = hashlib.blake2b(canonical((made.game, made.options, wish.bots)), digest_size=8)
    return RoomRecord(
        name=name,
        game=wish.game,
        rules_version=made.rules_version,
        options=made.options,
        sandbox=app.sandbox,
        buy_in=buy_in,
        bots=wish.bots,
        private=wish.private,
        edition=edition.hexdigest(),
        open=wish.open,
        host_may_set=tuple(dict.fromkeys(wish.host_may_set)),
    )


def _buy_in(options: Options, asked: dict[str, int], starting_chips: int | None) -> BuyInRange:
    playable = least_playable(options.min_stake, options.credit_limit)
    least, most = asked.get("min", playable), asked.get("max", MAX_AMOUNT)
    if least < playable:
        raise bad_field("buy_in.min", f"Must be at least {playable:,}, to cover the least stake.")
    if most < least:
        raise bad_field("buy_in.max", f"Must be at least {least:,}, the least buy-in.")
    usual = min(max(_DEFAULT_STAKES * options.min_stake, least), most)
    default = asked.get("default", usual if starting_chips is None else starting_chips)
    if starting_chips not in (None, default):
        detail = f"In a room it is `buy_in.default`, here {default:,}. Change both, or omit one."
        raise bad_field("options.starting_chips", detail)
    if not least <= default <= most:
        field = "buy_in.default" if "default" in asked else "options.starting_chips"
        raise bad_field(field, f"Must be from {least:,} to {most:,}, the range of `buy_in`.")
    return BuyInRange(least, most, default)
