"""Which tables have changed: each partition's short feed, and its lasting index of heads."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from service.log.commits import Head
from service.store import keys
from service.store.connection import Client, StoreError, master_of, topology_of
from service.store.events.stream_ends import (
    START,
    WAIT_MILLIS,
    Entries,
    just_before,
    last_ids,
    order,
    read_from,
)
from service.store.round_trips import pack_command, round_trip

_BATCH = 1000


class Changes(NamedTuple):
    """What one read of a partition's feed found."""

    # The app of each table that has changed.
    tables: dict[str, str]
    position: str
    # The feed may not reach back to the reader's position, so `tables` may lack some.
    gap: bool
    more: bool


class Entry(NamedTuple):
    """One commit, as a feed names it."""

    position: str
    table_id: str
    app: str
    # The last digits of its hash, by which a process knows a commit that it has already.
    hash_end: str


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

    def read_together(self, partition: int) -> Sequence[int]:
        """The partitions that one `wait` can cover with this one. A cluster allows no others."""
        return (partition,) if topology_of(self._client) == "cluster" else keys.PARTITIONS

    def wait(self, positions: Mapping[int, str]) -> dict[int, list[Entry] | None]:
        """Block briefly until some feeds hold entries past their positions, and give those.

        None is for a feed that no longer has the entry at its position: it was trimmed, or lost in
        a failover along with events that listeners have seen.
        """
        feeds, after = [keys.feed(it).encode() for it in positions], positions.values()
        reads = (
            ("XREAD", "COUNT", _BATCH, "BLOCK", WAIT_MILLIS, "STREAMS", *feeds, *after),
            ("XREAD", "COUNT", 1, "STREAMS", *feeds, *map(just_before, after)),
        )
        master = master_of(self._client, feeds[0].decode())
        news, firsts = map(_by_stream, round_trip(master, [pack_command(it) for it in reads]))
        found: dict[int, list[Entry] | None] = {}
        for (partition, position), feed in zip(positions.items(), feeds, strict=True):
            first = firsts[feed][0][0].decode() if feed in firsts else START
            if position not in (START, first):
                found[partition] = None
            elif feed in news:
                found[partition] = [
                    Entry(at.decode(), table_id.decode(), app.decode(), hash_end.decode())
                    for at, (_, table_id, _, app, _, hash_end) in news[feed]
                ]
        return found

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


def _by_stream(reply: Any) -> dict[bytes, list[Any]]:
    if isinstance(reply, StoreError):
        raise reply
    return dict(reply or ())


def _tables(entries: Entries) -> dict[str, str]:
    return {fields[b"t"].decode(): fields[b"a"].decode() for _, fields in entries}
