"""A seat's own key, with which it signs its answers. `log/moves.py` checks the signatures."""

import base64

from msgspec import UNSET

from service.rules import events as e
from service.rules.actions import Answer
from service.rules.play import Play
from service.rules.refusals import bad_field, illegal
from service.rules.state import Seat

_PRIME = 2**255 - 19
_ORDER_8 = 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826
# The y of each point of small order.
_SMALL = (0, 1, _PRIME - 1, _ORDER_8, _PRIME - _ORDER_8)
WEAK_KEY = "Anyone could sign with this key, or it is not written as Ed25519 writes one."


def is_weak(point: bytes) -> bool:
    """Whether an Ed25519 point has small order, or is not in its shortest form.

    Anyone can sign for such a key, so its owner could disown every signature. Libraries also
    disagree about such points, so one verifier could accuse a house that another clears.
    """
    y = int.from_bytes(point, "little") % 2**255
    return y >= _PRIME or y in _SMALL


def set_key(play: Play, seat: Seat, key: str | None) -> None:
    if not play.table.options.signed_moves:
        raise illegal("Only a table with signed_moves takes a key.")
    if seat.bot:
        raise illegal("A bot has no key.")
    if key and is_weak(base64.b64decode(key)):
        raise bad_field("key", WEAK_KEY)
    play.emit(e.KeySet(seat.number, seat.player_id, key))


def check_signed(seat: Seat, answer: Answer) -> None:
    """Refuse an answer unless it has a signature exactly when the seat has a key."""
    if seat.key and answer.signature is UNSET:
        detail = "This seat has a key. Sign with it, or first send set_key with your own, or null."
        raise bad_field("signature", detail)
    if answer.signature and not seat.key:
        raise bad_field("signature", "This seat has no key. Send set_key first, or leave this out.")
