"""Chi-square tests of the shuffle at 99%, and proof that they can fail."""

from collections import Counter
from functools import cache
from itertools import pairwise, permutations, product
from random import Random
from statistics import NormalDist

import pytest

from service.rules.cards import PACK
from service.rules.shuffle import shuffled

SHUFFLES = 10_000
N = len(PACK)


def committed(luck):
    return shuffled(PACK, luck.randbytes(32), "tbl_fair", 1, "", N // 2)


def swapping_with_any_card(luck):
    """The classic mistake: each card is swapped with any other, not with one at or before it."""
    order = list(PACK)
    for i in range(N):
        j = luck.randrange(N)
        order[i], order[j] = order[j], order[i]
    return order


def swapping_at_random(luck):
    """As many swaps as cards, which leaves about one card in seven where it was."""
    order = list(PACK)
    for _ in range(N):
        i, j = luck.randrange(N), luck.randrange(N)
        order[i], order[j] = order[j], order[i]
    return order


@cache
def orders(shuffle):
    luck = Random(21)
    return [shuffle(luck) for _ in range(SHUFFLES)]


def pearson(counts, cells):
    expected = counts.total() / len(cells)
    return sum((counts[cell] - expected) ** 2 for cell in cells) / expected


def by_position(sample):
    """Each card and each position comes once in an order, which fixes the margins and leaves
    (N - 1)^2 degrees of freedom, each with N / (N - 1) times the usual variance."""
    counts = Counter(cell for order in sample for cell in enumerate(order))
    return pearson(counts, list(product(range(N), PACK))) * (N - 1) / N, (N - 1) ** 2


def by_adjacent_pair(sample):
    """Each pair is in an order with chance 1 / N, so the sum has a mean of (N - 1)^2. Its
    variance is within 2% of that of a chi-square with so many degrees of freedom."""
    counts = Counter(pair for order in sample for pair in pairwise(order))
    return pearson(counts, list(permutations(PACK, 2))), (N - 1) ** 2


def critical(freedom):
    """The 99th percentile of chi-square, by the approximation of Wilson and Hilferty."""
    spread = 2 / (9 * freedom)
    return freedom * (1 - spread + NormalDist().inv_cdf(0.99) * spread**0.5) ** 3


def test_the_critical_value_agrees_with_the_tables():
    assert critical(100) == pytest.approx(135.807, abs=0.02)


@pytest.mark.parametrize("measure", [by_position, by_adjacent_pair])
def test_the_shuffle_passes(measure):
    statistic, freedom = measure(orders(committed))
    assert statistic < critical(freedom)


@pytest.mark.parametrize("measure", [by_position, by_adjacent_pair])
def test_a_biased_shuffle_fails(measure):
    statistic, freedom = measure(orders(swapping_at_random))
    assert statistic > critical(freedom)


def test_even_the_slight_bias_of_the_classic_mistake_shows_by_position():
    statistic, freedom = by_position(orders(swapping_with_any_card))
    assert statistic > critical(freedom)
