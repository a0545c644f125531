"""Joining a room.

An ordinary join to a wallet room takes five round trips to Redis:

1. `read_join_state` reads the room, and the player's name, wallet and count of opened tables.
2. `_reserve_place` reserves a place at a table, or finds the one that the player has.
3. `_check_table` makes sure that the table would have the player, and is not unattended.
4. `_pay_and_sit` debits the wallet,
5. and then takes the seat.

A request can die or be overtaken between any two. So a place's id is also the id of its debit and
the reference of its seating, each of which counts once, and any later join can finish the work.
"""

from contextlib import suppress
from typing import NamedTuple

from service.auth.tokens import SeatToken
from service.log.commits import read_event
from service.players.profiles import Players
from service.players.wallets import Wallets
from service.rooms.join_state import JoinState, read_join_state
from service.rooms.places import ANY_TABLE, EMPTY_TABLE, NEW_TABLE, Claim, Holder, Place, Places
from service.rooms.records import RoomRecord
from service.rooms.seating import Seater
from service.rooms.table_limit import TableLimit
from service.rules.events import SeatTaken
from service.rules.refusals import Refusal, bad_field
from service.rules.seating import check_player_id
from service.rules.state import Table
from service.store.connection import Client
from service.store.coordination.locks import busy
from service.store.durability import Durability
from service.store.events.follow_ups import Renamed
from service.store.events.references import References
from service.store.events.streams import IdempotencyKey, ReferenceClosed, Streams
from service.tables.access import token_seq
from service.tables.cache import Loaded, TableCache
from service.tables.presence import Presence, idle_lone_seat, lone_seat

_ATTEMPTS = 20
# After an outage a room can have many tables whose lone player is away.
_MOST_PASSED_OVER = 5
# These refusals show that the room's count of a table is out of date. Another table will do.
_TABLE_UNUSABLE = ("table_closed", "table_full", "already_seated")


class Join(NamedTuple):
    """A request to join a room. The fields with defaults are those of its body."""

    holder: Holder
    by_operator: bool
    idempotency_key: IdempotencyKey | None
    name: str | None = None
    buy_in: int | None = None
    resume_only: bool = False
    new_table: bool = False
    table_id: str | None = None


class Joined(NamedTuple):
    """The seat that a join gave. `new` is false if the player had it before this request."""

    new: bool
    seat: int
    token: SeatToken
    loaded: Loaded


class _StartAgain(Exception):
    """This request cannot take the seat of the place that it found, so it starts from step 1."""


class RoomJoiner:
    """Gives a player their one seat in a room."""

    def __init__(
        self,
        client: Client,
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
        self._client = client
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

    def join(self, join: Join) -> Joined:
        check_player_id(join.holder.player_id)
        if join.resume_only:
            # It takes no seat, so it is safe to repeat, and its idempotency key is not stored.
            join = join._replace(idempotency_key=None)
        passed_over: list[str] = []
        for _ in range(_ATTEMPTS):
            with suppress(_StartAgain):
                state = read_join_state(self._client, join.holder)
                claim = self._reserve_place(join, state, passed_over)
                if not claim.just_reserved and (sitting := self._earlier_seat(join, state, claim)):
                    return self._resume(join, claim, sitting)
                self._check_table(join, claim, state.room, passed_over)
                return self._pay_and_sit(join, claim, state)
        raise busy()

    def _reserve_place(self, join: Join, state: JoinState, passed_over: list[str]) -> Claim:
        """The place that the player has, whatever this request asks for; or else a new one."""
        holder, room, key = join.holder, state.room, join.idempotency_key
        refusal = _why_barred(join, room)
        if room and not refusal:
            buy_in = room.buy_in.default if join.buy_in is None else join.buy_in
            if room.options.get("wallet"):
                refusal = self._wallets.shortfall(holder.owner, state.wallet.wallet, buy_in)
        if refusal:
            if claim := self._places.find(holder, key):
                return claim
            raise refusal
        assert room is not None
        matched = ANY_TABLE if len(passed_over) < _MOST_PASSED_OVER else EMPTY_TABLE
        wanted = join.table_id or (NEW_TABLE if join.new_table else matched)
        over_limit = None if join.by_operator else self._table_limit.refusal(state.tables_opened)
        claim = self._places.reserve(holder, key, room, buy_in, wanted, passed_over, over_limit)
        if claim.how == "opened_table" and not join.by_operator:
            self._table_limit.count(holder.owner)
        return claim

    def _earlier_seat(self, join: Join, state: JoinState, claim: Claim) -> int | None:
        """The sitting of a place that an earlier request reserved, or None if it has none yet."""
        reference = self._references.state(claim.place.table_id, claim.place.id)
        # A repeat is answered with its first seat, even if the player has left that since.
        if reference.sitting and (claim.recorded or not reference.over):
            return reference.sitting
        if reference.over:
            self._give_up(join, claim)
            raise _StartAgain
        if refusal := _why_barred(join, state.room):
            raise refusal
        return None

    def _resume(self, join: Join, claim: Claim, sitting: int) -> Joined:
        loaded = self._cache.current(claim.place.table_id)
        # The request that took the seat may have failed while it waited for replicas.
        self._durability.confirm(loaded.table.id, loaded.head)
        joined = self._answer(join, claim, loaded, sitting, new=claim.how == "repeat_of_new")
        self._presence.note(joined.token)
        return joined

    def _check_table(
        self, join: Join, claim: Claim, room: RoomRecord | None, passed_over: list[str]
    ) -> None:
        """Give the place up if the room has changed since, or if the table will not do."""
        table_id = claim.place.table_id
        if room is None or room.edition != claim.place.edition:
            self._give_up(join, claim)
            raise _StartAgain
        if claim.how != "opened_table" and (refusal := self._why_not_at(join, table_id)):
            self._give_up(join, claim)
            if join.table_id == table_id:
                raise refusal
            passed_over.append(table_id)
            raise _StartAgain

    def _pay_and_sit(self, join: Join, claim: Claim, state: JoinState) -> Joined:
        assert state.room is not None
        # An older place's debit may have been made before the wallet was read.
        wallet = state.wallet if claim.just_reserved else None
        name = join.name or state.name
        try:
            done = self._seater.seat(join.holder, state.room, claim.place, name, wallet)
        except ReferenceClosed:
            self._give_up(join, claim)
            raise _StartAgain from None
        except Refusal as refusal:
            if refusal.code == "duplicate_reference":
                # Another request has just taken this very seat, and the next attempt finds it.
                raise _StartAgain from None
            if refusal.code in _TABLE_UNUSABLE:
                self._give_up(join, claim, retire_table=True)
                raise _StartAgain from None
            if refusal.code != "unavailable":
                self._give_up(join, claim)
            raise
        if join.name and join.name != state.name:
            owner = join.holder.owner
            self._players.set_name(owner, join.name, Renamed(*owner, claim.place.id))
        # A join that finishes another request's place is new only if it asked for the same.
        new = claim.recorded or _is_as_asked(claim.place, join)
        return self._answer(join, claim, done.loaded, done.lines[0].seq, new)

    def _answer(self, join: Join, claim: Claim, loaded: Loaded, sitting: int, new: bool) -> Joined:
        if join.idempotency_key and not claim.recorded:
            self._places.remember(join.holder, claim.place, join.idempotency_key)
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

    def _why_not_at(self, join: Join, table_id: str) -> Refusal | None:
        if self._cache.find(table_id) is None:
            return None
        table = self._cache.current(table_id).table
        if table.is_staller(join.holder.player_id):
            detail = "This player left two pledges running unopened at this table. Join another."
            return Refusal("forbidden", detail)
        if self._is_unattended(join, table):
            # The timekeeper cashes that player out, since only it knows if there was an outage.
            detail = "This table's only player is away. It takes no joins unless they come back."
            return Refusal("table_closed", detail)
        return None

    def _is_unattended(self, join: Join, table: Table) -> bool:
        """Whether a table's lone seat is another player's, who has given no sign for too long."""
        # A player who names the table may join a friend who is only slow to decide.
        seat = idle_lone_seat(table) if join.table_id == table.id else lone_seat(table)
        if seat is None or table.seat_of(join.holder.player_id):
            return False
        return self._presence.is_overdue(table, seat)

    def _give_up(self, join: Join, claim: Claim, retire_table: bool = False) -> None:
        """Free a place that gives no seat, and the idempotency key that stood for it."""
        self._seater.give_up(join.holder, claim.place, retire_table)
        if join.idempotency_key and claim.recorded:
            self._places.forget(join.holder, join.idempotency_key)


def _is_as_asked(place: Place, join: Join) -> bool:
    right_table = not join.new_table and join.table_id in (None, place.table_id)
    return right_table and join.buy_in in (None, place.buy_in)


def _why_barred(join: Join, room: RoomRecord | None) -> Refusal | None:
    """Why this request may seat nobody, even at a place that an earlier one reserved."""
    if room is None or (room.private and not join.by_operator):
        return Refusal("not_found", "There is no such room. GET /v1/rooms lists them.")
    if join.resume_only:
        return Refusal("player_not_seated", "The player has no seat in this room.")
    if join.buy_in is None:
        return None
    if not (join.by_operator or room.options.get("wallet")):
        return bad_field("buy_in", "A player chooses it only where it comes from a wallet.")
    if not room.buy_in.min <= join.buy_in <= room.buy_in.max:
        return bad_field("buy_in", f"Must be from {room.buy_in.min:,} to {room.buy_in.max:,}.")
    return None
