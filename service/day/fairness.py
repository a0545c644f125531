"""The two statistical tests: of the shuffles, and of the house's result."""

from collections.abc import Iterator
from math import sqrt
from statistics import NormalDist
from typing import Literal

from msgspec import Struct

from service.day.luck import Deals, Luck, Sum

# How often each test fails an honest day.
FALSE_ALARMS = 1 / 1000
# With fewer rounds of like weight, the normal curve is no guide to so small a chance.
LEAST_ROUNDS = 100

Finding = Literal["passed", "failed", "too_few"]
Measure = Literal["high_to_bank", "high_to_players", "worth"]
Scope = Literal["all", "first", "no_entropy", "first_no_entropy"]

_NORMAL = NormalDist()
# Whether a round must be its shuffle's first, and whether that must lack a person's entropy.
_SCOPES: dict[Scope, tuple[bool, bool]] = {
    "all": (False, False),
    "first": (True, False),
    "no_entropy": (False, True),
    "first_no_entropy": (True, True),
}


class Comparison(Struct):
    """One measure of some rounds' cards. `z` is how many standard deviations it is from fair."""

    measure: Measure
    scope: Scope
    rounds: int
    z: float


class ShuffleTest(Struct):
    """The test of the shuffles. `chance` is at most how often fair ones would give a comparison
    as far out as the first, which is the furthest."""

    verdict: Finding
    rounds: int
    chance: float | None
    comparisons: list[Comparison]


class HouseTest(Struct):
    """The test of the house's result against people, in chips. `expected` is `house_net` less the
    `luck` of the cards. The test fails if that luck is beyond `limit`, either way."""

    verdict: Finding
    rounds: int
    chance: float | None
    opening_stakes: int
    house_net: int
    expected: int
    luck: int
    limit: int


def judge_shuffles(luck: Luck) -> ShuffleTest:
    rounds = sum(deals.worth.rounds for deals in luck.deals.values())
    comparisons = sorted(_comparisons(luck), key=lambda it: -abs(it.z))
    if not comparisons:
        return ShuffleTest("too_few", rounds, None, [])
    # Each comparison is one more try at a false alarm.
    chance = min(1, len(comparisons) * _chance(comparisons[0].z))
    return ShuffleTest(_verdict(chance), rounds, chance, comparisons)


def judge_house(luck: Luck) -> HouseTest:
    house, deviation = luck.house, sqrt(max(luck.house.variance, 0))
    chance = _chance(house.luck / deviation) if _enough(house) else None
    return HouseTest(
        verdict="too_few" if chance is None else _verdict(chance),
        rounds=house.rounds,
        chance=chance,
        opening_stakes=luck.opening_stakes,
        house_net=luck.house_net,
        expected=luck.house_net - round(house.luck),
        luck=round(house.luck),
        limit=round(deviation * _NORMAL.inv_cdf(1 - FALSE_ALARMS / 2)),
    )


def _comparisons(luck: Luck) -> Iterator[Comparison]:
    seen = []
    for scope, (only_first, only_without_entropy) in _SCOPES.items():
        kinds = [it for it in luck.deals if it[0] >= only_first and it[1] >= only_without_entropy]
        if kinds in seen:
            continue
        seen.append(kinds)
        deals = Deals()
        for kind in kinds:
            deals.add(luck.deals[kind])
        sums: dict[Measure, Sum] = {
            "high_to_bank": deals.high_to_bank,
            "high_to_players": deals.high_to_players,
            "worth": deals.worth,
        }
        for measure, it in sums.items():
            if _enough(it):
                yield Comparison(measure, scope, it.rounds, it.luck / sqrt(it.variance))


def _enough(it: Sum) -> bool:
    """Whether the rounds are as good as `LEAST_ROUNDS` of equal weight (Kish's effective size)."""
    return it.variance > 0 and it.variance**2 >= LEAST_ROUNDS * it.squares


def _chance(z: float) -> float:
    return 2 * _NORMAL.cdf(-abs(z))


def _verdict(chance: float) -> Finding:
    return "failed" if chance < FALSE_ALARMS else "passed"
