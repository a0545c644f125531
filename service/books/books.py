"""Reading what the projector writes, after giving it a moment to catch up."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from msgspec import Struct

from service.books.models.ledger import Ledger
from service.books.models.lobby import Listing, TableSummary, summary, table_at
from service.books.reading import Listed, ReadModels
from service.books.stalled import Stall, Stalled
from service.rules.refusals import NeedsNewerRelease, Refusal
from service.rules.state import Table
from service.store.archive.blob_store import ArchiveError, BlobStoreAway
from service.store.events.feeds import Feeds
from service.store.events.stream_ends import order
from service.store.ranges import Period

LEDGER_WAIT_SECONDS = 3.0
# Stale is good enough for a lobby, so it waits only as long as a running projector takes.
_LOBBY_WAIT_SECONDS = 1.0
_ALL_TIME = Period()


class Lobby(Struct):
    """Tables, newest first. `up_to_date` is false if the projector has fallen behind, or a
    table that cannot be read yet is left out."""

    tables: list[TableSummary]
    next_cursor: str | None
    up_to_date: bool


class Books:
    """The reads that wait for the projector, and say so if it is too far behind."""

    def __init__(
        self, read_models: ReadModels, feeds: Feeds, stalled: Stalled, load: Callable[[str], Table]
    ) -> None:
        """`load` gives a table from its log."""
        self._read_models = read_models
        self._feeds = feeds
        self._stalled = stalled
        self._load = load

    def ledger(self, table_id: str, min_seq: int) -> Ledger:
        """A table's whole ledger, at `min_seq` or later."""
        return self._read_models.with_absentees(table_id, self.reach(table_id, min_seq))

    def reach(self, table_id: str, min_seq: int) -> Ledger:
        """Wait for all of a table's read models to reach `min_seq`. Gives its ledger as stored."""
        for _ in _tries(LEDGER_WAIT_SECONDS):
            ledger = self._read_models.ledger(table_id)
            if ledger.seq >= min_seq:
                return ledger
        raise Refusal(
            "projection_behind",
            f"The table's books have reached event {ledger.seq}, not {min_seq}. Try again. "
            "If this lasts, check that the projector is running, and run `vingtun rebuild`.",
        )

    def lobby(
        self, app: str, listing: Listing, cursor: str | None, limit: int, period: Period = _ALL_TIME
    ) -> Lobby:
        up_to_date = self.caught_up(_LOBBY_WAIT_SECONDS) and not self.rebuilding()
        found = self._read_models.lobby(app, listing, period, cursor, limit + 1)
        read = [(table, it) for it in found[:limit] if (table := self._table(it))]
        whole = len(read) == len(found[:limit]) and not self._stalled.first_of(app)
        names = self._read_models.seat_names([table for table, _ in read])
        tables = [
            summary(table, it.name, it.room, names.get(table.id, {}))
            for table, it in read
            # A table may have moved to another list between the two reads.
            if listing.admits(table)
        ]
        onward = found[limit - 1].place if len(found) > limit else None
        return Lobby(tables, onward, up_to_date and whole)

    def _table(self, listed: Listed) -> Table | None:
        """A listed table from its snapshot, or else its log. None if neither can be read."""
        with suppress(NeedsNewerRelease, ArchiveError):
            return listed.snapshot.table if listed.snapshot else self._load(table_at(listed.place))
        return None

    def require_whole(self, app: str) -> None:
        """Refuse unless the app's books have every commit. They are never served in part."""
        if not self.caught_up(LEDGER_WAIT_SECONDS) or self.rebuilding():
            raise Refusal(
                "projection_behind",
                "The books are behind the logs, or being rebuilt. Try again. If this lasts, check "
                "that the projector is running, and that `vingtun rebuild` was let finish.",
            )
        match self._stalled.first_of(app):
            case Stall(table_id=table_id, obstacle="damaged"):
                detail = f"The log of {table_id} is damaged. Restore it, and run `vingtun rebuild`."
                raise Refusal("log_damaged", detail, retry_after=60)
            case Stall(table_id=table_id, obstacle="archive_away"):
                raise BlobStoreAway(f"the books wait for the archive of {table_id}")
            case Stall(table_id=table_id):
                raise NeedsNewerRelease(f"The books wait for events of {table_id}")

    def rebuilding(self) -> bool:
        return self._read_models.rebuilding()

    def caught_up(self, seconds: float) -> bool:
        """Whether, within the time, all that was committed before this call has been projected."""
        ends = self._feeds.ends()
        for _ in _tries(seconds):
            pairs = zip(self._read_models.checkpoints(), ends, strict=True)
            if all(order(checkpoint) >= order(end) for checkpoint, end in pairs):
                return True
        return False


def _tries(seconds: float) -> Iterator[None]:
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() < deadline:
        time.sleep(0.03)
        yield
