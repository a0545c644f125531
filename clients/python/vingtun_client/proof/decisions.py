"""Checking that each decision is what its seat sent and signed, or else the default."""

from vingtun_client.proof.faults import Fault, Json, require
from vingtun_client.proof.offers import ceiling, offers_for, stands_unasked, why_not
from vingtun_client.proof.signatures import is_signed_move
from vingtun_client.proof.table import DEALER, Prompt, Table

# Each event that closes a prompt, and the answer that gives it.
DECISIONS = {
    "share_given": "cut", "share_withheld": None, "pack_cut": "cut", "round_opened": "deal",
    "stake_placed": "stake", "stakes_doubled": "double", "stake_redoubled": "redouble",
    "seat_passed": "pass", "hand_hit": "hit", "hand_stood": "stand", "hand_doubled": "double_down",
    "hand_split": "split", "hand_surrendered": "surrender", "insurance_taken": "insure",
    "sale_opened": "sell_bank", "bid_placed": "bid", "bid_accepted": "accept_bid",
    "bank_kept": "keep_bank",
}  # fmt: skip
_DEFAULTS = {"deal": "round_opened", "accept_bid": "bank_kept"}


def is_answer(cause: Json | None) -> bool:
    return cause is not None and "prompt_id" in cause["action"]


def check_decision(table: Table, event: Json) -> None:
    kind, data = event["type"], event["data"]
    if is_answer(event["cause"]):
        _check_answer(table, event)
    elif kind in DECISIONS and data["seat"] == DEALER:
        by_dealer = table.is_casino and kind in ("round_opened", "pack_cut")
        require(by_dealer, "rules", "The dealer has no such decision.")
    elif kind in DECISIONS:
        require(data.get("by_default"), "rules", f"Seat {data['seat']} did not ask for this.")
        require(_is_default(table, kind, data), "rules", "This is not the seat's default.")


def _check_answer(table: Table, event: Json) -> None:
    cause, data = event["cause"], event["data"]
    action, seat = cause["action"], table.seats[cause["seat"]]
    require(cause["by"] == ("bot" if seat.bot else "seat"), "conduct", "Only a seat may answer.")
    prompt = table.prompts.get(cause["seat"])
    if prompt is None or prompt.id != action["prompt_id"]:
        raise Fault("rules", "This answers no prompt that the seat has open.")
    offer = next((it for it in offers_for(table, prompt) if it["type"] == action["type"]), None)
    require(offer and not why_not(offer, action), "rules", "This answer was not on offer.")
    if seat.key_is_known:
        fits = bool(seat.key) == ("signature" in action)
        require(fits, "rules", "An answer is signed exactly when its seat has a key.")
    if seat.key and not is_signed_move(seat.key, table.id, prompt.hash, action):
        move = f"This `{action['type']}` is logged as seat {prompt.seat}'s"
        raise Fault("conduct", f"{move}, but its key did not sign it.")
    due = {"seat": prompt.seat, "by_default": None, **_effect(table, prompt, action)}
    same = DECISIONS.get(event["type"]) == action["type"] and all(
        data.get(name) == value for name, value in due.items()
    )
    require(same, "rules", f"This is not what the seat's `{action['type']}` does.")


def _effect(table: Table, prompt: Prompt, action: Json) -> Json:
    """What the data of an answer's event must hold."""
    hands = table.seats[prompt.seat].hands
    stake = hands[prompt.hand or 0].stake if hands else 0
    match action["type"]:
        case "stake" | "bid":
            return {"amount": action["amount"], "pledge": action.get("pledge")}
        case "cut" if table.seats[prompt.seat].pledge:
            return {"entropy": action["entropy"], "position": None}
        case "cut":
            return {"entropy": action["entropy"], "position": action["position"] or _half(table)}
        case "pass":
            return {"kind": prompt.kind}
        case "double":
            stakes = {n: seat.hands[0].stake for n, seat in table.players().items()}
            leftwards = sorted(stakes, key=lambda n: (n < prompt.seat, n))
            doubled = [(n, min(2 * stakes[n], ceiling(table, n))) for n in leftwards]
            return {"stakes": [{"seat": n, "amount": amount} for n, amount in doubled]}
        case "redouble" | "double_down":
            return {"hand": prompt.hand, "amount": 2 * stake}
        case "split":
            return {"hand": prompt.hand, "new_hand": len(hands), "amount": stake}
        case "insure":
            return {"amount": stake // 2}
        case "accept_bid":
            return {"buyer": action["seat"], "amount": table.bids[action["seat"]]}
    return {"hand": prompt.hand}


def _is_default(table: Table, kind: str, data: Json) -> bool:
    seat, prompt = table.seats[data["seat"]], table.prompts.get(data["seat"])
    plain_cut = kind == "pack_cut" and (data["position"], data["entropy"]) == (_half(table), "")
    if prompt is None:
        if kind == "hand_stood":
            return stands_unasked(table, data["seat"], seat.hands[data["hand"]])
        return plain_cut and bool(table.options["auto_cut"])
    match prompt.kind:
        case "cut":
            return kind == "share_withheld" if seat.pledge else plain_cut
        case "stake" if not table.is_casino:
            return kind == "stake_placed" and bool(data["amount"] == table.options["min_stake"])
        case "hand":
            hits = prompt.seat == table.banker and seat.hands[0].total < 17
            return (kind, data.get("hand")) == ("hand_hit" if hits else "hand_stood", prompt.hand)
        case "deal" | "accept_bid":
            return kind == _DEFAULTS[prompt.kind]
    return (kind, data.get("kind")) == ("seat_passed", prompt.kind)


def _half(table: Table) -> int | None:
    return table.pack.remaining // 2 if table.pack else None
