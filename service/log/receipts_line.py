"""The first line of a log that a player saved: the receipts that they had kept."""

from typing import Any

from service.log.receipts import Receipt, parse_receipt

# Higher than any other line's version, so that an older verifier asks for a newer one.
_VERSION = 3


def is_receipts(value: Any) -> bool:
    return isinstance(value, dict) and value.get("v") == _VERSION and "receipts" in value


def read_receipts(value: dict[str, Any]) -> list[Receipt]:
    """The line's receipts, or a `ValueError`. Their signatures are not checked here."""
    texts = value["receipts"]
    if not (isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
        raise ValueError("`receipts` must be a list of texts.")
    signed = [it for it in map(parse_receipt, texts) if isinstance(it, Receipt)]
    # Otherwise whoever hands over the file could make a true log unsound.
    if len(signed) < len(texts):
        raise ValueError("Each must have its signature.")
    return signed
