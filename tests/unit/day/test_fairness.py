"""The statistical tests pass honest days, however people play, and fail rigged ones."""

from collections import Counter
from math import sqrt
from statistics import fmean, pstdev

import pytest

from service.day.fairness import judge_house, judge_shuffles
from service.day.luck import Deals, Luck, Sum
from service.rules import actions as a
from service.rules import events as e
from service.rules.cards import PACK
from tests.support.days import Game, house_net
from tests.support.folders import run, verified

ONE_DECK = {"decks": 1, "shuffle_every_round": True}


def high_to_the_dealer(events):
    cards = [it.card for it in events if isinstance(it, e.CardDealt) and it.seat == 0]
    return cards[0][0] in "ATJQK"


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"play": "random", "seats": 3, "decks": 1, "penetration": 85, "hole_card": False},
        {"play": "random", "seats": 2, "joint_cut": True, "surrender": "late"},
        {"play": "random", "seats": 4, "game": "rotating_bank"},
    ],
    ids=["good", "bad", "joint cut", "private"],
)
def test_an_honest_days_luck_has_the_mean_and_the_spread_that_are_claimed(settings):
    game = Game(1, **settings).without_seeds().play(900)
    parts = game.measured(lambda event: type(event) is e.RoundEnded and event.round % 3 == 0)
    for measure in Deals.__struct_fields__:
        sums = [[getattr(deals, measure) for deals in part.deals.values()] for part in parts]
        spread = sqrt(fmean(sum(it.variance for it in each) for each in sums))
        zs = [sum(it.luck for it in each) / spread for each in sums]
        assert abs(fmean(zs)) < 3 / sqrt(len(zs))
        assert 0.87 < pstdev(zs) < 1.13
    [luck] = game.measured()
    shuffles, house = judge_shuffles(luck), judge_house(luck)
    assert shuffles.verdict == "passed"
    if "game" in settings:
        assert (house.verdict, house.rounds) == ("too_few", 0)
        return
    assert (house.verdict, house.house_net) == ("passed", house_net(game.events()))
    # Bad play raises what is expected, and not the luck.
    low, high = (0.3, 0.6) if settings else (-0.02, 0.03)
    assert low < house.expected / house.opening_stakes < high


class _Scripted:
    """Cards in a given order."""

    def __init__(self, cards):
        self._cards = cards

    def commit(self, shuffle):
        return "0" * 64

    reveal = commit

    def face(self, table, shuffle, position):
        return self._cards[position]


@pytest.mark.parametrize("place", range(1, 6))
def test_over_the_cards_that_remain_a_cards_luck_is_exactly_nothing(place):
    """The dealer has 6 and 9 against 17, and draws. The log is cut after the card at `place`."""
    opening, lucks = ["5C", "TC", "6C", "7D", "9C"][:place], []
    for card in Counter(PACK) - Counter(opening):
        game = Game(1, **ONE_DECK)
        game.cards = _Scripted([*opening, card, *["8H"] * 20])
        game.play(1)
        events = list(game.events())
        [last] = [
            n for n, it in enumerate(events) if type(it) is e.CardDealt and it.position == place
        ]
        shown = [it for it in events if type(it) is e.CardShown]
        game.commands = [(0, None, [*events[: last + 1], *shown, e.RoundEnded(1)])]
        lucks.append(game.measured()[0].house.luck)
    game.commands = [(0, None, [*events[:last], *shown, e.RoundEnded(1)])]
    assert fmean(lucks) == pytest.approx(game.measured()[0].house.luck, abs=1e-9)
    assert pstdev(lucks) > 0.5


def test_a_house_that_picks_seeds_by_their_result_fails_both_tests(tmp_path):
    path = Game(1, picks=2, **ONE_DECK).play(300).save(tmp_path)
    assert run("verify", path).exit_code == 0
    Game(2).play(1).save(tmp_path, close=False)
    result = run("verify", tmp_path)
    assert (result.exit_code, result.stdout.partition(":")[0]) == (5, "suspect")
    assert "The shuffles: BIASED" in result.stdout
    assert "the cards favoured the bank" in result.stdout
    assert "BEYOND LUCK, in favour of the house" in result.stdout


def test_the_same_day_at_an_honest_house_passes(tmp_path):
    Game(1, **ONE_DECK).play(300).save(tmp_path)
    code, report = verified(tmp_path)
    assert (code, report["shuffles"]["verdict"], report["house"]["verdict"]) == (
        0,
        "passed",
        "passed",
    )


def test_a_house_that_favours_the_players_fails_too():
    game = Game(1, picks=2, likes=lambda events: -house_net(events), **ONE_DECK)
    house = judge_house(game.play(300).measured()[0])
    assert (house.verdict, house.luck < -house.limit) == ("failed", True)


def test_a_rig_of_each_shuffles_first_round_is_not_lost_among_the_rest():
    game = Game(1, picks=2, likes=high_to_the_dealer, decks=1, penetration=50).play(1_500)
    test = judge_shuffles(game.measured()[0])
    furthest = test.comparisons[0]
    assert (test.verdict, furthest.measure, furthest.scope) == ("failed", "high_to_bank", "first")


def test_a_rig_of_the_shuffles_that_nobody_cut_is_not_lost_among_the_rest():
    [luck] = Game(1, auto_cut=False, **ONE_DECK).without_seeds().play(1_500).measured()
    luck.add(Game(2, picks=2, **ONE_DECK).play(250).measured()[0])
    test = judge_shuffles(luck)
    assert (test.verdict, test.comparisons[0].scope) == ("failed", "no_entropy")
    assert test.comparisons[0].rounds == 250


def test_a_house_that_voids_the_rounds_it_is_losing_is_beyond_luck():
    game = Game(1).without_seeds().order(a.Start())
    while game.table.round < 3_000:
        game.step()
        cards = [card.face[0] for hand in game.table.seats[1].hands for card in hand.cards]
        if game.table.in_round and len(cards) == 2 and set(cards) <= set("9TJQK"):
            game.order(a.VoidRound())
    [luck] = game.measured()
    assert judge_house(luck).verdict == "failed"


def test_stacked_packs_and_bots_hands_are_left_out():
    stacked = Game(1, stacked_packs=[["2C", "TC", "AC", "9C", "KC"]] * 3, **ONE_DECK).play(5)
    assert stacked.measured()[0].house.rounds == 2
    game = Game(2).order(a.TakeSeat("robot", bot="basic")).play(20)
    own = [it for it in game.events() if getattr(it, "player_id", None) == "p1"]
    [luck] = game.measured()
    assert (luck.house_net, luck.opening_stakes) == (house_net(own), 200)


@pytest.mark.parametrize(
    ("variances", "z", "verdict"),
    [
        ([1] * 99, 9, "too_few"),
        ([1] * 1_000 + [10_000], 9, "too_few"),
        ([1] * 100, 3.28, "passed"),
        ([1] * 100, 3.3, "failed"),
    ],
)
def test_a_verdict_takes_enough_rounds_of_like_weight_and_one_chance_in_a_thousand(
    variances, z, verdict
):
    house = Sum()
    for variance in variances:
        house.count(z * sqrt(sum(variances)) / len(variances), variance)
    assert judge_house(Luck(house=house)).verdict == verdict
