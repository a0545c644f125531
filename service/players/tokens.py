"""Player tokens: one for each player of an app. Each is random, and stored as a digest."""

import hmac
import re
import secrets
from typing import NamedTuple

from service.auth.api_keys import digest_of
from service.auth.credentials import PlayerToken
from service.auth.sealing import Sealer
from service.players.profiles import Players
from service.players.wallet_state import Owner
from service.rules.refusals import Refusal
from service.rules.seating import check_player_id
from service.store.events.streams import IdempotencyKey

PREFIX = "vpt_"
# The owner is in hex, so that the token is one word to a shell, a URL and the log's redaction.
_TOKEN = re.compile(PREFIX + "((?:[2-7][0-9a-f]){1,64})_((?:[2-7][0-9a-f]){1,64})_[0-9a-f]{48}")


def owner_of(token: str) -> Owner | None:
    match = _TOKEN.fullmatch(token)
    return Owner(*(bytes.fromhex(part).decode() for part in match.groups())) if match else None


class Issued(NamedTuple):
    """A token, and whether an earlier request with the same idempotency key made it."""

    token: str
    is_repeat: bool


class PlayerTokens:
    """Issues and checks player tokens."""

    def __init__(self, players: Players, sealer: Sealer) -> None:
        self._players = players
        self._sealer = sealer

    def find(self, token: str) -> PlayerToken | None:
        """Whose token this is, if it is valid. It is never cached, so its end counts at once."""
        owner = owner_of(token)
        if owner and hmac.compare_digest(self._players.token_digest(owner), digest_of(token)):
            return PlayerToken(*owner)
        return None

    def issue(
        self, owner: Owner, idempotency_key: IdempotencyKey | None, guest: bool = False
    ) -> Issued:
        """A new token, which ends the last. A repeat gets the first request's, and ends nothing."""
        check_player_id(owner.player_id)
        parts = (*(part.encode().hex() for part in owner), secrets.token_hex(24))
        token = PREFIX + "_".join(parts)
        sealed = self._sealer.seal(token.encode())
        first = self._players.set_token(owner, digest_of(token), sealed, guest, idempotency_key)
        if first != sealed:
            return Issued(self._unseal_first(first), is_repeat=True)
        self._players.confirm_token(owner, digest_of(token))
        return Issued(token, is_repeat=False)

    def issued_before(self, partition: int, idempotency_key: IdempotencyKey) -> str | None:
        sealed = self._players.first_token(partition, idempotency_key)
        return self._unseal_first(sealed) if sealed else None

    def _unseal_first(self, sealed: str) -> str:
        token = (self._sealer.unseal(sealed) or b"").decode()
        owner = owner_of(token)
        if owner is None:
            detail = "The answer to this Idempotency-Key is under a dropped secret. Use a new key."
            raise Refusal("idempotency_key_reused", detail)
        # The first request may have failed while it waited for replicas.
        self._players.confirm_token(owner, self._players.token_digest(owner) or None)
        return token
