"""Which tables have changed: each partition's short feed, and its lasting index of heads."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from service.store import keys
from service.store.connection import Client

START = "0-0"
_BATCH = 1000


class Changes(NamedTuple):
    tables: list[str]
    position: str
    # The feed no longer reaches back to the reader's position, so `tables` may lack some.
    gap: bool
    more: bool


class Feeds:
    def __init__(self, client: Client) -> None:
        self._client = client

    def since(self, positions: Mapping[int, str]) -> dict[int, Changes]:
        """What each partition's feed holds past a position, for those with anything to tell."""
        pipe = self._client.pipeline(transaction=False)
        for partition, position in positions.items():
            pipe.xrange(keys.feed(partition), position, count=_BATCH)
        found = {}
        for (partition, position), entries in zip(positions.items(), pipe.execute(), strict=True):
            gap = (entries[0][0].decode() if entries else START) != position
            if gap or len(entries) > 1:
                tables = dict.fromkeys(fields[b"t"].decode() for _, fields in entries[1:])
                last = entries[-1][0].decode() if entries else START
                found[partition] = Changes(list(tables), last, gap, len(entries) == _BATCH)
        return found

    def ends(self) -> list[str]:
        """The position of the last entry of each partition's feed."""
        pipe = self._client.pipeline(transaction=False)
        for partition in keys.PARTITIONS:
            pipe.xrevrange(keys.feed(partition), count=1)
        return [entries[0][0].decode() if entries else START for entries in pipe.execute()]

    def all_tables(self, partition: int) -> Iterator[list[str]]:
        """Every table of a partition, in batches."""
        ids = (key.decode() for key, _ in self._client.hscan_iter(keys.heads(partition), count=200))
        while batch := list(islice(ids, 200)):
            yield batch


def order(position: str) -> tuple[int, ...]:
    return tuple(map(int, position.split("-")))
