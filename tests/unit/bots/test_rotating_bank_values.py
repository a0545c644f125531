"""The computed values, against figures worked out another way."""

from fractions import Fraction
from functools import cache
from itertools import product
from random import Random

import pytest

from service.bots.rotating_bank.banker import best_draw, chances_against_upcard, chances_to_beat
from service.bots.rotating_bank.drawing import best_hits, drawing, showdown_terms
from service.bots.rotating_bank.first_cards import edges
from service.bots.rotating_bank.hands import hand_of
from service.bots.rotating_bank.holdings import holdings, look_of
from service.bots.rotating_bank.staking import Terms, bank_value, staking

BONUSES = ["always", "winning_hands", "never"]
CARDS = [*range(1, 10), 10, 10, 10, 10]
TO_17 = frozenset({(n, False) for n in range(2, 17)} | {(n, True) for n in range(2, 7)})


def count(cards):
    return sum(cards) + 10 * (1 in cards and sum(cards) <= 11)


def natural(*cards):
    return sorted(cards) == [1, 10]


def against(**chips):
    return best_draw([chips.get(f"on_{total}", 0) for total in range(22)])


def test_one_card_to_sixteen():
    # Eight ranks bust. The other five make 17 to 21, one each, and ties go to the bank.
    chances = chances_to_beat(TO_17, 16, False)
    assert chances[16:] == pytest.approx([n / 13 for n in (8, 8, 9, 10, 11, 12)])


def test_a_player_knows_that_the_banker_has_no_natural():
    # Under an ace, a banker who never draws holds 12 to 20, one rank of nine each.
    chances = chances_against_upcard(frozenset(), 1)
    assert (chances[12], chances[17], chances[21]) == pytest.approx((0, 5 / 9, 1))


def test_the_banker_stops_on_reaching_a_known_hand():
    draw = against(on_15=1)
    assert {hard for hard, soft in draw if not soft} == set(range(2, 15))
    assert {hard + 10 for hard, soft in draw if soft} == {12, 13, 14}


@pytest.mark.parametrize(("on_20", "hits"), [(54, False), (56, True)])
def test_the_banker_risks_a_beaten_hand_for_enough(on_20, hits):
    # On 19 a hit takes both hands 2 times in 13, so it pays when 2 (10 + x) > 13 * 10.
    assert ((19, False) in against(on_18=10, on_20=on_20)) == hits


def test_no_draw_beats_the_best():
    luck = Random(1)
    chips = [luck.choice([0, 10, 100]) for _ in range(22)]

    @cache
    def most(cards):
        if sum(cards) > 21:
            return 0
        hit = sum(most(tuple(sorted((*cards, card)))) for card in CARDS) / Fraction(13)
        return max(hit, sum(chips[: count(cards) + 1]))

    for cards in [(1, 1), (1, 6), (2, 3), (4, 10), (8, 9)]:
        beaten = chances_to_beat(best_draw(chips), sum(cards), 1 in cards)
        takings = sum(stake * (1 - chance) for stake, chance in zip(chips, beaten, strict=True))
        assert takings == pytest.approx(float(most(cards)))


@pytest.mark.parametrize(("returned", "hits"), [(1.15, True), (1.16, False)])
def test_drawing_for_a_fifth_card(returned, hits):
    # From 16, five ranks make five cards. They return 3 stakes, and are too high to be worth a
    # sixth card, so a hit returns 15 / 13.
    sixteen = hand_of([2, 3, 5, 6])
    standing = {hand: paid for hand, (_, paid, _) in showdown_terms("always").items()}
    assert (sixteen in best_hits({**standing, sixteen: returned})) == hits


def hand_by_hand(bonus, first, hidden, upcard):
    """A player's result, following every sequence of cards under rules written out afresh."""
    play = drawing(bonus, upcard)

    @cache
    def banker_loses(draw, cards, total):
        if count(cards) < 21 and (sum(cards), count(cards) > sum(cards)) in draw:
            drawn = (tuple(sorted((*cards, card))) for card in CARDS)
            return sum(banker_loses(draw, each, total) for each in drawn) / 13
        return count(cards) > 21 or count(cards) < total

    @cache
    def result(shown):
        cards = (first, *shown)
        if sum(cards) > 21:
            return -1
        if hand_of(cards) in play.hits:
            return sum(result(tuple(sorted((*shown, card)))) for card in CARDS) / 13
        prize = 2 if cards == (7, 7, 7) else 2 ** min(max(len(cards) - 4, 0), 7)
        if bonus == "always" and prize > 1:
            return prize
        wins = banker_loses(play.replies[look_of(hand_of(shown))], (hidden, upcard), count(cards))
        return wins * (1 if bonus == "never" else prize) - (1 - wins)

    if natural(hidden, upcard):
        return sum(-1 if natural(first, card) else -2 for card in CARDS) / 13
    return sum(2 if natural(first, card) else result((card,)) for card in CARDS) / 13


@pytest.mark.parametrize("bonus", BONUSES)
@pytest.mark.parametrize(("first", "hidden"), [(1, 10), (7, 6), (10, 1)])
def test_the_worth_of_a_first_card(bonus, first, hidden):
    expected = sum(hand_by_hand(bonus, first, hidden, upcard) for upcard in CARDS) / 13
    assert edges(bonus, 1)[first, hidden] == pytest.approx(expected)


def test_all_hands_but_naturals_are_dealt():
    assert sum(holding.dealt for holding in holdings()) == pytest.approx(1 - 8 / 169)


@pytest.mark.parametrize("terms", [Terms("always", 10, 100, 2), Terms("never", 10, 20, 3)])
def test_the_worth_of_a_round_deal_by_deal(terms):
    plan, table = staking(terms), edges(terms.bonus, terms.players)
    takings = {}
    for hidden, *firsts in product(CARDS, repeat=terms.players + 1):
        stakes = [terms.max_stake if first in plan.backed else terms.min_stake for first in firsts]
        passing, doubling = takings.get((hidden, *stakes), (0, 0))
        for first, stake in zip(firsts, stakes, strict=True):
            passing -= stake * table[first, hidden]
            doubling -= stake * table[first, hidden] * (4 if first in plan.redoubled else 2)
        takings[hidden, *stakes] = passing, doubling
    assert plan.round_value == pytest.approx(
        sum(map(max, takings.values())) / 13 ** (terms.players + 1)
    )


def test_a_bank_against_one_player_lasts_until_an_unmatched_natural():
    terms = Terms("always", 10, 10, 1)
    assert bank_value(terms) == pytest.approx(staking(terms).round_value * 169**2 / (8 * 161))
