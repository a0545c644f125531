"""What is kept of a player apart from any table: a display name, and the digest of a token."""

from collections.abc import Sequence
from importlib.resources import files

from service.players.wallet_state import Owner
from service.store import keys
from service.store.connection import Client
from service.store.durability import Durability
from service.store.events.batching import BatchedCommands
from service.store.events.follow_ups import GRACE_MILLIS
from service.store.events.streams import IdempotencyKey, check_repeat

NAME = "name"
_SET_TOKEN = files(__package__).joinpath("set_token.lua").read_bytes()
_END_TOKEN = files(__package__).joinpath("end_token.lua").read_bytes()


class Players:
    """The stored name and token digest of each player."""

    def __init__(self, client: Client, durability: Durability) -> None:
        self._client = client
        self._batched = BatchedCommands(client)
        self._durability = durability
        self._set_token = client.register_script(_SET_TOKEN)
        self._end_token = client.register_script(_END_TOKEN)

    def token_digest(self, owner: Owner) -> str:
        digest: bytes = self._batched("HGET", keys.player(*owner), "token") or b""
        return digest.decode()

    def set_token(
        self,
        owner: Owner,
        digest: str,
        sealed: str,
        name: str | None,
        idempotency_key: IdempotencyKey | None,
    ) -> str:
        """Replace a player's token. Gives `sealed`, or that of the request which this repeats."""
        partition, (key, body) = keys.partition_for(*owner), idempotency_key or ("", "-")
        names = (keys.player(*owner), keys.idempotency(partition, key))
        values = (digest, name or "", "1" if key else "", f"{body} {sealed}")
        self._durability.require(names[0])
        return _sealed_in(self._set_token(names, values), idempotency_key)

    def first_token(self, partition: int, idempotency_key: IdempotencyKey) -> str | None:
        """The sealed token that an earlier request with this key was given."""
        record = self._client.get(keys.idempotency(partition, idempotency_key.key))
        return _sealed_in(record, idempotency_key) if record else None

    def end_token(self, owner: Owner, follow_up: bytes, at: int) -> None:
        """Remove a player's token, and queue the follow-up that ends their seats' tokens."""
        names = (keys.player(*owner), keys.follow_ups(keys.partition_for(*owner)))
        self._durability.require(names[0])
        self._end_token(names, (follow_up, at + GRACE_MILLIS))

    def confirm_token(self, owner: Owner, digest: str | None) -> None:
        self._durability.confirm_field(keys.player(*owner), "token", digest)

    def name(self, owner: Owner) -> str | None:
        name = self._batched("HGET", keys.player(*owner), NAME)
        return str(name.decode()) if name else None

    def names(self, app: str, player_ids: Sequence[str]) -> list[str | None]:
        pipe = self._client.pipeline(transaction=False)
        for player_id in player_ids:
            pipe.hget(keys.player(app, player_id), NAME)
        return [name.decode() if name else None for name in pipe.execute()]

    def set_name(self, owner: Owner, name: str) -> None:
        self._client.hset(keys.player(*owner), NAME, name)

    def erase_name(self, owner: Owner) -> None:
        self._client.hdel(keys.player(*owner), NAME)


def _sealed_in(record: bytes, idempotency_key: IdempotencyKey | None) -> str:
    body, sealed = record.decode().split()
    check_repeat(idempotency_key, body)
    return sealed
