"""From a client's `Idempotency-Key` to the digests that Redis stores.

Stored digests outlive an upgrade, so what goes into them must never change.
"""

import base64
import hashlib
import re
from typing import Any

from service.auth.apps import KeyRecord, PublicKey
from service.auth.credentials import Caller
from service.auth.tokens import InviteToken
from service.log.envelope import canonical
from service.rules.refusals import bad_field
from service.store.events.streams import IdempotencyKey

IDEMPOTENCY_KEY = re.compile("^[ -~]{1,255}$")
KEY_RULE = "Must be 1 to 255 printable ASCII characters."
# The IETF's draft of this header puts its value in quotes.
_UUID = re.compile(
    r'("?)[0-9a-f]{8}-[0-9a-f]{4}-(?P<version>[0-9a-f])[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}\1',
    re.IGNORECASE,
)


def digest_key(
    key: str | None, caller: Caller, method: str, path: str, body: dict[str, Any]
) -> IdempotencyKey | None:
    """A key, if one was sent, scoped to its caller and route.

    Validate the body first, to bound its depth.
    """
    if key is None:
        return None
    if not IDEMPOTENCY_KEY.fullmatch(key):
        raise bad_field("Idempotency-Key", KEY_RULE)
    # Whoever guessed another guest's key would be handed that guest's token.
    uuid = _UUID.fullmatch(key)
    if isinstance(caller, InviteToken) and not uuid:
        raise bad_field("Idempotency-Key", "Guests share an invite, so send a random UUID.")
    if isinstance(caller, PublicKey) and not (uuid and uuid["version"] == "4"):
        raise bad_field("Idempotency-Key", "The key is public, so send a random UUID (v4).")
    owner = (caller.app.name, caller.role) if isinstance(caller, KeyRecord) else caller
    return IdempotencyKey(_digest((owner, method, path.rstrip("/"), key), 16), _digest(body, 9))


def _digest(value: object, size: int) -> str:
    digest = hashlib.blake2b(canonical(value), digest_size=size).digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")
