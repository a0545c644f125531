"""One round as data, from its public events. The docstrings go into openapi.yaml."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from service.log.commits import Commit, read_event
from service.rules import events as e
from service.rules.actions import Cause, TimeOut
from service.rules.cards import total
from service.rules.instants import to_instant
from service.rules.terms import DEALER, HOUSE, Card, Instant, Outcome, PaymentReason

Maker = Literal["seat", "bot", "clock", "table"]

_ACTIONS: dict[type[e.Event], str] = {
    e.PackCut: "cut",
    e.ShareGiven: "cut",
    e.ShareWithheld: "pass",
    e.RoundOpened: "deal",
    e.StakePlaced: "stake",
    e.StakesDoubled: "double",
    e.StakeRedoubled: "redouble",
    e.SeatPassed: "pass",
    e.HandHit: "hit",
    e.HandStood: "stand",
    e.HandDoubled: "double_down",
    e.HandSplit: "split",
    e.HandSurrendered: "surrender",
    e.InsuranceTaken: "insure",
}


class Record(NamedTuple):
    """One event. As in the log, only the first of each command has a `cause`."""

    seq: int
    at: int
    round: int
    cause: Cause | None
    event: e.Event


class RoundPlayer(Struct):
    """A seat that played against the banker."""

    seat: int
    player_id: str


class RoundHand(Struct):
    """A card that is still face down is null, and then so is `total`. `net` is the chips that the
    hand gained. The banker's hand has no stake or outcome, and its `net` is the bank's. In a
    voided round no hand has an `outcome` or a `net`."""

    seat: int
    player_id: str
    hand: int
    cards: list[Card | None]
    total: int | None
    stake: int | None
    outcome: Outcome | None
    net: int | None


class RoundInsurance(Struct):
    """A seat's insurance. `net` is its gain; null until it is settled, and in a voided round."""

    seat: int
    player_id: str
    stake: int
    net: int | None


class RoundPayment(Struct):
    """The settling of a hand or an insurance, or its reversal."""

    seq: int
    at: Instant
    payer: str = field(name="from")
    payee: str = field(name="to")
    amount: int
    reason: PaymentReason


class RoundDecision(Struct):
    """The answer to a prompt. `action` is its `type`, and `amount` the stake that it set.

    `maker` is `seat` or `bot` if the seat chose. A default was played by the `clock` when time ran
    out, or by the `table` at once: for `auto_cut`, a seat that is leaving, an idle close, or a
    hand with no choice but to stand.
    """

    seq: int
    at: Instant
    seat: int
    player_id: str
    action: str
    amount: int | None
    maker: Maker


class RoundDetail(Struct):
    """A round, from `round_opened` to the end of the command that ended it, or as far as it has
    gone. `banker` is a seat, whose hand comes first; the players follow from its left. The
    house is seat 0, with the `player_id` of `house`. A seat that passed instead of staking, or
    withheld its share of a joint cut, is only among the `decisions`, with a `pass`."""

    round: int
    status: Literal["playing", "finished", "voided"]
    banker: int
    players: list[RoundPlayer]
    first_seq: int
    last_seq: int
    opened_at: Instant
    ended_at: Instant | None
    hands: list[RoundHand]
    insurances: list[RoundInsurance]
    payments: list[RoundPayment]
    decisions: list[RoundDecision]


def records_of(commit: Commit) -> list[Record]:
    cause, first = commit.read_cause(), commit.first_seq
    return [
        Record(seq, commit.at, body.round, cause if seq == first else None, read_event(body))
        for seq, body in enumerate(commit.bodies, first)
    ]


def one_round(records: Iterable[Record]) -> Iterator[Record]:
    """From the first `round_opened` to the end of the command that holds its `round_ended`."""
    opened = ended = False
    for record in records:
        opens = isinstance(record.event, e.RoundOpened)
        if (ended and record.cause) or (opened and opens):
            return
        if opened := opened or opens:
            ended = ended or isinstance(record.event, e.RoundEnded)
            yield record


def round_detail(records: Iterable[Record], seated: Mapping[int, str]) -> RoundDetail:
    """The first round that opens in `records`. `seated` is each seat's player_id as it did."""
    told = one_round(records)
    first = next(told, None)
    if first is None or not isinstance(first.event, e.RoundOpened):
        raise ValueError("No round opens in these records.")
    fold = _Fold(first, first.event, seated)
    fold.follow(first)
    for record in told:
        fold.follow(record)
    return fold.finish()


class _Fold:
    """The builder of one `RoundDetail`.

    A file's events may be unverified, so those for a seat outside the round are passed over.
    """

    def __init__(self, first: Record, opened: e.RoundOpened, seated: Mapping[int, str]) -> None:
        banker = opened.seat
        seats = sorted({banker, *opened.seats}, key=lambda seat: (seat < banker, seat))
        self._who = {seat: HOUSE if seat == DEALER else seated.get(seat, "") for seat in seats}
        self._hands = {
            (seat, 0): RoundHand(seat, player_id, 0, [], None, None, None, None)
            for seat, player_id in self._who.items()
        }
        self._bank = self._hands[banker, 0]
        self._insurances: dict[int, RoundInsurance] = {}
        self._by_bot, self._timed_out = False, 0
        self._detail = RoundDetail(
            round=opened.round,
            status="playing",
            banker=banker,
            players=[],
            first_seq=first.seq,
            last_seq=first.seq,
            opened_at=to_instant(first.at),
            ended_at=None,
            hands=[],
            insurances=[],
            payments=[],
            decisions=[],
        )

    def follow(self, record: Record) -> None:
        self._detail.last_seq = record.seq
        if cause := record.cause:
            self._by_bot = cause.by == "bot"
            timed_out = cause.action.prompt_ids if isinstance(cause.action, TimeOut) else ()
            self._timed_out = len(timed_out)
        self._follow_round(record)
        event, seat = record.event, getattr(record.event, "seat", -1)
        if hand := self._hands.get((seat, getattr(event, "hand", 0))):
            self._follow_hand(event, hand)
        if isinstance(event, e.Decision) and type(event) in _ACTIONS:
            self._decided(record, event)

    def finish(self) -> RoundDetail:
        detail, seats = self._detail, list(self._who)
        # Against the house, a seat is in the round only once it has staked.
        hands = [
            hand
            for hand in self._hands.values()
            if detail.banker != DEALER or hand is self._bank or hand.stake is not None
        ]
        detail.hands = sorted(hands, key=lambda it: (seats.index(it.seat), it.hand))
        firsts = [hand for hand in detail.hands if hand.hand == 0 and hand is not self._bank]
        detail.players = [RoundPlayer(hand.seat, hand.player_id) for hand in firsts]
        detail.insurances = list(self._insurances.values())
        for hand in detail.hands:
            faces = [card for card in hand.cards if card]
            hand.total = total(faces) if faces and len(faces) == len(hand.cards) else None
        return detail

    def _follow_round(self, record: Record) -> None:
        detail = self._detail
        match event := record.event:
            case e.StakesDoubled():
                for stake in event.stakes:
                    if hand := self._hands.get((stake.seat, 0)):
                        hand.stake = stake.amount
            case e.ChipsMoved(payer, payee, amount, "hand" | "insurance" | "void"):
                at = to_instant(record.at)
                payment = RoundPayment(record.seq, at, payer, payee, amount, event.reason)
                detail.payments.append(payment)
            case e.RoundVoided():
                self._void()
            case e.RoundEnded():
                detail.ended_at = to_instant(record.at)
                if detail.status == "playing":
                    detail.status = "finished"

    def _void(self) -> None:
        self._detail.status = "voided"
        for hand in self._hands.values():
            hand.outcome = hand.net = None
        for insurance in self._insurances.values():
            insurance.net = None

    def _follow_hand(self, event: e.Event, hand: RoundHand) -> None:
        match event:
            case e.CardDealt():
                hand.cards.append(event.card)
            case e.CardShown() if None in hand.cards:
                hand.cards[hand.cards.index(None)] = event.card
            case e.StakePlaced() | e.StakeRedoubled() | e.HandDoubled():
                hand.stake = event.amount
            case e.ShareWithheld():
                hand.stake = None
            case e.HandSplit():
                new = replace(hand, hand=event.new_hand, cards=hand.cards[1:], stake=event.amount)
                self._hands.setdefault((new.seat, new.hand), new)
                del hand.cards[1:]
            case e.InsuranceTaken():
                insurance = RoundInsurance(hand.seat, hand.player_id, event.amount, None)
                self._insurances[hand.seat] = insurance
            case e.InsuranceSettled() if hand.seat in self._insurances:
                self._insurances[hand.seat].net = event.paid
                self._bank.net = (self._bank.net or 0) - event.paid
            case e.HandSettled():
                hand.outcome, hand.net = event.outcome, event.paid
                self._bank.net = (self._bank.net or 0) - event.paid

    def _decided(self, record: Record, event: e.Decision) -> None:
        player_id = self._who.get(event.seat)
        # The house opens its rounds and mixes the shares by rule, not by choice.
        if player_id is None or event.seat == DEALER:
            return
        maker: Maker = "bot" if self._by_bot else "seat"
        if event.by_default:
            # A time-out plays its own prompts first. Any default after those is the table's.
            maker = "clock" if self._timed_out > 0 else "table"
            self._timed_out -= 1
        at, action = to_instant(record.at), _ACTIONS[type(event)]
        amount = getattr(event, "amount", None)
        decision = RoundDecision(record.seq, at, event.seat, player_id, action, amount, maker)
        self._detail.decisions.append(decision)
