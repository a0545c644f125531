"""What the projector writes and the API reads. All of it can be made again from the streams."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec
from redis import WatchError

from service.log.commits import Commit
from service.projections.ledger import Ledger
from service.projections.lobby import Listing
from service.projections.projection import Progress, Projection
from service.projections.snapshots import Snapshot, decode_snapshot
from service.store import keys
from service.store.connection import Client
from service.store.feeds import START
from service.store.streams import APP, PAGE, TABLE_NAME, commits_of


class Listed(NamedTuple):
    """A table in the lobby. Places sort by the time of creation."""

    place: str
    snapshot: Snapshot
    name: str | None


class ReadModels:
    def __init__(self, client: Client) -> None:
        self._client = client

    def snapshot(self, table_id: str) -> Snapshot | None:
        raw = self._client.hget(keys.projected(table_id), "snapshot")
        return decode_snapshot(raw) if raw else None

    def ledger(self, table_id: str) -> Ledger:
        return _ledger(self._client.hget(keys.projected(table_id), "ledger"))

    def lobby(self, app: str, listing: Listing, before: str | None, count: int) -> list[Listed]:
        """The newest tables of a listing, across the partitions."""
        pipe = self._client.pipeline(transaction=False)
        for partition in keys.PARTITIONS:
            key = keys.lobby(partition, app, listing)
            pipe.zrevrangebylex(key, f"({before}" if before else "+", "-", 0, count)
        found = (place.decode() for places in pipe.execute() for place in places)
        places = sorted(found, reverse=True)[:count]
        for place in places:
            table_id = place.partition(".")[2]
            pipe.hget(keys.projected(table_id), "snapshot").hget(keys.beside(table_id), TABLE_NAME)
        replies = pipe.execute()
        return [
            Listed(place, decode_snapshot(raw), name.decode() if name else None)
            for place, raw, name in zip(places, replies[::2], replies[1::2], strict=True)
            if raw
        ]

    def checkpoints(self) -> list[str]:
        """How far each partition's feed has been projected."""
        pipe = self._client.pipeline(transaction=False)
        for partition in keys.PARTITIONS:
            pipe.get(keys.checkpoint(partition))
        return [position.decode() if position else START for position in pipe.execute()]

    def set_checkpoint(self, partition: int, position: str) -> None:
        self._client.set(keys.checkpoint(partition), position)

    def advance(
        self, table_ids: Sequence[str], fold: Callable[[str, Projection, list[Commit]], Progress]
    ) -> list[str]:
        """Fold the next commits of some tables of one partition; return those with more to fold.

        A table's snapshot is its checkpoint. It is watched, and written in one transaction with
        all that follows from it, so a crash or a second projector applies nothing twice.
        """
        with self._client.pipeline() as transaction:
            transaction.watch(*map(keys.projected, table_ids))
            tables = self._unfolded(table_ids)
            transaction.multi()
            for table_id, app, projection, commits in tables:
                if commits:
                    _write(transaction, app, fold(table_id, projection, commits))
            try:
                transaction.execute()
            except WatchError:
                return list(table_ids)
        return [table_id for table_id, _, _, commits in tables if len(commits) == PAGE]

    def _unfolded(
        self, table_ids: Sequence[str]
    ) -> list[tuple[str, str, Projection, list[Commit]]]:
        pipe = self._client.pipeline(transaction=False)
        for table_id in table_ids:
            pipe.hmget(keys.projected(table_id), "snapshot", "ledger")
        projections = [
            Projection(decode_snapshot(snapshot) if snapshot else None, _ledger(ledger))
            for snapshot, ledger in pipe.execute()
        ]
        for table_id, projection in zip(table_ids, projections, strict=True):
            pipe.hget(keys.beside(table_id), APP)
            pipe.xrange(keys.stream(table_id), projection.head.seq + 1, count=PAGE)
        replies = pipe.execute()
        apps, tails = [app.decode() for app in replies[::2]], map(commits_of, replies[1::2])
        return list(zip(table_ids, apps, projections, tails, strict=True))


def _ledger(raw: bytes | None) -> Ledger:
    return msgspec.json.decode(raw, type=Ledger) if raw else Ledger()


def _write(transaction: Client, app: str, progress: Progress) -> None:
    table = progress.snapshot.table
    partition, place = keys.partition_of(table.id), f"{table.created_at:013d}.{table.id}"
    fields = {"snapshot": progress.snapshot, "ledger": progress.ledger}
    encoded = {name: msgspec.json.encode(value) for name, value in fields.items()}
    transaction.hset(keys.projected(table.id), mapping=encoded)
    for listing in progress.listed:
        transaction.zadd(keys.lobby(partition, app, listing), {place: 0})
    for listing in progress.unlisted:
        transaction.zrem(keys.lobby(partition, app, listing), place)
