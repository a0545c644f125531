"""Events of the table itself: its life, its seats, its chips and its prompts."""

from typing import Any, Literal

from msgspec import field

from service.rules.events.base import Event
from service.rules.terms import (
    CloseReason,
    GameName,
    Instant,
    Label,
    LeaveReason,
    PaymentReason,
    Phase,
    PlayerKey,
    PromptKind,
)


class TableCreated(Event, frozen=True):
    """The table exists, and keeps these rules and options for life."""

    game: GameName
    rules_version: int
    sandbox: bool
    options: dict[str, Any]


class PhaseEntered(Event, frozen=True):
    """Play has moved on to this phase."""

    phase: Phase


class TablePaused(Event, frozen=True):
    """No new round will open."""


class TableResumed(Event, frozen=True):
    """Rounds may open again."""


class CloseOrdered(Event, frozen=True):
    """The table will close when the round in hand ends. If `idle`, defaults finish that round."""

    reason: CloseReason


class IdleExtended(Event, frozen=True):
    """After an outage, the table will now close at `deadline` unless a request comes."""

    deadline: Instant


class TableClosed(Event, frozen=True):
    """The last event: every seat is empty and every seed revealed."""

    reason: CloseReason


class InviteOpened(Event, frozen=True):
    """A new invite token works, and any earlier one does not."""


class InviteEnded(Event, frozen=True):
    """No invite token works."""


class SeatTaken(Event, frozen=True):
    """A player sat down. `bot` names a bot's strategy."""

    seat: int
    player_id: Label
    via: Literal["operator", "invite", "bot"]
    bot: Label | None = None


class TokenReissued(Event, frozen=True):
    """The operator was given a new token for this player, and the earlier ones stopped working."""

    seat: int
    player_id: Label


class KeySet(Event, frozen=True):
    """For the rest of the sitting, this key must sign the seat's answers. Null: none need be."""

    seat: int
    player_id: Label
    key: PlayerKey | None


class SeatSatOut(Event, frozen=True):
    """The seat will miss rounds: it asked to, or it answered none of a round's prompts."""

    seat: int
    reason: Literal["asked", "absent"]


class SeatSatIn(Event, frozen=True):
    """The seat is back, from the next round."""

    seat: int


class LeaveAnnounced(Event, frozen=True):
    """The seat will be given up as soon as it is in no round."""

    seat: int
    reason: LeaveReason


class SeatLeft(Event, frozen=True):
    """The seat is empty. A debt, `owes`, stays with the `player_id`."""

    seat: int
    player_id: Label
    cashed_out: int
    owes: int


class ChipsMoved(Event, frozen=True):
    """A ledger entry. Accounts are `player:{player_id}`, `house` and `cashier`."""

    payer: str = field(name="from")
    payee: str = field(name="to")
    amount: int
    reason: PaymentReason
    reference: Label | None


class PromptOpened(Event, frozen=True):
    """The seat must decide something. Its choices are left out: they could betray a hard 21.
    Where a seat may hold several hands, a `hand` prompt says which it is for. At a `joint_cut`
    table, whose players' cards are face up, it also has the types of its `offers`."""

    prompt_id: int
    seat: int
    kind: PromptKind
    deadline: Instant | None
    hand: int | None = None
    offers: tuple[str, ...] | None = None


class PromptWithdrawn(Event, frozen=True):
    """The prompt needs no answer any more."""

    prompt_id: int
    seat: int


class DeadlineExtended(Event, frozen=True):
    """After an outage, the prompt has a new deadline."""

    prompt_id: int
    seat: int
    deadline: Instant
