"""Signed tokens for one table. The table's log decides whether one is still valid."""

import hashlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, cast

import msgspec
from itsdangerous import BadData, Signer, base64_decode, base64_encode

from service.log.decoding import decoder

PREFIX = "vt_"


class WatchToken(msgspec.Struct, frozen=True, array_like=True, tag="watch"):
    """A token that reads a table's public events."""

    table_id: str


class InviteToken(msgspec.Struct, frozen=True, array_like=True, tag="invite"):
    """A token with which guests take seats at a table."""

    table_id: str
    # Of the event that opened this invite.
    seq: int


class SeatToken(msgspec.Struct, frozen=True, array_like=True, tag="seat"):
    """A token that plays one seat and sees its cards."""

    table_id: str
    player_id: str
    # Of the event that seated the player or reissued the token.
    seq: int


Token = WatchToken | InviteToken | SeatToken
_read_claims: Callable[[bytes], Token] = decoder(cast(Any, Token), "a token")


class Tokens:
    """Signs tokens, and reads those whose signatures are valid."""

    def __init__(self, secrets: Sequence[str]) -> None:
        """The first secret signs; tokens signed with any of them are accepted."""
        # SHA-384 fills its base64 exactly, so no other last character gives the same signature.
        self._signer = Signer(
            list(reversed(secrets)),
            salt="vingtun.token",
            key_derivation="hmac",
            digest_method=hashlib.sha384,
        )
        self.read = lru_cache(maxsize=20_000)(self._read)

    def sign(self, token: Token) -> str:
        """A token's text. It is always the same, so a repeated request gets it again."""
        claims = PREFIX.encode() + base64_encode(msgspec.json.encode(token))
        return self._signer.sign(claims).decode()

    def _read(self, text: str) -> Token | None:
        try:
            claims = self._signer.unsign(text)
        except BadData:
            return None
        return _read_claims(base64_decode(claims[len(PREFIX) :]))
