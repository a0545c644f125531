"""The read models that one table should have, worked out from its log alone."""

from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from service.books.archived_rows import archived_rows
from service.books.daily import Figures, Tally
from service.books.projection import Projection
from service.books.rows import Row, Rows, rows_of
from service.books.tallies import Home, tally_rows
from service.log.commits import Commit, Head
from service.rules.state import Table
from service.store.events.streams import APP, PAGE, ROOM, Streams


class Expected:
    """The rows that a table's log gives, as far as it has been folded."""

    def __init__(self, streams: Streams, table_id: str, slim: bool) -> None:
        self._streams = streams
        self.table_id = table_id
        self.slim = slim
        self._projection = Projection.new(table_id, slim)
        self._tally, self.days = Tally(), dict[str, Figures]()
        app, room = streams.metadata(table_id, [APP, ROOM])
        assert app is not None
        self.app, self._room = app, room or ""
        self._archived = streams.archive.holds(table_id)
        self.rows: Rows = {}

    def outdated(self) -> bool:
        """Whether the table has been archived meanwhile, and so should have other rows."""
        return self._streams.archive.holds(self.table_id) != self._archived

    def fold_to(self, seq: int) -> set[Row]:
        """Fold the log up to `seq`, and return the rows that this touched."""
        projection, touched = self._projection, set[Row]()
        commits = self._streams.commits(projection.table_id, projection.head.seq, seq)
        while page := list(islice(commits, PAGE)):
            rows = rows_of(self.app, projection, projection.advance(page))
            self.days |= self._tally.advance(page)
            self.rows.update(rows)
            touched.update(rows)
        return touched

    def reach(self, head: Head) -> Table:
        """Fold the log to its head, or raise.

        Rows may be all that is left of a log that was cut short, and must not be lost.
        """
        unread_archive = self._archived and not self._projection.snapshot
        if unread_archive and (log := self._streams.archive.log(self.table_id)):
            commits = self._tallied(log.commits(0, log.last_seq))
            self.rows = archived_rows(self.app, self._projection, commits)
            # It may have closed since `head` was read.
            head = self._projection.head if head.seq < log.last_seq else head
        else:
            self.fold_to(head.seq)
        snapshot = self._projection.snapshot
        if snapshot is None or snapshot.head != head:
            raise ValueError(f"it does not lead to its head, event {head.seq}")
        return snapshot.table

    def tally_rows(self) -> Rows:
        """Its rows in the second set of read models. Days with no figures have none."""
        assert self._projection.snapshot is not None
        table, home = self._projection.snapshot.table, Home(self.app, self._room)
        rows = tally_rows(home, table, replace(self._tally), self.days)
        return {row: value for row, value in rows.items() if value is not None}

    def _tallied(self, commits: Iterable[Commit]) -> Iterator[Commit]:
        rest = iter(commits)
        while page := list(islice(rest, PAGE)):
            self.days |= self._tally.advance(page)
            yield from page
