"""Moving closed tables out of Redis: after some days, or sooner if it is nearly full.

Redis changes only in the last step, and a file is never replaced. So a run may stop anywhere, and
any number may go on at once.
"""

import tempfile
from collections.abc import Container, Iterator
from itertools import chain, islice
from typing import NamedTuple

from service import clock
from service.audit.verify import verify
from service.books.model import Home
from service.books.projection import Projection
from service.jobs.eviction import Eviction
from service.log.blocks import write_blocks
from service.log.commits import Head
from service.store import keys
from service.store.archive.blob_store import ArchiveError, BlobStoreAway, lacks_earlier_archives
from service.store.archive.logs import ArchivedLog, file_name
from service.store.connection import StoreError
from service.store.events.feeds import Feeds
from service.store.events.streams import APP, DAY_MILLIS, ROOM, Streams

# Several, so that one lost file does not stop all archiving.
_EARLIER_FILES_TRIED = 20
# Shares of Redis's memory. Both are under that at which /readyz warns, so that a warning means that
# archiving has not been enough.
_CROWDED = 0.7
_ROOMY = 0.6


class ArchiveResult(NamedTuple):
    """What became of one table."""

    table_id: str
    detail: str
    archived: bool


class Archiver:
    """Chooses the tables to archive, and moves them."""

    def __init__(self, store: Eviction, streams: Streams, feeds: Feeds) -> None:
        """The archive of `streams` must cache nothing, or reading back would prove nothing."""
        self._store = store
        self._streams = streams
        self._archive = streams.archive
        self._feeds = feeds
        self._made_private = False

    def crowded(self) -> bool:
        """Whether Redis is so full that tables are due before their time."""
        return bool(self._store.fuller_than(_CROWDED))

    def due(self, days: int, skip: Container[str] = ()) -> Iterator[str]:
        """The tables to archive, oldest first.

        Those closed for so many days, and then younger ones for as long as Redis lacks room.
        """
        now = clock.now()
        old = now - days * DAY_MILLIS
        tables = chain(self._store.closed_between(-1, old), self._to_make_room(old, now))
        return (table_id for table_id in tables if table_id not in skip)

    def _to_make_room(self, after: int, until: int) -> Iterator[str]:
        crowded = self._store.fuller_than(_CROWDED)
        for table_id in self._store.closed_between(after, until, crowded):
            if not (crowded := self._store.fuller_than(_ROOMY, crowded)):
                return
            if keys.partition_of(table_id) in crowded:
                yield table_id

    def run(self, days: int, skip: Container[str] = ()) -> Iterator[ArchiveResult]:
        """Archive the tables that are due.

        A table that fails holds up no other. Raises if Redis or the archive store is away.
        """
        if not self._made_private:
            self._archive.blob_store.make_private()
            self._made_private = True
        for count, table_id in enumerate(self.due(days, skip)):
            if not count:
                self._require_the_same_store()
            try:
                if not self._archive.holds(table_id):
                    yield ArchiveResult(table_id, self._move(table_id), True)
            except (StoreError, BlobStoreAway):
                raise
            except Exception as error:
                yield ArchiveResult(table_id, f"It stays in Redis. {error}", False)

    def _require_the_same_store(self) -> None:
        """Refuse a store that lacks the earlier archives.

        A mistyped URL, or a bare mount point, would pass the read back and get the only copy.
        """
        earlier = [file_name(it) for it in islice(self._store.evicted(), _EARLIER_FILES_TRIED)]
        if earlier and all(self._archive.blob_store.read(name, 0, 1) is None for name in earlier):
            raise lacks_earlier_archives(earlier[0])

    def _move(self, table_id: str) -> str:
        head = self._feeds.head(table_id)
        app, room = self._streams.metadata(table_id, [APP, ROOM])
        assert app is not None
        log = self._write(table_id, head)
        _read_back(log, head)
        rows = Projection(table_id, Home(app, room or "")).archived(log.commits(0, head.seq))
        self._store.evict(log, head, app, rows, clock.now())
        return f"Archived {head.seq:,} events in {log.contents.size:,} bytes."

    def _write(self, table_id: str, head: Head) -> ArchivedLog:
        with tempfile.TemporaryFile() as file:
            index = write_blocks(table_id, self._streams.commits(table_id, 0, head.seq), head, file)
            file.seek(0)
            self._archive.blob_store.add(file_name(table_id), file)
        return ArchivedLog(self._archive, table_id, index)


def _read_back(log: ArchivedLog, head: Head) -> None:
    """Verify a new archive, by the path that every later reader takes."""
    lines = (line.json for it in log.commits(0, head.seq) for line in it.lines(log.table_id))
    try:
        report = verify(lines, [head])
    except BlobStoreAway:
        raise
    except ArchiveError as error:
        advice = (
            "No file is ever replaced: move any of that name away, and try again. Keep it, since "
            "after a restore of Redis it is the only record of the play that was lost."
        )
        raise ArchiveError(f"{error} {advice}") from None
    if report.verdict != "sound":
        raise ArchiveError(f"Its log is {report.verdict}. {report.summary}")
