"""Commands, which are plain data, and for each the function that turns it into a cause.

The writer calls that function with the table as it stands, and again after each conflict.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import TypeAlias, TypeVar

from service.auth.credentials import Credential, forbidden, is_operator
from service.auth.tokens import SeatToken
from service.rules import actions as a
from service.rules.refusals import Refusal, bad_field, illegal
from service.store.events.streams import IdempotencyKey
from service.tables.access import admit
from service.tables.cache import Loaded


@dataclass(frozen=True)
class Command:
    """A request to change one table. A subclass adds what is asked, and by whom."""

    table_id: str
    _: KW_ONLY
    idempotency_key: IdempotencyKey | None = None
    # The table accepts each reference once.
    reference: str | None = None
    # The display name of the player whom the command seats.
    name: str | None = None
    # False if no client is told the result, as for the timekeeper's commands.
    wait_for_replicas: bool = True


C = TypeVar("C", bound=Command)
# Given the command, the table and the time. It may raise a `Refusal`.
ToCause: TypeAlias = Callable[[C, Loaded, int], a.Cause]


@dataclass(frozen=True)
class Move(Command):
    """An action that a client sent."""

    who: Credential
    action: a.AnyAction


@dataclass(frozen=True)
class TopUp(Move):
    """A client's buy-in for a player who is seated."""

    action: a.BuyIn
    # The balance up to which a room lets a seat top itself up.
    most: int | None


@dataclass(frozen=True)
class Seating(Command):
    """A client's request to seat a player at a table that was made by hand."""

    who: Credential
    action: a.TakeSeat


@dataclass(frozen=True)
class Order(Command):
    """An action that the service takes in the operator's name, with no credential to check."""

    action: a.AnyAction


def cause_of_move(move: Move, loaded: Loaded, at: int) -> a.Cause:
    who, action = move.who, move.action
    if seat := admit(who, loaded):
        return a.Cause("seat", seat.number, action)
    if is_operator(who):
        if isinstance(action, a.OpenInvite):
            _refuse_in_room(loaded)
        return a.Cause("operator", None, action)
    if isinstance(who, SeatToken) and loaded.table.closed:
        raise Refusal("table_closed", "The table is closed. It can only be read.")
    if isinstance(who, SeatToken):
        raise forbidden("This token's seat has been left, so it only reads. Take a seat again.")
    raise forbidden("This credential only reads. Use an operator key or a seat's token.")


def cause_of_top_up(top_up: TopUp, loaded: Loaded, at: int) -> a.Cause:
    cause = cause_of_move(top_up, loaded, at)
    seat, most = loaded.table.seat_of(top_up.action.player_id), top_up.most
    if seat and most is not None and seat.balance + top_up.action.amount > most:
        allowed = max(most - seat.balance, 0)
        raise bad_field("amount", f"At most {allowed:,}: this room tops a seat up to {most:,}.")
    return cause


def cause_of_seating(seating: Seating, loaded: Loaded, at: int) -> a.Cause:
    admit(seating.who, loaded)
    _refuse_in_room(loaded)
    if is_operator(seating.who):
        return a.Cause("operator", None, seating.action)
    if loaded.table.invite_seq is None:
        raise forbidden("A seat can be taken again only while an invite is open.")
    return a.Cause("invite", None, seating.action)


def cause_of_order(order: Order, loaded: Loaded, at: int) -> a.Cause:
    return a.Cause("operator", None, order.action)


def _refuse_in_room(loaded: Loaded) -> None:
    if room := loaded.names.room:
        raise illegal(f"This table's seats are taken through POST /v1/rooms/{room}/seats.")
