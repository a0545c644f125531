"""A table as its signed events leave it."""

from collections import Counter
from dataclasses import dataclass, field

from vingtun_client.proof.faults import Json
from vingtun_client.proof.hands import Card, Hand

DEALER = 0
# Above any balance, and still a whole number.
UNLIMITED = 2**63


@dataclass(slots=True)
class Sitting:
    """One player's time in one seat."""

    player_id: str
    bot: str | None
    key: str | None = None
    # False if the seat may have set a key before the first event that was read.
    key_is_known: bool = True
    sitting_out: bool = False
    leaving: str | None = None
    # The rest are about the latest round.
    hands: list[Hand] = field(default_factory=list)
    insurance: Json | None = None
    # The action that placed the stake, as it is logged.
    staked_by: Json | None = None
    pledge: str | None = None
    share: str | None = None
    late_chips: int = 0

    @property
    def account(self) -> str:
        return f"player:{self.player_id}"


@dataclass(slots=True)
class Prompt:
    """An open prompt. `hash` is that of its `prompt_opened`."""

    id: int
    hash: str
    seat: int
    kind: str
    hand: int | None
    deadline: str | None
    withdrawn_bids: set[int] = field(default_factory=set)


@dataclass(slots=True)
class Pack:
    """A shuffle whose seed is still sealed."""

    shuffle: int
    commitment: str
    remaining: int
    # False if it was shuffled before the first event that was read, so its order cannot be checked.
    is_known: bool = True
    left_out: list[Card] = field(default_factory=list)
    cut: Json | None = None
    burned: str | None = None
    # The cards that a known pack gave before the first event that was read.
    gone: int = 0
    drawn: dict[int, Card] = field(default_factory=dict)


class Table:
    """All that a view shows, and what the checks need besides. `evolve` changes it."""

    def __init__(self, created: Json) -> None:
        data = created["data"]
        self.id: str = created["table_id"]
        self.game: str = data["game"]
        self.sandbox: bool = data["sandbox"]
        self.options: Json = data["options"]
        self.is_casino = self.game == "permanent_bank"
        self.joint_cut = bool(self.options.get("joint_cut"))
        self.signed_moves = bool(self.options.get("signed_moves"))

        self.phase = "waiting"
        self.paused = self.closing = False
        self.next_round_at: str | None = None
        self.rounds_left: int | None = self.options.get("max_rounds")
        self.seats: dict[int, Sitting] = {}
        self.balances: Counter[str] = Counter()
        self.prompts: dict[int, Prompt] = {}

        self.round = 0
        self.round_seats: list[int] = []
        self.dealer: Hand | None = None
        self.voided = False
        # A prompt of the round was withdrawn, after which it may only end.
        self.abandoned = False

        self.pack: Pack | None = None
        self.sealed: dict[int, Pack] = {}

        self.banker: int | None = None
        self.bank_for_sale = False
        self.bids: dict[int, int] = {}

    @property
    def bank_seat(self) -> int:
        return self.banker or DEALER

    def hands_at(self, seat: int) -> list[Hand]:
        if seat == DEALER:
            return [self.dealer] if self.dealer else []
        return self.seats[seat].hands

    def players(self) -> dict[int, Sitting]:
        """The seats that have a hand against the bank in the open round."""
        seats = {n: self.seats[n] for n in self.round_seats if n != self.banker}
        return {n: seat for n, seat in seats.items() if seat.hands}

    def cards_in_round(self) -> list[Card]:
        holders = [DEALER, *self.round_seats] if self.round_seats else []
        return [card for n in holders for hand in self.hands_at(n) for card in hand.cards]

    def account(self, seat: int) -> str:
        return "house" if seat == DEALER else self.seats[seat].account

    def cover(self, seat: int) -> int:
        """The most that a seat can lose."""
        limit: int | None = self.options["credit_limit"]
        if limit is None or seat == DEALER:
            return UNLIMITED
        return self.balances[self.account(seat)] + limit

    def status_of(self, seat: int) -> str:
        if self.seats[seat].leaving:
            return "leaving"
        if self.seats[seat].sitting_out:
            return "sitting_out"
        return "in_play" if self.cover(seat) >= self.options["min_stake"] else "cannot_cover"

    def in_play(self) -> list[int]:
        return [seat for seat in sorted(self.seats) if self.status_of(seat) == "in_play"]
