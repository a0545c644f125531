"""Examples for openapi.yaml, put together from a likely value for each field's name."""

from typing import Any

import msgspec

from service.books.reports import BotFigures
from service.rules.rotating_bank.options import RotatingBankOptions

_AT = "2027-01-05T10:00:30.000Z"
_DIGEST = "ecbada6c56205a4f26e9e3066821a5520ab901a932b0db531ed9ce4e5fb274af"
_SIGNATURE = (
    "y6Ght1dW42BuW9HhzDQZ88nmckXG4mdUMRFMQcZHV6BgQShE8lQSGCTmSrBqefAKcTpJ6D3Gq/QPJ9FEtOJ9gLIXGgE="
)
_TABLE_ID = "tbl_5d41402abc4b2a76b971"
IN_PATHS = {
    "audit_id": "aud_7d793037a0760186574b",
    "name": "lobby",
    "player_id": "p2",
    "round": 3,
    "seq": 118,
    "table_id": _TABLE_ID,
    "webhook_id": "whk_0282f2f435e7c8d1a9b4",
}

_VALUES: dict[str, Any] = {
    "account": "player:p2",
    "amount": 20,
    "as_of_seq": 118,
    "balance": 100,
    "banker": 1,
    "bot": "basic",
    "bought_in": 100,
    "burned": "5D",
    "buy_in": 100,
    "buyer": 3,
    "card": "AH",
    "cards": ["AH", "6S"],
    "cashed_out": 0,
    "commitment": _DIGEST,
    "deadline": _AT,
    "dealer": None,
    "entropy": "kQ3-x_9.a:Z",
    "from": "player:p1",
    "game": "rotating_bank",
    "hand": 0,
    "hash": _DIGEST,
    "id": _TABLE_ID,
    "insurance": None,
    "key": "O2onvM62pC1io6jQKm8Nc2UyFXcd4kOmOsBIoYtZ2ik=",
    "name": "East",
    "net": 20,
    "new_hand": 1,
    "next_round_at": None,
    "now": _AT,
    "options": msgspec.json.decode(msgspec.json.encode(RotatingBankOptions())),
    "owed": 20,
    "owes": 0,
    "paid": 20,
    "player_id": "p2",
    "position": 17,
    "prompt_id": 118,
    "proof": "vtp1-2210-eNq9...",
    "receipt": f"118:{_DIGEST}:{_SIGNATURE}",
    "reference": "order-1042",
    "remaining": 31,
    "room": None,
    "round": 3,
    "rounds_left": None,
    "rules_version": 1,
    "seat": 2,
    "seed": "b5ad45dc932b245a2f88f729ce30a4a098c868bd549de8bf8d8641b37a5e8501",
    "seq": 118,
    "shuffle": 2,
    "size": 52,
    "soft": True,
    "stake": 20,
    "to": "player:p2",
    "token": "vt_...",
    "total": 17,
    "types": ["hand_settled", "seat_left"],
    "url": "https://example.com/vingtun",
}
# Where a field's name alone would make a poor example.
_WHOLE: dict[str, Any] = {
    "DailyReport": {
        "since": "2027-01-05",
        "until": "2027-01-06",
        "days": [
            {"day": "2027-01-05", "game": "permanent_bank", "room": "main", "rounds": 50}
            | {"staked": 1250, "house_net": 35, "bought_in": 500, "cashed_out": 465}
            | {"players": 4, "bots": dict.fromkeys(BotFigures.__struct_fields__, 0)}
        ],
        "totals": [
            {"day": "2027-01-05", "players": 4}
            | {"adjustments": {"count": 2, "given": 1000, "taken": 0}}
        ],
    },
    "Event": {
        "v": 1,
        "table_id": _TABLE_ID,
        "seq": 117,
        "at": _AT,
        "round": 3,
        "type": "card_dealt",
        "data": {"seat": 2, "hand": 0, "shuffle": 2, "position": 20, "card": "6S"},
        "cause": None,
        "prev": _DIGEST,
        "hash": _DIGEST[::-1],
    },
    "NewAudit": {"since": "2026-01-01", "until": "2026-02-01"},
    "NewAdjustment": {"amount": 500, "reference": "daily:2027-01-05"},
    "NewBuyInRange": {"min": 100, "max": 1000, "default": 200},
    "NewLimits": {"daily_loss_limit": 500, "note": "At their wish"},
    "NewRoom": {"game": "permanent_bank", "options": {"wallet": True}, "buy_in": {"default": 200}},
    "NewRoomSeat": {"player_id": "p2", "name": "East"},
    "NewSeat": {"player_id": "p2", "name": "East", "buy_in": 100, "reference": "order-1041"},
    "NewTable": {
        "game": "permanent_bank",
        "options": {"decks": 2, "credit_limit": 0},
        "name": "Friday night",
    },
    "NewTableOptions": {"decks": 2},
    "Problem": {
        "type": "about:blank",
        "title": "Conflict",
        "status": 409,
        "code": "not_your_turn",
        "detail": "Your seat has nothing to decide. Wait for a prompt.",
        "prompt": None,
    },
    "Payment": {"from": "p1", "to": "p2", "amount": 20},
    "You": {
        "seat": 2,
        "actions": [{"type": "sit_out"}, {"type": "leave"}],
        "prompt": {
            "id": 118,
            "kind": "stake",
            "deadline": _AT,
            "actions": [{"type": "stake", "min": 10, "max": 100, "step": 1}],
            "hand": None,
            "hash": None,
        },
        "key": None,
    },
}


def example_of(schema: dict[str, Any], schemas: dict[str, Any], name: str = "") -> Any:
    if name in _VALUES:
        return _VALUES[name]
    if "$ref" in schema:
        component = schema["$ref"].rpartition("/")[2]
        return _WHOLE.get(component) or example_of(schemas[component], schemas)
    if choices := schema.get("oneOf") or schema.get("anyOf"):
        chosen = next(choice for choice in choices if choice.get("type") != "null")
        return example_of(chosen, schemas, name)
    if "enum" in schema:
        return schema["enum"][0]
    if "properties" in schema:
        return {
            field: example_of(inner, schemas, field)
            for field, inner in schema["properties"].items()
            if field in _VALUES or field in schema.get("required", ())
        }
    if "items" in schema:
        return [example_of(schema["items"], schemas)]
    return {"boolean": False, "integer": 1}[schema["type"]]
