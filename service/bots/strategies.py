"""How bots choose. A strategy is given a seat's own view, and so cannot see more than a person."""

from collections.abc import Callable
from random import Random
from typing import Any

from service.bots import permanent_bank, rotating_bank
from service.rules.terms import GameName
from service.rules.views import PromptView, TableView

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


_SOUND_PLAY: dict[GameName, Callable[[TableView, PromptView], Choice]] = {
    "rotating_bank": rotating_bank.choose,
    "permanent_bank": permanent_bank.choose,
}
STRATEGIES: dict[str, Callable[[TableView, PromptView, Random], Choice]] = {
    "basic": _basic,
    "random": _random,
}
