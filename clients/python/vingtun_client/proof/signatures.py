"""Ed25519 signatures: the house's on its receipts, and a player's on their moves."""

import base64
import hashlib
import re
from collections.abc import Iterable

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from vingtun_client.proof.faults import Json
from vingtun_client.proof.hashes import Head, canonical

_HOUSE_KEY = re.compile(r"vingtun\+([0-9a-f]{8})\+(A[Q-Za-f][A-Za-z0-9+/]{42})")
_RECEIPT = re.compile(r"([1-9][0-9]{0,15}):([0-9a-f]{64}):([A-Za-z0-9+/]{90}[AEIMQUYcgkosw048]=)")
_PLAYER_KEY = re.compile(r"[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=")
_MOVE_SIGNATURE = re.compile(r"[A-Za-z0-9+/]{85}[AQgw]==")

_PRIME = 2**255 - 19
_Y_OF_ORDER_8 = 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826
_Y_OF_SMALL_ORDER = (0, 1, _PRIME - 1, _Y_OF_ORDER_8, _PRIME - _Y_OF_ORDER_8)


class Pen:
    """A device's key for one player."""

    def __init__(self, seed: str) -> None:
        self._private = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(seed))
        self.key = base64.b64encode(self._private.public_key().public_bytes_raw()).decode()

    def signed(self, table_id: str, prompt_hash: str, action: Json) -> Json:
        signature = self._private.sign(_move_text(table_id, prompt_hash, action))
        return action | {"signature": base64.b64encode(signature).decode()}


def is_player_key(key: str) -> bool:
    return bool(_PLAYER_KEY.fullmatch(key)) and not _is_weak(base64.b64decode(key))


def is_signed_move(key: str, table_id: str, prompt_hash: str, action: Json) -> bool:
    if not _MOVE_SIGNATURE.fullmatch(action["signature"]):
        return False
    signature = base64.b64decode(action["signature"])
    text = _move_text(table_id, prompt_hash, action)
    return not _is_weak(signature[:32]) and _verifies(base64.b64decode(key), signature, text)


def is_house_key(key: str) -> bool:
    if not (found := _HOUSE_KEY.fullmatch(key)):
        return False
    typed = base64.b64decode(found[2])
    fits_id = hashlib.sha256(b"vingtun\n" + typed).hexdigest().startswith(found[1])
    return fits_id and not _is_weak(typed[1:])


def head_of(receipt: str) -> Head:
    if not (found := _RECEIPT.fullmatch(receipt)):
        raise ValueError("A receipt is SEQ:HASH:SIGNATURE, as in a view.")
    return Head(int(found[1]), found[2])


def signer_of(receipt: str, table_id: str, keys: Iterable[str]) -> str | None:
    """The one of these sound keys that signed the receipt, if any did."""
    seq, digest = head_of(receipt)
    text = f"vingtun receipt 1\n{table_id}\n{seq}\n{digest}\n".encode()
    signed = base64.b64decode(receipt.rpartition(":")[2])
    for key in keys:
        _, key_id, typed = key.split("+", 2)
        if key_id == signed[:4].hex() and _verifies(base64.b64decode(typed)[1:], signed[4:], text):
            return key
    return None


def _move_text(table_id: str, prompt_hash: str, action: Json) -> bytes:
    unsigned = {name: value for name, value in action.items() if name != "signature"}
    return f"vingtun move 1\n{table_id}\n{prompt_hash}\n{canonical(unsigned)}\n".encode()


def _is_weak(point: bytes) -> bool:
    """Anyone can sign for a point of small order, so its owner could disown every signature."""
    y = int.from_bytes(point, "little") % 2**255
    return y >= _PRIME or y in _Y_OF_SMALL_ORDER


def _verifies(public: bytes, signature: bytes, text: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(public).verify(signature, text)
    except InvalidSignature:
        return False
    return True
