"""Working the read models out again from the logs, to compare them or to put them right.

Rows are corrected in place while the projector runs, so a reader never finds a sound one missing.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from service.books.books import Books
from service.books.expected import Expected
from service.books.retallying import TallyReconciler
from service.books.rows import Row, Rows
from service.books.runner import ProjectionWriter
from service.books.tallies import Tallies, read_tally, tally_row
from service.log.commits import Head
from service.rules.refusals import NeedsNewerRelease
from service.store import keys
from service.store.archive.blob_store import BlobStoreAway
from service.store.connection import StoreError
from service.store.events.feeds import Feeds
from service.store.events.streams import Streams

# How long a running projector is given to reach the heads, so that its lag is no difference.
PATIENCE_SECONDS = 5.0

_NAMES = {
    "table": "snapshot and ledger",
    "lobby": "lobby",
    "milestones": "past snapshots",
    "rounds": "index of rounds",
    "table_postings": "table's entries",
    "app_postings": "app's entries",
    "player_postings": "statements",
    "absentees": "list of those who have left",
    "closed": "list of tables to archive",
    "bookmarks": "past snapshots",
    "table_stretches": "table's entries",
    "app_stretches": "app's entries",
    "player_stretches": "statements",
    "room_lobby": "lobby",
    **dict.fromkeys(("tallies", "backlog", "guard", "table_days", "days"), "daily report"),
}

# The wrong totals of each partition and day that one audit has looked at. Many tables share them.
CheckedDays = dict[tuple[int, str], Rows]


class Comparison(NamedTuple):
    """How one table's read models differ from its log.

    `table_id` is empty for rows of no table. `unread` if its log cannot be folded, and `broken` if
    that is the log's fault.
    """

    table_id: str
    differences: list[str]
    unread: bool = False
    broken: bool = False


class Reconciler:
    def __init__(
        self,
        store: ProjectionWriter,
        tallies: Tallies,
        streams: Streams,
        feeds: Feeds,
        books: Books,
    ) -> None:
        self._store = store
        self._tallies = tallies
        self._retallying = TallyReconciler(store, tallies)
        self._streams = streams
        self._feeds = feeds
        self._books = books

    def everything(self, *, repair: bool) -> Iterator[Comparison]:
        """Compare every table, and correct it if asked. Holds one partition's rows at a time."""
        ends = self._feeds.ends()
        heads = [_merged(self._feeds.all_tables(partition)) for partition in keys.PARTITIONS]
        self._books.tallied(None, PATIENCE_SECONDS)
        for partition in keys.PARTITIONS:
            yield from self._partition(partition, heads[partition], repair)
            if repair:
                # Setting it back does no harm, and with no projector running it is all there is.
                self._store.set_checkpoints(partition, ends[partition])
        if repair:
            self._store.mark_rebuilding(False)
        elif self._books.rebuilding():
            yield Comparison("", ["A rebuild was left unfinished."])

    def differences(self, table_id: str, head: Head, checked: CheckedDays) -> list[str]:
        """How one table's read models differ from its log.

        Only `everything` finds extra rows in keys, or at times, where the table has none.
        """
        expected = self._expected(table_id)
        table = expected.reach(head)
        stored = self._store.rows_near(table_id, expected.rows, table.created_at, table.at)
        wrong = self._compare(expected, head, stored, repair=False)
        # Asked before and after, as it may fall behind or catch up during the comparison.
        lagged = self._tally_lags(expected.app, table_id, head)
        of_tally = {} if lagged else self._compare_tally(expected, head, {}, repair=False)
        if of_tally and not self._tally_lags(expected.app, table_id, head):
            wrong |= of_tally
        partition = keys.partition_of(table_id)
        for day in expected.days:
            if (partition, day) not in checked:
                checked[partition, day] = self._retallying.day(partition, expected.app, day, False)
            wrong |= checked[partition, day]
        return _in_words(wrong)

    def _expected(self, table_id: str) -> Expected:
        return Expected(self._streams, table_id, self._store.is_slim(table_id))

    def _tally_lags(self, app: str, table_id: str, head: Head) -> bool:
        """Whether the first release has projected commits that are still to be tallied."""
        target = self._target(table_id, head)
        [(_, raw)] = self._store.look_up([tally_row(table_id)])
        return head.seq <= read_tally(raw).head.seq < target or self._tallies.awaited(app, table_id)

    def _partition(
        self, partition: int, heads: dict[str, Head], repair: bool
    ) -> Iterator[Comparison]:
        stored, tallied = self._store.all_rows(partition), self._store.all_tally_rows(partition)
        # A table made since the heads were read has rows, and is no stray.
        tables = _merged(self._feeds.all_tables(partition))
        strays: Rows = {
            row: None
            for it in (stored, tallied)
            for owner in it.keys() - tables
            for row in it[owner]
        }
        if strays:
            self._write(strays, repair)
            yield Comparison("", _in_words(strays))
        for table_id, head in heads.items():
            expected = self._expected(table_id)
            outcome = self._table(expected, head, stored[table_id], tallied[table_id], repair)
            if repair:
                self._store.mark_broken(expected.app, table_id, outcome.broken)
                if outcome.unread:
                    self._retallying.put_off(expected.app, table_id)
            yield outcome
        if totals := self._retallying.all_days(partition, repair):
            yield Comparison("", _in_words(totals))

    def _table(
        self, expected: Expected, head: Head, stored: Rows, tallied: Rows, repair: bool
    ) -> Comparison:
        try:
            expected.reach(head)
            wrong = self._compare(expected, head, stored, repair)
            if tallied != expected.tally_rows():
                wrong |= self._compare_tally(expected, head, tallied, repair)
            return Comparison(expected.table_id, _in_words(wrong))
        except (StoreError, BlobStoreAway):
            raise
        except NeedsNewerRelease as error:
            if repair:
                # The checkpoint is about to be moved past it.
                self._store.defer(expected.app, expected.table_id, error)
            return Comparison(expected.table_id, [str(error)], unread=True)
        except Exception as error:
            return Comparison(
                expected.table_id, [f"Its log cannot be read: {error}"], unread=True, broken=True
            )

    def _compare(self, expected: Expected, head: Head, stored: Rows, repair: bool) -> Rows:
        wrong = self._correct(expected, head, stored, repair)
        if not expected.outdated() and expected.slim == self._store.is_slim(expected.table_id):
            return wrong
        afresh = self._expected(expected.table_id)
        afresh.reach(head)
        # Whatever was just written is now suspect too.
        return self._compare(afresh, head, stored | wrong, repair)

    def _compare_tally(self, expected: Expected, head: Head, stored: Rows, repair: bool) -> Rows:
        def as_of_snapshot() -> Rows:
            expected.fold_to(self._target(expected.table_id, head))
            return expected.tally_rows()

        return self._retallying.table(expected.table_id, as_of_snapshot, stored, repair)

    def _correct(self, expected: Expected, head: Head, stored: Rows, repair: bool) -> Rows:
        table_id = expected.table_id
        expected.fold_to(self._target(table_id, head))
        suspects = {r for r in (*expected.rows, *stored) if expected.rows.get(r) != stored.get(r)}
        settled = self._wrong((row for row in suspects if not row.changes), expected)
        if expected.outdated():
            return {}
        self._write(settled, repair)
        changing = {row for row in suspects if row.changes}
        found: Rows = {}

        # The projector may have moved on, so what it can change is settled under its own guard.
        def last_look() -> Rows:
            nonlocal found
            changing.update(expected.fold_to(self._target(table_id, head)))
            found = self._wrong(changing, expected)
            if found and repair:
                self._store.mark_rebuilding(True)
            return found if repair else {}

        while not self._store.write_watching([keys.projected(table_id)], last_look):
            pass
        return settled | found

    def _target(self, table_id: str, head: Head) -> int:
        snapshot = self._store.snapshot(table_id)
        return max(head.seq, snapshot.head.seq) if snapshot else head.seq

    def _wrong(self, rows: Iterable[Row], expected: Expected) -> Rows:
        pairs = ((row, value, expected.rows.get(row)) for row, value in self._store.look_up(rows))
        return {row: proper for row, value, proper in pairs if value != proper}

    def _write(self, rows: Rows, repair: bool) -> None:
        if rows and repair:
            # From the first fault until the end, the app-wide books are known not to be whole.
            self._store.mark_rebuilding(True)
            self._store.write(rows)


def _merged(batches: Iterable[dict[str, Head]]) -> dict[str, Head]:
    return {table_id: head for batch in batches for table_id, head in batch.items()}


def _in_words(wrong: Rows) -> list[str]:
    counts = Counter(_NAMES.get(row.kind, "unknown keys") for row in wrong)
    return [
        f"The {name}: {count:,} {'row differs' if count == 1 else 'rows differ'} from the log."
        for name, count in sorted(counts.items())
    ]
