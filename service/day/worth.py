"""What a hand is worth to the bank at each point of a round, and so what each next card is worth.

This is a yardstick: an endless pack, a player who only hits and stands, and a bank that draws to
17. Luck is a card's worth less the mean worth of the cards that remained, so its mean is 0 by any
yardstick. A truer one would only make the tests a little keener.
"""

from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from operator import mul
from typing import Any, NamedTuple

from service.rules.events import TableCreated
from service.rules.permanent_bank.options import NATURAL_ODDS

# Lists by value have an ace first, and the ten-count cards last.
IN_A_DECK = (4,) * 9 + (16,)
ACE, TEN = 0, 9
# A player's plan is the least hard total on which they stand, or one of these.
STANDS, UNDECIDED = 0, -1

_MANY = 3


class Hand:
    """All that matters about some cards. There is one object for each kind, made by `hand_of`."""

    def __init__(self, count: int, soft: bool, cards: int) -> None:
        self.count, self.soft, self.cards = count, soft, cards
        self.total = count + 10 * soft
        self.natural = cards == 2

    @cached_property
    def after(self) -> list["Hand"]:
        """This hand with a card of each value."""
        return [
            hand_of(self.count + pips, self.soft or pips == 1, self.cards + 1)
            for pips in range(1, 11)
        ]

    def halved(self) -> "Hand":
        """One card of a pair, which can no longer make a natural."""
        return hand_of(self.count // 2, self.soft, _MANY)


_one_of_each = cache(Hand)


def hand_of(count: int, has_ace: bool, cards: int) -> Hand:
    soft = has_ace and count <= 11
    is_natural = cards == 2 and soft and count == 11
    return _one_of_each(min(count, 22), soft, cards if cards < 2 or is_natural else _MANY)


EMPTY = hand_of(0, False, 0)


class Terms(NamedTuple):
    """What a game pays, in stakes, and how its bank plays."""

    players_natural: float
    banks_natural: int
    tie: int
    hits_soft_17: bool
    # Which of the bank's cards is face up, from 0.
    up_card: int


class Yardstick:
    """The worths under one game's terms, in stakes won by the bank. Each is worked out once."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._worth = cache(lambda hand, plan, bank: float(self._work_out(hand, plan, bank)))
        self.of_players_card = cache(self._of_players_card)
        self.of_banks_card = cache(self._of_banks_card)

    def plan_after(self, plan: int, bank: Hand, value: int) -> int:
        """A player's plan once the bank has been dealt this value."""
        if plan == UNDECIDED and bank.cards == self._terms.up_card:
            return 12 if 2 <= value + 1 <= 6 else 17
        return plan

    def _of_players_card(self, hand: Hand, plan: int, bank: Hand) -> list[float]:
        return [self._worth(after, plan, bank) for after in hand.after]

    def _of_banks_card(self, hand: Hand, plan: int, bank: Hand) -> list[float]:
        return [
            self._worth(hand, self.plan_after(plan, bank, value), after)
            for value, after in enumerate(bank.after)
        ]

    def _work_out(self, hand: Hand, plan: int, bank: Hand) -> float:
        terms = self._terms
        if hand.total > 21:
            return 1
        if bank.cards < 2:
            return _mean(self.of_banks_card(hand, plan, bank))
        if hand.cards < 2:
            return _mean(self.of_players_card(hand, plan, bank))
        if bank.natural:
            return terms.tie if hand.natural else terms.banks_natural
        if hand.natural:
            return -terms.players_natural
        if plan != STANDS:
            if hand.total < (18 if hand.soft else plan):
                return _mean(self.of_players_card(hand, plan, bank))
            return self._worth(hand, STANDS, bank)
        if bank.total < 17 or (bank.total == 17 and bank.soft and terms.hits_soft_17):
            return _mean(self.of_banks_card(hand, STANDS, bank))
        if bank.total == hand.total:
            return terms.tie
        return 1 if hand.total < bank.total <= 21 else -1


_yardstick = cache(Yardstick)


def yardstick_for(created: TableCreated) -> Yardstick:
    if created.game == "rotating_bank":
        return _yardstick(Terms(2, banks_natural=2, tie=1, hits_soft_17=False, up_card=1))
    options: Mapping[str, Any] = created.options
    won, staked = NATURAL_ODDS[options["natural_pays"]]
    return _yardstick(Terms(won / staked, 1, 0, options["dealer_hits_soft_17"], up_card=0))


def _mean(by_value: Iterable[float]) -> float:
    return sum(map(mul, by_value, IN_A_DECK), 0.0) / sum(IN_A_DECK)
