"""Checking that seats, keys, prompts and rounds come and go only when they may."""

from vingtun_client.proof.faults import Json, require
from vingtun_client.proof.offers import offers_for
from vingtun_client.proof.signatures import is_player_key
from vingtun_client.proof.table import Prompt, Table


def check_conduct(table: Table, event: Json) -> None:
    kind, data = event["type"], event["data"]
    require(table.phase != "closed", "rules", "Nothing follows a table's close.")
    require(event["table_id"] == table.id, "conduct", "This event is another table's.")
    number = table.round + (kind == "round_opened")
    in_line = event["round"] == data.get("round", number) == number
    require(in_line, "conduct", f"`round` should be {number}.")
    # Python would count from the last hand.
    require((data.get("hand") or 0) >= 0, "format", "Hands are numbered from 0.")
    if kind == "seat_taken":
        held = any(seat.player_id == data["player_id"] for seat in table.seats.values())
        require(not held and data["seat"] not in table.seats, "rules", "This seating is a second.")
    elif "player_id" in data:
        named = table.seats[data["seat"]].player_id == data["player_id"]
        require(named, "rules", f"Another player has seat {data['seat']}.")
    match kind:
        case "key_set":
            sound = data["key"] is None or is_player_key(data["key"])
            require(table.signed_moves and sound, "rules", "This key may not be set.")
        case "seat_left":
            require(data["seat"] not in table.round_seats, "rules", "The seat is in a round.")
        case "bank_passed":
            require(not (table.round_seats or table.is_casino), "rules", "The bank may not pass.")
        case "round_opened":
            may_open = not (table.round_seats or (table.joint_cut and table.sealed))
            require(may_open, "rules", "The last round has not ended, or lacks its seed.")
            banked = data["seat"] == table.bank_seat and data["seats"] == table.in_play()
            require(banked, "rules", "A round takes its banker and the seats in play.")
        case "round_voided" | "round_ended":
            require(table.round_seats and not table.prompts, "rules", "The round cannot end here.")
        case "prompt_opened":
            _check_prompt(table, event)
        case "prompt_withdrawn" | "deadline_extended":
            is_open = table.prompts[data["seat"]].id == data["prompt_id"]
            require(is_open, "rules", "That prompt is not open.")
        case "table_closed":
            require(not (table.seats or table.sealed), "rules", "A seat or a seed is left.")


def _check_prompt(table: Table, event: Json) -> None:
    data = event["data"]
    prompt = Prompt(event["seq"], "", data["seat"], data["kind"], data.get("hand"), None)
    # A house that could ask again could drop an answer, and take the second choice.
    is_new = data["prompt_id"] == prompt.id and prompt.seat not in table.prompts
    due = is_new and not table.abandoned and _may_ask(table, prompt)
    require(due, "rules", f"Seat {prompt.seat} cannot have a `{prompt.kind}` prompt here.")
    if table.joint_cut and prompt.kind == "hand":
        plays = [offer["type"] for offer in offers_for(table, prompt)]
        require(data["offers"] == plays, "rules", f"The offers should be {', '.join(plays)}.")


def _may_ask(table: Table, prompt: Prompt) -> bool:
    seat, pack = table.seats[prompt.seat], table.pack
    if prompt.kind == "cut":
        return pack is not None and pack.cut is None and seat.share is None
    # An `accept_bid` names a seat and no price, so a seat that could bid again could lower it.
    if prompt.kind == "bid" and any(it.kind != "bid" for it in table.prompts.values()):
        return False
    if prompt.kind in ("deal", "bid", "accept_bid"):
        return not (table.round_seats or table.is_casino)
    if prompt.seat not in table.round_seats:
        return False
    hand = seat.hands[prompt.hand or 0]
    match prompt.kind:
        case "stake":
            return not (hand.stake or (table.joint_cut and table.sealed))
        case "hand":
            return len(hand.cards) >= 2 and not (hand.stood or hand.wants_card or hand.outcome)
        case "insurance":
            return table.dealer is not None and table.dealer.pips == [1] and not seat.insurance
    return prompt.kind in ("double", "redouble") and not table.is_casino and len(hand.cards) == 1
