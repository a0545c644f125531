"""Everything that can be asked of a table. The log records each as the cause of its events."""

from typing import Annotated, Any, Literal, cast

from msgspec import UNSET, Meta, Struct, UnsetType

from service.rules.terms import (
    Amount,
    AmountOrZero,
    Digest,
    Entropy,
    GameName,
    Label,
    MoveSignature,
    PlayerKey,
    SeatNumber,
    Seq,
)


class Action(Struct, frozen=True, tag_field="type"):
    """Anything that can be asked of a table. Its tag is its `type` in requests and logs."""

    @classmethod
    def name(cls) -> str:
        return cast(str, cls.__struct_config__.tag)


class _Signable(Action, frozen=True, kw_only=True):
    signature: MoveSignature | UnsetType = UNSET


class Answer(_Signable, frozen=True):
    """An action that answers the seat's open prompt."""

    prompt_id: Seq


class Cut(Answer, frozen=True, tag="cut"):
    """Cut the pack, by default in half. Send fresh random text as `entropy`. After a `pledge`,
    send the entropy that you pledged, and no `position`."""

    position: Annotated[int, Meta(ge=1, le=415)] | None = None
    entropy: Entropy = ""


class Deal(Answer, frozen=True, tag="deal"):
    """As banker, open the next round."""


class Stake(Answer, frozen=True, tag="stake", omit_defaults=True):
    """Place the opening stake. At a `joint_cut` table, a `pledge` gets you a share in the cut."""

    amount: Amount
    pledge: Digest | None = None


class Double(Answer, frozen=True, tag="double"):
    """As banker, double every stake."""


class Redouble(Answer, frozen=True, tag="redouble"):
    """Double your own stake again, after the banker's double."""


class Pass(Answer, frozen=True, tag="pass"):
    """Decline to double, redouble, bid or insure. Against the house, also to stake."""


class Hit(Answer, frozen=True, tag="hit"):
    """Take a card."""


class Stand(Answer, frozen=True, tag="stand"):
    """Take no more cards."""


class DoubleDown(Answer, frozen=True, tag="double_down"):
    """Double this hand's stake, and take exactly one more card."""


class Split(Answer, frozen=True, tag="split"):
    """Make two hands of a pair, each with the same stake."""


class Surrender(Answer, frozen=True, tag="surrender"):
    """Give up the hand, and lose half its stake."""


class Insure(Answer, frozen=True, tag="insure"):
    """Bet half your stake, at 2 to 1, that the dealer has a natural."""


class SellBank(Answer, frozen=True, tag="sell_bank"):
    """Invite bids for a bank just won with a natural."""


class Bid(Answer, frozen=True, tag="bid"):
    """Bid for the bank."""

    amount: Amount


class AcceptBid(Answer, frozen=True, tag="accept_bid"):
    """Sell the bank to this seat, at its bid."""

    seat: SeatNumber


class KeepBank(Answer, frozen=True, tag="keep_bank"):
    """Turn down every bid."""


class Start(Action, frozen=True, tag="start"):
    """Begin play. A seat in play or the operator may send it."""


class SitOut(Action, frozen=True, tag="sit_out"):
    """Keep the seat, but miss rounds from the next one on."""


class SitIn(Action, frozen=True, tag="sit_in"):
    """Play again from the next round."""


class Leave(Action, frozen=True, tag="leave"):
    """Give up the seat. In a round, its defaults are played and it goes when the round ends."""


class SetKey(Action, frozen=True, tag="set_key"):
    """At a `signed_moves` table, set the key that must sign this seat's answers, or null for none.
    It lasts for the sitting. A seat may send this at any time, though no view offers it."""

    key: PlayerKey | None


class BuyIn(Action, frozen=True, tag="buy_in"):
    """Operator: give a seated player chips. A `reference` is accepted once at a table. At a
    `wallet` table a seat may send it for itself, and may leave out `player_id`."""

    player_id: Label
    amount: Amount
    reference: Label | None = None


class RemovePlayer(Action, frozen=True, tag="remove_player"):
    """Operator: unseat a player, once any round that they are in has ended."""

    player_id: Label


class Pause(Action, frozen=True, tag="pause"):
    """Operator: let no new round open."""


class Resume(Action, frozen=True, tag="resume"):
    """Operator: end a pause."""


class Close(Action, frozen=True, tag="close"):
    """Operator: when the round in hand ends, cash everyone out and reveal every seed."""


class VoidRound(Action, frozen=True, tag="void_round"):
    """Operator: abandon the round in hand, reverse its payments and retire the pack."""


class RetirePack(Action, frozen=True, tag="retire_pack"):
    """Operator: stop using a pack whose cards may have been seen. A round in hand is voided."""


class CreateTable(Action, frozen=True, tag="create_table"):
    """The cause of a table's first event, with every option filled in."""

    game: GameName
    options: dict[str, Any]
    sandbox: bool


class TakeSeat(Action, frozen=True, tag="take_seat"):
    """The cause of a seating. Null means the lowest free seat, or `starting_chips`."""

    player_id: Label
    seat: SeatNumber | None = None
    buy_in: AmountOrZero | None = None
    reference: Label | None = None
    bot: Label | None = None


class ReissueToken(Action, frozen=True, tag="reissue_token"):
    """The cause of a seat's new token."""

    player_id: Label


class OpenInvite(Action, frozen=True, tag="open_invite"):
    """The cause of a new invite token."""


class EndInvite(Action, frozen=True, tag="end_invite"):
    """The cause of an invite's end."""


class TimeOut(Action, frozen=True, tag="time_out"):
    """The clock: these prompts have run out, and their defaults are played."""

    prompt_ids: tuple[Seq, ...]


class ExtendDeadlines(Action, frozen=True, tag="extend_deadlines"):
    """The clock: these prompts ran out while the service was down, and get their time again."""

    prompt_ids: tuple[Seq, ...]


class EndIntermission(Action, frozen=True, tag="end_intermission"):
    """The clock: `next_round_seconds` have passed since the last round."""


class Unseat(Action, frozen=True, tag="unseat"):
    """The clock: these seats have been out of play for `unseat_after_seconds`."""

    seats: tuple[SeatNumber, ...]


class CloseIdle(Action, frozen=True, tag="close_idle"):
    """The clock: no request has come for `idle_close_seconds`."""


class ExtendIdle(Action, frozen=True, tag="extend_idle"):
    """The clock: the idle time ran out while the service was down, and starts again."""


AnyAnswer = (
    Cut | Deal | Stake | Double | Redouble | Pass | Hit | Stand
    | DoubleDown | Split | Surrender | Insure | SellBank | Bid | AcceptBid | KeepBank
)  # fmt: skip
SeatAction = AnyAnswer | Start | SitOut | SitIn | Leave | SetKey
OperatorAction = Start | BuyIn | RemovePlayer | Pause | Resume | Close | VoidRound | RetirePack
Admission = TakeSeat | ReissueToken | OpenInvite | EndInvite
ClockAction = TimeOut | ExtendDeadlines | EndIntermission | Unseat | CloseIdle | ExtendIdle
AnyAction = SeatAction | OperatorAction | CreateTable | Admission | ClockAction


class Cause(Struct, frozen=True):
    """Who asked for what. `seat` is null unless a seat or a bot did."""

    by: Literal["seat", "operator", "invite", "bot", "clock"]
    seat: SeatNumber | None
    action: AnyAction


class SeatAmount(Struct, frozen=True):
    """One seat's stake or bid."""

    seat: int
    amount: int


class Offer(Struct, frozen=True, omit_defaults=True):
    """An action that may be sent now. `min` and `max` bound its `amount`, or a cut's `position`.
    A `cut` with neither asks for the entropy that you pledged."""

    type: str
    min: int | None = None
    max: int | None = None
    step: int | None = None
    bids: tuple[SeatAmount, ...] | None = None
