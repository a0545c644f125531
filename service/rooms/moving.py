"""Moving a player who waits alone to a table where they can play.

A move is a leave and then an ordinary join, so a wallet's chips are as safe as in either.

1. `Places.plan_move` notes who is going where, so that two who wait never change places.
2. The player leaves, if they still wait alone. The same append notes that this was a move.
3. Whoever frees their place sees that note, and stores a `Stack` with what they left with.
4. Their next join buys in for that. It is usually the rest of the same request.
"""

from dataclasses import dataclass
from functools import partial

from service.rooms import wishes
from service.rooms.join_state import JoinState
from service.rooms.listings import Stack
from service.rooms.matching import Matcher, would_play
from service.rooms.places import Place, Places
from service.rooms.records import RoomRecord
from service.rooms.wishes import Join
from service.rules.actions import Cause, Leave
from service.rules.games import GAMES
from service.rules.refusals import Refusal
from service.rules.state import Seat, Table
from service.rules.terms import MAX_AMOUNT
from service.tables.cache import Loaded
from service.tables.commands import Command
from service.tables.writing import Writer


@dataclass(frozen=True)
class _LeaveToMove(Command):
    seat: Seat


class _NoLongerWaiting(Refusal):
    def __init__(self) -> None:
        super().__init__("illegal_action", "The seat has company now, or has gone.")


def waits_alone(table: Table, seat: Seat) -> bool:
    """Whether a seat is ready to play, and lacks only an opponent."""
    too_few = GAMES[table.game].fewest_seats > 1 and table.in_play() == [seat.number]
    return too_few and table.status == "waiting"


class Mover:
    """Takes a waiting player out of their seat, when there is a better one to be had."""

    def __init__(self, places: Places, matcher: Matcher, writer: Writer) -> None:
        self._places = places
        self._matcher = matcher
        self._writer = writer

    def leave_for_company(
        self, join: Join, state: JoinState, place: Place, table: Table, may_open: bool
    ) -> bool:
        """Leave if another table would play, or if nobody can be matched to this one any more.

        False if the player is to stay. After True, the seat must be looked at again.
        """
        holder, seat = join.holder, table.seat_of(join.holder.player_id)
        if not (seat and join.is_matched and waits_alone(table, seat)):
            return False
        room = _room_that_would_seat(join, state, place, table, seat)
        if room is None or (prospects := self._places.prospects(holder, room, place)) is None:
            return False
        people = sum(not it.bot for it in table.seats.values())
        plan = partial(self._places.plan_move, holder, room, place, people)
        planned = any(self._will_do(join, state, it) and plan(it) for it in prospects.table_ids)
        if not (planned or (prospects.stranded and may_open and plan(None))):
            return False
        self._leave(_LeaveToMove(table.id, seat, reference=place.move_reference))
        return True

    def _will_do(self, join: Join, state: JoinState, table_id: str) -> bool:
        loaded = self._matcher.look_at(table_id)
        if loaded is None:
            return False
        unfit = self._matcher.why_unfit(join, loaded, state.tables_left)
        if unfit and unfit.for_anyone:
            self._places.put_last(join.holder, table_id)
        return not unfit and would_play(loaded.table)

    def _leave(self, command: _LeaveToMove) -> None:
        try:
            self._writer.execute(command, _cause_of_leaving)
        except Refusal as refusal:
            # A duplicate means that another request of the player's has made this very move.
            if not isinstance(refusal, _NoLongerWaiting) and refusal.code != "duplicate_reference":
                raise


def _room_that_would_seat(
    join: Join, state: JoinState, place: Place, table: Table, seat: Seat
) -> RoomRecord | None:
    """The room, unless the player could not take a new seat there after leaving this one."""
    try:
        room = wishes.admitting(join, state.room, moving=True)
        wishes.check_buy_in(join, room)
    except Refusal:
        return None
    stack = Stack(table.id, place.id, max(seat.balance, 0), bool(table.options.wallet))
    buy_in = stack.buy_in(room) if join.buy_in is None else join.buy_in
    more = buy_in - (stack.chips if stack.wallet else 0)
    over_limit = state.limits.over_loss_limit(state.wallet.day_loss, more)
    cannot_pay = room.wallet and (more > state.wallet.wallet.balance or over_limit)
    return None if buy_in > MAX_AMOUNT or cannot_pay else room


def _cause_of_leaving(command: _LeaveToMove, loaded: Loaded, at: int) -> Cause:
    seat = loaded.table.seats.get(command.seat.number)
    if not (seat and seat.taken_seq == command.seat.taken_seq and waits_alone(loaded.table, seat)):
        raise _NoLongerWaiting
    return Cause("seat", seat.number, Leave())
