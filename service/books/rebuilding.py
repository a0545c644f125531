"""Checking the read models against the logs, and building again those of any table that differs.

Only wrong rows are deleted. The runner then folds the table from its first event, beside any
projector, so play goes on. The books that span tables answer 503 until the rebuild ends.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from typing import NamedTuple

from service.books import totals
from service.books.books import Books
from service.books.comparing import Expected, in_words, without_versions
from service.books.rows import Row, Rows, delete, keys_in, rows_in
from service.books.runner import Runner, obstacle_of
from service.books.shared_rows import stored_shared
from service.books.stalled import Stall, Stalled
from service.log.commits import EMPTY, Head
from service.store import keys
from service.store.archive.blob_store import BlobStoreAway
from service.store.connection import Client, StoreError
from service.store.events.feeds import Feeds
from service.store.events.streams import Streams

# How long a running projector is given to reach the heads, so that its lag is no difference.
PATIENCE_SECONDS = 5.0

# The wrong totals under each key of parts that one audit has looked at. Many tables share them.
CheckedTotals = dict[str, set[Row]]


class Comparison(NamedTuple):
    """How one table's read models differ from its log. `table_id` is "" for rows of no table."""

    table_id: str
    differences: list[str]
    # Its log cannot be folded, so its rows are left alone: they may be all that remains of it.
    unread: bool = False


class _Findings:
    """What the comparison of one partition found."""

    def __init__(self) -> None:
        self.wrong: dict[str, set[Row]] = defaultdict(set)
        self.apps: dict[str, str] = {}
        self.unread: dict[str, Exception] = {}
        self.parts_keys: set[str] = set()


class Reconciler:
    """Compares the read models with the logs, for `vingtun rebuild` and for audits."""

    def __init__(self, client: Client, streams: Streams, books: Books) -> None:
        """The archive of `streams` must cache nothing, since it is judged as it is now."""
        self._client = client
        self._streams = streams
        self._books = books
        self._feeds = Feeds(client)
        self._stalled = Stalled(client)
        self._runner = Runner(client, streams.archive)

    def differences(self, table_id: str, head: Head, checked: CheckedTotals) -> list[str]:
        """How one table's read models differ from its log.

        Only `everything` finds extra rows in keys, or at times, where the table should have none.
        """
        expected = Expected(self._client, self._streams, table_id)
        expected.reach(head)
        nearby = expected.rows_nearby()
        wrong = expected.wrong_rows(nearby, extra=nearby)
        for key in expected.parts_keys():
            if key not in checked:
                checked[key] = set(totals.corrections(self._client, key))
            wrong |= checked[key]
        return in_words(wrong)

    def everything(self, *, repair: bool) -> Iterator[Comparison]:
        """Compare every table, and repair it if asked. Holds one partition's rows at a time.

        A shared row is known to be of no table only when every log has been read.
        """
        # Before the heads, so that each of these came from a commit that will be folded.
        unclaimed = stored_shared(self._client)
        misshapen = {row for row in unclaimed if row.shape != "zset"}
        if repair:
            self._discard(misshapen)
        ends, all_read = self._feeds.ends(), True
        heads = list(map(self._heads, keys.PARTITIONS))
        self._books.caught_up(PATIENCE_SECONDS)
        for partition in keys.PARTITIONS:
            found = self._compare(partition, heads[partition], unclaimed)
            all_read = all_read and not found.unread
            if repair:
                self._repair(found)
                # Needed when no projector runs. If one is further on, this does no harm.
                self._runner.set_checkpoint(partition, ends[partition])
            yield from _comparisons(found)
        strays = unclaimed if all_read else misshapen
        if repair:
            self._discard(strays - misshapen)
        if strays:
            yield Comparison("", in_words(strays))
        if repair:
            self._client.delete(keys.REBUILDING)
        elif self._books.rebuilding():
            yield Comparison("", ["A rebuild was left unfinished."])

    def _heads(self, partition: int) -> dict[str, Head]:
        batches = self._feeds.all_tables(partition)
        return {table_id: head for batch in batches for table_id, head in batch.items()}

    def _compare(self, partition: int, heads: dict[str, Head], unclaimed: set[Row]) -> _Findings:
        """Also takes the rows of the partition's tables out of `unclaimed`."""
        found, stored = _Findings(), Rows()
        for key in keys_in(self._client, partition):
            if totals.holds_totals(key) or totals.holds_parts(key):
                found.parts_keys.add(totals.parts_key(key))
            if not (totals.holds_totals(key) and self._client.type(key) == b"hash"):
                stored |= without_versions(dict(rows_in(self._client, key)))
        # List the tables again: one made just before the scan may have rows among those found.
        for table_id in self._heads(partition):
            expected = Expected(self._client, self._streams, table_id)
            found.apps[table_id] = expected.home.app
            try:
                expected.reach(heads.get(table_id, EMPTY))
                found.wrong[table_id] = expected.wrong_rows(stored)
            except (StoreError, BlobStoreAway):
                raise
            except Exception as error:
                found.unread[table_id] = error
            for row in expected.rows:
                stored.pop(row, None)
                unclaimed.discard(row)
        for row in stored:
            found.wrong[_owner(row, found.apps)].add(row)
        for key in found.parts_keys:
            found.wrong[""].update(totals.corrections(self._client, key))
        return found

    def _discard(self, rows: set[Row]) -> None:
        if rows:
            self._client.set(keys.REBUILDING, 1)
            delete(self._client, rows)

    def _repair(self, found: _Findings) -> None:
        wrong = {it: rows for it, rows in found.wrong.items() if rows and it not in found.unread}
        if wrong:
            self._discard({row for rows in wrong.values() for row in rows})
            for key in found.parts_keys:
                totals.correct(self._client, key)
        for stall in self._stalled.all():
            if stall.table_id in found.apps and stall.table_id not in found.unread:
                self._stalled.remove(stall)
        for table_id in wrong.keys() - {""}:
            self._runner.project_afresh(table_id)
        for table_id, error in found.unread.items():
            self._stalled.add(Stall(found.apps[table_id], table_id, obstacle_of(error)))


def _owner(row: Row, table_ids: Container[str]) -> str:
    """The table that a row which no log gives seems to be about, or ""."""
    named = re.findall(keys.TABLE_ID_PATTERN, f"{row.name} {row.key}")
    return next((table_id for table_id in named if table_id in table_ids), "")


def _comparisons(found: _Findings) -> Iterator[Comparison]:
    for table_id in found.apps:
        if error := found.unread.get(table_id):
            yield Comparison(table_id, [f"Its log cannot be read: {error}"], unread=True)
        else:
            yield Comparison(table_id, in_words(found.wrong[table_id]))
    if found.wrong[""]:
        yield Comparison("", in_words(found.wrong[""]))
