"""The rows that an archived table has given up, worked out again on demand.

Its log is folded one *segment* at a time, from one of the milestones that it has kept to the next.
So a read costs the same however long the log is.
"""

from collections.abc import Iterator
from functools import lru_cache

from service.books.absentee_rows import Absentees
from service.books.model import Home
from service.books.models.milestones import (
    KEPT_ONE_IN,
    MILESTONE_EVENTS,
    MILESTONES,
    Milestones,
    decode_milestone,
)
from service.books.models.rounds import ROUNDS, RoundIndex
from service.books.models.statements import PLAYER_POSTINGS, StatementIndex
from service.books.postings import LedgerPosition, position_of
from service.books.projection import Projection
from service.books.rows import Rows
from service.store import keys
from service.store.archive.blob_store import ArchiveError
from service.store.archive.logs import Archive, ArchivedLog
from service.store.connection import Client
from service.store.events.streams import Streams

SEGMENT_EVENTS = MILESTONE_EVENTS * KEPT_ONE_IN
_CACHED_SEGMENTS = 32
# These rows are never stored, so their keys need no real app.
_NO_HOME = Home("", "")


class Segments:
    """The milestones, rounds and players' postings of archived tables."""

    def __init__(self, client: Client, archive: Archive) -> None:
        self._client = client
        self._archive = archive
        self.absentees = Absentees(client, Streams(client, archive))
        # The cache's key includes the milestone, so a rebuild that corrects one takes effect.
        self._folded = lru_cache(_CACHED_SEGMENTS)(self._fold)

    def milestone(self, table_id: str, number: int) -> bytes | None:
        """A milestone of an archived table, and None for any other."""
        if not (number and (log := self._archive.log(table_id))):
            return None
        row = MILESTONES.row(MILESTONES.key_of(table_id), number)
        return self._segment(log, number // KEPT_ONE_IN).get(row)

    def rounds(self, table_id: str, numbers: set[int]) -> dict[int, bytes]:
        """Some rounds of an archived table, and none of any other."""
        found: dict[int, bytes] = {}
        if log := self._archive.log(table_id):
            key = ROUNDS.key_of(table_id)
            for _, rows in self._from(log, log.seq_before_round(min(numbers)), log.last_seq):
                found |= {it: raw for it in numbers if (raw := rows.get(ROUNDS.row(key, it)))}
                if len(found) == len(numbers):
                    break
        return found

    def player_postings(
        self, player_id: str, first: LedgerPosition, last: LedgerPosition
    ) -> Iterator[str]:
        if not (log := self._archive.log(first.table_id)):
            raise ArchiveError(f"Redis has no index of the archive of {first.table_id}.")
        key = PLAYER_POSTINGS.key(keys.partition_of(first.table_id), _NO_HOME.app, player_id)
        for number, rows in self._from(log, first.seq, last.seq):
            for member in (row.name for row in rows if row.key == key):
                position = position_of(member)
                if first <= position <= last and position.seq // SEGMENT_EVENTS == number:
                    yield member

    def _from(self, log: ArchivedLog, first_seq: int, last_seq: int) -> Iterator[tuple[int, Rows]]:
        for number in range(first_seq // SEGMENT_EVENTS, last_seq // SEGMENT_EVENTS + 1):
            yield number, self._segment(log, number)

    def _segment(self, log: ArchivedLog, number: int) -> Rows:
        key = MILESTONES.key_of(log.table_id)
        start = self._client.hget(key, number * KEPT_ONE_IN) if number else None
        return self._folded(log, number, start)

    def _fold(self, log: ArchivedLog, number: int, start: bytes | None) -> Rows:
        """A segment's rows. Without its milestone, they come with those of all earlier segments."""
        snapshot, rounds = decode_milestone(start) or (None, RoundIndex())
        models = (Milestones(), rounds, StatementIndex())
        projection = Projection(log.table_id, _NO_HOME, snapshot, models)
        projection.recall_with(self.absentees.recall(log.table_id, projection.forgotten))
        return projection.advance(log.commits(projection.head.seq, (number + 1) * SEGMENT_EVENTS))
