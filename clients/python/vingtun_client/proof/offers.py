"""What a seat may do, worked out from the table and docs/rules.md."""

from math import lcm

from vingtun_client.proof.faults import Json
from vingtun_client.proof.hands import Hand
from vingtun_client.proof.table import Prompt, Table

UNPROMPTED = ("start", "sit_in", "sit_out", "leave", "buy_in")

_MOST_CHIPS = 10**12
_HANDS_PER_DECK = 9
_DOUBLING_TOTALS = {"any": range(21), "9-11": range(9, 12), "10-11": range(10, 12)}


def offers_for(table: Table, prompt: Prompt) -> list[Json]:
    seat, options = prompt.seat, table.options
    match prompt.kind:
        case "stake":
            return _stakes(table, seat)
        case "hand":
            return _named(*_plays(table, seat, table.seats[seat].hands[prompt.hand or 0]))
        case "cut" if table.seats[seat].pledge:
            return _named("cut")
        case "cut" if table.pack:
            return [{"type": "cut", "min": 1, "max": table.pack.remaining - 1}]
        case "insurance":
            return _named("insure", "pass")
        case "double" | "redouble":
            return _named(prompt.kind, "pass")
        case "deal" if table.bank_for_sale and options["bank_sale"]:
            return _named("deal", "sell_bank")
        case "deal":
            return _named("deal")
        case "bid":
            most = min(table.cover(seat) - options["min_stake"], _MOST_CHIPS)
            return [{"type": "bid", "min": 1, "max": most}, *_named("pass")]
        case "accept_bid":
            return [{"type": "accept_bid", "bids": standing_bids(table)}, *_named("keep_bank")]
    raise ValueError(prompt.kind)


def unprompted_offers(table: Table, number: int) -> list[Json]:
    seat = table.seats[number]
    if seat.leaving:
        return [] if seat.leaving == "asked" else _named("leave")
    offers = _named("sit_in" if seat.sitting_out else "sit_out", "leave")
    if table.options.get("wallet"):
        offers.append({"type": "buy_in", "min": 1, "max": _MOST_CHIPS, "step": 1})
    in_play = table.in_play()
    enough = number in in_play and len(in_play) >= (1 if table.is_casino else 2)
    may_start = enough and table.phase == "waiting" and not table.paused
    return _named("start") + offers if may_start else offers


def why_not(offer: Json, action: Json) -> tuple[str, str] | None:
    """The field of an action that is outside its offer, and what it must be."""
    if "bids" in offer:
        bidders = [bid["seat"] for bid in offer["bids"]]
        fits = type(action.get("seat")) is int and action["seat"] in bidders
        return None if fits else ("seat", f"Must be a seat that has bid: {bidders}.")
    name = "position" if offer["type"] == "cut" else "amount"
    value, step = action.get(name), offer.get("step") or 1
    if "min" not in offer:
        return None if value is None else (name, "Must be left out.")
    if name == "position" and value is None:
        return None
    if type(value) is not int or not offer["min"] <= value <= offer["max"]:
        return name, f"Must be a whole number from {offer['min']} to {offer['max']}."
    return (name, f"Must be a multiple of {step}.") if value % step else None


def standing_bids(table: Table) -> list[Json]:
    return [{"seat": seat, "amount": amount} for seat, amount in sorted(table.bids.items())]


def ceiling(table: Table, seat: int) -> int:
    """The most that a player of the private game may have at stake."""
    share = table.cover(table.bank_seat) // (len(table.round_seats) - 1)
    least: int = table.options["min_stake"]
    return min(table.cover(seat), max(share, least))


def stands_unasked(table: Table, seat: int, hand: Hand) -> bool:
    return table.is_casino and (hand.total == 21 or _plays(table, seat, hand) == ["stand"])


def _named(*types: str) -> list[Json]:
    return [{"type": each} for each in types]


def _stakes(table: Table, seat: int) -> list[Json]:
    options = table.options
    stake = {"type": "stake", "min": options["min_stake"], "step": 1}
    if not table.is_casino:
        return [stake | {"max": min(options["max_stake"], ceiling(table, seat))}]
    halves = options["insurance"] or options["surrender"] == "late"
    whole = lcm(int(options["natural_pays"].partition(":")[2]), 2 if halves else 1)
    step = 1 if options.get("round_down") else whole
    most = min(options["max_stake"], table.cover(seat))
    return [stake | {"max": most - most % step, "step": step}, *_named("pass")]


def _plays(table: Table, seat: int, hand: Hand) -> list[str]:
    pips, options = hand.pips, table.options
    if not table.is_casino:
        return ["stand"] if sum(pips) == 21 else ["hit", "stand"]
    is_split_ace = hand.is_split and pips[0] == 1
    may_hit = options["hit_split_aces"] if is_split_ace else True
    may_add = len(pips) == 2 and _can_add(table, seat, hand.stake)
    hands_out = sum(len(each.hands) for each in table.players().values())
    allowed = {
        "hit": may_hit,
        "stand": True,
        "double_down": may_add
        and may_hit
        and hand.total in _DOUBLING_TOTALS[options["double_on"]]
        and (options["double_after_split"] or not hand.is_split),
        "split": may_add
        and pips[0] == pips[1]
        and len(table.seats[seat].hands) < options["max_hands"]
        and hands_out < _HANDS_PER_DECK * options["decks"]
        and (options["resplit_aces"] or not is_split_ace),
        "surrender": len(pips) == 2 and not hand.is_split and options["surrender"] == "late",
    }
    return [play for play, is_allowed in allowed.items() if is_allowed]


def _can_add(table: Table, number: int, amount: int) -> bool:
    seat = table.seats[number]
    at_risk = sum(hand.stake for hand in seat.hands if hand.outcome is None)
    if seat.insurance and seat.insurance["net"] is None:
        at_risk += seat.insurance["stake"]
    return at_risk + amount <= table.cover(number) - seat.late_chips
