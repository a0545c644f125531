"""How bots choose. A strategy is given a seat's own view, and so cannot see more than a person."""

from collections.abc import Callable
from random import Random
from typing import Any

from service.bots import permanent_bank
from service.projections.views import HandView, PromptView, TableView
from service.rules.actions import Offer
from service.rules.terms import GameName

Choice = dict[str, Any]


def choose(strategy: str, view: TableView, luck: Random) -> Choice:
    """The body of the action that answers the viewer's open prompt."""
    assert view.you is not None
    assert view.you.prompt is not None
    prompt = view.you.prompt
    return {**STRATEGIES[strategy](view, prompt, luck), "prompt_id": prompt.id}


def _random(view: TableView, prompt: PromptView, luck: Random) -> Choice:
    """Any offered action, which soon takes a new frontend through every kind of prompt."""
    offer = luck.choice(prompt.actions)
    if offer.bids:
        return {"type": offer.type, "seat": luck.choice(offer.bids).seat}
    if offer.min is None or offer.max is None:
        return {"type": offer.type}
    if offer.type == "cut":
        position = luck.randint(offer.min, offer.max)
        return {"type": "cut", "position": position, "entropy": luck.randbytes(16).hex()}
    # On a tab a bid may go to 10^12, which would be no fun for anyone.
    most = min(offer.max, offer.min + 90)
    return {"type": offer.type, "amount": luck.randrange(offer.min, most + 1, offer.step or 1)}


def _basic(view: TableView, prompt: PromptView, luck: Random) -> Choice:
    """The sound play of the table's game. No cut is better than another."""
    if prompt.kind == "cut":
        return _random(view, prompt, luck)
    return _SOUND_PLAY[view.game](view, prompt)


def _thumb(view: TableView, prompt: PromptView) -> Choice:
    """Rules of thumb: back an ace or a ten, draw to 17, and keep the bank."""
    offers = {offer.type: offer for offer in prompt.actions}
    match prompt.kind:
        case "stake":
            return {"type": "stake", "amount": _stake(offers["stake"], _first_rank(view))}
        case "double":
            return {"type": "double" if _first_rank(view) in "ATJQK" else "pass"}
        case "redouble":
            return {"type": "redouble" if _first_rank(view) == "A" else "pass"}
        case "hand":
            return {"type": "hit" if (_own_hand(view).total or 0) < 17 else "stand"}
    return {"type": next(name for name in ("deal", "pass", "keep_bank") if name in offers)}


def _stake(offer: Offer, rank: str) -> int:
    assert offer.min is not None
    assert offer.max is not None
    if rank == "A":
        return offer.max
    return min(2 * offer.min, offer.max) if rank in "TJQK" else offer.min


def _own_hand(view: TableView) -> HandView:
    return next(seat for seat in view.seats if view.you and seat.seat == view.you.seat).hands[0]


def _first_rank(view: TableView) -> str:
    card = _own_hand(view).cards[0]
    assert card is not None
    return card[0]


_SOUND_PLAY: dict[GameName, Callable[[TableView, PromptView], Choice]] = {
    "rotating_bank": _thumb,
    "permanent_bank": permanent_bank.choose,
}
STRATEGIES: dict[str, Callable[[TableView, PromptView, Random], Choice]] = {
    "basic": _basic,
    "random": _random,
}
