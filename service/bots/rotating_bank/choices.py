"""Answering each prompt from the seat's own view and the computed play."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from service.bots.rotating_bank.banker import TOTALS, best_draw
from service.bots.rotating_bank.drawing import drawing, hidden_cards, showdown_terms
from service.bots.rotating_bank.hands import COUNTS, Hand, hand_of, plus
from service.bots.rotating_bank.holdings import look_of
from service.bots.rotating_bank.staking import Staking, Terms, bank_value, staking
from service.rules.views import PromptView, SeatView, TableView

Choice = dict[str, Any]


def choose(view: TableView, prompt: PromptView) -> Choice:
    """The body, without `prompt_id`, of the answer to any prompt but `cut`."""
    return _ANSWERS[prompt.kind](view, prompt)


def _deal(view: TableView, prompt: PromptView) -> Choice:
    """Deal, or offer the bank. To hear bids costs nothing, since the bank can still be kept."""
    may_sell = any(offer.type == "sell_bank" for offer in prompt.actions)
    return {"type": "sell_bank" if may_sell else "deal"}


def _stake(view: TableView, prompt: PromptView) -> Choice:
    [offer] = prompt.actions
    backed = _first_card(view) in _staking(view).backed
    return {"type": "stake", "amount": offer.max if backed else offer.min}


def _double(view: TableView, prompt: PromptView) -> Choice:
    exposures, first, options = _staking(view).exposures, _first_card(view), view.options
    players, gain = _players(view), 0.0
    for player in players:
        stake, ceiling = _stake_of(player), _ceiling(view, player, len(players))
        high = 2 * stake > options.min_stake + min(options.max_stake, ceiling)
        exposure = exposures[first, high]
        gain += (min(2 * stake, ceiling) - stake) * exposure.doubled
        if 4 * stake <= ceiling:
            gain += 2 * stake * exposure.redoubled
    return {"type": "double" if gain > 0 else "pass"}


def _redouble(view: TableView, prompt: PromptView) -> Choice:
    return {"type": "redouble" if _first_card(view) in _staking(view).redoubled else "pass"}


def _hand(view: TableView, prompt: PromptView) -> Choice:
    own, banker = _own_seat(view), _seat(view, view.banker)
    hand, upcard = hand_of(_cards(own)), _cards(banker, start=1)[0]
    if own is banker:
        hits = (hand.hard, hand.soft) in best_draw(_at_issue(view, upcard))
    else:
        hits = hand in drawing(view.options.bonus, upcard).hits
    return {"type": "hit" if hits else "stand"}


def _bid(view: TableView, prompt: PromptView) -> Choice:
    """A bid or a pass. Half the bank's worth, or just enough to lead, and never all of it."""
    [most] = [offer.max for offer in prompt.actions if offer.max is not None]
    worth = _bank_value(view)
    to_lead = 1 + max((bid.amount for bid in view.bids), default=0)
    amount = min(max(int(worth / 2), to_lead), most)
    return {"type": "bid", "amount": amount} if to_lead <= amount < worth else {"type": "pass"}


def _accept_bid(view: TableView, prompt: PromptView) -> Choice:
    bids = [bid for offer in prompt.actions for bid in offer.bids or ()]
    best = max(bids, key=lambda bid: bid.amount)
    if best.amount > _bank_value(view):
        return {"type": "accept_bid", "seat": best.seat}
    return {"type": "keep_bank"}


def _at_issue(view: TableView, upcard: int) -> list[float]:
    """The chips that turn on the showdown, by the totals that the unsettled hands may have."""
    chips = [0.0] * len(TOTALS)
    for player in _players(view):
        if player.hands[0].outcome is None:
            stake, shown = _stake_of(player), hand_of(_cards(player, start=1))
            for total, stakes in _reading(view.options.bonus, upcard, shown):
                chips[total] += stake * stakes
    return chips


@lru_cache(maxsize=8192)
def _reading(bonus: str, upcard: int, shown: Hand) -> list[tuple[int, float]]:
    """The totals that an unsettled hand may have, each with the stakes likely to turn on it."""
    terms, possible = showdown_terms(bonus), []
    for hidden, weight in hidden_cards(bonus, upcard)[look_of(shown)].items():
        total, paid, if_winning = terms[plus(shown, hidden)]
        if not paid:
            possible.append((total, if_winning, weight))
    weights = sum(weight for _, _, weight in possible)
    return [(total, stakes * weight / weights) for total, stakes, weight in possible]


def _ceiling(view: TableView, player: SeatView, players: int) -> float:
    limit = view.options.credit_limit
    if limit is None:
        return float("inf")
    share = (_seat(view, view.banker).balance + limit) // players
    return float(min(player.balance + limit, max(share, view.options.min_stake)))


def _staking(view: TableView) -> Staking:
    return staking(_terms(view, len(_players(view))))


def _bank_value(view: TableView) -> float:
    players = sum(seat.status == "in_play" for seat in view.seats) - 1
    return bank_value(_terms(view, players), view.rounds_left)


def _terms(view: TableView, players: int) -> Terms:
    return Terms(view.options.bonus, view.options.min_stake, view.options.max_stake, players)


def _players(view: TableView) -> list[SeatView]:
    return [seat for seat in view.seats if seat.in_round and seat.seat != view.banker]


def _seat(view: TableView, number: int | None) -> SeatView:
    return next(seat for seat in view.seats if seat.seat == number)


def _own_seat(view: TableView) -> SeatView:
    assert view.you is not None
    return _seat(view, view.you.seat)


def _cards(seat: SeatView, start: int = 0) -> list[int]:
    return [COUNTS[card] for card in seat.hands[0].cards[start:] if card]


def _first_card(view: TableView) -> int:
    return _cards(_own_seat(view))[0]


def _stake_of(player: SeatView) -> int:
    stake = player.hands[0].stake
    assert stake is not None
    return stake


_ANSWERS: dict[str, Callable[[TableView, PromptView], Choice]] = {
    "deal": _deal,
    "stake": _stake,
    "double": _double,
    "redouble": _redouble,
    "hand": _hand,
    "bid": _bid,
    "accept_bid": _accept_bid,
}
