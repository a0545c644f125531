"""The casino's charts, against the worth of each first play as worked out here from scratch."""

from collections import Counter, defaultdict
from functools import cache
from itertools import combinations_with_replacement

import pytest

from service.bots.permanent_bank import best_play, choose
from service.rules.permanent_bank.options import PermanentBankOptions
from tests.support.casino import casino, casino_dealt

COUNTS = range(1, 11)


def best(hard, ace):
    return hard + 10 if ace and hard <= 11 else hard


class Reckoning:
    """Later cards are taken to come, with replacement, from the shoe less the three in sight."""

    def __init__(self, options, first, second, up):
        shoe = Counter({count: options.decks * (16 if count == 10 else 4) for count in COUNTS})
        self.weight = 1 if first == second else 2
        for count in (first, second, up):
            self.weight *= shoe[count] / shoe.total()
            shoe[count] -= 1
        self.options, self.chances = options, [(n, shoe[n] / shoe.total()) for n in COUNTS]
        self.dealer, self.stand, self.hit = cache(self.dealer), cache(self.stand), cache(self.hit)
        natural = sum(chance for count, chance in self.chances if {up, count} == {1, 10})
        # Once the dealer has looked, a natural is ruled out. Otherwise it beats every total.
        self.natural = 0 if options.hole_card else natural
        scale = (1 - self.natural) / (1 - natural)
        self.ends = self.mix(up, up == 1, lambda count: scale * ({up, count} != {1, 10}))
        # The hole card is in the shoe no longer, and is known to make no natural.
        holes = Counter({n: shoe[n] for n in COUNTS if {up, n} != {1, 10} or self.natural})
        left = shoe.total() - 1
        self.own_chances = [(n, (shoe[n] - holes[n] / holes.total()) / left) for n in COUNTS]

    def mix(self, hard, ace, weight=lambda count: 1):
        ends = defaultdict(float)
        for count, chance in self.chances:
            for end, share in self.dealer(hard + count, ace or count == 1).items():
                ends[end] += weight(count) * chance * share
        return ends

    def dealer(self, hard, ace):
        hits_soft_17 = self.options.dealer_hits_soft_17 and ace and hard == 7
        if best(hard, ace) < 17 or hits_soft_17:
            return self.mix(hard, ace)
        return {best(hard, ace) if hard <= 21 else 0: 1}

    def after_a_card(self, worth, hard, ace):
        return sum(chance * worth(hard + n, ace or n == 1) for n, chance in self.own_chances)

    def stand(self, hard, ace):
        own = best(hard, ace)
        wins = sum(share * ((own > end) - (own < end)) for end, share in self.ends.items())
        return -1 if own > 21 else wins - self.natural

    def hit(self, hard, ace):
        def play_on(*hand):
            return -1 if hand[0] > 21 else max(self.stand(*hand), self.hit(*hand))

        return self.after_a_card(play_on, hard, ace)

    def plays(self, hard, ace, may_double=True):
        plays = {"stand": self.stand(hard, ace), "hit": self.hit(hard, ace)}
        if may_double:
            plays["double_down"] = 2 * self.after_a_card(self.stand, hard, ace)
        return plays

    def split(self, count):
        def play_on(*hand):
            if count == 1 and not self.options.hit_split_aces:
                return self.stand(*hand)
            return max(self.plays(*hand, self.options.double_after_split).values())

        return 2 * self.after_a_card(play_on, count, count == 1)


def costs_of_the_charts(options):
    """By chart cell: how often it comes up, and the stakes lost there against the best play."""
    cells = defaultdict(lambda: [0, Counter()])
    for up in COUNTS:
        for first, second in set(combinations_with_replacement(COUNTS, 2)) - {(1, 10)}:
            reckoning = Reckoning(options, first, second, up)
            plays = reckoning.plays(first + second, first == 1)
            if first == second and options.max_hands > 1:
                plays["split"] = reckoning.split(first)
            if options.surrender == "late":
                plays["surrender"] = -0.5
            *cards, up_card = ("A23456789T"[count - 1] + "S" for count in (first, second, up))
            chosen = plays[best_play(cards, up_card, list(plays), options)]
            cell = cells[first + second, first == 1, first == second, up]
            cell[0] += reckoning.weight
            cell[1].update({play: reckoning.weight * (it - chosen) for play, it in plays.items()})
    return {name: max(gains.values()) / weight for name, (weight, gains) in cells.items()}


@pytest.mark.parametrize(
    "options",
    [
        {"decks": 8, "surrender": "late", "double_after_split": False},
        {"decks": 6, "surrender": "late", "dealer_hits_soft_17": True},
        {"decks": 6, "hole_card": False},
        {"decks": 4, "hole_card": False, "hit_split_aces": True, "dealer_hits_soft_17": True},
        {"decks": 3, "max_hands": 1},
        {"decks": 2, "surrender": "late"},
        {"decks": 1, "surrender": "late", "dealer_hits_soft_17": True},
    ],
    ids=str,
)
def test_no_cell_of_the_charts_is_wrong_by_more_than_the_reckoning_can_be(options):
    options = PermanentBankOptions(**{"max_hands": 2} | options)
    # Drawing with replacement errs in proportion to one card's share of the shoe.
    allowed = 1 / options.full_pack
    costs = costs_of_the_charts(options)
    assert {cell: round(cost, 4) for cell, cost in costs.items() if cost > allowed} == {}


def choice(felt):
    view = felt.view(1)
    return choose(view, view.you.prompt)


def test_it_stakes_the_least_and_never_insures():
    assert choice(casino(min_stake=20)) == {"type": "stake", "amount": 20}
    assert choice(casino_dealt("A A K 9")) == {"type": "pass"}


@pytest.mark.parametrize(
    ("ranks", "move", "play"),
    [
        ("A 4 2 9 | 5", "1 hit", "stand"),
        ("A 4 2 9 | 4", "1 hit", "hit"),
        ("8 6 8 9 | T 3", "1 split, 1 stand", "double_down"),
        ("A 6 A 9 | A", "1 split", "split"),
    ],
)
def test_it_plays_the_hand_that_is_prompted_with_what_is_offered(ranks, move, play):
    assert choice(casino_dealt(ranks, resplit_aces=True).play(move)) == {"type": play}


@pytest.mark.parametrize(
    ("ranks", "stake", "play"),
    [
        ("T K 6 9", 1, "hit"),
        ("T K 6 9", 2, "surrender"),
        ("T K 6 9", 13, "hit"),
        ("T K 6 9", 15, "surrender"),
        ("T K 5 9", 25, "hit"),
        ("T K 5 9", 99, "surrender"),
    ],
)
def test_it_surrenders_an_odd_stake_only_where_that_is_worth_the_odd_chip(ranks, stake, play):
    felt = casino(ranks, surrender="late", round_down=True, min_stake=1).play(f"1 stake {stake}")
    assert choice(felt) == {"type": play}
