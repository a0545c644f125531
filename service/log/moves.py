"""Signed moves, as docs/log-format.md specifies them."""

import base64
import re
from collections.abc import Sequence

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from msgspec import UNSET, structs

from service.log.envelope import Line, canonical
from service.rules.actions import Answer, Cause
from service.rules.player_keys import WEAK_KEY, is_weak
from service.rules.refusals import bad_field
from service.rules.state import Table
from service.rules.terms import PLAYER_KEY_PATTERN


def signed_text(table_id: str, prompt_hash: str, answer: Answer) -> bytes:
    action = canonical(structs.replace(answer, signature=UNSET))
    return b"vingtun move 1\n%s\n%s\n%s\n" % (table_id.encode(), prompt_hash.encode(), action)


def is_signed_by(key: str, table_id: str, prompt_hash: str, answer: Answer) -> bool:
    signature = base64.b64decode(answer.signature or "")
    public = Ed25519PublicKey.from_public_bytes(base64.b64decode(key))
    try:
        public.verify(signature, signed_text(table_id, prompt_hash, answer))
    except InvalidSignature:
        return False
    # Its first half is a point, which some libraries refuse if it is weak. So we all do.
    return not is_weak(signature[:32])


def check_signature(before: Table, cause: Cause) -> None:
    """Refuse a false signature on an answer that the rules have accepted at this table."""
    answer = cause.action
    if isinstance(answer, Answer) and answer.signature and cause.seat:
        key, prompt_hash = before.seats[cause.seat].key, before.prompts[cause.seat].hash
        assert key is not None
        assert prompt_hash is not None
        if not is_signed_by(key, before.id, prompt_hash, answer):
            text = signed_text(before.id, prompt_hash, answer).decode()
            raise bad_field("signature", f"Must be by the seat's key, {key}, over {text!r}.")


def note_prompt_hashes(table: Table, lines: Sequence[Line]) -> None:
    """Give each prompt that these events left open its hash, which the rules cannot know."""
    if not table.options.signed_moves:
        return
    for seat, prompt in table.prompts.items():
        if prompt.id >= lines[0].seq:
            table.prompts[seat] = structs.replace(prompt, hash=lines[prompt.id - lines[0].seq].hash)


def parse_player_key(text: str) -> str:
    """A player's key, or a `ValueError` that says what is wrong with it."""
    if not re.fullmatch(PLAYER_KEY_PATTERN, text):
        raise ValueError("A player's key is 44 characters of base64, as in a `key_set` event.")
    if is_weak(base64.b64decode(text)):
        raise ValueError(WEAK_KEY)
    return text
