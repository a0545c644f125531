"""Giving the read models of tables from before a migration their slim form, while play goes on."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from service.books.expected import Expected
from service.books.rows import Row, Rows
from service.books.runner import ProjectionWriter
from service.books.snapshots import SlimSnapshot
from service.log.commits import EMPTY, Head
from service.store import keys
from service.store.archive.blob_store import BlobStoreAway
from service.store.connection import StoreError
from service.store.events.feeds import Feeds
from service.store.events.streams import Streams

# A closed table with no more sittings than this would gain nothing, and most tables are such.
FEW_SITTINGS = 50
# The rows that differ between the two forms, and that are written only once.
_OF_THE_PAST = ("milestones", "bookmarks", "absentees")


class Slimmed(NamedTuple):
    table_id: str
    fault: str | None


class Slimmer:
    def __init__(self, store: ProjectionWriter, streams: Streams, feeds: Feeds) -> None:
        self._store = store
        self._streams = streams
        self._feeds = feeds

    def run(self) -> Iterator[Slimmed]:
        """Convert each table that would gain. One that fails holds up no other."""
        batches = (batch for n in keys.PARTITIONS for batch in self._feeds.all_tables(n))
        for table_id in (it for batch in batches for it in batch):
            try:
                if self._is_due(table_id):
                    while not self._convert(Expected(self._streams, table_id, slim=True)):
                        pass
                    yield Slimmed(table_id, None)
            except (StoreError, BlobStoreAway):
                raise
            except Exception as error:
                yield Slimmed(table_id, f"Its log cannot be read: {error}")

    def _is_due(self, table_id: str) -> bool:
        snapshot = self._store.snapshot(table_id)
        if snapshot is None or isinstance(snapshot, SlimSnapshot):
            return False
        would_gain = not snapshot.table.closed or snapshot.table.sittings > FEW_SITTINGS
        # It may have closed since a run that was interrupted.
        return would_gain or self._store.has_slim_past(table_id)

    def _convert(self, expected: Expected) -> bool:
        """False if the table was archived meanwhile.

        Either form of any row gives the right answers, so this may stop anywhere. The snapshot goes
        last, and the projector then carries on in its form.
        """
        own = keys.projected(expected.table_id)
        expected.reach(self._projected_head(expected.table_id))
        self._store.write(_of_kinds(_OF_THE_PAST, expected.rows, expected))
        unwritten = {row for row in expected.rows if row.key == own}

        # This has to end before the projector's next write, so it looks only at what is new.
        def the_rest() -> Rows:
            head = self._projected_head(expected.table_id)
            unwritten.update(expected.fold_to(head.seq))
            expected.reach(head)
            rows = _of_kinds((*_OF_THE_PAST, "table"), unwritten, expected)
            return {} if expected.outdated() else rows

        while not self._store.write_watching([own], the_rest):
            pass
        return not expected.outdated()

    def _projected_head(self, table_id: str) -> Head:
        """How far to convert. Any further, and the projector would skip the other rows."""
        snapshot = self._store.snapshot(table_id)
        return snapshot.head if snapshot else EMPTY


def _of_kinds(kinds: tuple[str, ...], rows: Iterable[Row], expected: Expected) -> Rows:
    return {row: expected.rows[row] for row in rows if row.kind in kinds}
