"""Which tables have changed: each partition's short feed, and its lasting index of heads."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from service.log.commits import Head
from service.store import keys
from service.store.connection import Client, master_of, topology_of
from service.store.events.stream_ends import START, Entries, last_ids, order, read_from

_BATCH = 1000


class Changes(NamedTuple):
    """What one read of a partition's feed found."""

    # The app of each table that has changed.
    tables: dict[str, str]
    position: str
    # The feed may not reach back to the reader's position, so `tables` may lack some.
    gap: bool
    more: bool


class Feeds:
    """Reads each partition's feed of changes, and its index of heads."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def since(
        self, positions: Sequence[str], partitions: Sequence[int] = keys.PARTITIONS
    ) -> dict[int, Changes]:
        """What each partition's feed holds past a position, if it has changes or a gap."""
        asked = {keys.feed(partition): positions[partition] for partition in partitions}
        replies, found = read_from(self._client, asked, _BATCH), {}
        for partition, entries in zip(partitions, replies, strict=True):
            first, last = (entries[i][0].decode() if entries else START for i in (0, -1))
            gap = first != positions[partition]
            if gap or len(entries) > 1:
                found[partition] = Changes(_tables(entries[1:]), last, gap, len(entries) == _BATCH)
        return found

    def wait(self, partition: int, position: str) -> Changes:
        """Block for a second at most, until the feed holds something past a position."""
        return self._past(partition, position, block=1000)

    def _past(self, partition: int, position: str, block: int | None) -> Changes:
        feed = keys.feed(partition)
        pipe = master_of(self._client, feed).pipeline(transaction=False)
        pipe.xread({feed: position}, count=_BATCH, block=block).xrange(feed, position, position)
        reply, still_there = pipe.execute()
        entries = reply[0][1] if reply else []
        # Trimmed away, or lost in a failover along with events that listeners have seen.
        gap = not still_there and position != START
        last = entries[-1][0].decode() if entries else position
        return Changes(_tables(entries), last, gap, len(entries) == _BATCH)

    def oldest_after(self, positions: Sequence[str]) -> int | None:
        """When the oldest entry past these positions was made."""
        pipe = self._client.pipeline(transaction=False)
        for partition, position in enumerate(positions):
            pipe.xrange(keys.feed(partition), f"({position}", count=1)
        found = (order(entries[0][0].decode())[0] for entries in pipe.execute() if entries)
        return min(found, default=None)

    def ends(self, partitions: Sequence[int] = keys.PARTITIONS) -> list[str]:
        """The position of the last entry of each partition's feed."""
        return last_ids(self._client, [keys.feed(partition) for partition in partitions])

    def head(self, table_id: str) -> Head:
        head = self._client.hget(keys.heads(keys.partition_of(table_id)), table_id)
        return Head.parse(head.decode())

    def all_tables(self, partition: int) -> Iterator[dict[str, Head]]:
        """Every table of a partition with its head, in batches. One may come twice."""
        pairs = self._client.hscan_iter(keys.heads(partition), count=200)
        while batch := list(islice(pairs, 200)):
            yield {table_id.decode(): Head.parse(head.decode()) for table_id, head in batch}


def checkpoints(client: Client) -> list[str]:
    """How far each partition's feed has been projected."""
    names, pipe = list(map(keys.checkpoint, keys.PARTITIONS)), client.pipeline(transaction=False)
    if topology_of(client) == "cluster":
        for name in names:
            pipe.get(name)
        stored = pipe.execute()
    else:
        stored = client.mget(names)
    return [position.decode() if position else START for position in stored]


def _tables(entries: Entries) -> dict[str, str]:
    return {fields[b"t"].decode(): fields[b"a"].decode() for _, fields in entries}
