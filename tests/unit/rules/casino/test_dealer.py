"""The dealer's drawing, against a table that others computed."""

from collections import Counter
from fractions import Fraction

from service.rules.cards import PACK, is_natural, total
from service.rules.permanent_bank.dealer import must_draw
from service.rules.permanent_bank.options import PermanentBankOptions

# One fresh deck, standing on soft 17: wizardofodds.com, blackjack appendix 2b.
PUBLISHED = {
    17: "0.145830", 18: "0.138063", 19: "0.134820", 20: "0.175806", 21: "0.073630",
    "natural": "0.048265", "bust": "0.283585",
}  # fmt: skip


def final_hands(options):
    """Every hand that the dealer can end with, and its exact chance. Suits make no difference."""
    deck, drawing = Counter(card[0] + "S" for card in PACK), {(): Fraction(1)}
    while drawing:
        longer = Counter()
        for hand, chance in drawing.items():
            if not must_draw(hand, options):
                yield hand, chance
                continue
            left = deck - Counter(hand)
            for card, copies in left.items():
                longer[tuple(sorted((*hand, card)))] += chance * Fraction(copies, left.total())
        drawing = longer


def test_exact_enumeration_gives_the_published_one_deck_table():
    chances = Counter()
    for hand, chance in final_hands(PermanentBankOptions(decks=1)):
        count = total(hand)
        chances["natural" if is_natural(hand) else "bust" if count > 21 else count] += chance
    assert chances.total() == 1
    assert {end: f"{float(chance):.6f}" for end, chance in chances.items()} == PUBLISHED
