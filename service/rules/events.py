"""Everything that can happen at a table. Each class is the `data` of one type of event.

An event's type is its class name in snake case, and its docstring goes into openapi.yaml.
No event holds a secret or free text.
"""

import re
from typing import Any, Literal

from msgspec import Struct, field

from service.rules.actions import SeatAmount
from service.rules.terms import (
    BankReason,
    Card,
    CloseReason,
    Digest,
    Entropy,
    GameName,
    Instant,
    Label,
    Outcome,
    PaymentReason,
    Phase,
    PromptKind,
    RetireReason,
)


class Event(Struct, frozen=True, omit_defaults=True):
    pass


class Decision(Event, frozen=True):
    """A seat's answer, which closes its prompt. `by_default` if the table answered for it."""

    seat: int
    by_default: bool = False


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
    reason: Literal["asked", "removed"]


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
    Where a seat may hold several hands, a `hand` prompt says which it is for."""

    prompt_id: int
    seat: int
    kind: PromptKind
    deadline: Instant | None
    hand: int | None = None


class PromptWithdrawn(Event, frozen=True):
    """The prompt needs no answer any more."""

    prompt_id: int
    seat: int


class DeadlineExtended(Event, frozen=True):
    """After an outage, the prompt has a new deadline."""

    prompt_id: int
    seat: int
    deadline: Instant


class ShuffleCommitted(Event, frozen=True):
    """A seed was drawn for a shuffle of `size` cards; `commitment` is its SHA-256."""

    shuffle: int
    commitment: Digest
    size: int


class PackCut(Decision, frozen=True, kw_only=True):
    """The seat cut the pack, which fixes its order."""

    shuffle: int
    position: int
    entropy: Entropy


class CardBurned(Event, frozen=True):
    """The top card was shown and put at the bottom."""

    shuffle: int
    card: Card


class CardTurned(Event, frozen=True):
    """A card went face up to the seat, in the draw for the bank."""

    seat: int
    shuffle: int
    position: int
    card: Card


class CardDealt(Event, frozen=True):
    """A card went to a hand. `card` is null if it is face down."""

    seat: int
    hand: int
    shuffle: int
    position: int
    card: Card | None


class CardShown(Event, frozen=True):
    """A face-down card was turned up."""

    seat: int
    hand: int
    shuffle: int
    position: int
    card: Card


class PackRetired(Event, frozen=True):
    """No more cards will come from this shuffle."""

    shuffle: int
    reason: RetireReason


class ShuffleRevealed(Event, frozen=True):
    """The seed of a retired pack, in hex, from which anyone can check its order."""

    shuffle: int
    seed: Digest


class BankPassed(Event, frozen=True):
    """This seat is now the banker."""

    seat: int
    player_id: Label
    reason: BankReason


class RoundOpened(Decision, frozen=True, kw_only=True):
    """The banker, `seat`, opened a round for `seats`, its own among them. The house is seat 0,
    which is not among them."""

    round: int
    seats: tuple[int, ...]


class StakePlaced(Decision, frozen=True, kw_only=True):
    """A player's opening stake."""

    amount: int


class StakesDoubled(Decision, frozen=True, kw_only=True):
    """The banker doubled. `stakes` are the players' stakes now."""

    stakes: tuple[SeatAmount, ...]


class StakeRedoubled(Decision, frozen=True, kw_only=True):
    """A player redoubled. `amount` is the stake now."""

    amount: int


class SeatPassed(Decision, frozen=True, kw_only=True):
    """The seat declined a prompt of this kind. One that declines to stake is not dealt in."""

    kind: PromptKind


class HandHit(Decision, frozen=True, kw_only=True):
    """The seat asked for a card. A reshuffle may come before the card does."""

    hand: int


class HandStood(Decision, frozen=True, kw_only=True):
    """The hand will take no more cards."""

    hand: int


class HandDoubled(Decision, frozen=True, kw_only=True):
    """The seat doubled down. `amount` is the hand's stake now, and it gets one more card."""

    hand: int
    amount: int


class HandSplit(Decision, frozen=True, kw_only=True):
    """The second card of `hand` became the first of `new_hand`, with a stake of `amount`."""

    hand: int
    new_hand: int
    amount: int


class HandSurrendered(Decision, frozen=True, kw_only=True):
    """The seat gave up its hand for half the stake."""

    hand: int


class InsuranceTaken(Decision, frozen=True, kw_only=True):
    """The seat bet `amount` that the dealer has a natural."""

    amount: int


class HoleCardChecked(Event, frozen=True):
    """The dealer looked at the face-down card, and shows it now only if it makes a natural."""


class InsuranceSettled(Event, frozen=True):
    """The result of an insurance of `stake`. `paid` is the player's gain."""

    seat: int
    player_id: Label
    stake: int
    paid: int


class HandSettled(Event, frozen=True):
    """A hand's result, as the player's gain. `paid` is less if the payer cannot cover `owed`."""

    seat: int
    player_id: Label
    hand: int
    outcome: Outcome
    stake: int
    owed: int
    paid: int


class RoundVoided(Event, frozen=True):
    """The round does not count. The reversals of its payments follow."""

    round: int


class RoundEnded(Event, frozen=True):
    """The round is over, voided or not, and all its cards are face up."""

    round: int


class IntermissionBegan(Event, frozen=True):
    """The last round stays in view. The next may open at `deadline`, with a new phase."""

    deadline: Instant


class SaleOpened(Decision, frozen=True, kw_only=True):
    """The banker invited bids for the bank."""


class BidPlaced(Decision, frozen=True, kw_only=True):
    """A bid for the bank."""

    amount: int


class BidWithdrawn(Event, frozen=True):
    """The bidder is no longer in play."""

    seat: int


class BidAccepted(Decision, frozen=True, kw_only=True):
    """The banker sold the bank to the seat `buyer`."""

    buyer: int
    amount: int


class BankKept(Decision, frozen=True, kw_only=True):
    """The banker turned down every bid."""


class SaleLapsed(Event, frozen=True):
    """The sale ended with nothing for the banker to decide."""

    reason: Literal["no_bids", "seller_not_in_play"]


TYPE_NAMES: dict[type[Event], str] = {
    kind: re.sub(r"(?<=.)(?=[A-Z])", "_", kind.__name__).lower()
    for kind in (*Event.__subclasses__(), *Decision.__subclasses__())
    if kind is not Decision
}
EVENT_TYPES = {name: kind for kind, name in TYPE_NAMES.items()}
