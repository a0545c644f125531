"""Signing receipts under the server's secret, and listing the keys that check them."""

from collections.abc import Sequence
from functools import lru_cache

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from service.auth.signing_keys import SigningKeys
from service.log.commits import Head
from service.log.receipts import PrivateKey

_CACHED_RECEIPTS = 10_000


class Signer:
    """Signs receipts with a key derived from the server's secret."""

    def __init__(self, secrets: Sequence[str], stored: SigningKeys) -> None:
        """The first secret signs. The keys of all are listed."""
        self._private = private_key(secrets[0])
        self._own = [private_key(secret).public.text for secret in secrets]
        self._stored = stored
        self.key = self._private.public.text
        self.receipt = lru_cache(maxsize=_CACHED_RECEIPTS)(self._receipt)

    def keys(self) -> list[str]:
        """Every key that is not withdrawn, with the one in use first."""
        stored, withdrawn = self._stored.newest_first(), self._stored.withdrawn()
        listed = dict.fromkeys([*self._own, *stored])
        return [key for key in listed if key not in withdrawn]

    def _receipt(self, table_id: str, head: Head) -> str:
        """Sign a head, which must be durable. Signing one that is then lost would prove a fork."""
        return str(self._private.sign(table_id, head))


def private_key(secret: str) -> PrivateKey:
    derivation = HKDF(SHA256(), length=32, salt=None, info=b"vingtun.receipt")
    return PrivateKey(derivation.derive(secret.encode()))
