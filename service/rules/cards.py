"""Cards, and what a hand of them counts."""

from collections.abc import Iterable, Sequence

RANKS = "A23456789TJQK"
SUITS = "CDHS"
PACK = tuple(rank + suit for suit in SUITS for rank in RANKS)

_PIPS = {card: min(RANKS.index(card[0]) + 1, 10) for card in PACK}


def hard_total(cards: Iterable[str]) -> int:
    """The count with every ace as 1."""
    return sum(map(_PIPS.__getitem__, cards))


def total(cards: Sequence[str]) -> int:
    """The highest count that is not over 21, or the lowest if they all are."""
    hard = hard_total(cards)
    if hard <= 11 and any(card[0] == "A" for card in cards):
        return hard + 10
    return hard


def is_natural(cards: Sequence[str]) -> bool:
    return len(cards) == 2 and total(cards) == 21


def sorted_pack(decks: int, without: Iterable[str] = ()) -> list[str]:
    """The cards in the order from which every shuffle starts."""
    cards = [card for card in PACK for _ in range(decks)]
    for card in without:
        cards.remove(card)
    return cards
