"""Comparing the tallies, the days' totals and the rooms' lobbies with the logs, and repairing them.

A table's rows are compared with its log, and then each day's totals with its tables' rows.
"""

from collections.abc import Callable, Iterable

from service.books.rows import MEMBER, Row, Rows
from service.books.runner import ProjectionWriter
from service.books.tallies import Tallies, backlog_row
from service.store import keys


class TallyReconciler:
    def __init__(self, store: ProjectionWriter, tallies: Tallies) -> None:
        self._store = store
        self._tallies = tallies

    def table(
        self, table_id: str, expected: Callable[[], Rows], suspects: Iterable[Row], repair: bool
    ) -> Rows:
        """A table's rows that are wrong. `expected` gives them as of its snapshot now."""
        known = set(suspects)

        def look() -> Rows:
            proper = expected()
            stored = self._store.look_up(known | proper.keys())
            return {row: proper.get(row) for row, value in stored if value != proper.get(row)}

        wrong = self._settle(keys.partition_of(table_id), [keys.projected(table_id)], look, repair)
        # A place in the backlog is work to do, which a repair has now done. It is no fault.
        return {row: value for row, value in wrong.items() if row.kind != "backlog"}

    def day(self, partition: int, app: str, day: str, repair: bool) -> Rows:
        """The totals of an app's day that are wrong."""
        return self._settle(
            partition, [], lambda: self._tallies.wrong_totals(partition, app, day), repair
        )

    def all_days(self, partition: int, repair: bool) -> Rows:
        wrong: Rows = {}
        for app, day in self._tallies.days_in(partition):
            wrong |= self.day(partition, app, day, repair)
        return wrong

    def put_off(self, app: str, table_id: str) -> None:
        """Leave a table whose log cannot be read now to the projector."""
        self._store.write({backlog_row(app, table_id): MEMBER})

    def _settle(
        self, partition: int, watched: list[str], look: Callable[[], Rows], repair: bool
    ) -> Rows:
        wrong: Rows = {}

        def last_look() -> Rows:
            nonlocal wrong
            wrong = look()
            if not (wrong and repair):
                return {}
            self._store.mark_rebuilding(True)
            return self._tallies.with_totals(partition, wrong)

        while not self._store.write_watching([*watched, keys.tally_guard(partition)], last_look):
            pass
        return wrong
