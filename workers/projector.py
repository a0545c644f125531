"""Folds the streams into the read models. Any number of these may run."""

import time
from collections.abc import Iterator, Sequence
from itertools import islice

from service.books.backlog import Backlog
from service.books.reading import ReadModels
from service.books.runner import ProjectionWriter
from service.books.segments import Segments
from service.books.stalled import Deferred
from service.books.tallies import Tallies
from service.settings import ArchivePlace
from service.store.archive.logs import Archive
from service.store.connection import Client
from service.store.events.feeds import Changes, Feeds, order
from service.store.events.streams import Streams
from service.store.keys import PARTITIONS, partition_of
from workers.together import together

# Resting lets a busy table's commits gather, so that its snapshot is written once for several.
REST_SECONDS = 0.2
# A busy projector rests longer, so long as no commit is likely to wait more than this.
_LAG_SECONDS = 0.8
_RETRY_SECONDS = 2
# Pieces of the backlog for each step: few, so that live tables do not wait for old ones.
_BACKLOG_PIECES = 20


class Projector:
    def __init__(self, client: Client, place: ArchivePlace | None = None) -> None:
        archive = Archive(client, place)
        self._deferred = Deferred(client)
        self._next_retry = 0.0
        self._feeds = Feeds(client)
        self._read_models = ReadModels(client, Segments(client, archive))
        self._store = ProjectionWriter(client, archive)
        self._tallies = Tallies(client)
        self._backlog = Backlog(client, Streams(client, archive), self._read_models)
        self._backlog_due = False
        self._backlog_work: Iterator[str] | None = None

    def step(self, partitions: Sequence[int] = PARTITIONS) -> float:
        began = time.monotonic()
        # The first release moves only the first checkpoint.
        both = zip(self._read_models.checkpoints(), self._tallies.checkpoints(), strict=True)
        changed = self._feeds.since([min(pair, key=order) for pair in both], partitions)
        together(self._follow, changed.items())
        if began >= self._next_retry:
            self._retry_deferred(partitions)
            self._next_retry = time.monotonic() + _RETRY_SECONDS
            self._backlog_due = True
        if self._work_on_backlog(partitions) or any(changes.more for changes in changed.values()):
            return 0
        # A commit that just misses a step waits out that step, the rest, and the next step.
        steps = 2 * (time.monotonic() - began)
        return max(REST_SECONDS, min(2 * steps, _LAG_SECONDS - steps))

    def _follow(self, partition: int, changes: Changes) -> None:
        batches = self._feeds.all_tables(partition) if changes.gap else [changes.tables]
        for batch in batches:
            self._project(list(batch))
        # Only now: a crash before this line means looking at these tables again, which is harmless.
        self._store.set_checkpoints(partition, changes.position)

    def _work_on_backlog(self, partitions: Sequence[int]) -> bool:
        """Do a little of it, and say whether there may be more to do now."""
        if self._backlog_due and not self._backlog_work:
            self._backlog_due = False
            if self._tallies.first_in_backlog(None):
                self._backlog_work = self._backlog.work(partitions)
        if len(list(islice(self._backlog_work or (), _BACKLOG_PIECES))) < _BACKLOG_PIECES:
            self._backlog_work = None
        return bool(self._backlog_work)

    def _retry_deferred(self, partitions: Sequence[int]) -> None:
        for deferral in self._deferred.all():
            ours = partition_of(deferral.table_id) in partitions
            if ours and not self._project([deferral.table_id]):
                self._deferred.remove(deferral)
                # Another projector may have deferred a newer commit just before that.
                self._project([deferral.table_id])

    def _project(self, table_ids: Sequence[str]) -> set[str]:
        """Fold these tables to their ends, and give those that had to be deferred."""
        deferred: set[str] = set()
        while table_ids:
            table_ids, waiting, untallied = self._store.advance(table_ids)
            deferred |= waiting
            self._backlog_due |= bool(untallied)
        return deferred
