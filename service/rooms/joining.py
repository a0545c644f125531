"""Joining a room: find the player's place or reserve one, and then see to its seat."""

import secrets
from typing import NamedTuple

from service import clock
from service.auth.tokens import SeatToken
from service.log.commits import read_event
from service.players.profiles import Players
from service.players.wallet_state import Owner
from service.players.wallets import Wallets
from service.rooms.places import (
    ANY_TABLE,
    EMPTY_TABLE,
    NEW_TABLE,
    Application,
    Held,
    Holder,
    Place,
    Places,
)
from service.rooms.records import RoomRecord, Rooms
from service.rooms.seating import Seater
from service.rooms.table_limit import TableLimit
from service.rules.events import SeatTaken
from service.rules.refusals import Refusal, bad_field
from service.rules.seating import check_player_id
from service.store.coordination.locks import busy
from service.store.durability import Durability
from service.store.events.references import References
from service.store.events.streams import IdempotencyKey, ReferenceClosed, Streams
from service.tables.access import token_seq
from service.tables.cache import Loaded, TableCache
from service.tables.presence import Presence, idle_lone_seat, lone_seat

_ATTEMPTS = 20
# After an outage a room can have many tables whose lone player is overdue.
_MOST_PASSED_OVER = 5
# The room's count of that table is out of date, and another table will do.
_TABLE_UNUSABLE = ("table_closed", "table_full", "already_seated")


class JoinWish(NamedTuple):
    by_operator: bool
    name: str | None = None
    buy_in: int | None = None
    resume_only: bool = False
    new_table: bool = False
    table_id: str | None = None


class Joined(NamedTuple):
    """`new` is false if the player had the seat before this request."""

    new: bool
    seat: int
    token: SeatToken
    loaded: Loaded


class _Join(NamedTuple):
    holder: Holder
    wish: JoinWish
    idempotency_key: IdempotencyKey | None
    # The tables that it has found unattended so far.
    passed_over: list[str]

    @property
    def owner(self) -> Owner:
        return Owner(self.holder.app, self.holder.player_id)


class RoomJoiner:
    def __init__(
        self,
        rooms: Rooms,
        places: Places,
        seater: Seater,
        references: References,
        wallets: Wallets,
        players: Players,
        cache: TableCache,
        streams: Streams,
        durability: Durability,
        table_limit: TableLimit,
        presence: Presence,
    ) -> None:
        self._rooms = rooms
        self._places = places
        self._seater = seater
        self._references = references
        self._wallets = wallets
        self._players = players
        self._cache = cache
        self._streams = streams
        self._durability = durability
        self._table_limit = table_limit
        self._presence = presence

    def join(self, holder: Holder, wish: JoinWish, key: IdempotencyKey | None) -> Joined:
        check_player_id(holder.player_id)
        # One that can change nothing needs no record.
        join = _Join(holder, wish, None if wish.resume_only else key, [])
        for _ in range(_ATTEMPTS):
            if joined := self._attempt(join):
                return joined
        raise busy()

    def _attempt(self, join: _Join) -> Joined | None:
        """The player's seat; or None, after clearing what stood in the way, to try again."""
        room = self._rooms.get(join.holder.app, join.holder.room)
        application = self._application(join, room)
        offered = application if isinstance(application, Application) else None
        held = self._places.reserve(join.holder, offered, join.idempotency_key)
        if held is None:
            assert isinstance(application, Refusal)
            raise application
        if held.opened_table and not join.wish.by_operator:
            self._table_limit.count(join.owner)
        reserved_now = offered is not None and held.place.id == offered.id
        if not reserved_now:
            fate = self._references.fate(held.place.table_id, held.place.id)
            if fate.sitting and (held.first_was_new is not None or not fate.over):
                return self._again(join, held, fate.sitting)
            if fate.pending and (refusal := _barred(join.wish, room)):
                raise refusal
            if fate.over:
                return self._clear(join, held)
        if room is None or room.edition != held.place.edition:
            return self._clear(join, held)
        if not held.opened_table and self._is_unattended(join, held.place):
            return self._pass_over(join, held)
        # To finish another request's join is to find the player seated, unless both asked the same.
        new = reserved_now or held.recorded or _grants(held.place, join.wish)
        return self._take(join, room, held, new)

    def _application(self, join: _Join, room: RoomRecord | None) -> Application | Refusal:
        """The place to ask for, or why not. A player who has a seat is given it in either case."""
        wish = join.wish
        if refusal := _barred(wish, room):
            return refusal
        assert room is not None
        amount = room.buy_in.default if wish.buy_in is None else wish.buy_in
        if room.options.get("wallet"):
            refusal = self._wallets.shortfall(join.owner, amount)
        matched = ANY_TABLE if len(join.passed_over) < _MOST_PASSED_OVER else EMPTY_TABLE
        return refusal or Application(
            wanted=wish.table_id or (NEW_TABLE if wish.new_table else matched),
            id=f"deb_{secrets.token_hex(12)}",
            buy_in=amount,
            edition=room.edition,
            capacity=room.options["max_seats"] - room.bots,
            at=clock.now(),
            opening_refusal=None if wish.by_operator else self._table_limit.refusal(join.owner),
            passed_over=join.passed_over,
        )

    def _is_unattended(self, join: _Join, place: Place) -> bool:
        """Whether a place is at a table whose lone seat is another player's, and overdue."""
        if self._cache.find(place.table_id) is None:
            return False
        table = self._cache.current(place.table_id).table
        # One who asks for this table is no stranger, and may join a friend who is slow to decide.
        seat = idle_lone_seat(table) if join.wish.table_id == table.id else lone_seat(table)
        if seat is None or table.seat_of(join.holder.player_id):
            return False
        return self._presence.is_overdue(table, seat)

    def _pass_over(self, join: _Join, held: Held) -> Joined | None:
        """Leave a table alone whose lone player is overdue.

        Cashing them out is the timekeeper's job, since only it knows whether there was an outage.
        """
        self._clear(join, held)
        if join.wish.table_id == held.place.table_id:
            detail = "This table's only player is away. It takes no joins unless they come back."
            raise Refusal("table_closed", detail)
        join.passed_over.append(held.place.table_id)
        return None

    def _take(self, join: _Join, room: RoomRecord, held: Held, new: bool) -> Joined | None:
        name = join.wish.name or self._players.name(join.owner)
        try:
            done = self._seater.seat(join.holder, room, held.place, name)
        except ReferenceClosed:
            return self._clear(join, held)
        except Refusal as refusal:
            if refusal.code == "duplicate_reference":
                # Another request has just taken this very seat.
                return None
            if refusal.code in _TABLE_UNUSABLE:
                return self._clear(join, held, retire_table=True)
            if refusal.code != "unavailable":
                self._clear(join, held)
            raise
        if join.wish.name:
            self._players.set_name(join.owner, join.wish.name)
        return self._joined(join, held, done.loaded, done.lines[0].seq, new)

    def _again(self, join: _Join, held: Held, sitting: int) -> Joined:
        loaded = self._cache.current(held.place.table_id)
        # Whoever took the seat may have been refused an answer, for want of replicas.
        self._durability.confirm(loaded.table.id, loaded.head)
        joined = self._joined(join, held, loaded, sitting, new=bool(held.first_was_new))
        self._presence.note(joined.token)
        return joined

    def _joined(self, join: _Join, held: Held, loaded: Loaded, sitting: int, new: bool) -> Joined:
        if join.idempotency_key and not held.recorded:
            self._places.remember(join.holder, held.place, join.idempotency_key)
        table, player_id = loaded.table, join.holder.player_id
        seat = table.seat_of(player_id)
        if seat and seat.taken_seq == sitting:
            token = SeatToken(table.id, player_id, token_seq(table, seat))
            return Joined(new, seat.number, token, loaded)
        # A repeat, after the sitting has ended, gets the token that the first request got.
        [commit] = self._streams.commits_at([(table.id, sitting)])
        taken = read_event(commit.bodies[0])
        assert isinstance(taken, SeatTaken)
        return Joined(new, taken.seat, SeatToken(table.id, player_id, sitting), loaded)

    def _clear(self, join: _Join, held: Held, retire_table: bool = False) -> Joined | None:
        """Be rid of a place that gives no seat."""
        self._seater.give_up(join.holder, held.place, retire_table)
        if join.idempotency_key and held.recorded:
            self._places.forget(join.holder, join.idempotency_key)
        return None


def _grants(place: Place, wish: JoinWish) -> bool:
    right_table = not wish.new_table and wish.table_id in (None, place.table_id)
    return right_table and wish.buy_in in (None, place.buy_in)


def _barred(wish: JoinWish, room: RoomRecord | None) -> Refusal | None:
    """Why this request may seat nobody, even at a place that an earlier one reserved."""
    if room is None or (room.private and not wish.by_operator):
        return Refusal("not_found", "There is no such room. GET /v1/rooms lists them.")
    if wish.resume_only:
        return Refusal("player_not_seated", "The player has no seat in this room.")
    if wish.buy_in is None:
        return None
    if not (wish.by_operator or room.options.get("wallet")):
        return bad_field("buy_in", "A player chooses it only where it comes from a wallet.")
    if not room.buy_in.min <= wish.buy_in <= room.buy_in.max:
        return bad_field("buy_in", f"Must be from {room.buy_in.min:,} to {room.buy_in.max:,}.")
    return None
