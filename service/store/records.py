"""Small records that an app registers, such as its webhooks: one JSON value each, and a set."""

from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import Generic, NamedTuple, Protocol, TypeVar

import msgspec

from service.log.decoding import decoder
from service.store import keys
from service.store.connection import Client, master_of
from service.store.events.streams import IdempotencyKey

_REGISTER = files(__package__).joinpath("register.lua").read_bytes()


class _Record(Protocol):
    id: str
    app: str


R = TypeVar("R", bound=_Record)


class Registered(NamedTuple):
    """The id of the record that an idempotency key made, and the digest of that request's body."""

    body: str
    id: str


class Records(Generic[R]):
    """The stored records of one kind, by id and by app."""

    def __init__(
        self,
        client: Client,
        kind: type[R],
        record_key: Callable[[str], str],
        set_key: Callable[[str], str],
    ) -> None:
        self._client = client
        self._decode = decoder(kind, "a record of the app")
        self._record_key = record_key
        self._set_key = set_key
        self._register = client.register_script(_REGISTER)

    def register(
        self, record: R, most: int, idempotency_key: IdempotencyKey | None
    ) -> Registered | None:
        """Store a new record, once for each key.

        None if the app's set already has `most` members.
        """
        # Without the caller's key, the record's own id makes a resend after a lost reply safe.
        key, body = idempotency_key or (record.id, "-")
        names = (
            self._record_key(record.id),
            self._set_key(record.app),
            keys.app_idempotency(key),
            keys.NUDGED_APPS,
            keys.NUDGES,
        )
        values = (record.id, record.app, msgspec.json.encode(record), most, f"{body} {record.id}")
        receipt = self._register(names, values)
        return Registered(*receipt.decode().split()) if receipt else None

    def get(self, record_id: str) -> R | None:
        raw = self._client.get(self._record_key(record_id))
        return self._decode(raw) if raw else None

    def of_app(self, app: str) -> list[R]:
        return self.those_of([each.decode() for each in self._client.smembers(self._set_key(app))])

    def those_of(self, ids: Sequence[str]) -> list[R]:
        """The records of some ids, in order, without any that are gone."""
        found = self._client.mget(list(map(self._record_key, ids))) if ids else []
        return [self._decode(raw) for raw in found if raw]

    def update(self, record: R) -> None:
        """Store a record again, unless it has been removed."""
        self._client.set(self._record_key(record.id), msgspec.json.encode(record), xx=True)

    def retire(self, record: R, keep_seconds: int) -> None:
        """Take it out of the app's set, and keep it readable for a while."""
        transaction = master_of(self._client, self._set_key(record.app)).pipeline()
        transaction.srem(self._set_key(record.app), record.id)
        transaction.set(self._record_key(record.id), msgspec.json.encode(record), ex=keep_seconds)
        transaction.execute()

    def remove(self, record: R) -> None:
        transaction = master_of(self._client, self._set_key(record.app)).pipeline()
        transaction.srem(self._set_key(record.app), record.id)
        transaction.delete(self._record_key(record.id)).execute()
