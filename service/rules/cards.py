"""Cards, and what a hand of them counts."""

from collections.abc import Iterable, Sequence

RANKS = "A23456789TJQK"
SUITS = "CDHS"
PACK = tuple(rank + suit for suit in SUITS for rank in RANKS)

# What each card counts, with an ace as 1.
PIPS = {card: min(RANKS.index(card[0]) + 1, 10) for card in PACK}
_ACES = frozenset(card for card in PACK if PIPS[card] == 1)


def hard_total(cards: Iterable[str]) -> int:
    """The count with every ace as 1."""
    return sum(map(PIPS.__getitem__, cards))


def total(cards: Sequence[str]) -> int:
    """The highest count that is not over 21, or the lowest if they all are."""
    hard = hard_total(cards)
    return hard if hard > 11 or _ACES.isdisjoint(cards) else hard + 10


def is_soft(cards: Sequence[str]) -> bool:
    """Whether an ace counts 11."""
    return total(cards) != hard_total(cards)


def is_natural(cards: Sequence[str]) -> bool:
    return len(cards) == 2 and total(cards) == 21


def sorted_pack(decks: int, without: Iterable[str] = ()) -> list[str]:
    """The cards in the order from which every shuffle starts."""
    cards = [card for card in PACK for _ in range(decks)]
    for card in without:
        cards.remove(card)
    return cards
