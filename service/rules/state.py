"""A table's state: a fold of its public events, so it holds no secret and may be stored.

A field that only an option needs keeps its default at other tables, and so takes no space in their
snapshots. A snapshot with an unknown field is not used.
"""

import sys
from bisect import bisect
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from service.rules.actions import SeatAmount
from service.rules.events import ChipsMoved
from service.rules.options import Options
from service.rules.terms import (
    DEALER,
    HOUSE,
    MAX_BALANCE,
    PLAYER,
    CloseReason,
    GameName,
    LeaveReason,
    Outcome,
    Phase,
    PromptKind,
    SeatStatus,
    Status,
)

UNLIMITED = sys.maxsize
# A player who withholds this many shares running is a staller at that table for good.
_STALLER_AFTER = 2


class Dealt(Struct, frozen=True, array_like=True):
    """A card by its place in a shuffle. `face` is None while it is face down."""

    shuffle: int
    position: int
    face: str | None


class Hand(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """The cards of one hand, its stake and, once it is settled, its result."""

    cards: tuple[Dealt, ...] = ()
    stake: int | None = None
    wants_card: bool = False
    stood: bool = False
    outcome: Outcome | None = None
    net: int | None = None


class Insurance(Struct, frozen=True):
    """A bet that the dealer has a natural. `net` is the player's gain, once that is known."""

    stake: int
    net: int | None


class Purse(NamedTuple):
    """An account, and the most that it can pay."""

    account: str
    cover: int


_HOUSE_PURSE = Purse(HOUSE, UNLIMITED)


class Seat(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One player's sitting at a table."""

    number: int
    player_id: str
    taken_seq: int
    balance: int
    bot: str | None = None
    sitting_out: bool = False
    leaving: LeaveReason | None = None
    # In the round in hand, or else the last: None until one of its prompts is decided.
    answered: bool | None = None
    hands: tuple[Hand, ...] = ()
    insurance: Insurance | None = None
    # Only with `unseat_after_seconds`.
    out_since: int | None = None
    # Only with `joint_cut`, for the latest round. Late chips came after its commitment.
    pledge: str | None = None
    share: str | None = None
    late_chips: int = 0
    # Only with `signed_moves`.
    key: str | None = None

    @property
    def account(self) -> str:
        return PLAYER + self.player_id


class Prompt(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A decision that a seat has been asked for, and has not yet made."""

    id: int
    seat: int
    kind: PromptKind
    opened_at: int
    deadline: str | None
    extended: bool = False
    hand: int = 0
    # Only with `signed_moves`: the hash of its `prompt_opened`, which the log fills in.
    hash: str | None = None


class Pack(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One shuffle, and how far it has been dealt."""

    shuffle: int
    commitment: str
    size: int
    # Cards that were in a hand when this pack was shuffled, and so are not in it.
    withheld: tuple[Dealt, ...] = ()
    cut: int | None = None
    entropy: str = ""
    burned: str | None = None
    drawn: int = 0


class Table(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """All that the rules know of a table."""

    id: str
    game: GameName
    sandbox: bool
    options: Options
    created_at: int
    at: int
    idle_deadline: int
    rules_version: int = 1
    idle_extended: bool = False
    seq: int = 1
    phase: Phase = "waiting"
    paused: bool = False
    closing: CloseReason | None = None
    invite_seq: int | None = None

    seats: dict[int, Seat] = {}
    sittings: int = 0
    cashier: int = 0
    house: int = 0
    # These two outlast a sitting and can grow large, so they are replaced, never changed in place.
    debts: dict[str, int] = {}
    reissued_seq: dict[str, int] = {}
    # The number of early departures that `debts` and `reissued_seq` may leave out, to stay small.
    # Everyone who has left since is in `debts`, even for 0. Before seating a player who is not,
    # look them up among the absentees.
    forgotten: int = 0

    shuffles: int = 0
    pack: Pack | None = None
    retired: tuple[Pack, ...] = ()

    round: int = 0
    # Only with `max_rounds`: those that have counted toward it.
    match_rounds: int = 0
    round_seats: tuple[int, ...] = ()
    round_payments: tuple[ChipsMoved, ...] = ()
    prompts: dict[int, Prompt] = {}
    last_prompted: int | None = None
    next_round_at: int | None = None
    # Only where the house banks: its dealer's hand, and the seat from which the cut goes round.
    dealer: Hand | None = None
    last_cutter: int = 0
    # Only with `joint_cut`: for the latest players to withhold a share, how many running. It is
    # replaced, never changed in place.
    stalls: dict[str, int] = {}

    banker: int | None = None
    # Where the bank last was, which outlasts the banker's leaving.
    bank_seat: int = DEALER
    bank_for_sale: bool = False
    bids: dict[int, int] = {}

    def fork(self) -> "Table":
        """A copy that can be evolved while others go on reading this one."""
        seats = {
            number: replace(seat, hands=tuple(map(replace, seat.hands)))
            for number, seat in self.seats.items()
        }
        return replace(
            self,
            seats=seats,
            pack=self.pack and replace(self.pack),
            dealer=self.dealer and replace(self.dealer),
            prompts=self.prompts.copy(),
            bids=self.bids.copy(),
        )

    @property
    def in_round(self) -> bool:
        return bool(self.round_seats)

    @property
    def closed(self) -> bool:
        return self.phase == "closed"

    @property
    def status(self) -> Status:
        if self.closed:
            return "closed"
        if self.closing:
            return "closing"
        if self.paused:
            return "paused"
        return "playing" if self.in_round or self.prompts or self.next_round_at else "waiting"

    @property
    def rounds_left(self) -> int | None:
        most = self.options.max_rounds
        return most - self.match_rounds if most else None

    def cover(self, seat: Seat) -> int:
        limit = self.options.credit_limit
        return UNLIMITED if limit is None else seat.balance + limit

    def is_past_chip_limit(self) -> bool:
        balances = [self.cashier, self.house, *[seat.balance for seat in self.seats.values()]]
        return max(map(abs, balances)) > MAX_BALANCE

    def purse(self, number: int) -> Purse:
        if number == DEALER:
            return _HOUSE_PURSE
        seat = self.seats[number]
        return Purse(seat.account, self.cover(seat))

    def hands_at(self, number: int) -> tuple[Hand, ...]:
        if number != DEALER:
            return self.seats[number].hands
        return (self.dealer,) if self.dealer else ()

    def seat_status(self, seat: Seat) -> SeatStatus:
        if seat.leaving:
            return "leaving"
        if seat.sitting_out:
            return "sitting_out"
        return "in_play" if self.cover(seat) >= self.options.min_stake else "cannot_cover"

    def in_play(self) -> list[int]:
        """The seats that a round opened now would take, lowest first."""
        return sorted([n for n, seat in self.seats.items() if self.seat_status(seat) == "in_play"])

    def seat_of(self, player_id: str) -> Seat | None:
        for seat in self.seats.values():
            if seat.player_id == player_id:
                return seat
        return None

    def is_staller(self, player_id: str) -> bool:
        return self.stalls.get(player_id, 0) >= _STALLER_AFTER

    def cards_in_round(self) -> tuple[Dealt, ...]:
        holders = (*self.round_seats, DEALER) if self.round_seats else ()
        return tuple([card for n in holders for hand in self.hands_at(n) for card in hand.cards])

    def standing_bids(self) -> tuple[SeatAmount, ...]:
        return tuple([SeatAmount(seat, amount) for seat, amount in sorted(self.bids.items())])

    def unrevealed(self) -> tuple[Pack, ...]:
        return (*self.retired, self.pack) if self.pack else self.retired


def leftwards(seats: list[int] | tuple[int, ...], origin: int) -> list[int]:
    """Ascending `seats` in turn from the left of `origin`, which comes last if it is among them."""
    first = bisect(seats, origin)
    return [*seats[first:], *seats[:first]]
