"""Whether a player lost too many of the rounds in which another seat withheld its share."""

from math import exp, lgamma

from vingtun_client.types import Luck

_TOO_UNLIKELY = 1e-5


def add_luck(*counts: Luck) -> Luck:
    """The `luck` of several reports together, with `beyond_luck` judged afresh."""
    withheld = sum(each["withheld"] for each in counts)
    withheld_lost = sum(each["withheld_lost"] for each in counts)
    others = sum(each["others"] for each in counts)
    others_lost = sum(each["others_lost"] for each in counts)
    rounds, lost = withheld + others, withheld_lost + others_lost
    # Fisher's exact test, on one side.
    chance = sum(
        exp(_ways(lost, some) + _ways(rounds - lost, withheld - some) - _ways(rounds, withheld))
        for some in range(withheld_lost, min(withheld, lost) + 1)
    )
    return Luck(
        withheld=withheld,
        withheld_lost=withheld_lost,
        others=others,
        others_lost=others_lost,
        beyond_luck=chance < _TOO_UNLIKELY,
    )


def _ways(among: int, chosen: int) -> float:
    """The logarithm of a binomial coefficient."""
    return lgamma(among + 1) - lgamma(chosen + 1) - lgamma(among - chosen + 1)
