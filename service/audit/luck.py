"""Whether a player lost too many of the rounds in which another seat withheld its share.

Marked rounds cannot simply be compared with protected ones: a player who times out marks a round
and also loses it, at an honest table too. A share is given or withheld before any card is dealt,
so at an honest table that has no bearing on the result.
"""

from math import exp, lgamma

# Small, because a player verifies again and again, and each time is another chance.
_TOO_UNLIKELY = 1e-5


def is_beyond_luck(withheld: int, withheld_lost: int, others: int, others_lost: int) -> bool:
    return chance(withheld, withheld_lost, others, others_lost) < _TOO_UNLIKELY


def chance(withheld: int, withheld_lost: int, others: int, others_lost: int) -> float:
    """How often luck puts at least this many of the losses in the first group: Fisher's test."""
    rounds, lost = withheld + others, withheld_lost + others_lost
    every_way = _log_ways(rounds, withheld)
    return sum(
        exp(_log_ways(lost, count) + _log_ways(rounds - lost, withheld - count) - every_way)
        for count in range(withheld_lost, min(withheld, lost) + 1)
    )


def _log_ways(among: int, chosen: int) -> float:
    return lgamma(among + 1) - lgamma(chosen + 1) - lgamma(among - chosen + 1)
