"""What a stake is worth to a player, by the player's first card and the banker's."""

from collections import defaultdict
from functools import cache
from math import sqrt

from service.bots.rotating_bank.banker import Draw, best_draw, chances_to_beat
from service.bots.rotating_bank.drawing import at_issue, drawing, showdown_terms
from service.bots.rotating_bank.hands import CHANCES, hand_of
from service.bots.rotating_bank.holdings import Look

# Stakes won on average, by (the player's first card, the banker's).
Edges = dict[tuple[int, int], float]


def edges(bonus: str, players: int) -> Edges:
    """The player's edge for each pair of first cards.

    The banker draws once against all hands, so the more hands there are, the less it helps to guess
    at each. The gain falls with the square root of their number. That places a table between the
    two cases that can be worked out exactly: one player, and very many.
    """
    alone, crowd = _edges(bonus, read=True), _edges(bonus, read=False)
    return {pair: crowd[pair] + (alone[pair] - crowd[pair]) / sqrt(players) for pair in alone}


def natural_chance(first: int) -> float:
    return sum(chance for card, chance in CHANCES.items() if hand_of([first, card]).natural)


@cache
def _edges(bonus: str, *, read: bool) -> Edges:
    naturals = {first: natural_chance(first) for first in CHANCES}
    won: Edges = defaultdict(float)
    for upcard, chance in CHANCES.items():
        replies = drawing(bonus, upcard).replies if read else _crowd_replies(bonus, upcard)
        returns = _returns(bonus, upcard, replies)
        for (first, hidden), returned in returns.items():
            natural = naturals[first]
            if hand_of([hidden, upcard]).natural:
                won[first, hidden] += chance * (-natural - 2 * (1 - natural))
            else:
                won[first, hidden] += chance * (2 * natural + returned - (1 - natural))
    return dict(won)


def _crowd_replies(bonus: str, upcard: int) -> dict[Look, Draw]:
    """The banker's replies at a crowded table.

    Against very many hands the banker has one draw, however any of them looks.
    """
    play = drawing(bonus, upcard)
    stakes = at_issue(play.stood, bonus).values()
    return dict.fromkeys(play.replies, best_draw([sum(each) for each in zip(*stakes, strict=True)]))


def _returns(bonus: str, upcard: int, replies: dict[Look, Draw]) -> Edges:
    """What hands that are not naturals bring back, stake included, by both first cards."""
    terms = showdown_terms(bonus)
    paid = dict.fromkeys(CHANCES, 0.0)
    pending: dict[Draw, dict[tuple[int, int], float]] = defaultdict(lambda: defaultdict(float))
    for holding, chance in drawing(bonus, upcard).stood:
        total, certain, if_winning = terms[holding.hand]
        paid[holding.hidden] += chance / CHANCES[holding.hidden] * certain
        pending[replies[holding.look]][holding.hidden, total] += (
            chance / CHANCES[holding.hidden] * if_winning
        )
    returns = {(first, hidden): paid[first] for first in CHANCES for hidden in CHANCES}
    for draw, hands in pending.items():
        for hidden in CHANCES:
            wins = chances_to_beat(draw, hidden + upcard, 1 in (hidden, upcard))
            for (first, total), stakes in hands.items():
                returns[first, hidden] += stakes * wins[total]
    return returns
