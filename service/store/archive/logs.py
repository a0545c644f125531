"""Reading archived logs. No block is used unless it has the digest that Redis holds for it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from service.log.blocks import Block, Index, read_block
from service.log.commits import Commit
from service.log.decoding import decoder
from service.settings import ArchivePlace
from service.store import keys
from service.store.archive.blob_store import ArchiveError, BlobStore, BlobStoreAway
from service.store.archive.bucket import Bucket
from service.store.archive.directory import Directory
from service.store.connection import Client
from service.store.progress import OnProgress, ignore

# About 25 MB.
CACHED_BLOCKS = 64


def file_name(table_id: str) -> str:
    return f"{table_id}.ndjson.gz"


class Archive:
    """The archived logs: their indexes in Redis, and their files in a directory or a bucket."""

    def __init__(
        self,
        client: Client,
        place: ArchivePlace | None = None,
        cached_blocks: int = 0,
        on_progress: OnProgress = ignore,
    ) -> None:
        """`on_progress` is called before each commit is handed out, with its number of events."""
        self.on_progress = on_progress
        self._client = client
        self._blob_store = _blob_store_at(place) if place else None
        self.commits_in = lru_cache(cached_blocks)(self._commits_in)

    @property
    def blob_store(self) -> BlobStore:
        if self._blob_store is None:
            raise BlobStoreAway("this process has no VINGTUN_ARCHIVE_URL")
        return self._blob_store

    def holds(self, table_id: str) -> bool:
        return bool(self._client.exists(keys.archived(table_id)))

    def log(self, table_id: str) -> "ArchivedLog | None":
        """A table's archived log, or None if it is not archived. It asks only Redis."""
        raw = self._client.get(keys.archived(table_id))
        try:
            return ArchivedLog(self, table_id, _read_index(raw)) if raw else None
        except msgspec.DecodeError:
            raise ArchiveError(f"Redis's index of {file_name(table_id)} is damaged.") from None

    def commits_at(self, places: Sequence[tuple[str, int]]) -> dict[tuple[str, int], Commit]:
        """The commit that holds each event.

        Leaves out tables that are not archived. It reads in order, so no block is fetched twice.
        """
        logs = {table_id: self.log(table_id) for table_id in {table_id for table_id, _ in places}}
        return {
            (table_id, seq): commit
            for table_id, seq in sorted(places)
            if (log := logs[table_id])
            for commit in log.commits(seq - 1, seq)
        }

    def fetch(self, table_id: str, block: Block, last: bool) -> bytes:
        name = file_name(table_id)
        # Asking for a byte too many shows whether anything was added to the file.
        packed = self.blob_store.read(name, block.offset, block.size + last)
        if packed is None:
            raise ArchiveError(f"The archive {name} is missing.")
        if not block.matches(packed):
            raise ArchiveError(f"The archive {name} is damaged, or is another log's.")
        return packed

    def _commits_in(self, table_id: str, block: Block, last: bool) -> list[Commit]:
        return read_block(self.fetch(table_id, block, last))


class ArchivedLog(NamedTuple):
    """One table's archived log, read a block at a time."""

    archive: Archive
    table_id: str
    contents: Index

    @property
    def last_seq(self) -> int:
        return self.contents.blocks[-1].last_seq

    def commits(self, after: int, until: int) -> Iterator[Commit]:
        """The commits that hold events `after` + 1 to `until`."""
        blocks = self.contents.blocks
        for block in blocks[bisect_left(blocks, after + 1, key=lambda it: it.last_seq) :]:
            if after >= until:
                return
            found = self.archive.commits_in(self.table_id, block, block is blocks[-1])
            start = bisect_left(found, after + 1, key=lambda commit: commit.head.seq)
            for commit in found[start:]:
                if commit.first_seq <= until:
                    self.archive.on_progress(len(commit.bodies))
                    yield commit
            after = block.last_seq

    def seq_before_round(self, number: int) -> int:
        """The seq of an event before the round opened, and less than a block before."""
        blocks = self.contents.blocks
        found = bisect_left(blocks, number, key=lambda block: block.last_round)
        return blocks[found - 1].last_seq if found else 0

    def check(self) -> None:
        """Raises unless the whole file can be read, as it is now."""
        for block in self.contents.blocks:
            self.archive.on_progress(1)
            self.archive.fetch(self.table_id, block, block is self.contents.blocks[-1])


_read_index = decoder(Index, "an archive's index")


def _blob_store_at(place: ArchivePlace) -> BlobStore:
    return Bucket(place.bucket, place.path) if place.bucket else Directory(Path(place.path))
