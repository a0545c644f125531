"""Which tables have changed: each partition's short feed, and its lasting index of heads."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from service.log.commits import Head
from service.store import keys
from service.store.connection import Client

START = "0-0"
_BATCH = 1000


class Changes(NamedTuple):
    # The app of each table that has changed.
    tables: dict[str, str]
    position: str
    # The feed may not reach back to the reader's position, so `tables` may lack some.
    gap: bool
    more: bool


class Feeds:
    def __init__(self, client: Client) -> None:
        self._client = client

    def since(self, positions: Sequence[str]) -> dict[int, Changes]:
        """What each partition's feed holds past a position, for those with anything to tell."""
        pipe = self._client.pipeline(transaction=False)
        for partition, position in enumerate(positions):
            pipe.xrange(keys.feed(partition), position, count=_BATCH)
        found = {}
        for partition, entries in enumerate(pipe.execute()):
            first, last = (entries[i][0].decode() if entries else START for i in (0, -1))
            gap = first != positions[partition]
            if gap or len(entries) > 1:
                found[partition] = Changes(_tables(entries[1:]), last, gap, len(entries) == _BATCH)
        return found

    def wait(self, partition: int, position: str) -> Changes:
        """Block for a second at most, until the feed holds something past a position."""
        reply = self._client.xread({keys.feed(partition): position}, count=_BATCH, block=1000)
        entries = reply[0][1] if reply else []
        # A feed is trimmed only far behind its end, so a short batch has missed nothing.
        full = len(entries) == _BATCH
        return Changes(
            _tables(entries), entries[-1][0].decode() if entries else position, full, full
        )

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


def last_ids(client: Client, streams: Sequence[str]) -> list[str]:
    pipe = client.pipeline(transaction=False)
    for stream in streams:
        pipe.xrevrange(stream, count=1)
    return [entries[0][0].decode() if entries else START for entries in pipe.execute()]


def _tables(entries: list[tuple[bytes, dict[bytes, bytes]]]) -> dict[str, str]:
    return {fields[b"t"].decode(): fields[b"a"].decode() for _, fields in entries}


def order(position: str) -> tuple[int, ...]:
    return tuple(map(int, position.split("-")))
