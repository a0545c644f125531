"""Which closed tables are still in Redis, and giving up the copy of one that is archived."""

import heapq
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import compress, islice

import msgspec

from service.books.model import TABLE
from service.books.models.closed import CLOSED
from service.books.rows import Rows
from service.books.writing import ScriptKeys, new_version, script_that_writes_rows
from service.log.commits import Head
from service.store import keys
from service.store.archive.blob_store import ArchiveError
from service.store.archive.logs import ArchivedLog
from service.store.connection import Client, master_of
from service.store.events.streams import APP_FEED_MILLIS
from service.store.memory import fullness
from service.store.ranges import members_between, sortable

_EVICT = script_that_writes_rows(
    files(__package__).joinpath("evict.lua").read_bytes(), b"allow-oom"
)
_PAGE = 200


class Eviction:
    """Redis's side of archiving. All of it works while Redis is at `maxmemory`."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._evict = client.register_script(_EVICT)

    def closed_between(
        self, after: int, until: int, partitions: Iterable[int] = keys.PARTITIONS
    ) -> Iterator[str]:
        """The tables that closed after one time and by another, oldest first."""
        low, high = sortable(after + 1), sortable(until + 1)
        each = (members_between(self._client, CLOSED.key(it), low, high) for it in partitions)
        return (member.partition(".")[2] for member in heapq.merge(*each))

    def fuller_than(self, share: float, partitions: Iterable[int] = keys.PARTITIONS) -> list[int]:
        """The partitions whose server has used more than this share of its memory."""
        holders = {it: master_of(self._client, CLOSED.key(it)) for it in partitions}
        full = {master for master in set(holders.values()) if fullness(master) > share}
        return [partition for partition, master in holders.items() if master in full]

    def evicted(self) -> Iterator[str]:
        """Archived tables, in no order."""
        for partition in keys.PARTITIONS:
            heads = self._client.hscan_iter(keys.heads(partition), count=_PAGE)
            while page := [table_id.decode() for table_id, _ in islice(heads, _PAGE)]:
                pipe = self._client.pipeline(transaction=False)
                for table_id in page:
                    pipe.exists(keys.archived(table_id))
                yield from compress(page, pipe.execute())

    def evict(self, log: ArchivedLog, head: Head, app: str, rows: Rows, now: int) -> None:
        """Replace a table's stream by its archive's index, unless another archiver was first."""
        table_id, partition = log.table_id, keys.partition_of(log.table_id)
        names = ScriptKeys(
            keys.archived(table_id),
            keys.stream(table_id),
            keys.metadata(table_id),
            keys.heads(partition),
            keys.app_feed(partition, app),
            TABLE.key_of(table_id),
        )
        commands = msgspec.msgpack.encode(names.commands(rows))
        values = (table_id, str(head), msgspec.json.encode(log.contents), now - APP_FEED_MILLIS)
        if not self._evict(names.names, (*values, new_version(), commands)):
            raise ArchiveError("Its log changed meanwhile, as it can in a failover.")
