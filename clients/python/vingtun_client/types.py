# The API's JSON, generated from openapi.yaml by `make openapi`. Do not edit.

from __future__ import annotations

from typing import Literal, NotRequired, TypeAlias, TypedDict


class AcceptBidAction(TypedDict):
    """
    Sell the bank to this seat, at its bid.
    """

    type: Literal["accept_bid"]
    prompt_id: int
    seat: int
    signature: NotRequired[str | None]


class AcceptBidCause(TypedDict):
    """
    Sell the bank to this seat, at its bid.
    """

    type: Literal["accept_bid"]
    prompt_id: int
    seat: int
    signature: NotRequired[str]


class AdjustedWallet(TypedDict):
    """
    A wallet. `applied` is false if an earlier request had used the reference. A retry with the
    same Idempotency-Key is the same request.
    """

    player_id: str
    balance: int
    at_tables: int
    in_play: int
    applied: bool


class AuditCounts(TypedDict):
    """
    How many tables had each result. `unsound` includes those whose read models differ.
    """

    sound: NotRequired[int]
    incomplete: NotRequired[int]
    unsound: NotRequired[int]


class Balance(TypedDict):
    """
    An account's chips at the table. All balances sum to zero.
    """

    account: str
    balance: int


class BankKeptData(TypedDict):
    """
    The banker turned down every bid.
    """

    seat: int
    by_default: NotRequired[bool]


class BankPassedData(TypedDict):
    """
    This seat is now the banker.
    """

    seat: int
    player_id: str
    reason: Literal["jack_of_spades", "natural", "sale", "succession"]


class BidAcceptedData(TypedDict):
    """
    The banker sold the bank to the seat `buyer`.
    """

    seat: int
    by_default: NotRequired[bool]
    buyer: int
    amount: int


class BidAction(TypedDict):
    """
    Bid for the bank.
    """

    type: Literal["bid"]
    prompt_id: int
    amount: int
    signature: NotRequired[str | None]


class BidCause(TypedDict):
    """
    Bid for the bank.
    """

    type: Literal["bid"]
    prompt_id: int
    amount: int
    signature: NotRequired[str]


class BidPlacedData(TypedDict):
    """
    A bid for the bank.
    """

    seat: int
    by_default: NotRequired[bool]
    amount: int


class BidWithdrawnData(TypedDict):
    """
    The bidder is no longer in play.
    """

    seat: int


class BotFigures(TypedDict):
    """
    A line's figures for its bots. A round that people and bots played counts for both.
    """

    rounds: int
    staked: int
    house_net: int
    bought_in: int
    cashed_out: int


class BuyInAction(TypedDict):
    """
    Operator: give a seated player chips. A `reference` is accepted once at a table. At a
    `wallet` table a seat may send it for itself, and may leave out `player_id`.
    """

    type: Literal["buy_in"]
    player_id: NotRequired[str | None]
    amount: int
    reference: NotRequired[str | None]


class BuyInCause(TypedDict):
    """
    Operator: give a seated player chips. A `reference` is accepted once at a table. At a
    `wallet` table a seat may send it for itself, and may leave out `player_id`.
    """

    type: Literal["buy_in"]
    player_id: str
    amount: int
    reference: NotRequired[str | None]


class BuyInRange(TypedDict):
    """
    What a join may buy in for, and does if it names no amount.
    """

    min: int
    max: int
    default: int


class CardBurnedData(TypedDict):
    """
    The top card was shown and put at the bottom.
    """

    shuffle: int
    card: str


class CardDealtData(TypedDict):
    """
    A card went to a hand. `card` is null if it is face down.
    """

    seat: int
    hand: int
    shuffle: int
    position: int
    card: str | None


class CardShownData(TypedDict):
    """
    A face-down card was turned up.
    """

    seat: int
    hand: int
    shuffle: int
    position: int
    card: str


class CardTurnedData(TypedDict):
    """
    A card went face up to the seat, in the draw for the bank.
    """

    seat: int
    shuffle: int
    position: int
    card: str


ChipsMovedData = TypedDict(
    "ChipsMovedData",
    {
        "from": str,
        "to": str,
        "amount": int,
        "reason": Literal["bank_sale", "buy_in", "cash_out", "hand", "insurance", "void"],
        "reference": str | None,
    },
)


class CloseAction(TypedDict):
    """
    Operator: when the round in hand ends, cash everyone out and reveal every seed.
    """

    type: Literal["close"]


class CloseCause(TypedDict):
    """
    Operator: when the round in hand ends, cash everyone out and reveal every seed.
    """

    type: Literal["close"]


class CloseIdleCause(TypedDict):
    """
    The clock: no request has come for `idle_close_seconds`.
    """

    type: Literal["close_idle"]


class CloseOrderedData(TypedDict):
    """
    The table will close when the round in hand ends. If `idle`, defaults finish that round.
    """

    reason: Literal["chip_limit", "idle", "max_rounds", "operator"]


class CreatedWebhook(TypedDict):
    """
    A new receiver, with the secret that signs its deliveries. It is shown only here.
    """

    id: str
    url: str
    types: list[str]
    created_at: str
    retrying: int
    given_up: int
    disabled_at: str | None
    held_until: str | None
    secret: str


class CutAction(TypedDict):
    """
    Cut the pack, by default in half. Send fresh random text as `entropy`. After a `pledge`,
    send the entropy that you pledged, and no `position`.
    """

    type: Literal["cut"]
    prompt_id: int
    position: NotRequired[int | None]
    entropy: NotRequired[str | None]
    signature: NotRequired[str | None]


class CutCause(TypedDict):
    """
    Cut the pack, by default in half. Send fresh random text as `entropy`. After a `pledge`,
    send the entropy that you pledged, and no `position`.
    """

    type: Literal["cut"]
    prompt_id: int
    position: NotRequired[int | None]
    entropy: NotRequired[str]
    signature: NotRequired[str]


class DayAdjustments(TypedDict):
    """
    How many adjustments of wallets a day had, guests' first chips included, and the chips that
    they gave and took.
    """

    count: int
    given: int
    taken: int


class DayFigures(TypedDict):
    """
    People's figures for one game in one room on one UTC day, with the `bots`' apart. `room` is
    null for tables made by hand.

    `house_net`, `bought_in` and `cashed_out` are sums of the day's ledger entries. `rounds` are
    those that ended that day, were not voided and settled a stake, and in which a person staked or
    banked. `staked` is their final stakes, with doubles, splits and insurance. `players` counts the
    people who sat down, bought in, or played such a round.
    """

    day: str
    game: Literal["permanent_bank", "rotating_bank"]
    room: str | None
    rounds: int
    staked: int
    house_net: int
    bought_in: int
    cashed_out: int
    players: int
    bots: BotFigures


class DayTotals(TypedDict):
    """
    One UTC day of the whole app. A player counts once, however many rooms they played in.
    """

    day: str
    players: int
    adjustments: DayAdjustments


class DeadlineExtendedData(TypedDict):
    """
    After an outage, the prompt has a new deadline.
    """

    prompt_id: int
    seat: int
    deadline: str


class DealAction(TypedDict):
    """
    As banker, open the next round.
    """

    type: Literal["deal"]
    prompt_id: int
    signature: NotRequired[str | None]


class DealCause(TypedDict):
    """
    As banker, open the next round.
    """

    type: Literal["deal"]
    prompt_id: int
    signature: NotRequired[str]


class Delivery(TypedDict):
    """
    One attempt to deliver an event. `status` is the receiver's, or null with an `error`.
    """

    table_id: str
    seq: int
    type: str
    at: str
    attempt: int
    outcome: Literal["delivered", "given_up", "will_retry"]
    status: int | None
    error: str | None


class DeliveryList(TypedDict):
    """
    The last 50 attempts, newest first.
    """

    deliveries: list[Delivery]


class DoubleAction(TypedDict):
    """
    As banker, double every stake.
    """

    type: Literal["double"]
    prompt_id: int
    signature: NotRequired[str | None]


class DoubleCause(TypedDict):
    """
    As banker, double every stake.
    """

    type: Literal["double"]
    prompt_id: int
    signature: NotRequired[str]


class DoubleDownAction(TypedDict):
    """
    Double this hand's stake, and take exactly one more card.
    """

    type: Literal["double_down"]
    prompt_id: int
    signature: NotRequired[str | None]


class DoubleDownCause(TypedDict):
    """
    Double this hand's stake, and take exactly one more card.
    """

    type: Literal["double_down"]
    prompt_id: int
    signature: NotRequired[str]


class EndIntermissionCause(TypedDict):
    """
    The clock: `next_round_seconds` have passed since the last round.
    """

    type: Literal["end_intermission"]


class EndInviteCause(TypedDict):
    """
    The cause of an invite's end.
    """

    type: Literal["end_invite"]


class EndMessage(TypedDict):
    """
    The stream's `end` message. Reconnect after `shutdown` and `unavailable`.
    """

    reason: Literal["log_diverged", "shutdown", "table_closed", "token_revoked", "unavailable"]


class ExtendDeadlinesCause(TypedDict):
    """
    The clock: these prompts ran out while the service was down, and get their time again.
    """

    type: Literal["extend_deadlines"]
    prompt_ids: list[int]


class ExtendIdleCause(TypedDict):
    """
    The clock: the idle time ran out while the service was down, and starts again.
    """

    type: Literal["extend_idle"]


class FieldError(TypedDict):
    """
    What is wrong with one field. Nested fields are joined with dots.
    """

    field: str
    detail: str


StackedPackItem: TypeAlias = str


StackedPack: TypeAlias = list[StackedPackItem]


class FullPermanentBankOptions(TypedDict):
    min_stake: int
    max_stake: int
    max_seats: int
    credit_limit: int | None
    starting_chips: int
    decision_seconds: int | None
    idle_close_seconds: int
    auto_cut: bool
    shuffle_every_round: bool
    stacked_packs: list[StackedPack]
    max_rounds: NotRequired[int | None]
    unseat_after_seconds: NotRequired[int | None]
    wallet: NotRequired[bool]
    signed_moves: NotRequired[bool]
    decks: int
    penetration: int
    dealer_hits_soft_17: bool
    natural_pays: Literal["1:1", "3:2", "6:5"]
    double_on: Literal["10-11", "9-11", "any"]
    double_after_split: bool
    max_hands: int
    resplit_aces: bool
    hit_split_aces: bool
    surrender: Literal["late", "none"]
    insurance: bool
    next_round_seconds: int
    hole_card: bool
    round_down: NotRequired[bool]
    joint_cut: NotRequired[bool]


StackedPack1Item: TypeAlias = str


StackedPack1: TypeAlias = list[StackedPack1Item]


class FullRotatingBankOptions(TypedDict):
    min_stake: int
    max_stake: int
    max_seats: int
    credit_limit: int | None
    starting_chips: int
    decision_seconds: int | None
    idle_close_seconds: int
    auto_cut: bool
    shuffle_every_round: bool
    stacked_packs: list[StackedPack1]
    max_rounds: NotRequired[int | None]
    unseat_after_seconds: NotRequired[int | None]
    wallet: NotRequired[bool]
    signed_moves: NotRequired[bool]
    bonus: Literal["always", "never", "winning_hands"]
    bank_sale: bool


class Guest(TypedDict):
    """
    A new player. Keep `token`: it is the only way to their wallet.
    """

    player_id: str
    token: str


class HandDoubledData(TypedDict):
    """
    The seat doubled down. `amount` is the hand's stake now, and it gets one more card.
    """

    seat: int
    by_default: NotRequired[bool]
    hand: int
    amount: int


class HandHitData(TypedDict):
    """
    The seat asked for a card. A reshuffle may come before the card does.
    """

    seat: int
    by_default: NotRequired[bool]
    hand: int


class HandSettledData(TypedDict):
    """
    A hand's result, as the player's gain. `paid` is less if the payer cannot cover `owed`.
    """

    seat: int
    player_id: str
    hand: int
    outcome: Literal[
        "banker_bust",
        "banker_natural",
        "both_naturals",
        "bust",
        "card_bonus",
        "higher",
        "lower",
        "natural",
        "push",
        "surrendered",
        "three_sevens",
        "tie_to_bank",
    ]
    stake: int
    owed: int
    paid: int


class HandSplitData(TypedDict):
    """
    The second card of `hand` became the first of `new_hand`, with a stake of `amount`.
    """

    seat: int
    by_default: NotRequired[bool]
    hand: int
    new_hand: int
    amount: int


class HandStoodData(TypedDict):
    """
    The hand will take no more cards.
    """

    seat: int
    by_default: NotRequired[bool]
    hand: int


class HandSurrenderedData(TypedDict):
    """
    The seat gave up its hand for half the stake.
    """

    seat: int
    by_default: NotRequired[bool]
    hand: int


class HandView(TypedDict):
    """
    A card that the viewer may not see is null, and then so are `total` and `soft`. A hand is
    `soft` if an ace in it counts 11.
    """

    cards: list[str | None]
    total: int | None
    soft: bool | None
    stake: int | None
    outcome: (
        Literal[
            "banker_bust",
            "banker_natural",
            "both_naturals",
            "bust",
            "card_bonus",
            "higher",
            "lower",
            "natural",
            "push",
            "surrendered",
            "three_sevens",
            "tie_to_bank",
        ]
        | None
    )
    net: int | None


class Health(TypedDict):
    """
    The process can serve.
    """

    status: Literal["ok"]


class HeartbeatMessage(TypedDict):
    """
    The stream's `heartbeat` message. `seq` is the last event that it has sent.
    """

    now: str
    seq: int


class HitAction(TypedDict):
    """
    Take a card.
    """

    type: Literal["hit"]
    prompt_id: int
    signature: NotRequired[str | None]


class HitCause(TypedDict):
    """
    Take a card.
    """

    type: Literal["hit"]
    prompt_id: int
    signature: NotRequired[str]


class HoleCardCheckedData(TypedDict):
    """
    The dealer looked at the face-down card, and shows it now only if it makes a natural.
    """


class IdleExtendedData(TypedDict):
    """
    After an outage, the table will now close at `deadline` unless a request comes.
    """

    deadline: str


class Insurance(TypedDict):
    """
    A bet that the dealer has a natural. `net` is the player's gain, once that is known.
    """

    stake: int
    net: int | None


class InsuranceSettledData(TypedDict):
    """
    The result of an insurance of `stake`. `paid` is the player's gain.
    """

    seat: int
    player_id: str
    stake: int
    paid: int


class InsuranceTakenData(TypedDict):
    """
    The seat bet `amount` that the dealer has a natural.
    """

    seat: int
    by_default: NotRequired[bool]
    amount: int


class InsureAction(TypedDict):
    """
    Bet half your stake, at 2 to 1, that the dealer has a natural.
    """

    type: Literal["insure"]
    prompt_id: int
    signature: NotRequired[str | None]


class InsureCause(TypedDict):
    """
    Bet half your stake, at 2 to 1, that the dealer has a natural.
    """

    type: Literal["insure"]
    prompt_id: int
    signature: NotRequired[str]


class IntermissionBeganData(TypedDict):
    """
    The last round stays in view. The next may open at `deadline`, with a new phase.
    """

    deadline: str


class Invite(TypedDict):
    """
    A token with which guests can take seats.
    """

    invite_token: str


class InviteEndedData(TypedDict):
    """
    No invite token works.
    """


class InviteOpenedData(TypedDict):
    """
    A new invite token works, and any earlier one does not.
    """


class KeepBankAction(TypedDict):
    """
    Turn down every bid.
    """

    type: Literal["keep_bank"]
    prompt_id: int
    signature: NotRequired[str | None]


class KeepBankCause(TypedDict):
    """
    Turn down every bid.
    """

    type: Literal["keep_bank"]
    prompt_id: int
    signature: NotRequired[str]


class KeyDescription(TypedDict):
    """
    A key, by the `id` that `vingtun keys list` shows.
    """

    id: str
    app: str
    role: Literal["auditor", "operator"]
    sandbox: bool


class KeySetData(TypedDict):
    """
    For the rest of the sitting, this key must sign the seat's answers. Null: none need be.
    """

    seat: int
    player_id: str
    key: str | None


class KeyTally(TypedDict):
    """
    How many times a player's seat changed to a key, and the first 100 such keys, each once.
    """

    count: int
    first: list[str]


class LeaveAction(TypedDict):
    """
    Give up the seat. In a round, its defaults are played and it goes when the round ends.
    """

    type: Literal["leave"]


class LeaveAnnouncedData(TypedDict):
    """
    The seat will be given up as soon as it is in no round.
    """

    seat: int
    reason: Literal["asked", "out_of_play", "removed"]


class LeaveCause(TypedDict):
    """
    Give up the seat. In a round, its defaults are played and it goes when the round ends.
    """

    type: Literal["leave"]


LedgerEntry = TypedDict(
    "LedgerEntry",
    {
        "id": str,
        "at": str,
        "table_id": str,
        "seq": int,
        "round": int,
        "from": str,
        "to": str,
        "amount": int,
        "reason": Literal["bank_sale", "buy_in", "cash_out", "hand", "insurance", "void"],
        "reference": str | None,
    },
)


class LimitChange(TypedDict):
    """
    The limits after a change. To a player token, an operator's `key_id` and `note` are null.
    """

    at: str
    by: Literal["operator", "player"]
    key_id: str | None
    note: str | None
    blocked_until: str | None
    daily_loss_limit: int | None


class LimitHistory(TypedDict):
    """
    A player's limits as they stand, and their `changes`, newest first.
    """

    blocked_until: str | None
    daily_loss_limit: int | None
    changes: list[LimitChange]
    next_cursor: str | None


class Limits(TypedDict):
    """
    Until `blocked_until`, which may have passed, the player can take no seat and buy no chips.
    `daily_loss_limit` bounds a UTC day's debits, less its cash-outs and refunds. Null is none.
    """

    blocked_until: str | None
    daily_loss_limit: int | None


class ListedPlayer(TypedDict):
    """
    `name` is the player's own, or else the last that they were seated under. `chips` is their
    wallet's `balance` and `in_play`. `last_played_at` is when they last won, lost or tied.
    """

    player_id: str
    name: str | None
    chips: int
    last_played_at: str | None
    limits: Limits


class LogFault(TypedDict):
    """
    Why a log failed. An unsound log has the `seq` of its first bad event, and an unreadable
    one the `line` at which reading stopped, unless the check is `signature`.
    """

    check: Literal[
        "cards", "chain", "chips", "conduct", "fork", "format", "receipt", "rules", "signature"
    ]
    seq: int | None
    line: int | None
    detail: str


class Luck(TypedDict):
    """
    The `joint_cut` rounds to which a player gave a share: those in which another seat `withheld`
    its own, and the `others`. `beyond_luck` is true if luck would put so many of the losses among
    the first less than once in 100,000. The counts of several logs may be added.
    """

    withheld: NotRequired[int]
    withheld_lost: NotRequired[int]
    others: NotRequired[int]
    others_lost: NotRequired[int]
    beyond_luck: NotRequired[bool]


class Mark(TypedDict):
    """
    A place where the server's word settled something in place of a player. `seat` is null if it
    concerns the whole table. Between rounds, `round` is the last one.
    """

    round: int
    seat: int | None
    kind: Literal[
        "default",
        "key_changed",
        "no_own_entropy",
        "other_key",
        "pack_retired",
        "share_withheld",
        "token_reissued",
        "unfinished",
        "voided",
    ]


class MarkTally(TypedDict):
    """
    How many marks there are, and the first 100.
    """

    count: int
    first: list[Mark]


class NewAdjustment(TypedDict):
    """
    Chips to add to a wallet, or to take from it.
    """

    amount: int
    reference: str
    note: NotRequired[str | None]
    existing_only: NotRequired[bool | None]


class NewAudit(TypedDict):
    """
    What to audit: one table, or every table that was open in a period, by default all time.
    """

    since: NotRequired[str | None]
    until: NotRequired[str | None]
    table_id: NotRequired[str | None]


class NewBuyInRange(TypedDict):
    """
    What a join may buy in for. `max` also bounds the balance to which a seat tops itself up.
    """

    min: NotRequired[int | None]
    max: NotRequired[int | None]
    default: NotRequired[int | None]


class NewGuest(TypedDict):
    """
    A guest to make.
    """

    name: NotRequired[str | None]


class NewLimits(TypedDict):
    """
    Limits to set. Null lifts a limit, and one that is left out stays as it is.
    """

    blocked_until: NotRequired[str | None]
    daily_loss_limit: NotRequired[int | None]
    note: NotRequired[str | None]


class NewName(TypedDict):
    """
    A player's new name.
    """

    name: str


class NewPlayerToken(TypedDict):
    """
    A player token to make.
    """

    name: NotRequired[str | None]


HostMaySetItem: TypeAlias = str


class NewSeat(TypedDict):
    """
    A seat to take. A guest may send only `name` and `seat`.
    """

    player_id: NotRequired[str | None]
    name: NotRequired[str | None]
    seat: NotRequired[int | None]
    buy_in: NotRequired[int | None]
    reference: NotRequired[str | None]
    bot: NotRequired[Literal["basic", "random"]]


StackedPack2Item: TypeAlias = str


StackedPack2: TypeAlias = list[StackedPack2Item]


class NewTableOptions(TypedDict):
    """
    The options to set, each of which must be one that the `game` has. The defaults here are a table's. A room also defaults to `signed_moves`, to `shuffle_every_round` in the private game, and to `joint_cut` in the casino game if its other options allow that.
    """

    min_stake: NotRequired[int | None]
    max_stake: NotRequired[int | None]
    max_seats: NotRequired[int | None]
    credit_limit: NotRequired[int | None]
    starting_chips: NotRequired[int | None]
    decision_seconds: NotRequired[int | None]
    idle_close_seconds: NotRequired[int | None]
    auto_cut: NotRequired[bool | None]
    shuffle_every_round: NotRequired[bool | None]
    stacked_packs: NotRequired[list[StackedPack2] | None]
    max_rounds: NotRequired[int | None]
    unseat_after_seconds: NotRequired[int | None]
    wallet: NotRequired[bool | None]
    signed_moves: NotRequired[bool | None]
    bonus: NotRequired[Literal["always", "never", "winning_hands"]]
    bank_sale: NotRequired[bool | None]
    decks: NotRequired[int | None]
    penetration: NotRequired[int | None]
    dealer_hits_soft_17: NotRequired[bool | None]
    natural_pays: NotRequired[Literal["1:1", "3:2", "6:5"]]
    double_on: NotRequired[Literal["10-11", "9-11", "any"]]
    double_after_split: NotRequired[bool | None]
    max_hands: NotRequired[int | None]
    resplit_aces: NotRequired[bool | None]
    hit_split_aces: NotRequired[bool | None]
    surrender: NotRequired[Literal["late", "none"]]
    insurance: NotRequired[bool | None]
    next_round_seconds: NotRequired[int | None]
    hole_card: NotRequired[bool | None]
    round_down: NotRequired[bool | None]
    joint_cut: NotRequired[bool | None]


class NewToken(TypedDict):
    """
    A seat's new token.
    """

    token: str


class NewWebhook(TypedDict):
    """
    A receiver of the app's events.
    """

    url: str
    types: NotRequired[
        list[
            Literal[
                "shuffle_committed",
                "card_burned",
                "card_turned",
                "card_dealt",
                "card_shown",
                "pack_retired",
                "shuffle_revealed",
                "bank_passed",
                "hole_card_checked",
                "insurance_settled",
                "hand_settled",
                "round_voided",
                "round_ended",
                "intermission_began",
                "bid_withdrawn",
                "sale_lapsed",
                "table_created",
                "phase_entered",
                "table_paused",
                "table_resumed",
                "close_ordered",
                "idle_extended",
                "table_closed",
                "invite_opened",
                "invite_ended",
                "seat_taken",
                "token_reissued",
                "key_set",
                "seat_sat_out",
                "seat_sat_in",
                "leave_announced",
                "seat_left",
                "chips_moved",
                "prompt_opened",
                "prompt_withdrawn",
                "deadline_extended",
                "share_given",
                "share_withheld",
                "pack_cut",
                "round_opened",
                "stake_placed",
                "stakes_doubled",
                "stake_redoubled",
                "seat_passed",
                "hand_hit",
                "hand_stood",
                "hand_doubled",
                "hand_split",
                "hand_surrendered",
                "insurance_taken",
                "sale_opened",
                "bid_placed",
                "bid_accepted",
                "bank_kept",
            ]
        ]
        | None
    ]


class NumberTally(TypedDict):
    """
    How many rounds or shuffles there are of some kind, and the numbers of the first 100.
    """

    count: int
    first: list[int]


class Occupant(TypedDict):
    """
    Who has a seat. `bot` names a bot's strategy, and is null for a person.
    """

    seat: int
    player_id: str
    name: str | None
    bot: str | None


class OpenInviteCause(TypedDict):
    """
    The cause of a new invite token.
    """

    type: Literal["open_invite"]


class PackCutData(TypedDict):
    """
    The seat cut the pack, which fixes its order. Seat 0 cuts with the mix of the shares.
    """

    seat: int
    by_default: NotRequired[bool]
    shuffle: int
    position: int
    entropy: str


class PackRetiredData(TypedDict):
    """
    No more cards will come from this shuffle.
    """

    shuffle: int
    reason: Literal[
        "banker_found",
        "exhausted",
        "new_banker",
        "operator",
        "penetration",
        "round_ended",
        "round_voided",
        "short_shoe",
        "start_cancelled",
        "table_closed",
    ]


class PackView(TypedDict):
    """
    The pack in use. `remaining` cards can be dealt before the next shuffle.
    """

    shuffle: int
    commitment: str
    burned: str | None
    remaining: int


class PassAction(TypedDict):
    """
    Decline to double, redouble, bid or insure. Against the house, also to stake.
    """

    type: Literal["pass"]
    prompt_id: int
    signature: NotRequired[str | None]


class PassCause(TypedDict):
    """
    Decline to double, redouble, bid or insure. Against the house, also to stake.
    """

    type: Literal["pass"]
    prompt_id: int
    signature: NotRequired[str]


class PauseAction(TypedDict):
    """
    Operator: let no new round open.
    """

    type: Literal["pause"]


class PauseCause(TypedDict):
    """
    Operator: let no new round open.
    """

    type: Literal["pause"]


Payment = TypedDict(
    "Payment",
    {
        "from": str,
        "to": str,
        "amount": int,
    },
)


StackedPack3Item: TypeAlias = str


StackedPack3: TypeAlias = list[StackedPack3Item]


class PermanentBankOptions(TypedDict):
    min_stake: NotRequired[int]
    max_stake: NotRequired[int]
    max_seats: NotRequired[int]
    credit_limit: NotRequired[int | None]
    starting_chips: NotRequired[int]
    decision_seconds: NotRequired[int | None]
    idle_close_seconds: NotRequired[int]
    auto_cut: NotRequired[bool]
    shuffle_every_round: NotRequired[bool]
    stacked_packs: NotRequired[list[StackedPack3]]
    max_rounds: NotRequired[int | None]
    unseat_after_seconds: NotRequired[int | None]
    wallet: NotRequired[bool]
    signed_moves: NotRequired[bool]
    decks: NotRequired[int]
    penetration: NotRequired[int]
    dealer_hits_soft_17: NotRequired[bool]
    natural_pays: NotRequired[Literal["1:1", "3:2", "6:5"]]
    double_on: NotRequired[Literal["10-11", "9-11", "any"]]
    double_after_split: NotRequired[bool]
    max_hands: NotRequired[int]
    resplit_aces: NotRequired[bool]
    hit_split_aces: NotRequired[bool]
    surrender: NotRequired[Literal["late", "none"]]
    insurance: NotRequired[bool]
    next_round_seconds: NotRequired[int]
    hole_card: NotRequired[bool]
    round_down: NotRequired[bool]
    joint_cut: NotRequired[bool]


class PhaseEnteredData(TypedDict):
    """
    Play has moved on to this phase.
    """

    phase: Literal[
        "banker_drawing",
        "between_rounds",
        "closed",
        "dealing",
        "doubling",
        "drawing",
        "finding_banker",
        "first_card",
        "insuring",
        "opening_round",
        "redoubling",
        "second_card",
        "selling_bank",
        "staking",
        "waiting",
    ]


class PlayerPage(TypedDict):
    """
    Players, the latest to play first; and then those who never have, the newest first.
    """

    players: list[ListedPlayer]
    next_cursor: str | None


class PlayerPass(TypedDict):
    """
    A player token. It cannot be read again.
    """

    token: str


class PlayerResult(TypedDict):
    """
    `net` is what the player won or lost in play and in sales of the bank. `name` is their
    display name at this table, even after they have left; null if they gave none, or it is erased.
    """

    player_id: str
    name: str | None
    bought_in: int
    cashed_out: int
    net: int


class PlayerSeat(TypedDict):
    """
    A seat that a player has now. `room` is null at a table that was made by hand.
    """

    table_id: str
    seat: int
    room: str | None


class PrivateCard(TypedDict):
    """
    Your own face-down card. It is added for you alone, and is not part of the hash.
    """

    card: str


class PromptOpenedData(TypedDict):
    """
    The seat must decide something. Its choices are left out: they could betray a hard 21.
    Where a seat may hold several hands, a `hand` prompt says which it is for. At a `joint_cut`
    table, whose players' cards are face up, it also has the types of its `offers`.
    """

    prompt_id: int
    seat: int
    kind: Literal[
        "accept_bid", "bid", "cut", "deal", "double", "hand", "insurance", "redouble", "stake"
    ]
    deadline: str | None
    hand: NotRequired[int | None]
    offers: NotRequired[list[str] | None]


class PromptWithdrawnData(TypedDict):
    """
    The prompt needs no answer any more.
    """

    prompt_id: int
    seat: int


class ProofFault(TypedDict):
    """
    Why a proof failed. Only an unsound one has the `seq` of a bad event.
    """

    check: Literal[
        "cards", "chips", "conduct", "cut_short", "fork", "format", "rules", "runs", "signature"
    ]
    seq: int | None
    detail: str


class ProvenSeat(TypedDict):
    """
    A seat of the round. `player_id` is null if the round does not name it. `net` is its gain,
    `keys` signed its answers, and `unsigned_answers` are those that no key signed.
    """

    seat: int
    player_id: str | None
    net: int
    keys: list[str]
    unsigned_answers: int


class RankedPlayer(TypedDict):
    """
    `chips` is a wallet's `balance` and `in_play`. To a player token, `player_id` is null in
    every row but its own.
    """

    rank: int
    player_id: str | None
    name: str | None
    chips: int


class RedisRisk(TypedDict):
    """
    A way in which Redis could lose events, refuse them or hold up jobs, and what to do.
    """

    code: Literal["cannot_tell", "may_evict", "nearly_full", "not_durable", "queue_down", "too_old"]
    detail: str


class RedoubleAction(TypedDict):
    """
    Double your own stake again, after the banker's double.
    """

    type: Literal["redouble"]
    prompt_id: int
    signature: NotRequired[str | None]


class RedoubleCause(TypedDict):
    """
    Double your own stake again, after the banker's double.
    """

    type: Literal["redouble"]
    prompt_id: int
    signature: NotRequired[str]


class Reissue(TypedDict):
    """
    The operator was given a token that shows this player's cards.
    """

    seq: int
    seat: int
    player_id: str


class ReissueTally(TypedDict):
    """
    How many tokens were reissued, and the first 100.
    """

    count: int
    first: list[Reissue]


class ReissueTokenCause(TypedDict):
    """
    The cause of a seat's new token.
    """

    type: Literal["reissue_token"]
    player_id: str


class RemovePlayerAction(TypedDict):
    """
    Operator: unseat a player, once any round that they are in has ended.
    """

    type: Literal["remove_player"]
    player_id: str


class RemovePlayerCause(TypedDict):
    """
    Operator: unseat a player, once any round that they are in has ended.
    """

    type: Literal["remove_player"]
    player_id: str


class ResumeAction(TypedDict):
    """
    Operator: end a pause.
    """

    type: Literal["resume"]


class ResumeCause(TypedDict):
    """
    Operator: end a pause.
    """

    type: Literal["resume"]


class RetirePackAction(TypedDict):
    """
    Operator: stop using a pack whose cards may have been seen. A round in hand is voided.
    """

    type: Literal["retire_pack"]


class RetirePackCause(TypedDict):
    """
    Operator: stop using a pack whose cards may have been seen. A round in hand is voided.
    """

    type: Literal["retire_pack"]


StackedPack4Item: TypeAlias = str


StackedPack4: TypeAlias = list[StackedPack4Item]


class RotatingBankOptions(TypedDict):
    min_stake: NotRequired[int]
    max_stake: NotRequired[int]
    max_seats: NotRequired[int]
    credit_limit: NotRequired[int | None]
    starting_chips: NotRequired[int]
    decision_seconds: NotRequired[int | None]
    idle_close_seconds: NotRequired[int]
    auto_cut: NotRequired[bool]
    shuffle_every_round: NotRequired[bool]
    stacked_packs: NotRequired[list[StackedPack4]]
    max_rounds: NotRequired[int | None]
    unseat_after_seconds: NotRequired[int | None]
    wallet: NotRequired[bool]
    signed_moves: NotRequired[bool]
    bonus: NotRequired[Literal["always", "never", "winning_hands"]]
    bank_sale: NotRequired[bool]


class RoundDecision(TypedDict):
    """
    The answer to a prompt. `action` is its `type`, and `amount` the stake that it set.

    `maker` is `seat` or `bot` if the seat chose. A default was played by the `clock` when time ran
    out, or by the `table` at once: for `auto_cut`, a seat that is leaving, an idle close, or a
    hand with no choice but to stand.
    """

    seq: int
    at: str
    seat: int
    player_id: str
    action: str
    amount: int | None
    maker: Literal["bot", "clock", "seat", "table"]


class RoundEndedData(TypedDict):
    """
    The round is over, voided or not, and all its cards are face up.
    """

    round: int


class RoundHand(TypedDict):
    """
    A card that is still face down is null, and then so is `total`. `net` is the chips that the
    hand gained. The banker's hand has no stake or outcome, and its `net` is the bank's. In a
    voided round no hand has an `outcome` or a `net`.
    """

    seat: int
    player_id: str
    hand: int
    cards: list[str | None]
    total: int | None
    stake: int | None
    outcome: (
        Literal[
            "banker_bust",
            "banker_natural",
            "both_naturals",
            "bust",
            "card_bonus",
            "higher",
            "lower",
            "natural",
            "push",
            "surrendered",
            "three_sevens",
            "tie_to_bank",
        ]
        | None
    )
    net: int | None


class RoundInsurance(TypedDict):
    """
    A seat's insurance. `net` is its gain; null until it is settled, and in a voided round.
    """

    seat: int
    player_id: str
    stake: int
    net: int | None


class RoundOpenedData(TypedDict):
    """
    The banker, `seat`, opened a round for `seats`, its own among them. The house is seat 0,
    which is not among them.
    """

    seat: int
    by_default: NotRequired[bool]
    round: int
    seats: list[int]


RoundPayment = TypedDict(
    "RoundPayment",
    {
        "seq": int,
        "at": str,
        "from": str,
        "to": str,
        "amount": int,
        "reason": Literal["bank_sale", "buy_in", "cash_out", "hand", "insurance", "void"],
    },
)


class RoundPlayer(TypedDict):
    """
    A seat that played against the banker.
    """

    seat: int
    player_id: str


class RoundProof(TypedDict):
    """
    A round's proof, for `vingtun verify`, the libraries, or the link `/#proof=TEXT`.
    """

    proof: str


class RoundResult(TypedDict):
    """
    A seat that was dealt in, and the chips that it gained in it.
    """

    seat: int
    player_id: str
    net: int


class RoundResults(TypedDict):
    """
    How a player did in some rounds. A round is a win or a loss by its own net.
    """

    rounds: NotRequired[int]
    wins: NotRequired[int]
    losses: NotRequired[int]
    net: NotRequired[int]


class RoundSummary(TypedDict):
    """
    One round. `banker` is a seat. `ended_at` is null while it is being played.
    """

    round: int
    status: Literal["finished", "playing", "voided"]
    banker: int
    first_seq: int
    last_seq: int
    opened_at: str
    ended_at: str | None
    results: list[RoundResult]


class RoundVoidedData(TypedDict):
    """
    The round does not count. The reversals of its payments follow.
    """

    round: int


class SaleLapsedData(TypedDict):
    """
    The sale ended with nothing for the banker to decide.
    """

    reason: Literal["no_bids", "seller_not_in_play"]


class SaleOpenedData(TypedDict):
    """
    The banker invited bids for the bank.
    """

    seat: int
    by_default: NotRequired[bool]


class SeatAmount(TypedDict):
    """
    One seat's stake or bid.
    """

    seat: int
    amount: int


class SeatLeftData(TypedDict):
    """
    The seat is empty. A debt, `owes`, stays with the `player_id`.
    """

    seat: int
    player_id: str
    cashed_out: int
    owes: int


class SeatPassedData(TypedDict):
    """
    The seat declined a prompt of this kind. One that declines to stake is not dealt in.
    """

    seat: int
    by_default: NotRequired[bool]
    kind: Literal[
        "accept_bid", "bid", "cut", "deal", "double", "hand", "insurance", "redouble", "stake"
    ]


class SeatSatInData(TypedDict):
    """
    The seat is back, from the next round.
    """

    seat: int


class SeatSatOutData(TypedDict):
    """
    The seat will miss rounds: it asked to, or it answered none of a round's prompts.
    """

    seat: int
    reason: Literal["absent", "asked"]


class SeatTakenData(TypedDict):
    """
    A player sat down. `bot` names a bot's strategy.
    """

    seat: int
    player_id: str
    via: Literal["bot", "invite", "operator"]
    bot: NotRequired[str | None]


class SeatView(TypedDict):
    """
    `status` is whether the next round would take the seat; `in_round`, whether this did.
    """

    seat: int
    player_id: str
    name: str | None
    bot: str | None
    status: Literal["cannot_cover", "in_play", "leaving", "sitting_out"]
    in_round: bool
    balance: int
    hands: list[HandView]
    insurance: Insurance | None


class SellBankAction(TypedDict):
    """
    Invite bids for a bank just won with a natural.
    """

    type: Literal["sell_bank"]
    prompt_id: int
    signature: NotRequired[str | None]


class SellBankCause(TypedDict):
    """
    Invite bids for a bank just won with a natural.
    """

    type: Literal["sell_bank"]
    prompt_id: int
    signature: NotRequired[str]


class SetKeyAction(TypedDict):
    """
    At a `signed_moves` table, set the key that must sign this seat's answers, or null for none.
    It lasts for the sitting. A seat may send this at any time, though no view offers it.
    """

    type: Literal["set_key"]
    key: str | None


class SetKeyCause(TypedDict):
    """
    At a `signed_moves` table, set the key that must sign this seat's answers, or null for none.
    It lasts for the sitting. A seat may send this at any time, though no view offers it.
    """

    type: Literal["set_key"]
    key: str | None


class ShareGivenData(TypedDict):
    """
    The seat opened its pledge. This `entropy` goes into the joint cut.
    """

    seat: int
    by_default: NotRequired[bool]
    shuffle: int
    entropy: str


class ShareWithheldData(TypedDict):
    """
    The seat did not open its pledge. Its stake lapses, and it is not dealt in.
    """

    seat: int
    by_default: NotRequired[bool]
    shuffle: int


class ShuffleCommittedData(TypedDict):
    """
    A seed was drawn for a shuffle of `size` cards; `commitment` is its SHA-256.
    """

    shuffle: int
    commitment: str
    size: int


class ShuffleRevealedData(TypedDict):
    """
    The seed of a retired pack, in hex, from which anyone can check its order.
    """

    shuffle: int
    seed: str


class SigningKeyList(TypedDict):
    """
    The public keys that check receipts, with the one in use first. Each is `vingtun+ID+KEY`.
    One stays listed after its secret is dropped, unless the operator withdraws it.
    """

    keys: list[str]


class SitInAction(TypedDict):
    """
    Play again from the next round.
    """

    type: Literal["sit_in"]


class SitInCause(TypedDict):
    """
    Play again from the next round.
    """

    type: Literal["sit_in"]


class SitOutAction(TypedDict):
    """
    Keep the seat, but miss rounds from the next one on.
    """

    type: Literal["sit_out"]


class SitOutCause(TypedDict):
    """
    Keep the seat, but miss rounds from the next one on.
    """

    type: Literal["sit_out"]


class SittingBuyIn(TypedDict):
    """
    A buy-in, by the `seq` of its `chips_moved`. `paid_by` is as for a sitting.
    """

    seq: int
    amount: int
    reference: str | None
    paid_by: Literal["nobody", "references", "wallet"]


class SocketEnd(TypedDict):
    """
    A socket's last message. Reconnect after `shutdown` and `unavailable`. An act that has no
    answer may have been made, so send it again with the same `id`.
    """

    type: Literal["end"]
    reason: Literal["log_diverged", "shutdown", "table_closed", "token_revoked", "unavailable"]


class SocketHello(TypedDict):
    """
    A socket's first message, which must come within 10 seconds.
    """

    type: Literal["hello"]
    token: str
    after: NotRequired[str | None]


class SplitAction(TypedDict):
    """
    Make two hands of a pair, each with the same stake.
    """

    type: Literal["split"]
    prompt_id: int
    signature: NotRequired[str | None]


class SplitCause(TypedDict):
    """
    Make two hands of a pair, each with the same stake.
    """

    type: Literal["split"]
    prompt_id: int
    signature: NotRequired[str]


class StakeAction(TypedDict):
    """
    Place the opening stake. At a `joint_cut` table, a `pledge` gets you a share in the cut.
    """

    type: Literal["stake"]
    prompt_id: int
    amount: int
    pledge: NotRequired[str | None]
    signature: NotRequired[str | None]


class StakeCause(TypedDict):
    """
    Place the opening stake. At a `joint_cut` table, a `pledge` gets you a share in the cut.
    """

    type: Literal["stake"]
    prompt_id: int
    amount: int
    pledge: NotRequired[str | None]
    signature: NotRequired[str]


class StakePlacedData(TypedDict):
    """
    A player's opening stake, with any `pledge` of a share in a joint cut.
    """

    seat: int
    by_default: NotRequired[bool]
    amount: int
    pledge: NotRequired[str | None]


class StakeRedoubledData(TypedDict):
    """
    A player redoubled. `amount` is the stake now.
    """

    seat: int
    by_default: NotRequired[bool]
    amount: int


class StakesDoubledData(TypedDict):
    """
    The banker doubled. `stakes` are the players' stakes now.
    """

    seat: int
    by_default: NotRequired[bool]
    stakes: list[SeatAmount]


class StandAction(TypedDict):
    """
    Take no more cards.
    """

    type: Literal["stand"]
    prompt_id: int
    signature: NotRequired[str | None]


class StandCause(TypedDict):
    """
    Take no more cards.
    """

    type: Literal["stand"]
    prompt_id: int
    signature: NotRequired[str]


class StartAction(TypedDict):
    """
    Begin play. A seat in play or the operator may send it.
    """

    type: Literal["start"]


class StartCause(TypedDict):
    """
    Begin play. A seat in play or the operator may send it.
    """

    type: Literal["start"]


class StatementRound(TypedDict):
    """
    A round that the player was in, and the chips that they gained in it. `staked` is their final
    stakes, with doubles, splits and insurance: 0 for the banker, and in a voided round.
    """

    table_id: str
    game: Literal["permanent_bank", "rotating_bank"]
    round: int
    ended_at: str
    seat: int
    was_banker: bool
    voided: bool
    staked: int
    net: int


class StatementTotals(TypedDict):
    """
    For the whole period. `net` is from play and from `bank_sales`, which are in no round.
    """

    rounds: int
    bought_in: int
    cashed_out: int
    bank_sales: int
    net: int


class SurrenderAction(TypedDict):
    """
    Give up the hand, and lose half its stake.
    """

    type: Literal["surrender"]
    prompt_id: int
    signature: NotRequired[str | None]


class SurrenderCause(TypedDict):
    """
    Give up the hand, and lose half its stake.
    """

    type: Literal["surrender"]
    prompt_id: int
    signature: NotRequired[str]


class TableClosedData(TypedDict):
    """
    The last event: every seat is empty and every seed revealed.
    """

    reason: Literal["chip_limit", "idle", "max_rounds", "operator"]


TableOptions: TypeAlias = FullRotatingBankOptions | FullPermanentBankOptions


class TablePausedData(TypedDict):
    """
    No new round will open.
    """


class TableResumedData(TypedDict):
    """
    Rounds may open again.
    """


class TableSummary(TypedDict):
    """
    A table in the lobby, as of its event `seq`. `room` is null if it was made by hand.

    `players` counts the people seated, without bots. `next_deadline` is when the clock will next
    act if nobody else does, if only to close an idle table. It is null once the table has closed.
    """

    id: str
    name: str | None
    room: str | None
    game: Literal["permanent_bank", "rotating_bank"]
    options: TableOptions
    sandbox: bool
    status: Literal["closed", "closing", "paused", "playing", "waiting"]
    round: int
    seq: int
    created_at: str
    last_event_at: str
    next_deadline: str | None
    players: int
    seats: list[Occupant]


class TakeSeatCause(TypedDict):
    """
    The cause of a seating. Null means the lowest free seat, or `starting_chips`.
    """

    type: Literal["take_seat"]
    player_id: str
    seat: NotRequired[int | None]
    buy_in: NotRequired[int | None]
    reference: NotRequired[str | None]
    bot: NotRequired[str | None]


class TakenSeat(TypedDict):
    """
    A seat, and the token that plays it. A bot's token is null.
    """

    seat: int
    player_id: str
    token: str | None


class TimeOutCause(TypedDict):
    """
    The clock: these prompts have run out, and their defaults are played.
    """

    type: Literal["time_out"]
    prompt_ids: list[int]


class TokenReissuedData(TypedDict):
    """
    The operator was given a new token for this player, and the earlier ones stopped working.
    """

    seat: int
    player_id: str


class UnseatCause(TypedDict):
    """
    The clock: these seats have been out of play for `unseat_after_seconds`.
    """

    type: Literal["unseat"]
    seats: list[int]


class VoidRoundAction(TypedDict):
    """
    Operator: abandon the round in hand, reverse its payments and retire the pack.
    """

    type: Literal["void_round"]


class VoidRoundCause(TypedDict):
    """
    Operator: abandon the round in hand, reverse its payments and retire the pack.
    """

    type: Literal["void_round"]


class WaitingOn(TypedDict):
    """
    A seat that has something to decide. A `hand` prompt says which of its `hands` it is for.
    """

    seat: int
    prompt_id: int
    kind: Literal[
        "accept_bid", "bid", "cut", "deal", "double", "hand", "insurance", "redouble", "stake"
    ]
    deadline: str | None
    hand: int | None


class WalletEntry(TypedDict):
    """
    Chips into a wallet or, if `amount` is negative, out of it; and the `balance` after that.
    Except in an adjustment, `reference` is that of the buy-in in the table's ledger. `key_id` is
    the key that made an adjustment. To a player token, it and `note` are null.
    """

    id: str
    at: str
    amount: int
    balance: int
    reason: Literal["adjustment", "buy_in", "cash_out", "refund"]
    reference: str
    table_id: str | None
    player_id: str
    note: str | None
    key_id: str | None


class WalletEntryPage(TypedDict):
    """
    Entries, oldest first unless the other `order` was asked for.
    """

    entries: list[WalletEntry]
    next_cursor: str | None


class WalletMismatch(TypedDict):
    """
    Where a wallet disagrees with a table's log or, with a null `table_id`, with its entries.
    """

    player_id: str
    table_id: str | None
    detail: str


class WalletView(TypedDict):
    """
    `at_tables` is what was bought in at seats that are not yet cashed out. `in_play` is that
    with what those seats have won or lost, as of a moment ago.
    """

    player_id: str
    balance: int
    at_tables: int
    in_play: int


class WatchPass(TypedDict):
    """
    A token with which anyone can watch a table.
    """

    watch_token: str


class WebhookView(TypedDict):
    """
    A receiver. Empty `types` means all. `retrying` events have failed and will be sent again;
    `given_up` ones failed for three days, or until the webhook was disabled. `disabled_at` is when
    the receiver answered 410, after which nothing more is sent. `held_until` is the end of a wait
    that it has asked for with `Retry-After`.
    """

    id: str
    url: str
    types: list[str]
    created_at: str
    retrying: int
    given_up: int
    disabled_at: str | None
    held_until: str | None


Action: TypeAlias = (
    CutAction
    | DealAction
    | StakeAction
    | DoubleAction
    | RedoubleAction
    | PassAction
    | HitAction
    | StandAction
    | DoubleDownAction
    | SplitAction
    | SurrenderAction
    | InsureAction
    | SellBankAction
    | BidAction
    | AcceptBidAction
    | KeepBankAction
    | StartAction
    | SitOutAction
    | SitInAction
    | LeaveAction
    | SetKeyAction
    | BuyInAction
    | RemovePlayerAction
    | PauseAction
    | ResumeAction
    | CloseAction
    | VoidRoundAction
    | RetirePackAction
)


class CreateTableCause(TypedDict):
    """
    The cause of a table's first event, with every option filled in.
    """

    type: Literal["create_table"]
    game: Literal["permanent_bank", "rotating_bank"]
    options: TableOptions
    sandbox: bool


class DailyReport(TypedDict):
    """
    The days from `since` up to, but not including, `until`. `days` has them by day, game and
    room, and leaves out a line whose figures would all be 0. `totals` has every day.
    """

    since: str
    until: str
    days: list[DayFigures]
    totals: list[DayTotals]


class EntryPage(TypedDict):
    """
    Entries, oldest first. A page may be short, or empty, and still have a `next_cursor`.
    """

    entries: list[LedgerEntry]
    next_cursor: str | None


class Leaderboard(TypedDict):
    """
    Wallets, the richest first. Equal ones share a rank, as in 1, 2, 2, 4.
    """

    players: list[RankedPlayer]
    next_cursor: str | None


class LedgerView(TypedDict):
    """
    The table's books up to `as_of_seq`. The payments of `settle_up` clear every `net`.
    """

    as_of_seq: int
    balances: list[Balance]
    results: list[PlayerResult]
    settle_up: list[Payment]


class Lobby(TypedDict):
    """
    Tables, newest first. `up_to_date` is false if the projector has fallen behind, or a
    table that cannot be read yet is left out.
    """

    tables: list[TableSummary]
    next_cursor: str | None
    up_to_date: bool


class LogReport(TypedDict):
    """
    The audit of one table's log.

    `verdict` is `sound` if the table is closed and every check passed, and `incomplete` if no
    fault was found but the log stops before the close. `unsound` and `unreadable` come with a
    `fault`. `summary` is the verdict in words. The other fields cover the `events` that were
    accepted, and `head` is the last of those as a receipt, `SEQ:HASH`.

    `shuffles_without_entropy` were cut with empty entropy or by a bot, so the server could have
    chosen their order. `discarded_shuffles` were retired by the operator between rounds.
    `sealed_shuffles` have no seed in the log yet, and `sealed_rounds` took cards from them; both
    are empty if there is a `fault`.

    `marks` is null only in an audit that ran before marks were counted. The fields after it are for
    `vingtun verify`. `signature` is `pinned` if a `--key` signed the log, and `unpinned` if only
    the file's own key did, which proves nothing. `receipts_unchecked` are signed receipts for
    events after an open log's last. With `--player`, `marks` has only those that could have touched
    `player_id`, and `rounds_protected` are those played at a `joint_cut` table with no such mark.
    `protected` has the results of those, and `marked` of the rounds with one. `player_keys` are the
    keys that the log says were the player's, which only they can confirm.
    """

    verdict: Literal["incomplete", "sound", "unreadable", "unsound"]
    summary: str
    fault: LogFault | None
    table_id: str | None
    game: str | None
    sandbox: bool | None
    events: int
    rounds: int
    shuffles: int
    head: str | None
    receipts_matched: int
    shuffles_without_entropy: NumberTally
    stacked_shuffles: NumberTally
    discarded_shuffles: NumberTally
    sealed_shuffles: NumberTally
    sealed_rounds: NumberTally
    voided_rounds: NumberTally
    reissued_tokens: ReissueTally
    marks: NotRequired[MarkTally | None]
    signature: NotRequired[Literal["none", "pinned", "unpinned"]]
    receipts_unchecked: NotRequired[int]
    player_id: NotRequired[str | None]
    rounds_played: NotRequired[int | None]
    rounds_protected: NotRequired[int | None]
    protected: NotRequired[RoundResults | None]
    marked: NotRequired[RoundResults | None]
    luck: NotRequired[Luck | None]
    player_keys: NotRequired[KeyTally | None]


class NewRoom(TypedDict):
    """
    A room's settings. Those left out take their defaults, and not their earlier values.
    """

    game: Literal["permanent_bank", "rotating_bank"]
    options: NotRequired[NewTableOptions]
    buy_in: NotRequired[NewBuyInRange]
    bots: NotRequired[int | None]
    private: NotRequired[bool | None]
    open: NotRequired[bool | None]
    host_may_set: NotRequired[list[HostMaySetItem] | None]
    name: NotRequired[str | None]
    tables: NotRequired[int | None]
    players: NotRequired[int | None]


class NewRoomSeat(TypedDict):
    """
    A join.
    """

    player_id: NotRequired[str | None]
    name: NotRequired[str | None]
    buy_in: NotRequired[int | None]
    resume_only: NotRequired[bool | None]
    move_only: NotRequired[bool | None]
    new_table: NotRequired[bool | None]
    table_id: NotRequired[str | None]
    options: NotRequired[NewTableOptions]
    bots: NotRequired[int | None]


class NewTable(TypedDict):
    """
    A table to create. Options left out take their defaults.
    """

    game: Literal["permanent_bank", "rotating_bank"]
    options: NotRequired[NewTableOptions]
    name: NotRequired[str | None]


class Offer(TypedDict):
    """
    An action that may be sent now. `min` and `max` bound its `amount`, or a cut's `position`.
    A `cut` with neither asks for the entropy that you pledged.
    """

    type: Literal[
        "cut",
        "deal",
        "stake",
        "double",
        "redouble",
        "pass",
        "hit",
        "stand",
        "double_down",
        "split",
        "surrender",
        "insure",
        "sell_bank",
        "bid",
        "accept_bid",
        "keep_bank",
        "start",
        "sit_out",
        "sit_in",
        "leave",
        "buy_in",
    ]
    min: NotRequired[int | None]
    max: NotRequired[int | None]
    step: NotRequired[int | None]
    bids: NotRequired[list[SeatAmount] | None]


class Player(TypedDict):
    """
    A player, and their seats at the app's newest 200 tables where they have one. `rank` is null
    if they are not on the leaderboard. The rest is as in the list of players.
    """

    player_id: str
    name: str | None
    seats: list[PlayerSeat]
    chips: int
    rank: int | None
    last_played_at: str | None
    limits: Limits


class PromptView(TypedDict):
    """
    Your decision. Send one of `actions`, with this `id` as `prompt_id`. For a `hand` prompt,
    `hand` is an index into your seat's `hands`. With `signed_moves`, `hash` is that of the prompt's
    `prompt_opened`, which a signature covers.
    """

    id: int
    kind: Literal[
        "accept_bid", "bid", "cut", "deal", "double", "hand", "insurance", "redouble", "stake"
    ]
    deadline: str | None
    actions: list[Offer]
    hand: int | None
    hash: str | None


class ProofReport(TypedDict):
    """
    The check of one round's proof.

    `sound` means that every check passed, and `unsound` that whoever holds `signing_key` has signed
    something false. An `unreadable` proof shows nothing for or against anyone: it was cut short,
    changed, or lacks what its round rests on. Show the `caveats` with every verdict.

    `signature` is `pinned` if the reader gave that key. The fields after `signing_key` are empty
    unless it is sound. `short_payments` are the seqs of hands that were paid less than they were
    owed. `receipts_unchecked` are for events outside the proof. With `--player`, `marks` has only
    those that could have touched `player_id`, whose round is `protected` if it was played at a
    `joint_cut` table and has none.
    """

    verdict: Literal["sound", "unreadable", "unsound"]
    summary: str
    fault: ProofFault | None
    caveats: NotRequired[list[str]]
    table_id: NotRequired[str | None]
    game: NotRequired[str | None]
    sandbox: NotRequired[bool | None]
    round: NotRequired[int | None]
    events: NotRequired[int]
    signature: NotRequired[Literal["none", "pinned", "unpinned"]]
    signing_key: NotRequired[str | None]
    voided: NotRequired[bool]
    seats: NotRequired[list[ProvenSeat]]
    short_payments: NotRequired[list[int]]
    shuffles_without_entropy: NotRequired[list[int]]
    stacked_shuffles: NotRequired[list[int]]
    marks: NotRequired[MarkTally]
    receipts_matched: NotRequired[int]
    receipts_unchecked: NotRequired[int]
    player_id: NotRequired[str | None]
    protected: NotRequired[bool | None]


class Readiness(TypedDict):
    """
    The process can serve tables. `at_risk` means that Redis, as it is set up, may lose some.
    """

    status: Literal["at_risk", "ok"]
    warnings: list[RedisRisk]


class Room(TypedDict):
    """
    A room's settings, and how many `tables` and `players` it has now, bots apart.
    In `options`, `joint_cut` and `signed_moves` are false where a new room would have them.
    """

    name: str
    game: Literal["permanent_bank", "rotating_bank"]
    options: TableOptions
    buy_in: BuyInRange
    bots: int
    private: bool
    open: bool
    host_may_set: list[str]
    tables: int
    players: int


class RoomList(TypedDict):
    """
    The rooms of `app`, by name. A page keeps a guest's token by `app`, which outlasts a key.
    """

    app: str
    rooms: list[Room]


class RoomTable(TypedDict):
    """
    A table of a room, with its own `options` and `buy_in`. `players` leaves out the `bots`.
    Matching passes over one that is `for_friends`.
    """

    table_id: str
    game: Literal["permanent_bank", "rotating_bank"]
    options: TableOptions
    buy_in: BuyInRange
    players: int
    bots: int
    free_seats: int
    for_friends: bool


class RoundDetail(TypedDict):
    """
    A round, from `round_opened` to the end of the command that ended it, or as far as it has
    gone. `banker` is a seat, whose hand comes first; the players follow from its left. The
    house is seat 0, with the `player_id` of `house`. A seat that passed instead of staking, or
    withheld its share of a joint cut, is only among the `decisions`, with a `pass`.
    """

    round: int
    status: Literal["finished", "playing", "voided"]
    banker: int
    players: list[RoundPlayer]
    first_seq: int
    last_seq: int
    opened_at: str
    ended_at: str | None
    hands: list[RoundHand]
    insurances: list[RoundInsurance]
    payments: list[RoundPayment]
    decisions: list[RoundDecision]


class RoundPage(TypedDict):
    """
    Rounds in order. Ask again after the last one's `round`.
    """

    rounds: list[RoundSummary]
    has_more: bool


class Sitting(TypedDict):
    """
    One player's time in one seat. `via` says who seated them. `paid_by` says where their chips
    came from: `references` if you sent one with every buy-in; `wallet` if from Vingtun's wallet,
    which has the cash-out too; `nobody` if they were free, or there were none; `mixed` if you sent
    a reference with only some. An outside wallet credits only `references`.
    """

    seat: int
    player_id: str
    via: Literal["bot", "invite", "operator"]
    bot: str | None
    taken_seq: int
    left_seq: int
    buy_ins: list[SittingBuyIn]
    bought_in: int
    cashed_out: int
    owes: int
    paid_by: Literal["mixed", "nobody", "references", "wallet"]


class SocketAct(TypedDict):
    """
    An action, which is answered by an `update` or a `problem` with the same `id`.
    """

    type: Literal["act"]
    id: str
    action: Action


SocketClientMessage: TypeAlias = SocketHello | SocketAct


class Statement(TypedDict):
    """
    One player's period across the app's tables. `rounds` are those that ended in it.
    `totals` come with the first page, and are null on the rest.
    """

    player_id: str
    totals: StatementTotals | None
    rounds: list[StatementRound]
    next_cursor: str | None


class TableAudit(TypedDict):
    """
    One table's `report` from the verifier, and how its read models differ from its log.
    """

    table_id: str
    report: LogReport
    differences: list[str]


class TableCreatedData(TypedDict):
    """
    The table exists, and keeps these rules and options for life.
    """

    game: Literal["permanent_bank", "rotating_bank"]
    rules_version: int
    sandbox: bool
    options: TableOptions


class WalletAudit(TypedDict):
    """
    How many wallets were `checked`, how many `mismatches` they have, and the `first` 100.
    """

    checked: int
    mismatches: int
    first: list[WalletMismatch]


class WebhookList(TypedDict):
    """
    The app's receivers, oldest first.
    """

    webhooks: list[WebhookView]


class You(TypedDict):
    """
    Your seat. `actions` need no prompt. While it has a `key`, that must sign its answers.
    """

    seat: int
    actions: list[Offer]
    prompt: PromptView | None
    key: str | None


class Audit(TypedDict):
    """
    `verdict` is null until it has finished, and then the worst of any table: `incomplete` only
    means that a table is still open. `tables` has the one that was asked for, or else up to 100
    of each kind, in this order: unsound tables, others with marks, and others that are incomplete.
    `marks` is the sum of every table's, and null until it has finished.
    So is `wallets`, where any mismatch makes the verdict `unsound`.
    """

    id: str
    status: Literal["finished", "queued", "running"]
    table_id: str | None
    since: str | None
    until: str | None
    created_at: str
    finished_at: str | None
    verdict: Literal["incomplete", "sound", "unsound"] | None
    events: int
    counts: AuditCounts
    tables: list[TableAudit]
    marks: NotRequired[int | None]
    wallets: NotRequired[WalletAudit | None]


class AuditPage(TypedDict):
    """
    Audits, newest first.
    """

    audits: list[Audit]
    next_cursor: str | None


CauseAction: TypeAlias = (
    CutCause
    | DealCause
    | StakeCause
    | DoubleCause
    | RedoubleCause
    | PassCause
    | HitCause
    | StandCause
    | DoubleDownCause
    | SplitCause
    | SurrenderCause
    | InsureCause
    | SellBankCause
    | BidCause
    | AcceptBidCause
    | KeepBankCause
    | StartCause
    | SitOutCause
    | SitInCause
    | LeaveCause
    | SetKeyCause
    | BuyInCause
    | RemovePlayerCause
    | PauseCause
    | ResumeCause
    | CloseCause
    | VoidRoundCause
    | RetirePackCause
    | CreateTableCause
    | TakeSeatCause
    | ReissueTokenCause
    | OpenInviteCause
    | EndInviteCause
    | TimeOutCause
    | ExtendDeadlinesCause
    | EndIntermissionCause
    | UnseatCause
    | CloseIdleCause
    | ExtendIdleCause
)


class Problem(TypedDict):
    """
    A failure. Branch on `code`; `detail` is for people.
    """

    type: str
    title: str
    status: int
    code: Literal[
        "bad_request",
        "invalid_json",
        "unauthorized",
        "token_revoked",
        "forbidden",
        "player_blocked",
        "not_found",
        "player_not_seated",
        "method_not_allowed",
        "not_acceptable",
        "not_your_turn",
        "stale_prompt",
        "illegal_action",
        "table_full",
        "seat_taken",
        "already_seated",
        "table_closed",
        "room_closed",
        "seat_leaving",
        "duplicate_reference",
        "reference_conflict",
        "insufficient_funds",
        "loss_limit_reached",
        "player_in_use",
        "log_diverged",
        "limit_reached",
        "seed_sealed",
        "cursor_expired",
        "body_too_large",
        "unsupported_media_type",
        "invalid_request",
        "idempotency_key_reused",
        "rate_limited",
        "internal_error",
        "unavailable",
        "projection_behind",
        "log_damaged",
        "needs_newer_release",
    ]
    detail: str
    errors: NotRequired[list[FieldError]]
    prompt: NotRequired[PromptView | None]
    seq: NotRequired[int]
    next_cursor: NotRequired[str]
    retry_at: NotRequired[str]


class SocketProblem(TypedDict):
    """
    A message was refused. The socket stays open, unless that was its `hello`. `id` is null if
    the message had none that could be read.
    """

    type: Literal["problem"]
    id: str | None
    problem: Problem
    retry_after: NotRequired[int]


class TableView(TypedDict):
    """
    A table as you may see it. Count down from `now`.

    Keep `receipt`. It is `SEQ:HASH:SIGNATURE`, the house's signed word for the log up to `seq`.

    Against a permanent bank `banker` is null, `dealer` is the house's hand from the first round on,
    and `next_round_at` is the end of the intermission, while there is one. With `max_rounds`,
    `rounds_left` includes the round in hand. `room` is null at a table that was made by hand.
    """

    id: str
    name: str | None
    room: str | None
    game: Literal["permanent_bank", "rotating_bank"]
    options: TableOptions
    sandbox: bool
    status: Literal["closed", "closing", "paused", "playing", "waiting"]
    phase: Literal[
        "banker_drawing",
        "between_rounds",
        "closed",
        "dealing",
        "doubling",
        "drawing",
        "finding_banker",
        "first_card",
        "insuring",
        "opening_round",
        "redoubling",
        "second_card",
        "selling_bank",
        "staking",
        "waiting",
    ]
    round: int
    rounds_left: int | None
    banker: int | None
    seq: int
    hash: str
    receipt: str
    now: str
    invite_open: bool
    pack: PackView | None
    next_round_at: str | None
    dealer: HandView | None
    seats: list[SeatView]
    bids: list[SeatAmount]
    waiting_on: list[WaitingOn]
    you: You | None


class Cause(TypedDict):
    """
    Who asked for what. `seat` is null unless a seat or a bot did.
    """

    by: Literal["bot", "clock", "invite", "operator", "seat"]
    seat: int | None
    action: CauseAction


class CreatedTable(TypedDict):
    """
    A new table, and a token with which anyone can watch it.
    """

    table: TableView
    watch_token: str


class Envelope(TypedDict):
    """
    What every event has. `hash` is the SHA-256 of its RFC 8785 form without `hash` and
    `private`. `cause` is on the first event of each command, and null on the rest.
    """

    v: int
    table_id: str
    seq: int
    at: str
    round: int
    cause: Cause | None
    prev: str
    hash: str
    private: NotRequired[PrivateCard]


class HandDoubledEvent(Envelope):
    """
    The seat doubled down. `amount` is the hand's stake now, and it gets one more card.
    """

    type: Literal["hand_doubled"]
    data: HandDoubledData


class HandHitEvent(Envelope):
    """
    The seat asked for a card. A reshuffle may come before the card does.
    """

    type: Literal["hand_hit"]
    data: HandHitData


class HandSettledEvent(Envelope):
    """
    A hand's result, as the player's gain. `paid` is less if the payer cannot cover `owed`.
    """

    type: Literal["hand_settled"]
    data: HandSettledData


class HandSplitEvent(Envelope):
    """
    The second card of `hand` became the first of `new_hand`, with a stake of `amount`.
    """

    type: Literal["hand_split"]
    data: HandSplitData


class HandStoodEvent(Envelope):
    """
    The hand will take no more cards.
    """

    type: Literal["hand_stood"]
    data: HandStoodData


class HandSurrenderedEvent(Envelope):
    """
    The seat gave up its hand for half the stake.
    """

    type: Literal["hand_surrendered"]
    data: HandSurrenderedData


class HoleCardCheckedEvent(Envelope):
    """
    The dealer looked at the face-down card, and shows it now only if it makes a natural.
    """

    type: Literal["hole_card_checked"]
    data: HoleCardCheckedData


class IdleExtendedEvent(Envelope):
    """
    After an outage, the table will now close at `deadline` unless a request comes.
    """

    type: Literal["idle_extended"]
    data: IdleExtendedData


class InsuranceSettledEvent(Envelope):
    """
    The result of an insurance of `stake`. `paid` is the player's gain.
    """

    type: Literal["insurance_settled"]
    data: InsuranceSettledData


class InsuranceTakenEvent(Envelope):
    """
    The seat bet `amount` that the dealer has a natural.
    """

    type: Literal["insurance_taken"]
    data: InsuranceTakenData


class IntermissionBeganEvent(Envelope):
    """
    The last round stays in view. The next may open at `deadline`, with a new phase.
    """

    type: Literal["intermission_began"]
    data: IntermissionBeganData


class InviteEndedEvent(Envelope):
    """
    No invite token works.
    """

    type: Literal["invite_ended"]
    data: InviteEndedData


class InviteOpenedEvent(Envelope):
    """
    A new invite token works, and any earlier one does not.
    """

    type: Literal["invite_opened"]
    data: InviteOpenedData


class KeySetEvent(Envelope):
    """
    For the rest of the sitting, this key must sign the seat's answers. Null: none need be.
    """

    type: Literal["key_set"]
    data: KeySetData


class LeaveAnnouncedEvent(Envelope):
    """
    The seat will be given up as soon as it is in no round.
    """

    type: Literal["leave_announced"]
    data: LeaveAnnouncedData


class PackCutEvent(Envelope):
    """
    The seat cut the pack, which fixes its order. Seat 0 cuts with the mix of the shares.
    """

    type: Literal["pack_cut"]
    data: PackCutData


class PackRetiredEvent(Envelope):
    """
    No more cards will come from this shuffle.
    """

    type: Literal["pack_retired"]
    data: PackRetiredData


class PhaseEnteredEvent(Envelope):
    """
    Play has moved on to this phase.
    """

    type: Literal["phase_entered"]
    data: PhaseEnteredData


class PromptOpenedEvent(Envelope):
    """
    The seat must decide something. Its choices are left out: they could betray a hard 21.
    Where a seat may hold several hands, a `hand` prompt says which it is for. At a `joint_cut`
    table, whose players' cards are face up, it also has the types of its `offers`.
    """

    type: Literal["prompt_opened"]
    data: PromptOpenedData


class PromptWithdrawnEvent(Envelope):
    """
    The prompt needs no answer any more.
    """

    type: Literal["prompt_withdrawn"]
    data: PromptWithdrawnData


class RoomSeat(TypedDict):
    """
    A seat in a room, the token that plays it, and the table as that seat sees it.
    """

    table_id: str
    seat: int
    player_id: str
    token: str
    table: TableView


class RoundEndedEvent(Envelope):
    """
    The round is over, voided or not, and all its cards are face up.
    """

    type: Literal["round_ended"]
    data: RoundEndedData


class RoundOpenedEvent(Envelope):
    """
    The banker, `seat`, opened a round for `seats`, its own among them. The house is seat 0,
    which is not among them.
    """

    type: Literal["round_opened"]
    data: RoundOpenedData


class RoundVoidedEvent(Envelope):
    """
    The round does not count. The reversals of its payments follow.
    """

    type: Literal["round_voided"]
    data: RoundVoidedData


class SaleLapsedEvent(Envelope):
    """
    The sale ended with nothing for the banker to decide.
    """

    type: Literal["sale_lapsed"]
    data: SaleLapsedData


class SaleOpenedEvent(Envelope):
    """
    The banker invited bids for the bank.
    """

    type: Literal["sale_opened"]
    data: SaleOpenedData


class SeatLeftEvent(Envelope):
    """
    The seat is empty. A debt, `owes`, stays with the `player_id`.
    """

    type: Literal["seat_left"]
    data: SeatLeftData


class SeatPassedEvent(Envelope):
    """
    The seat declined a prompt of this kind. One that declines to stake is not dealt in.
    """

    type: Literal["seat_passed"]
    data: SeatPassedData


class SeatSatInEvent(Envelope):
    """
    The seat is back, from the next round.
    """

    type: Literal["seat_sat_in"]
    data: SeatSatInData


class SeatSatOutEvent(Envelope):
    """
    The seat will miss rounds: it asked to, or it answered none of a round's prompts.
    """

    type: Literal["seat_sat_out"]
    data: SeatSatOutData


class SeatTakenEvent(Envelope):
    """
    A player sat down. `bot` names a bot's strategy.
    """

    type: Literal["seat_taken"]
    data: SeatTakenData


class ShareGivenEvent(Envelope):
    """
    The seat opened its pledge. This `entropy` goes into the joint cut.
    """

    type: Literal["share_given"]
    data: ShareGivenData


class ShareWithheldEvent(Envelope):
    """
    The seat did not open its pledge. Its stake lapses, and it is not dealt in.
    """

    type: Literal["share_withheld"]
    data: ShareWithheldData


class ShuffleCommittedEvent(Envelope):
    """
    A seed was drawn for a shuffle of `size` cards; `commitment` is its SHA-256.
    """

    type: Literal["shuffle_committed"]
    data: ShuffleCommittedData


class ShuffleRevealedEvent(Envelope):
    """
    The seed of a retired pack, in hex, from which anyone can check its order.
    """

    type: Literal["shuffle_revealed"]
    data: ShuffleRevealedData


class StakePlacedEvent(Envelope):
    """
    A player's opening stake, with any `pledge` of a share in a joint cut.
    """

    type: Literal["stake_placed"]
    data: StakePlacedData


class StakeRedoubledEvent(Envelope):
    """
    A player redoubled. `amount` is the stake now.
    """

    type: Literal["stake_redoubled"]
    data: StakeRedoubledData


class StakesDoubledEvent(Envelope):
    """
    The banker doubled. `stakes` are the players' stakes now.
    """

    type: Literal["stakes_doubled"]
    data: StakesDoubledData


class TableClosedEvent(Envelope):
    """
    The last event: every seat is empty and every seed revealed.
    """

    type: Literal["table_closed"]
    data: TableClosedData


class TableCreatedEvent(Envelope):
    """
    The table exists, and keeps these rules and options for life.
    """

    type: Literal["table_created"]
    data: TableCreatedData


class TablePausedEvent(Envelope):
    """
    No new round will open.
    """

    type: Literal["table_paused"]
    data: TablePausedData


class TableResumedEvent(Envelope):
    """
    Rounds may open again.
    """

    type: Literal["table_resumed"]
    data: TableResumedData


class TokenReissuedEvent(Envelope):
    """
    The operator was given a new token for this player, and the earlier ones stopped working.
    """

    type: Literal["token_reissued"]
    data: TokenReissuedData


class BankKeptEvent(Envelope):
    """
    The banker turned down every bid.
    """

    type: Literal["bank_kept"]
    data: BankKeptData


class BankPassedEvent(Envelope):
    """
    This seat is now the banker.
    """

    type: Literal["bank_passed"]
    data: BankPassedData


class BidAcceptedEvent(Envelope):
    """
    The banker sold the bank to the seat `buyer`.
    """

    type: Literal["bid_accepted"]
    data: BidAcceptedData


class BidPlacedEvent(Envelope):
    """
    A bid for the bank.
    """

    type: Literal["bid_placed"]
    data: BidPlacedData


class BidWithdrawnEvent(Envelope):
    """
    The bidder is no longer in play.
    """

    type: Literal["bid_withdrawn"]
    data: BidWithdrawnData


class CardBurnedEvent(Envelope):
    """
    The top card was shown and put at the bottom.
    """

    type: Literal["card_burned"]
    data: CardBurnedData


class CardDealtEvent(Envelope):
    """
    A card went to a hand. `card` is null if it is face down.
    """

    type: Literal["card_dealt"]
    data: CardDealtData


class CardShownEvent(Envelope):
    """
    A face-down card was turned up.
    """

    type: Literal["card_shown"]
    data: CardShownData


class CardTurnedEvent(Envelope):
    """
    A card went face up to the seat, in the draw for the bank.
    """

    type: Literal["card_turned"]
    data: CardTurnedData


class ChipsMovedEvent(Envelope):
    """
    A ledger entry. Accounts are `player:{player_id}`, `house` and `cashier`.
    """

    type: Literal["chips_moved"]
    data: ChipsMovedData


class CloseOrderedEvent(Envelope):
    """
    The table will close when the round in hand ends. If `idle`, defaults finish that round.
    """

    type: Literal["close_ordered"]
    data: CloseOrderedData


class DeadlineExtendedEvent(Envelope):
    """
    After an outage, the prompt has a new deadline.
    """

    type: Literal["deadline_extended"]
    data: DeadlineExtendedData


Event: TypeAlias = (
    ShuffleCommittedEvent
    | CardBurnedEvent
    | CardTurnedEvent
    | CardDealtEvent
    | CardShownEvent
    | PackRetiredEvent
    | ShuffleRevealedEvent
    | BankPassedEvent
    | HoleCardCheckedEvent
    | InsuranceSettledEvent
    | HandSettledEvent
    | RoundVoidedEvent
    | RoundEndedEvent
    | IntermissionBeganEvent
    | BidWithdrawnEvent
    | SaleLapsedEvent
    | TableCreatedEvent
    | PhaseEnteredEvent
    | TablePausedEvent
    | TableResumedEvent
    | CloseOrderedEvent
    | IdleExtendedEvent
    | TableClosedEvent
    | InviteOpenedEvent
    | InviteEndedEvent
    | SeatTakenEvent
    | TokenReissuedEvent
    | KeySetEvent
    | SeatSatOutEvent
    | SeatSatInEvent
    | LeaveAnnouncedEvent
    | SeatLeftEvent
    | ChipsMovedEvent
    | PromptOpenedEvent
    | PromptWithdrawnEvent
    | DeadlineExtendedEvent
    | ShareGivenEvent
    | ShareWithheldEvent
    | PackCutEvent
    | RoundOpenedEvent
    | StakePlacedEvent
    | StakesDoubledEvent
    | StakeRedoubledEvent
    | SeatPassedEvent
    | HandHitEvent
    | HandStoodEvent
    | HandDoubledEvent
    | HandSplitEvent
    | HandSurrenderedEvent
    | InsuranceTakenEvent
    | SaleOpenedEvent
    | BidPlacedEvent
    | BidAcceptedEvent
    | BankKeptEvent
)


class EventPage(TypedDict):
    """
    Events in order. Ask again after the last one's `seq`.
    """

    events: list[Event]
    has_more: bool


class FeedPage(TypedDict):
    """
    Events of the app's tables. With `types`, a page can be empty and still have more.
    """

    events: list[Event]
    next_cursor: str
    has_more: bool


class SocketUpdate(TypedDict):
    """
    The events that you have not yet been sent, and the table after them. `table` is null in all
    but the last page of a long catch-up. With `id`, that act is durable, and its events are here or
    were sent before.
    """

    type: Literal["update"]
    events: list[Event]
    table: TableView | None
    id: NotRequired[str]


class ActionResult(TypedDict):
    """
    The durable events that an action led to, and the table as you now see it.
    """

    events: list[Event]
    table: TableView


SocketServerMessage: TypeAlias = SocketUpdate | SocketProblem | SocketEnd
