"""Drawing in both roles: the player and the banker take turns to answer each other's play."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from service.bots.rotating_bank.banker import TOTALS, Draw, best_draw, chances_against_upcard
from service.bots.rotating_bank.hands import CHANCES, Hand, paid_on_standing, plus, prize
from service.bots.rotating_bank.holdings import Holding, Look, holdings, reached

_TURNS = 6
# The banker assumes that a player might stand on any hand, so that every visible hand has a chance.
_STRAY = 0.01


class Drawing(NamedTuple):
    """Play under one upcard: the player's hits, where they end, and the banker's reply to each."""

    hits: frozenset[Hand]
    stood: list[tuple[Holding, float]]
    replies: dict[Look, Draw]


@cache
def drawing(bonus: str, upcard: int) -> Drawing:
    """Both roles' play under one upcard.

    Best responses go round in circles, so the player answers the mean of all replies so far.

    Of the ways of drawing that are tried, the one kept does best against its own reply.
    """
    hits = frozenset(hand for hand in _hands() if hand.total < 17)
    tried: dict[frozenset[Hand], Drawing] = {}
    faced = []
    for _ in range(_TURNS):
        if hits not in tried:
            tried[hits] = _answered(hits, bonus)
        faced.append(_chances(tried[hits], upcard))
        hits = best_hits(_standing_values(faced, bonus))
    return max(tried.values(), key=lambda play: _takings(play, bonus, upcard))


@cache
def hidden_cards(bonus: str, upcard: int) -> dict[Look, dict[int, float]]:
    """The banker's reading: for each look of a hand that stood, a weight for each hidden card."""
    weights: dict[Look, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    strays = [(holding, _STRAY * chance) for holding, chance in _all_reached()]
    for holding, chance in drawing(bonus, upcard).stood + strays:
        weights[holding.look][holding.hidden] += chance
    return {look: dict(cards) for look, cards in weights.items()}


def best_hits(standing: dict[Hand, float]) -> frozenset[Hand]:
    """The hands to hit, given what standing on each returns. A bust returns nothing."""
    worth: dict[Hand, float] = {}
    hits = set()
    for hand, draws in _hands().items():
        hit = sum([chance * worth[drawn] for drawn, chance in draws])
        worth[hand] = max(hit, standing[hand])
        if hit > standing[hand]:
            hits.add(hand)
    return frozenset(hits)


def at_issue(stood: list[tuple[Holding, float]], bonus: str) -> dict[Look, list[float]]:
    """By look and total, the stakes that turn on the showdown: the hand's own, and its prize."""
    stakes: dict[Look, list[float]] = defaultdict(lambda: [0.0] * len(TOTALS))
    terms = showdown_terms(bonus)
    for holding, chance in stood:
        total, _, if_winning = terms[holding.hand]
        stakes[holding.look][total] += chance * if_winning
    return stakes


@cache
def showdown_terms(bonus: str) -> dict[Hand, tuple[int, int, int]]:
    """Each hand's total, and what it returns, stake included: for certain, and only if it wins."""
    return {
        hand: (hand.total, 1 + prize(hand, bonus), 0)
        if paid_on_standing(hand, bonus)
        else (hand.total, 0, 1 + prize(hand, bonus))
        for hand in _hands()
    }


def _answered(hits: frozenset[Hand], bonus: str) -> Drawing:
    stood = [(holding, chance) for holding, chance in reached(hits) if holding.hand not in hits]
    stakes = at_issue(stood, bonus)
    replies = {look: _reply(tuple(stakes[look]), bonus, look) for look in _stray_stakes(bonus)}
    return Drawing(hits, stood, replies)


@cache
def _reply(stakes: tuple[float, ...], bonus: str, look: Look) -> Draw:
    """The banker's best draw against one look.

    Cached because most looks mean the same from one turn, and one upcard, to the next.
    """
    strays = _stray_stakes(bonus)[look]
    return best_draw([stake + _STRAY * stray for stake, stray in zip(stakes, strays, strict=True)])


def _chances(play: Drawing, upcard: int) -> dict[Look, tuple[float, ...]]:
    return {look: chances_against_upcard(draw, upcard) for look, draw in play.replies.items()}


def _standing_values(faced: list[dict[Look, tuple[float, ...]]], bonus: str) -> dict[Hand, float]:
    values = {}
    for hand, (total, certain, if_winning) in showdown_terms(bonus).items():
        looks = _looks()[hand].items() if if_winning else ()
        wins = sum([share * chances[look][total] for look, share in looks for chances in faced])
        values[hand] = certain + if_winning * wins / len(faced)
    return values


def _takings(play: Drawing, bonus: str, upcard: int) -> float:
    chances, terms, takings = _chances(play, upcard), showdown_terms(bonus), 0.0
    for holding, chance in play.stood:
        total, certain, if_winning = terms[holding.hand]
        takings += chance * (certain + if_winning * chances[holding.look][total])
    return takings


@cache
def _hands() -> dict[Hand, list[tuple[Hand, float]]]:
    """Each hand and what a hit makes of it short of a bust, highest first."""
    return {
        hand: [(plus(hand, card), CHANCES[card]) for card in CHANCES if hand.hard + card <= 21]
        for hand in sorted({holding.hand for holding in holdings()}, reverse=True)
    }


@cache
def _all_reached() -> list[tuple[Holding, float]]:
    return reached(_hands())


@cache
def _stray_stakes(bonus: str) -> dict[Look, list[float]]:
    return dict(at_issue(_all_reached(), bonus))


@cache
def _looks() -> dict[Hand, dict[Look, float]]:
    """How often each hand has each look. The player draws by the hand, whichever card is down."""
    looks: dict[Hand, dict[Look, float]] = defaultdict(lambda: defaultdict(float))
    for holding, chance in _all_reached():
        looks[holding.hand][holding.look] += chance
    return {
        hand: {look: chance / sum(chances.values()) for look, chance in chances.items()}
        for hand, chances in looks.items()
    }
