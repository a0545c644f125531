"""Basic strategy for the casino game: the best play for a total against the dealer's card.

Each chart gives, for a hand, the dealer's cards against which the play is right. It starts from
four or more decks with a dealer who stands on soft 17, and the table's options add to it.
"""

from functools import lru_cache
from typing import Any, NamedTuple

from service.rules.cards import PIPS, is_soft, total
from service.rules.permanent_bank.options import PermanentBankOptions
from service.rules.views import PromptView, TableView

# Hands are named "hard 16", "soft 18" and "pair 8", and the dealer's cards by rank.
_Chart = dict[str, str]

_ANY = "23456789TA"
_STAND = {
    "hard 12": "456", "hard 13": "23456", "hard 14": "23456", "hard 15": "23456",
    "hard 16": "23456", "hard 17": _ANY, "hard 18": _ANY, "hard 19": _ANY, "hard 20": _ANY,
    "soft 18": "2345678", "soft 19": _ANY, "soft 20": _ANY,
}  # fmt: skip
_DOUBLE = {
    "hard 9": "3456", "hard 10": "23456789", "hard 11": "23456789T", "soft 12": "6",
    "soft 13": "56", "soft 14": "56", "soft 15": "456", "soft 16": "456", "soft 17": "3456",
    "soft 18": "3456",
}  # fmt: skip
_SPLIT = {
    "pair 2": "4567", "pair 3": "4567", "pair 6": "3456", "pair 7": "234567", "pair 8": _ANY,
    "pair 9": "2345689", "pair A": _ANY,
}  # fmt: skip
_SURRENDER = {"hard 15": "T", "hard 16": "TA"}
# About how much of its stake a hand of that chart loses if it plays on.
_LOSS_OF_THE_WORST, _LOSS_OF_THE_REST = 0.535, 0.51


class _Charts(NamedTuple):
    stand: _Chart
    double: _Chart
    split: _Chart
    surrender: _Chart


def choose(view: TableView, prompt: PromptView) -> dict[str, Any]:
    """The answer to a prompt.

    Without counting, no stake has an edge and insurance never pays for itself.
    """
    if prompt.kind == "stake":
        return {"type": "stake", "amount": prompt.actions[0].min}
    if prompt.hand is None:
        return {"type": "pass"}
    assert view.you is not None
    assert view.dealer is not None
    own = next(seat for seat in view.seats if seat.seat == view.you.seat)
    cards: list[Any] = own.hands[prompt.hand].cards
    up_card: Any = view.dealer.cards[0]
    offered = [offer.type for offer in prompt.actions]
    stake: Any = own.hands[prompt.hand].stake
    if "surrender" in offered and not _worth_the_odd_chip(stake, cards, up_card, view.options):
        offered.remove("surrender")
    return {"type": best_play(cards, up_card, offered, view.options)}


def best_play(
    cards: list[str], up_card: str, offered: list[str], options: PermanentBankOptions
) -> str:
    charts, against = _charts(options), _rank(up_card)
    count = f"{'soft' if is_soft(cards) else 'hard'} {total(cards)}"
    pair = f"pair {_rank(cards[0])}" if PIPS[cards[0]] == PIPS[cards[1]] else ""
    splits = "split" in offered and against in charts.split.get(pair, "")
    if "surrender" in offered:
        as_total = "" if splits else charts.surrender.get(count, "")
        if against in charts.surrender.get(pair, "") + as_total:
            return "surrender"
    if splits:
        return "split"
    if "double_down" in offered and against in charts.double.get(count, ""):
        return "double_down"
    stands = against in charts.stand.get(count, "") or (
        len(cards) == 2 and against in charts.stand.get(pair, "")
    )
    return "stand" if stands or "hit" not in offered else "hit"


def _worth_the_odd_chip(
    stake: int, cards: list[str], up_card: str, options: PermanentBankOptions
) -> bool:
    """Whether the chart's surrender still pays, where `round_down` makes it cost over half."""
    worst = _rank(up_card) == "T" or (_rank(up_card) == "A" and options.dealer_hits_soft_17)
    loss = _LOSS_OF_THE_WORST if worst and total(cards) == 16 else _LOSS_OF_THE_REST
    return -(-stake // 2) < loss * stake


def _rank(card: str) -> str:
    return "T" if PIPS[card] == 10 else card[0]


@lru_cache(maxsize=256)
def _charts(options: PermanentBankOptions) -> _Charts:
    return _Charts(_stands(options), _doubles(options), _splits(options), _surrenders(options))


def _stands(options: PermanentBankOptions) -> _Chart:
    one_deck = options.decks == 1
    return _extended(
        _STAND,
        (one_deck, {"pair 6": "3", "pair 7": "T"}),
        (one_deck and not options.dealer_hits_soft_17, {"soft 18": "A"}),
    )


def _doubles(options: PermanentBankOptions) -> _Chart:
    decks, hits = options.decks, options.dealer_hits_soft_17
    chart = _extended(
        _DOUBLE,
        (hits, {"hard 11": "A", "soft 19": "6"}),
        (hits and decks > 1, {"soft 18": "2"}),
        (hits and decks == 2, {"soft 14": "4"}),
        (decks <= 2, {"hard 9": "2", "hard 11": "A", "soft 12": "5"}),
        (decks == 1, {"hard 8": "56", "soft 13": "4", "soft 14": "4", "soft 17": "2"}),
        (decks == 1, {"soft 12": "4", "soft 19": "6"}),
    )
    # With no hole card, a natural still to come would take the extra stake too.
    return chart if options.hole_card else chart | {"hard 11": "23456789"}


def _splits(options: PermanentBankOptions) -> _Chart:
    decks, doubles = options.decks, options.double_after_split
    chart = _extended(
        _SPLIT,
        (doubles, {"pair 2": "23", "pair 3": "23", "pair 4": "56", "pair 6": "2"}),
        (decks <= 2, {"pair 6": "2"}),
        (decks <= 2 and doubles, {"pair 6": "7", "pair 7": "8"}),
        (decks == 1, {"pair 2": "3"}),
        (decks == 1 and doubles, {"pair 3": "8", "pair 4": "4"}),
        (decks == 1 and doubles and options.dealer_hits_soft_17, {"pair 9": "A"}),
    )
    if options.hole_card:
        return chart
    aces = _ANY if options.hit_split_aces else "23456789T"
    return chart | {"pair 8": "23456789", "pair 9": "2345689", "pair A": aces}


def _surrenders(options: PermanentBankOptions) -> _Chart:
    decks, hits = options.decks, options.dealer_hits_soft_17
    chart = _extended(
        _SURRENDER,
        (decks > 2, {"hard 16": "9"}),
        (hits, {"hard 15": "A", "hard 17": "A"}),
        (hits and (decks > 2 or (decks == 2 and not options.double_after_split)), {"pair 8": "A"}),
        (decks == 1, {"pair 7": "TA" if hits else "T"}),
    )
    return chart if decks > 1 else chart | {"hard 15": "A" if hits else ""}


def _extended(chart: _Chart, *additions: tuple[bool, _Chart]) -> _Chart:
    chart = chart.copy()
    for applies, more in additions:
        if applies:
            chart |= {hand: chart.get(hand, "") + cards for hand, cards in more.items()}
    return chart
