"""Signed receipts and the keys that check them, as docs/log-format.md specifies them."""

import base64
import hashlib
import re
from typing import NamedTuple

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from service.log.commits import Head
from service.rules.player_keys import is_weak

_ED25519 = b"\x01"
_ID_BYTES = 4
_KEY = re.compile(r"vingtun\+[0-9a-f]{8}\+([A-Za-z0-9+/]{44})")
_RECEIPT = re.compile(r"([1-9][0-9]{0,15}):([0-9a-fA-F]{64})(?::([A-Za-z0-9+/]{91}=))?")


class Receipt(NamedTuple):
    """A head that the house has signed."""

    head: Head
    key_id: bytes
    signature: bytes

    def __str__(self) -> str:
        return f"{self.head}:{base64.b64encode(self.key_id + self.signature).decode()}"


class SigningKey:
    """The public half of a key that signs receipts. Its text is a C2SP verifier key."""

    def __init__(self, public: Ed25519PublicKey) -> None:
        typed = _ED25519 + public.public_bytes_raw()
        self._public = public
        self.id = hashlib.sha256(b"vingtun\n" + typed).digest()[:_ID_BYTES]
        self.text = f"vingtun+{self.id.hex()}+{base64.b64encode(typed).decode()}"

    def signed(self, table_id: str, receipt: Receipt) -> bool:
        try:
            self._public.verify(receipt.signature, _signed_text(table_id, receipt.head))
        except InvalidSignature:
            return False
        return receipt.key_id == self.id


class PrivateKey:
    """The private half of a key that signs receipts."""

    def __init__(self, seed: bytes) -> None:
        self._private = Ed25519PrivateKey.from_private_bytes(seed)
        self.public = SigningKey(self._private.public_key())

    def sign(self, table_id: str, head: Head) -> Receipt:
        return Receipt(head, self.public.id, self._private.sign(_signed_text(table_id, head)))


def parse_key(text: str) -> SigningKey:
    """A key from its text, or a `ValueError` that says what is wrong with it."""
    found = _KEY.fullmatch(text)
    if not found:
        raise ValueError("A key is `vingtun+`, 8 hex digits, `+` and 44 characters of base64.")
    raw = base64.b64decode(found[1])[1:]
    key = SigningKey(Ed25519PublicKey.from_public_bytes(raw))
    if key.text != text:
        raise ValueError("The key's id does not fit the rest of it. Copy it again.")
    if is_weak(raw):
        raise ValueError("Anyone could sign with this key, which is a point of small order.")
    return key


def parse_receipt(text: str) -> Receipt | Head:
    """A receipt from its text, or a `ValueError`. One with no signature is only a head."""
    found = _RECEIPT.fullmatch(text)
    if not found:
        raise ValueError(
            "A receipt is a seq from 1, a colon and 64 hex digits; and if it is signed, another "
            "colon and 92 characters of base64."
        )
    head = Head(int(found[1]), found[2].lower())
    if not found[3]:
        return head
    raw = base64.b64decode(found[3])
    if base64.b64encode(raw).decode() != found[3]:
        raise ValueError("The receipt's signature ends as no base64 does. Copy it again.")
    return Receipt(head, raw[:_ID_BYTES], raw[_ID_BYTES:])


def _signed_text(table_id: str, head: Head) -> bytes:
    return f"vingtun receipt 1\n{table_id}\n{head.seq}\n{head.hash}\n".encode()
