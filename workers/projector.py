"""Folds the streams into the read models. Any number of these may run."""

import time
from collections.abc import Sequence

from service import clock
from service.books.reading import ReadModels
from service.books.runner import Runner
from service.books.segments import Segments
from service.settings import ArchivePlace
from service.store.archive.logs import Archive
from service.store.connection import Client
from service.store.events.feeds import Changes, Feeds
from service.store.keys import PARTITIONS
from workers.together import together

# Resting lets a busy table's commits gather, so that its snapshot is written once for several.
REST_SECONDS = 0.2
# A busy projector rests longer, so long as no commit is likely to wait more than this.
_LAG_SECONDS = 0.8
_RETRY_SECONDS = 2


class Projector:
    """Follows each partition's feed, and has the runner fold the tables that it names."""

    def __init__(self, client: Client, place: ArchivePlace | None = None) -> None:
        archive = Archive(client, place)
        self._runner = Runner(client, archive)
        self._feeds = Feeds(client)
        self._read_models = ReadModels(client, Segments(client, archive))
        self._next_retry = 0.0

    def step(self, partitions: Sequence[int] = PARTITIONS) -> float:
        began = time.monotonic()
        changed = self._feeds.since(self._read_models.checkpoints(), partitions)
        together(self._follow, changed.items())
        if began >= self._next_retry:
            self._runner.retry_stalled(partitions)
            self._next_retry = time.monotonic() + _RETRY_SECONDS
        if any(changes.more for changes in changed.values()):
            return 0
        # A commit that just misses a step waits out that step, the rest, and the next step.
        steps = 2 * (time.monotonic() - began)
        return max(REST_SECONDS, min(2 * steps, _LAG_SECONDS - steps))

    def next_due(self, partitions: Sequence[int]) -> int:
        """With no news it still retries stalled tables, and notices a checkpoint that is lost."""
        return clock.now() + _RETRY_SECONDS * 1000

    def _follow(self, partition: int, changes: Changes) -> None:
        batches = self._feeds.all_tables(partition) if changes.gap else [changes.tables]
        for batch in batches:
            self._runner.project(list(batch))
        # Only now: a crash before this line means looking at these tables again, which is harmless.
        self._runner.set_checkpoint(partition, changes.position)
