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

import secrets
from contextlib import suppress
from typing import NamedTuple

from service.auth.tokens import SeatToken
from service.log.commits import read_event
from service.players.profiles import Players
from service.players.wallets import Wallets
from service.rooms import wishes
from service.rooms.hosts import as_hosted
from service.rooms.join_state import JoinState, read_join_state
from service.rooms.matching import Matcher
from service.rooms.moving import Mover
from service.rooms.places import (
    ANY_TABLE,
    EMPTY_TABLE,
    NEW_TABLE,
    Claim,
    Place,
    Places,
    StackChanged,
    Verdict,
    Wanted,
)
from service.rooms.records import RoomRecord
from service.rooms.seating import Seater
from service.rooms.table_limit import TableLimit
from service.rooms.wishes import Join
from service.rules.events import SeatTaken
from service.rules.refusals import Refusal
from service.rules.seating import check_player_id
from service.store.connection import Client
from service.store.coordination.locks import busy
from service.store.durability import Durability
from service.store.events.follow_ups import Renamed
from service.store.events.references import References
from service.store.events.streams import ReferenceClosed, Streams
from service.tables.access import token_seq
from service.tables.cache import Loaded, TableCache
from service.tables.presence import Presence

_ATTEMPTS = 20
# A room can have many tables that are paused or, after an outage, whose lone player is away.
_MOST_PASSED_OVER = 5
# These refusals show that the room's count of a table is out of date. Another table will do.
_TABLE_UNUSABLE = ("table_closed", "table_full", "already_seated")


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
        matcher: Matcher,
        mover: Mover,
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
        self._matcher = matcher
        self._mover = mover

    def join(self, join: Join) -> Joined:
        check_player_id(join.holder.player_id)
        if join.resume_only or join.move_only:
            # Neither buys anything new, so they are safe to repeat, and their keys are not stored.
            join = join._replace(idempotency_key=None)
        passed_over: list[str] = []
        for _ in range(_ATTEMPTS):
            with suppress(_StartAgain, StackChanged):
                state = read_join_state(self._client, join.holder, join.table_id)
                claim, room = self._reserve_place(join, state, passed_over)
                if not claim.just_reserved:
                    if sitting := self._earlier_seat(join, claim):
                        return self._resume(join, state, claim, sitting)
                    room = self._take_over(join, state, claim)
                assert room is not None
                self._check_table(join, state, claim, passed_over)
                return self._pay_and_sit(join, claim, state, room)
        raise busy()

    def _reserve_place(
        self, join: Join, state: JoinState, passed_over: list[str]
    ) -> tuple[Claim, RoomRecord | None]:
        """The place that the player has, whatever this request asks for; or else a new one.

        With a new one come the settings of its table.
        """
        holder, key = join.holder, join.idempotency_key
        try:
            room, wanted = self._wanted(join, state, passed_over)
        except Refusal:
            if claim := self._places.find(holder, key):
                return claim, None
            if join.move_only and read_join_state(self._client, holder, None).stack != state.stack:
                # Another request has freed the place since, in the course of this very move.
                raise _StartAgain from None
            raise
        claim = self._places.reserve(holder, key, room, wanted)
        if claim.how == "opened_table" and not join.by_operator:
            self._table_limit.count(holder.owner)
        return claim, room

    def _wanted(
        self, join: Join, state: JoinState, passed_over: list[str]
    ) -> tuple[RoomRecord, Wanted]:
        """The new place that this request would have, if it may have one."""
        stack = state.stack if join.is_matched else None
        room = wishes.admitting(join, state.room, moving=stack is not None)
        if join.move_only and not stack:
            raise wishes.not_seated()
        if refusal := state.limits.block():
            raise refusal
        game = state.listing.hosts_game if state.listing else join.game(room)
        room = as_hosted(room, game)
        wishes.check_buy_in(join, room)
        usual = stack.buy_in(room) if stack else room.buy_in.default
        buy_in = usual if join.buy_in is None else join.buy_in
        purse = join.holder.owner, state.wallet, state.limits
        if room.wallet and (refusal := self._wallets.why_cannot_pay(*purse, buy_in)):
            raise refusal
        matched = ANY_TABLE if len(passed_over) < _MOST_PASSED_OVER else EMPTY_TABLE
        table = join.table_id or (NEW_TABLE if join.new_table else matched)
        # A player who has given up a seat to move must get another.
        over_limit = None if stack else self._over_limit(join, state)
        return room, Wanted(table, buy_in, passed_over, game, stack, over_limit)

    def _over_limit(self, join: Join, state: JoinState) -> Refusal | None:
        return None if join.by_operator else self._table_limit.refusal(state.tables_opened)

    def _earlier_seat(self, join: Join, claim: Claim) -> int | None:
        """The sitting of a place that an earlier request reserved, or None if it has none yet."""
        reference = self._references.state(claim.place.table_id, claim.place.id)
        # A repeat is answered with its first seat, even if the player has left that since.
        if reference.sitting and (claim.recorded or not reference.over):
            return reference.sitting
        if reference.over:
            self._give_up(join, claim)
            raise _StartAgain
        return None

    def _take_over(self, join: Join, state: JoinState, claim: Claim) -> RoomRecord:
        """The settings with which to finish an earlier request's place, if it is as asked."""
        place, room = claim.place, wishes.admitting(join, state.room, claim.place.moved)
        if join.move_only and not place.moved:
            raise wishes.not_seated()
        if refusal := state.limits.block():
            raise refusal
        listing = self._places.listing(join.holder, place.table_id)
        hosted = as_hosted(room, listing.hosts_game if listing else None)
        wishes.check_buy_in(join, hosted)
        as_asked = claim.recorded or (
            wishes.is_table_asked_for(join, room, place, listing)
            and join.buy_in in (None, place.buy_in)
        )
        if not (as_asked and listing and room.edition == place.edition):
            self._give_up(join, claim)
            raise _StartAgain
        return hosted

    def _resume(self, join: Join, state: JoinState, claim: Claim, sitting: int) -> Joined:
        loaded = self._cache.current(claim.place.table_id)
        # The request that took the seat may have failed while it waited for replicas.
        self._durability.confirm(loaded.table.id, loaded.head)
        if not claim.recorded:
            seat = loaded.table.seat_of(join.holder.player_id)
            if seat is None or seat.taken_seq != sitting:
                raise _StartAgain
            wishes.check_seat_stays(join, state.room, loaded.table, seat)
            may_open = self._over_limit(join, state) is None
            if self._mover.leave_for_company(join, state, claim.place, loaded.table, may_open):
                raise _StartAgain
            self._check_as_asked(join, state, claim.place)
            self._rename(join, state)
        joined = self._answer(join, claim, loaded, sitting, new=claim.how == "repeat_of_new")
        self._presence.note(joined.token)
        return joined

    def _check_as_asked(self, join: Join, state: JoinState, place: Place) -> None:
        listing = self._places.listing(join.holder, place.table_id) if join.new_table else None
        if not wishes.is_table_asked_for(join, state.room, place, listing):
            raise wishes.seated_elsewhere(place)

    def _check_table(
        self, join: Join, state: JoinState, claim: Claim, passed_over: list[str]
    ) -> None:
        """Give the place up if its table will not do."""
        table_id = claim.place.table_id
        loaded = claim.how != "opened_table" and self._matcher.look_at(table_id)
        if loaded and (unfit := self._matcher.why_unfit(join, loaded, state.tables_left)):
            self._give_up(join, claim, "unfit" if unfit.for_anyone else "passed_over")
            if join.table_id == table_id:
                raise unfit.refusal
            passed_over.append(table_id)
            raise _StartAgain

    def _pay_and_sit(self, join: Join, claim: Claim, state: JoinState, room: RoomRecord) -> Joined:
        # An older place's debit may have been made before the wallet was read.
        wallet = state.wallet if claim.just_reserved else None
        name = join.name or state.name
        try:
            done = self._seater.seat(join.holder, room, claim.place, name, wallet)
        except ReferenceClosed:
            self._give_up(join, claim)
            raise _StartAgain from None
        except Refusal as refusal:
            if refusal.code == "duplicate_reference":
                # Another request has just taken this very seat, and the next attempt finds it.
                raise _StartAgain from None
            if refusal.code in _TABLE_UNUSABLE:
                self._give_up(join, claim, "retired")
                raise _StartAgain from None
            if refusal.code != "unavailable":
                self._give_up(join, claim)
            raise
        self._rename(join, state)
        return self._answer(join, claim, done.loaded, done.lines[0].seq, new=True)

    def _rename(self, join: Join, state: JoinState) -> None:
        if join.name and join.name != state.name and not state.limits.block():
            owner = join.holder.owner
            self._players.set_name(owner, join.name, Renamed(*owner, secrets.token_hex(8)))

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

    def _give_up(self, join: Join, claim: Claim, verdict: Verdict = "") -> None:
        """Free a place that gives no seat, and the idempotency key that stood for it."""
        self._seater.give_up(join.holder, claim.place, verdict)
        if join.idempotency_key and claim.recorded:
            self._places.forget(join.holder, join.idempotency_key)
