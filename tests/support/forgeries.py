"""The ways to tamper with one event, and the logs on which both verifiers meet them."""

from service.rules.cards import PACK
from tests.support.logs import eventful, eventful_casino, eventful_joint_cut, eventful_signed

TABLES = (eventful, eventful_casino, eventful_joint_cut, eventful_signed)

# For each word that a field may hold, another that the schema would take.
OTHER_WORDS = {
    "operator": "invite", "invite": "operator", "asked": "removed", "buy_in": "hand",
    "cash_out": "hand", "hand": "void", "natural": "higher", "tie_to_bank": "higher",
    "lower": "higher", "cut": "deal", "deal": "cut", "redouble": "double", "bid": "double",
    "finding_banker": "staking", "between_rounds": "staking", "banker_found": "exhausted",
    "round_voided": "exhausted", "jack_of_spades": "sale", "no_bids": "seller_not_in_play",
    "insurance": "hand", "stake": "hand", "push": "higher", "surrendered": "lower",
    "opening_round": "staking", "table_closed": "penetration", "void": "hand",
    "round_ended": "exhausted", "absent": "asked",
}  # fmt: skip


def altered(value):
    match value:
        case bool():
            return not value
        case int():
            return value + 1
        case None:
            return "AS"
        case list():
            return [altered(value[0]), *value[1:]]
        case dict():
            name = next(name for name in value if isinstance(value[name], int))
            return value | {name: altered(value[name])}
        case str() if value in PACK:
            # The same rank, so that no total or payment gives it away.
            return PACK[PACK.index(value) - 13]
        case str() if value.endswith("Z"):
            return value[:-2] + "7Z"
    return OTHER_WORDS.get(value) or value[:-1] + ("1" if value.endswith("0") else "0")


def forgeries(log, n):
    """Each way to tamper with the event at index n."""
    event, before, after = log[n], log[:n], log[n + 1 :]
    for name, value in event["data"].items():
        data = event["data"] | {name: altered(value)}
        yield f"alter {name}", [*before, event | {"data": data}, *after]
    yield "drop", before + after
    yield "repeat", [*before, event, event, *after]
    yield "repeat within its command", [*before, event, event | {"cause": None}, *after]
    other = n + 1 if after else n - 1
    swapped, bodies = list(log), list(log)
    for here, there in ((n, other), (other, n)):
        swapped[here] = log[there]
        bodies[here] = log[here] | {part: log[there][part] for part in ("type", "data")}
    yield "reorder", swapped
    yield "reorder within the envelopes", bodies
