"""Hands drawn from an infinite pack, in which a card is only its count: 1 for an ace, to 10."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from service.rules.cards import PACK, hard_total

COUNTS = {card: hard_total([card]) for card in PACK}
CHANCES = {count: cards / len(PACK) for count, cards in Counter(COUNTS.values()).items()}

# No hand from a real pack is longer, so the bonus stops doubling here.
_MOST_CARDS = 11


class Hand(NamedTuple):
    """All that matters of some cards. `sevens` is whether they are all sevens."""

    hard: int = 0
    soft: bool = False
    cards: int = 0
    sevens: bool = True

    @property
    def total(self) -> int:
        return self.hard + 10 * self.soft

    @property
    def natural(self) -> bool:
        return self.cards == 2 and self.total == 21


@cache
def plus(hand: Hand, card: int) -> Hand:
    hard = hand.hard + card
    soft = (hand.soft or card == 1) and hard <= 11
    return Hand(hard, soft, min(hand.cards + 1, _MOST_CARDS), hand.sevens and card == 7)


def hand_of(cards: Iterable[int]) -> Hand:
    hand = Hand()
    for card in cards:
        hand = plus(hand, card)
    return hand


def prize(hand: Hand, bonus: str) -> int:
    """The stakes that a player's hand takes if it wins."""
    if bonus == "never":
        return 1
    if hand.cards >= 5:
        return 1 << (hand.cards - 4)
    return 2 if hand.cards == 3 and hand.sevens else 1


def paid_on_standing(hand: Hand, bonus: str) -> bool:
    return bonus == "always" and prize(hand, bonus) > 1
