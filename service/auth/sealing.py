"""Encrypting seeds and webhook secrets under the server's secret, so Redis shows neither."""

import base64
from collections.abc import Sequence

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF


class Sealer:
    """Encrypts and decrypts values with keys derived from the server's secrets."""

    def __init__(self, secrets: Sequence[str]) -> None:
        """The first secret seals; any of them unseals."""
        self._fernet = MultiFernet([_fernet(secret) for secret in secrets])
        self._newest = _fernet(secrets[0])

    def seal(self, value: bytes) -> str:
        return self._fernet.encrypt(value).decode()

    def unseal(self, sealed: str) -> bytes | None:
        """The value, or None if it was sealed under a secret that this process was not given."""
        try:
            return self._fernet.decrypt(sealed)
        except InvalidToken:
            return None

    def reseal(self, sealed: str) -> str:
        return self._fernet.rotate(sealed).decode()

    def is_stale(self, sealed: str) -> bool:
        """Whether only an old secret opens it, so that it should be sealed again."""
        try:
            self._newest.decrypt(sealed)
        except InvalidToken:
            return self.unseal(sealed) is not None
        return False


def _fernet(secret: str) -> Fernet:
    key = HKDF(SHA256(), length=32, salt=None, info=b"vingtun.seal").derive(secret.encode())
    return Fernet(base64.urlsafe_b64encode(key))
