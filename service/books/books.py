"""Reading what the projector writes, after giving it a moment to catch up."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from msgspec import Struct

from service.books.ledger import Ledger
from service.books.lobby import Listing, TableSummary, summary
from service.books.reading import Listed, ReadModels
from service.books.stalled import Deferred
from service.books.tallies import Tallies
from service.rules.refusals import NeedsNewerRelease, Refusal
from service.rules.state import Table
from service.store.archive.blob_store import ArchiveError, BlobStoreAway
from service.store.events.feeds import Feeds, order
from service.tables.cache import TableCache

LEDGER_WAIT_SECONDS = 3.0
# Stale is good enough for a lobby, so it waits only as long as a running projector takes.
_LOBBY_WAIT_SECONDS = 1.0


class Lobby(Struct):
    """Tables, newest first. `up_to_date` is false if the projector has fallen behind, or a
    table that cannot be read yet is left out."""

    tables: list[TableSummary]
    next_cursor: str | None
    up_to_date: bool


class Books:
    def __init__(
        self,
        read_models: ReadModels,
        tallies: Tallies,
        feeds: Feeds,
        deferred: Deferred,
        cache: TableCache,
    ) -> None:
        self._deferred = deferred
        self._cache = cache
        self._read_models = read_models
        self._tallies = tallies
        self._feeds = feeds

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

    def lobby(self, app: str, listing: Listing, cursor: str | None, limit: int) -> Lobby:
        wait = _LOBBY_WAIT_SECONDS
        caught_up = self.tallied(app, wait) if listing.room else self.caught_up(wait)
        up_to_date = caught_up and not self.rebuilding()
        found = self._read_models.lobby(app, listing, cursor, limit + 1)
        read = [(table, it) for it in found[:limit] if (table := self._table(it))]
        whole = len(read) == len(found[:limit]) and not self._deferred.first_of(app)
        # A snapshot that was made again from the log leaves its old listings behind.
        tables = [summary(table, it.name, it.room) for table, it in read if listing.admits(table)]
        onward = found[limit - 1].place if len(found) > limit else None
        return Lobby(tables, onward, up_to_date and whole)

    def _table(self, listed: Listed) -> Table | None:
        """A listed table from its snapshot, or else its log; None if neither can be read yet."""
        with suppress(NeedsNewerRelease, ArchiveError):
            return (listed.snapshot or self._cache.current(listed.table_id)).table
        return None

    def require_whole(self, app: str) -> None:
        """Refuse unless the app's books are whole: those that span tables are never served in
        part."""
        self._require_sound(app, self.caught_up(LEDGER_WAIT_SECONDS))

    def require_tallied(self, app: str) -> None:
        """Refuse unless the app's books are whole, and its tables' tallies too."""
        tallied = self.tallied(app, LEDGER_WAIT_SECONDS)
        waiting = None if tallied else self._tallies.first_in_backlog(app)
        self._require_sound(app, tallied or bool(waiting))
        if waiting:
            raise Refusal(
                "projection_behind",
                f"The daily report has yet to take in {waiting}, and perhaps other tables. Try "
                "again. If this lasts, see the projector's log, and run `vingtun rebuild`.",
            )

    def _require_sound(self, app: str, caught_up: bool) -> None:
        if not caught_up or self.rebuilding():
            raise Refusal(
                "projection_behind",
                "The books are behind the logs, or being rebuilt. Try again. If this lasts, check "
                "that the projector is running, and that `vingtun rebuild` was let finish.",
            )
        if table_id := self._read_models.broken_log(app):
            detail = f"The log of {table_id} is damaged. Restore it, and run `vingtun rebuild`."
            raise Refusal("log_damaged", detail, retry_after=60)
        if waiting := self._deferred.first_of(app):
            if waiting.obstacle == "archive_away":
                raise BlobStoreAway(f"the books wait for the archive of {waiting.table_id}")
            raise NeedsNewerRelease(f"The books wait for events of {waiting.table_id}")

    def rebuilding(self) -> bool:
        return self._read_models.rebuilding()

    def caught_up(self, seconds: float) -> bool:
        """Whether, within the time, all that was committed before this call has been projected."""
        return any(self._reached(self._read_models.checkpoints, seconds))

    def tallied(self, app: str | None, seconds: float) -> bool:
        """The same for the daily report and the rooms' lobbies, of one app or of all."""
        tries = self._reached(self._tallies.checkpoints, seconds)
        return any(reached and not self._tallies.first_in_backlog(app) for reached in tries)

    def _reached(self, checkpoints: Callable[[], list[str]], seconds: float) -> Iterator[bool]:
        """Whether the checkpoints have passed where the feeds end now, asked again and again."""
        ends = self._feeds.ends()
        for _ in _tries(seconds):
            yield all(order(at) >= order(end) for at, end in zip(checkpoints(), ends, strict=True))


def _tries(seconds: float) -> Iterator[None]:
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() < deadline:
        time.sleep(0.03)
        yield
