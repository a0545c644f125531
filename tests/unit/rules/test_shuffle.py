import pytest

from service.rules.cards import sorted_pack
from service.rules.shuffle import commitment_of, number_below, shuffled, stacked
from tests.support.shuffle_vectors import VECTORS


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: str(vector["shuffle"]))
def test_published_vector(vector):
    seed, cards = bytes.fromhex(vector["seed"]), vector["cards"].split()
    decks = cards.count("AC")
    assert sorted_pack(decks, [card for card in sorted_pack(1) if card not in cards]) == cards
    assert commitment_of(seed) == vector["commitment"]
    inputs = (vector["table_id"], vector["shuffle"], vector["entropy"], vector["position"])
    assert shuffled(cards, seed, *inputs) == vector["order"].split()


def test_a_word_that_would_bias_the_draw_is_skipped():
    first_unfair = 2**32 - 2**32 % 52
    assert number_below(52, iter([first_unfair, 2**32 - 1, first_unfair - 1])) == 51


def test_stacking_moves_the_topmost_copy_and_skips_absent_cards():
    order = ["2C", "AS", "3C", "AS", "4C"]
    assert stacked(order, ["4C", "KD", "AS", "4C"]) == ["4C", "AS", "2C", "3C", "AS"]
