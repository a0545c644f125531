"""Checking a view, which is not signed, against the table that the signed events give."""

from typing import Any

from vingtun_client.proof.faults import Fault, Json, require
from vingtun_client.proof.hands import PIPS, Hand
from vingtun_client.proof.offers import UNPROMPTED, offers_for, standing_bids, unprompted_offers
from vingtun_client.proof.table import Prompt, Table

_NO_BOUNDS = dict.fromkeys(("min", "max", "step", "bids"))
_OF_A_PACK = ("shuffle", "commitment", "burned", "remaining")


def check_view(table: Table, view: Json, player_id: str | None) -> None:
    """`player_id` is the viewer, or None for a watcher."""
    you, own = view["you"], None
    require(view["options"] == table.options, "rules", "The view's `options` are not the log's.")
    if you:
        own = you["seat"]
        is_own = own in table.seats and table.seats[own].player_id == player_id
        require(is_own, "rules", "The log has another player in your seat, or none.")
        _note_own_cards(table, own, view)
        # A later release may offer more that needs no prompt.
        known = [offer for offer in you["actions"] if offer["type"] in UNPROMPTED]
        _compare("you", you | {"actions": known}, _you(table, own))
    _compare("", view, _table(table, own))


def _note_own_cards(table: Table, own: int, view: Json) -> None:
    """A face-down card is the house's word, which it must keep to until the card is shown."""
    shown: list[Json] = next((seat["hands"] for seat in view["seats"] if seat["seat"] == own), [])
    for hand, hand_shown in zip(table.seats[own].hands, shown, strict=False):
        for card, face in zip(hand.cards, hand_shown["cards"], strict=False):
            if not card.face:
                card.peeked = card.peeked or face
                require(card.peeked in PIPS, "cards", "The view hides your own card from you.")


def _compare(path: str, shown: Any, due: Any) -> None:
    """Members that only the view has are passed over, since later releases add them."""
    if isinstance(due, dict) and isinstance(shown, dict):
        for name, value in due.items():
            if shown.get(name) != value:
                _compare(f"{path}.{name}", shown.get(name), value)
    elif isinstance(due, list) and isinstance(shown, list) and len(due) == len(shown):
        for index, pair in enumerate(zip(shown, due, strict=True)):
            _compare(f"{path}[{index}]", *pair)
    elif shown != due:
        detail = f"The view has {shown!r:.200} as `{path.lstrip('.')}`, but the log gives {due!r}."
        raise Fault("rules", detail)


def _table(table: Table, own: int | None) -> Json:
    return {
        "id": table.id,
        "game": table.game,
        "sandbox": table.sandbox,
        "status": _status(table),
        "phase": table.phase,
        "round": table.round,
        "rounds_left": table.rounds_left,
        "banker": table.banker,
        "next_round_at": table.next_round_at,
        "pack": table.pack and {name: getattr(table.pack, name) for name in _OF_A_PACK},
        "dealer": table.dealer and _hand(table.dealer, is_own=False),
        "seats": [_seat(table, number, number == own) for number in sorted(table.seats)],
        "bids": standing_bids(table),
        "waiting_on": [
            {"seat": it.seat, "prompt_id": it.id, **_asked(it)} for it in table.prompts.values()
        ],
    }


def _status(table: Table) -> str:
    if table.phase == "closed":
        return "closed"
    if table.closing or table.paused:
        return "closing" if table.closing else "paused"
    return "playing" if table.round_seats or table.prompts or table.next_round_at else "waiting"


def _seat(table: Table, number: int, is_own: bool) -> Json:
    seat = table.seats[number]
    return {
        "seat": number,
        "player_id": seat.player_id,
        "bot": seat.bot,
        "status": table.status_of(number),
        "in_round": number in table.round_seats,
        "balance": table.balances[seat.account],
        "hands": [_hand(hand, is_own) for hand in seat.hands],
        "insurance": seat.insurance,
    }


def _hand(hand: Hand, is_own: bool) -> Json:
    faces = hand.faces if is_own else [card.face for card in hand.cards]
    counts = bool(faces) and None not in faces
    return {
        "cards": faces,
        "total": hand.total if counts else None,
        "soft": hand.is_soft if counts else None,
        "stake": hand.stake or None,
        "outcome": hand.outcome,
        "net": hand.net,
    }


def _you(table: Table, own: int) -> Json:
    seat, actions = table.seats[own], [_NO_BOUNDS | it for it in unprompted_offers(table, own)]
    you: Json = {"actions": actions, "prompt": None}
    if seat.key_is_known:
        you["key"] = seat.key
    if prompt := table.prompts.get(own):
        you["prompt"] = {
            "id": prompt.id,
            "hash": prompt.hash if table.signed_moves else None,
            "actions": [_NO_BOUNDS | offer for offer in offers_for(table, prompt)],
            **_asked(prompt),
        }
    return you


def _asked(prompt: Prompt) -> Json:
    return {"kind": prompt.kind, "hand": prompt.hand, "deadline": prompt.deadline}
