"""How often the statistical tests of a folder fail honest days, and how small a rig they catch.

Rounds are played by the real rules, and measured and judged by the real code. A day is then put
together from parts of that play, drawn at random, so that many days cost little.
"""

from collections import Counter
from itertools import count
from math import sqrt
from random import Random
from statistics import fmean, pstdev

import click

from service.day.fairness import judge_house, judge_shuffles
from service.day.luck import Luck
from service.rules import events as e
from tests.support.days import Game, house_net

_ODD_RULES = {"decks": 1, "hole_card": False, "natural_pays": "6:5", "dealer_hits_soft_17": True}
_HONEST = {
    "casino, basic strategy": {},
    "casino, random play and stakes": {"play": "random"},
    "one deck, no hole card, 3 at random": {"play": "random", "seats": 3, **_ODD_RULES},
    "joint cut, basic strategy": {"joint_cut": True},
    "private game, 3 at random": {"game": "rotating_bank", "play": "random", "seats": 3},
}
_PART_ROUNDS, _TABLE_ROUNDS, _HONEST_DAY = 25, 2_000, 400


@click.command()
@click.option(
    "--rounds", default=40_000, help="To play of each kind. The rigs take five times as many."
)
@click.option("--days", default=10_000, help="Honest days of each kind.")
@click.option("--seed", default=1)
def main(rounds, days, seed):
    luck, numbers = Random(seed), count(seed * 10**6)
    click.echo(f"Honest days of {_HONEST_DAY} rounds. Each pair is the shuffles' and the house's.")
    for name, settings in _HONEST.items():
        games = _games(numbers, rounds, **settings)
        parts = [part for game in games for part in game.measured(_ends_a_part)]
        click.echo(f"{name}: {_false_alarms(parts, days, luck)}")
    click.echo(
        "\nOf 100 days, those that fail either test. The house picks the best of some seeds."
    )
    shoes = [shoe for game in _games(numbers, 5 * rounds) for shoe in _shoes(game)]
    for aim, picks, share in (
        ("shoe", 1, 0), ("shoe", 8, 1), ("shoe", 4, 1), ("shoe", 2, 1), ("shoe", 2, 0.5),
        ("shoe", 2, 0.25), ("first round", 4, 1), ("first round", 2, 1), ("first round", 2, 0.5),
    ):  # fmt: skip
        found = [_caught(shoes, aim, picks, share, size, luck) for size in (1_000, 10_000, 40_000)]
        caught = ", ".join(f"{failed} at {size:,} rounds" for size, failed, _ in found)
        click.echo(
            f"by {aim}, {picks} seeds, {share:.0%} of shoes: edge {found[-1][2]:.1%}; {caught}"
        )


def _games(numbers, rounds, **settings):
    for _ in range(rounds // _TABLE_ROUNDS):
        yield Game(next(numbers), **settings).without_seeds().play(_TABLE_ROUNDS)


def _ends_a_part(event):
    return type(event) is e.RoundEnded and event.round % _PART_ROUNDS == 0


def _day_of(parts):
    day = Luck()
    for part in parts:
        day.add(part)
    return day


def _false_alarms(parts, days, luck):
    size, whole = _HONEST_DAY // _PART_ROUNDS, _day_of(parts)
    tests = [
        (judge_shuffles(day), judge_house(day))
        for day in (_day_of(luck.choices(parts, k=size)) for _ in range(days))
    ]
    verdicts = [Counter(it.verdict for it in each) for each in zip(*tests, strict=True)]
    counts = [f"{it['failed']} of {it['failed'] + it['passed']:,}" for it in verdicts]
    worths = [[deals.worth for deals in part.deals.values()] for part in parts]
    zs = [sum(it.luck for it in each) / sqrt(sum(it.variance for it in each)) for each in worths]
    shuffles, house = judge_shuffles(whole), judge_house(whole)
    words = f"failed {counts[0]} and {counts[1]}; z of a part {fmean(zs):+.3f} ± {pstdev(zs):.3f}"
    words += f"; all as one day {shuffles.verdict} and {house.verdict}"
    if staked := house.opening_stakes:
        words += f", made {house.house_net / staked:.2%}, expected {house.expected / staked:.2%}"
    return words


def _shoes(game):
    """For each whole shoe: its luck, and the house's gain in it by each aim."""
    firsts, events = [], None
    for event in game.events():
        if type(event) is e.ShuffleCommitted:
            events = []
        elif events is not None and type(event) is e.RoundEnded:
            firsts.append(house_net(events))
            events = None
        elif events is not None:
            events.append(event)
    parts = game.measured(lambda event: type(event) is e.PackRetired)
    return [
        {"luck": part, "shoe": part.house_net, "first round": first}
        for part, first in zip(parts, firsts, strict=False)
    ]


def _caught(shoes, aim, picks, share, size, luck):
    failed = gained = staked = 0
    for _ in range(100):
        day = Luck()
        while day.house.rounds < size:
            tried = luck.choices(shoes, k=picks if luck.random() < share else 1)
            day.add(max(tried, key=lambda shoe: shoe[aim])["luck"])
        failed += "failed" in (judge_shuffles(day).verdict, judge_house(day).verdict)
        gained, staked = gained + day.house_net, staked + day.opening_stakes
    return size, failed, gained / staked


if __name__ == "__main__":
    main()
