"""Working off the backlog: tallying what was projected without its tally, from log or archive."""

import logging
from collections.abc import Iterator, Sequence

from service.books.daily import Tally
from service.books.reading import ReadModels
from service.books.rows import Rows, write_if_unchanged
from service.books.tallies import Tallies, backlog_row, tally_rows
from service.store import keys
from service.store.archive.blob_store import BlobStoreAway
from service.store.connection import Client, StoreError
from service.store.events.streams import Streams

log = logging.getLogger(__name__)

_EVENTS_AT_ONCE = 2500


class _NotYet(Exception):
    """The table's first read models must be put right before its tally can follow them."""


class Backlog:
    def __init__(self, client: Client, streams: Streams, read_models: ReadModels) -> None:
        self._client = client
        self._streams = streams
        self._read_models = read_models
        self._tallies = Tallies(client)
        self._warned: set[str] = set()

    def work(self, partitions: Sequence[int]) -> Iterator[str]:
        """Go once through the backlog, and yield a table's id after each short piece of work.

        A table that cannot be tallied stays in it, and holds up no other.
        """
        archives_away = False
        for table_id in (it for n in partitions for it in self._tallies.backlog(n)):
            try:
                # A store that is away may take seconds to say so, each time.
                if not (archives_away and self._streams.archive.holds(table_id)):
                    while not self._level(table_id):
                        yield table_id
            except StoreError:
                raise
            except Exception as error:
                archives_away |= isinstance(error, BlobStoreAway)
                if table_id not in self._warned:
                    self._warned.add(table_id)
                    log.warning("The daily report waits for table %s. %s", table_id, error)
            yield table_id

    def _level(self, table_id: str) -> bool:
        """Bring a tally some way toward its table's snapshot. True once it is there."""
        partition, level = keys.partition_of(table_id), False

        def fold() -> Rows:
            nonlocal level
            home, tally = self._tallies.home_and_tally(table_id)
            snapshot = self._read_models.snapshot(table_id)
            if snapshot is None or self._read_models.is_broken(home.app, table_id):
                raise _NotYet("It could not be projected.")
            if tally.head.seq >= snapshot.head.seq and tally.head != snapshot.head:
                tally = Tally(listed_as=tally.listed_as)
            until = min(tally.head.seq + _EVENTS_AT_ONCE, snapshot.head.seq)
            days = tally.advance(self._streams.commits(table_id, tally.head.seq, until))
            level = tally.head == snapshot.head
            if not level and not until <= tally.head.seq < snapshot.head.seq:
                raise _NotYet("Its log does not lead to its snapshot. Run `vingtun rebuild`.")
            rows = tally_rows(home, snapshot.table, tally, days)
            if level:
                rows[backlog_row(home.app, table_id)] = None
            return self._tallies.with_totals(partition, rows)

        watched = [keys.projected(table_id), keys.tally_guard(partition)]
        return write_if_unchanged(self._client, watched, fold) and level
