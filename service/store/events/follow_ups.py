"""The sweeper's queue: work that a write in one Redis slot leaves to be done in another.

The script that makes the write also queues its follow-up, so none is lost. A follow-up stays queued
until it is done.
"""

from collections.abc import Callable, Sequence
from typing import Any, cast

import msgspec

from service.log.decoding import decoder
from service.store import keys
from service.store.connection import Client
from service.store.events.batching import BatchedCommands
from service.store.events.queues import count_until, earliest

# How long a request may take between two writes, before the sweeper undoes or finishes its work.
GRACE_MILLIS = 10_000


class Departure(msgspec.Struct, frozen=True, array_like=True, tag="departure"):
    """These players left a wallet table, or a room's, in the commit that ends at `seq`."""

    app: str
    table_id: str
    seq: int
    room: str | None
    player_ids: tuple[str, ...]


class OpenDebit(msgspec.Struct, frozen=True, array_like=True, tag="debit"):
    """Chips left a wallet, and have not come back."""

    app: str
    player_id: str
    debit_id: str


class NewPlace(msgspec.Struct, frozen=True, array_like=True, tag="place"):
    """A place in a room was reserved, and its seat may not have been taken."""

    app: str
    room: str
    player_id: str
    place_id: str


class TokenEnded(msgspec.Struct, frozen=True, array_like=True, tag="token_ended"):
    """A player's token was ended, and their seats' tokens may not have been."""

    app: str
    player_id: str
    # Random, so that a request which finishes removes only its own follow-up.
    request_id: str


class Blocked(msgspec.Struct, frozen=True, array_like=True, tag="blocked"):
    """A player was blocked, by this change of their limits, and may still have seats."""

    app: str
    player_id: str
    change: int


class Renamed(msgspec.Struct, frozen=True, array_like=True, tag="renamed"):
    """A player has a new name, and their seats may not."""

    app: str
    player_id: str
    request_id: str


class SatDown(msgspec.Struct, frozen=True, array_like=True, tag="sat_down"):
    """A person took a seat. Their name is not here, where an erasure would not find it."""

    app: str
    table_id: str
    at: int
    player_id: str


class Played(msgspec.Struct, frozen=True, array_like=True, tag="played"):
    """A person won, lost or tied."""

    app: str
    table_id: str
    at: int
    player_id: str
    # If they are still at a wallet table: their sitting, the table's seq, and their chips.
    chips: tuple[int, int, int] | None


FollowUp = Departure | OpenDebit | NewPlace | TokenEnded | Blocked | Renamed | SatDown | Played
read_follow_up: Callable[[bytes], FollowUp] = decoder(cast(Any, FollowUp), "a follow-up")


def member(follow_up: FollowUp) -> bytes:
    return msgspec.json.encode(follow_up)


class FollowUps:
    """The queue of follow-ups: a sorted set in each partition, by the time that each is due."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._batched = BatchedCommands(client)

    def due(self, millis: int, partitions: Sequence[int]) -> list[tuple[int, bytes]]:
        """Partitions and members; the earliest 100 of each partition."""
        pipe = self._client.pipeline(transaction=False)
        for partition in partitions:
            pipe.zrangebyscore(keys.follow_ups(partition), 0, millis, 0, 100)
        found = zip(partitions, pipe.execute(), strict=True)
        return [(partition, each) for partition, members in found for each in members]

    def first(self, partitions: Sequence[int]) -> int | None:
        """When the earliest is due, if there is one."""
        return earliest(self._client, map(keys.follow_ups, partitions))

    def count_until(self, millis: int) -> int:
        return count_until(self._client, map(keys.follow_ups, keys.PARTITIONS), millis)

    def put_off(self, partition: int, queued: bytes, millis: int) -> None:
        self._batched("ZADD", keys.follow_ups(partition), "XX", millis, queued)

    def remove(self, partition: int, queued: bytes) -> None:
        self._batched("ZREM", keys.follow_ups(partition), queued)
