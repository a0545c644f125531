"""The last line of a signed log: a receipt for its last event, and the key that signed it."""

from typing import Any, NamedTuple

import msgspec

from service.log.receipts import Receipt, SigningKey, parse_key, parse_receipt

# Higher than the events' version, so that a verifier which does not know this line asks for a newer
# one, and does not report a false event.
_VERSION = 2


class SignatureLine(NamedTuple):
    """The receipt and the key on a signed log's last line."""

    receipt: Receipt
    key: SigningKey


def write_signature(receipt: str, key: str) -> bytes:
    return msgspec.json.encode({"v": _VERSION, "receipt": receipt, "key": key})


def is_signature(value: Any) -> bool:
    has_its_parts = isinstance(value, dict) and ("receipt" in value or "key" in value)
    return has_its_parts and value.get("v") == _VERSION and "table_id" not in value


def read_signature(value: dict[str, Any]) -> SignatureLine:
    """The line's parts, or a `ValueError`. The signature is not checked here."""
    receipt, key = value.get("receipt"), value.get("key")
    if not (isinstance(receipt, str) and isinstance(key, str)):
        raise ValueError("It needs a `receipt` and a `key`, both as text.")
    signed = parse_receipt(receipt)
    if not isinstance(signed, Receipt):
        raise ValueError("Its receipt has no signature.")
    return SignatureLine(signed, parse_key(key))
