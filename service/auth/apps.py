"""Apps, and the digests of their keys."""

from importlib.resources import files
from typing import Literal

import msgspec

from service.log.decoding import decoder
from service.store import keys
from service.store.connection import Client

Role = Literal["operator", "auditor"]
_COUNT_GUEST = files(__package__).joinpath("count_guest.lua").read_bytes()


class App(msgspec.Struct, frozen=True):
    """One tenant, with its own keys, tables and books."""

    name: str
    sandbox: bool


class KeyRecord(msgspec.Struct, frozen=True):
    """An operator's or auditor's key as it is stored: by its digest."""

    id: str
    digest: str
    app: App
    role: Role
    created_at: int


class PublicKey(msgspec.Struct, frozen=True):
    """A key that may be published in a web page. It is stored apart from the secret keys."""

    id: str
    digest: str
    app: App
    created_at: int
    guest_chips: int
    max_guests: int

    @property
    def role(self) -> str:
        return "public"


_read_key = decoder(KeyRecord, "a key")
_read_public_key = decoder(PublicKey, "a public key")


class Apps:
    """The stored apps and their keys."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._count_guest = client.register_script(_COUNT_GUEST)

    def ensure(self, app: App) -> App:
        """Make the app if its name is new, and return it as it is stored."""
        self._client.hsetnx(keys.APPS, app.name, msgspec.json.encode(app))
        return msgspec.json.decode(self._client.hget(keys.APPS, app.name), type=App)

    def names(self) -> list[str]:
        return [name.decode() for name in self._client.hkeys(keys.APPS)]

    def take_nudged(self) -> list[str]:
        """Apps that have registered something for the dispatcher since it last asked."""
        return [name.decode() for name in self._client.spop(keys.NUDGED_APPS, 1000)]

    def add_key(self, record: KeyRecord | PublicKey) -> None:
        self._client.hset(_hash_of(record), record.id, msgspec.json.encode(record))

    def key(self, key_id: str) -> KeyRecord | None:
        raw = self._client.hget(keys.API_KEYS, key_id)
        return _read_key(raw) if raw else None

    def public_key(self, key_id: str) -> PublicKey | None:
        raw = self._client.hget(keys.PUBLIC_KEYS, key_id)
        return _read_public_key(raw) if raw else None

    def all_keys(self) -> list[KeyRecord | PublicKey]:
        records: list[KeyRecord | PublicKey] = [
            *map(_read_key, self._client.hvals(keys.API_KEYS)),
            *map(_read_public_key, self._client.hvals(keys.PUBLIC_KEYS)),
        ]
        return sorted(records, key=lambda record: record.created_at)

    def remove_key(self, record: KeyRecord | PublicKey) -> None:
        self._client.hdel(_hash_of(record), record.id)

    def count_guest(self, key: PublicKey, request: str | None, now: int, window: int) -> int | None:
        """Count a guest, once for each `request`. If the key has made its `max_guests` in the
        last `window` milliseconds, count nothing, and give the time at which it may make more."""
        marks = [keys.app_idempotency(f"guest:{request}")] if request else []
        terms = [key.id, now, window, key.max_guests]
        return int(self._count_guest([keys.GUEST_COUNTS, *marks], terms)) or None


def _hash_of(record: KeyRecord | PublicKey) -> str:
    return keys.PUBLIC_KEYS if isinstance(record, PublicKey) else keys.API_KEYS
