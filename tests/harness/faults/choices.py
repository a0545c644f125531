"""What kind of table is opened, and what its people answer. Both follow from the seed."""

from random import Random
from typing import Any, NamedTuple

from service.rules.actions import Offer
from service.rules.views import WaitingOn

GAMES = ("rotating_bank", "permanent_bank")
_USUAL = {"cut": "cut", "deal": "deal", "stake": "stake"}


class Plan(NamedTuple):
    game: str
    options: dict[str, Any]
    people: int
    bots: int
    rounds: int
    # How often a person lets a prompt run out.
    dawdling: float
    # If so, nobody orders the close, and the timekeeper alone must finish the table.
    abandoned: bool
    audited: bool


def plan(luck: Random, number: int, slow: bool) -> Plan:
    """Slow tables keep the timekeeper at work. Brisk ones make most of the events."""
    game, abandoned = GAMES[number % 2], slow and luck.random() < 0.5
    options: dict[str, Any] = {
        "decision_seconds": 1 if slow else 2,
        "idle_close_seconds": 5 if abandoned else 86_400,
        "credit_limit": None,
        "auto_cut": luck.random() < 0.5,
        "shuffle_every_round": luck.random() < 0.3,
    }
    people = luck.randint(2, 3)
    if game == "permanent_bank":
        options |= {"next_round_seconds": int(slow), "decks": luck.choice((1, 2, 6))}
        if luck.random() < 0.3:
            options |= {"round_down": True, "min_stake": 5}
        # The number decides, so that even a short run has such tables.
        if number % 4 == 1:
            options |= {"joint_cut": True, "auto_cut": False, "decks": luck.choice((4, 6))}
        people -= 1 if luck.random() < 0.7 else 0
    bots, rounds = (luck.randint(1, 2), luck.randint(1, 4)) if slow else (0, luck.randint(2, 80))
    if luck.random() < 0.25:
        options["max_rounds"] = rounds
    if luck.random() < 0.25:
        options["unseat_after_seconds"] = 1
    dawdling = 0.15 if slow else 0.001
    return Plan(game, options, people, bots, rounds, dawdling, abandoned, audited=number % 5 == 0)


def usual_answer(luck: Random, turn: WaitingOn) -> dict[str, Any]:
    """Nearly always legal, and needs no look at the seat's own view, which costs a request."""
    if turn.kind == "hand":
        return {"type": luck.choice(("hit", "stand", "stand"))}
    return _filled(luck, Offer(_USUAL.get(turn.kind, "pass"), min=10, max=100, step=2))


def any_answer(luck: Random, offers: list[Offer]) -> dict[str, Any]:
    return _filled(luck, luck.choice(offers))


def _filled(luck: Random, offer: Offer) -> dict[str, Any]:
    action: dict[str, Any] = {"type": offer.type}
    if offer.type == "cut":
        action["entropy"] = luck.randbytes(8).hex()
    elif offer.bids:
        action["seat"] = luck.choice(offer.bids).seat
    elif offer.type in ("stake", "bid") and offer.min and offer.max:
        action["amount"] = luck.randrange(offer.min, min(offer.max, 1000) + 1, offer.step or 1)
    return action
