"""Measuring the luck of a log's cards, each against the cards that remained when it was dealt.

Cards are taken in the order dealt, face down or not. Nobody honest knows the next one, so whatever
the stakes and the play, its luck has a mean of 0 and a variance that can be worked out.
"""

from collections.abc import Sequence
from functools import lru_cache
from operator import mul

from msgspec import Struct, field

from service.day.reading import Days, Steps
from service.day.worth import (
    ACE,
    EMPTY,
    IN_A_DECK,
    STANDS,
    TEN,
    UNDECIDED,
    Hand,
    Yardstick,
    yardstick_for,
)
from service.rules import events as e
from service.rules.cards import PIPS
from service.rules.terms import DEALER


class Sum(Struct, gc=False):
    """The luck of some rounds, and its variance at an honest table."""

    rounds: int = 0
    luck: float = 0
    variance: float = 0
    # Of each round's variance. It shows whether a few rounds outweigh the rest.
    squares: float = 0

    def count(self, luck: float, variance: float) -> None:
        self.rounds += 1
        self.luck += luck
        self.variance += variance
        self.squares += variance * variance

    def add(self, other: "Sum") -> None:
        self.rounds += other.rounds
        self.luck += other.luck
        self.variance += other.variance
        self.squares += other.squares


class Deals(Struct):
    """Three measures of some rounds' cards. Stakes play no part in them."""

    # Aces and ten-count cards among the first two.
    high_to_bank: Sum = field(default_factory=Sum)
    high_to_players: Sum = field(default_factory=Sum)
    # The worth of all the cards to the bank, in stakes.
    worth: Sum = field(default_factory=Sum)

    def add(self, other: "Deals") -> None:
        self.high_to_bank.add(other.high_to_bank)
        self.high_to_players.add(other.high_to_players)
        self.worth.add(other.worth)


class Luck(Struct):
    """What the statistical tests need from some logs."""

    # By whether the round was its shuffle's first, and whether no person gave that any entropy.
    deals: dict[tuple[bool, bool], Deals] = {}
    # In chips, against people, in the casino game.
    house: Sum = field(default_factory=Sum)
    house_net: int = 0
    opening_stakes: int = 0

    def add(self, other: "Luck") -> None:
        for kind, deals in other.deals.items():
            self.deals.setdefault(kind, Deals()).add(deals)
        self.house.add(other.house)
        self.house_net += other.house_net
        self.opening_stakes += other.opening_stakes


class _Pack:
    """The cards that remain of the latest shuffle, by value."""

    def __init__(self, decks: int, held: Sequence[int], stacked: bool) -> None:
        # Floats, like the worths, since Python is slow to mix the two kinds of number.
        self.left = [float(each * decks) for each in IN_A_DECK]
        for value in held:
            self.left[value] -= 1
        self.size = sum(self.left)
        self.stacked, self.is_new, self.lacks_entropy = stacked, True, True

    def take(self, value: int) -> None:
        self.left[value] -= 1.0
        self.size -= 1.0


class _Bet(Struct, gc=False):
    stake: float
    hand: Hand
    doubled: bool = False


class _Round:
    """The luck of one round so far."""

    def __init__(self, yardstick: Yardstick, banker: int, hole_card: bool) -> None:
        self._yardstick, self._banker = yardstick, banker
        self._bank, self._plan = EMPTY, UNDECIDED
        self._cards_before_play = 1 + hole_card
        # Those not yet settled, by seat and hand.
        self.bets: dict[tuple[int, int], _Bet] = {}
        self.luck = self.variance = 0.0
        # Each is a luck and a variance.
        self.high_to_bank, self.high_to_players = [0.0, 0.0], [0.0, 0.0]

    def deal(self, card: e.CardDealt, value: int, pack: _Pack) -> None:
        if card.seat == self._banker:
            held, high, scale = self._bank.cards, self.high_to_bank, 1.0
            if not self.bets:
                return
            worths = self._to_bank(value)
        elif bet := self.bets.get((card.seat, card.hand)):
            held, high, scale = bet.hand.cards, self.high_to_players, bet.stake
            plan = STANDS if bet.doubled else self._plan
            worths = self._yardstick.of_players_card(bet.hand, plan, self._bank)
            bet.hand = bet.hand.after[value]
        else:
            return
        left, size = pack.left, pack.size
        weighted = list(map(mul, worths, left))
        mean = sum(weighted) / size
        self.luck += scale * (worths[value] - mean)
        self.variance += scale * scale * (sum(map(mul, weighted, worths)) / size - mean * mean)
        if held < 2:
            chance = (left[ACE] + left[TEN]) / size
            high[0] += (value in (ACE, TEN)) - chance
            high[1] += chance * (1 - chance)

    def _to_bank(self, value: int) -> list[float]:
        """Deal the bank a card. Gives what each value would have been worth, over all the bets."""
        bank, yardstick = self._bank, self._yardstick
        plan = self._plan if bank.cards < self._cards_before_play else STANDS
        staked = [_staked(yardstick, it.hand, plan, bank, it.stake) for it in self.bets.values()]
        self._plan, self._bank = yardstick.plan_after(plan, bank, value), bank.after[value]
        return list(map(sum, zip(*staked, strict=False)))


@lru_cache(maxsize=4096)
def _staked(yardstick: Yardstick, hand: Hand, plan: int, bank: Hand, stake: float) -> list[float]:
    return [stake * worth for worth in yardstick.of_banks_card(hand, plan, bank)]


class LuckCount:
    """Follows a sound log, and measures the rounds that open in some days and come to an end."""

    def __init__(self, days: Days) -> None:
        self.luck = Luck()
        self._days = days
        self._bots: set[int] = set()
        self._pack = _Pack(0, (), False)
        # A face is known only once it is shown, so a round's events wait here until it ends.
        self._waiting: list[e.Event] = []
        self._shown: dict[tuple[int, int], str] = {}
        self._opened: e.RoundOpened | None = None
        self._in_days = self._voided = False
        self._house_net = 0
        waits = (e.CardDealt, e.CardBurned, e.ShuffleCommitted, e.HandDoubled, e.HandSplit)
        self.steps: Steps = {
            **dict.fromkeys((*waits, e.ShareWithheld), self._wait),
            e.TableCreated: self._created,
            e.SeatTaken: self._seated,
            e.RoundOpened: self._round_opened,
            e.StakePlaced: self._staked,
            e.PackCut: self._cut,
            e.CardShown: self._card_shown,
            e.HandSettled: self._settled,
            e.InsuranceSettled: self._settled,
            e.RoundVoided: self._round_voided,
            e.RoundEnded: self._round_ended,
        }

    def _created(self, event: e.TableCreated, at: str) -> None:
        self._yardstick, self._options = yardstick_for(event), event.options

    def _seated(self, event: e.SeatTaken, at: str) -> None:
        (self._bots.add if event.bot else self._bots.discard)(event.seat)

    def _wait(self, event: e.Event, at: str) -> None:
        if self._opened:
            self._waiting.append(event)
        else:
            self._prepare_pack(event, ())

    def _cut(self, event: e.PackCut, at: str) -> None:
        # The server runs its bots, so their entropy is its own.
        if event.entropy and event.seat not in self._bots:
            self._wait(event, at)

    def _round_opened(self, event: e.RoundOpened, at: str) -> None:
        self._opened, self._in_days = event, self._days.hold(at)
        self._waiting, self._shown, self._voided, self._house_net = [], {}, False, 0

    def _staked(self, event: e.StakePlaced, at: str) -> None:
        if self._opened and self._opened.seat == DEALER and event.seat not in self._bots:
            self._waiting.append(event)

    def _card_shown(self, event: e.CardShown, at: str) -> None:
        self._shown[event.shuffle, event.position] = event.card

    def _settled(self, event: e.HandSettled | e.InsuranceSettled, at: str) -> None:
        self._waiting.append(event)
        if event.seat not in self._bots:
            self._house_net -= event.paid

    def _round_voided(self, event: e.RoundVoided, at: str) -> None:
        self._voided = True

    def _prepare_pack(self, event: e.Event, held: Sequence[int]) -> None:
        if type(event) is e.ShuffleCommitted:
            stacked = any(self._options["stacked_packs"][event.shuffle - 1 : event.shuffle])
            self._pack = _Pack(self._options.get("decks", 1), held, stacked)
        elif type(event) is e.PackCut:
            self._pack.lacks_entropy = False
        elif type(event) is e.CardBurned:
            self._pack.take(PIPS[event.card] - 1)

    def _round_ended(self, ended: e.RoundEnded, at: str) -> None:
        opened, self._opened = self._opened, None
        assert opened is not None
        play = _Round(self._yardstick, opened.seat, self._options.get("hole_card", True))
        bets, held = play.bets, list[int]()
        if opened.seat != DEALER:
            # Stakes come after the first card here, so every hand counts alike.
            bets |= {(seat, 0): _Bet(1.0, EMPTY) for seat in opened.seats if seat != opened.seat}
        kind, stacked, opening = (False, False), False, list[float]()
        for event in self._waiting:
            if type(event) is e.CardDealt:
                pack = self._pack
                if not held:
                    kind, pack.is_new = (pack.is_new, pack.lacks_entropy), False
                    opening = [bet.stake for bet in bets.values()]
                value = PIPS[event.card or self._shown[event.shuffle, event.position]] - 1
                stacked |= pack.stacked
                if self._in_days:
                    play.deal(event, value, pack)
                pack.take(value)
                held.append(value)
            elif type(event) is e.HandSettled:
                bets.pop((event.seat, event.hand), None)
            elif type(event) is e.StakePlaced:
                bets[event.seat, 0] = _Bet(float(event.amount), EMPTY)
            elif type(event) is e.ShareWithheld:
                bets.pop((event.seat, 0), None)
            elif type(event) is e.HandDoubled and (bet := bets.get((event.seat, event.hand))):
                bet.stake, bet.doubled = float(event.amount), True
            elif type(event) is e.HandSplit and (bet := bets.get((event.seat, event.hand))):
                bet.hand = bet.hand.halved()
                bets[event.seat, event.new_hand] = _Bet(float(event.amount), bet.hand)
            else:
                self._prepare_pack(event, held)
        if opening and self._in_days and not stacked:
            self._count(play, kind, opening, against_house=opened.seat == DEALER)

    def _count(
        self, play: _Round, kind: tuple[bool, bool], opening: list[float], against_house: bool
    ) -> None:
        luck, usual_stake = self.luck, sum(opening) / len(opening)
        deals = luck.deals.get(kind) or luck.deals.setdefault(kind, Deals())
        deals.high_to_bank.count(*play.high_to_bank)
        deals.high_to_players.count(*play.high_to_players)
        deals.worth.count(play.luck / usual_stake, play.variance / usual_stake**2)
        # A voided round is left out, so that a house which voids what it is losing looks lucky.
        if against_house and not self._voided:
            luck.house.count(play.luck, play.variance)
            luck.house_net += self._house_net
            luck.opening_stakes += round(sum(opening))
