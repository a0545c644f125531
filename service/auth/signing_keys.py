"""The public keys that have signed receipts, which are kept for longer than their secrets.

Each is derived from a secret, so they also show whether a process has a secret of this store.
"""

from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import Literal, cast

from service.store import keys
from service.store.connection import Client

_INTRODUCE = files(__package__).joinpath("introduce_keys.lua").read_bytes()
Introduction = Literal["known", "unknown", "replaced", "withdrawn"]


class SigningKeys:
    """Every signing key that the store has known, and those that were replaced or withdrawn."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._introduce = client.register_script(_INTRODUCE)

    def introduce(self, texts: Sequence[str], now: int) -> Introduction:
        """Add a process's keys, if the store still uses one of them or has none at all."""
        names = (keys.SIGNING_KEYS, keys.WITHDRAWN_KEYS, keys.REPLACED_KEYS)
        return cast(Introduction, self._introduce(names, (now, *texts)).decode())

    def add(self, texts: Sequence[str], now: int) -> None:
        self._client.zadd(keys.SIGNING_KEYS, dict.fromkeys(texts, now), nx=True)

    def newest_first(self) -> list[str]:
        return [text.decode() for text in self._client.zrevrange(keys.SIGNING_KEYS, 0, -1)]

    def replace(self, old: Iterable[str], new: str) -> None:
        """Refuse from now on a process that has only these old keys. They stay listed."""
        # In this order, so that a crash in between leaves some key in use.
        self._client.srem(keys.REPLACED_KEYS, new)
        for text in set(old) - {new}:
            self._client.sadd(keys.REPLACED_KEYS, text)

    def withdraw(self, text: str) -> None:
        self._client.sadd(keys.WITHDRAWN_KEYS, text)

    def withdrawn(self) -> set[str]:
        return {text.decode() for text in self._client.smembers(keys.WITHDRAWN_KEYS)}
