"""Working out again, on demand, the read models that an archived table no longer has.

A log is folded a segment at a time from a bookmark, so a read costs the same however long it is.
"""

from collections.abc import Iterator
from functools import lru_cache, partial

import msgspec

from service.books.absentees import Absentees
from service.books.archived_rows import SEGMENT_EVENTS, segments_of
from service.books.ledger import Ledger, SlimLedger
from service.books.postings import LedgerPosition, PlayerPosting
from service.books.projection import MILESTONE_EVENTS, Progress, Projection
from service.books.rounds import IndexedRound
from service.books.snapshots import SlimSnapshot, Snapshot, decode_snapshot
from service.store import keys
from service.store.archive.blob_store import ArchiveError
from service.store.archive.logs import Archive, ArchivedLog
from service.store.connection import Client
from service.store.events.streams import Streams

_CACHED_SEGMENTS = 32
_read_bookmark = msgspec.json.Decoder(tuple[msgspec.Raw, IndexedRound | None]).decode


class Segments:
    def __init__(self, client: Client, archive: Archive) -> None:
        self._client = client
        self._archive = archive
        self.absentees = Absentees(client, Streams(client, archive))
        # By its bookmark too, so that what came from a wrong one does not outlast a rebuild.
        self._folded = lru_cache(_CACHED_SEGMENTS)(partial(_fold, self.absentees))

    def snapshot_before(self, table_id: str, seq: int) -> Snapshot | None:
        if seq < MILESTONE_EVENTS or not (log := self._archive.log(table_id)):
            return None
        found = self._segment(log, seq // SEGMENT_EVENTS).milestones.get(seq // MILESTONE_EVENTS)
        # The caller folds events into it.
        return found.fork() if found else None

    def rounds(self, table_id: str, numbers: set[int]) -> Iterator[IndexedRound]:
        """Some rounds of an archived table, and none of any other."""
        if not (log := self._archive.log(table_id)):
            return
        wanted = numbers.copy()
        for segment in self._from(log, log.seq_before_round(min(wanted)), log.last_seq):
            yield from (indexed for indexed in segment.rounds if indexed.round in wanted)
            wanted -= {indexed.round for indexed in segment.rounds}
            if not wanted:
                return

    def player_postings(
        self, player_id: str, first: LedgerPosition, last: LedgerPosition
    ) -> Iterator[tuple[LedgerPosition, PlayerPosting]]:
        if not (log := self._archive.log(first.table_id)):
            raise ArchiveError(f"Redis has no index of the archive of {first.table_id}.")
        for segment in self._from(log, first.seq, last.seq):
            for position, _, player_postings in segment.postings:
                if player_id in player_postings and first <= position <= last:
                    yield position, player_postings[player_id]

    def _from(self, log: ArchivedLog, first_seq: int, last_seq: int) -> Iterator[Progress]:
        for number in range(first_seq // SEGMENT_EVENTS, last_seq // SEGMENT_EVENTS + 1):
            yield self._segment(log, number)

    def _segment(self, log: ArchivedLog, number: int) -> Progress:
        bookmark = self._client.hget(keys.bookmarks(log.table_id), number) if number else None
        return self._folded(log, number, bookmark)


def _fold(absentees: Absentees, log: ArchivedLog, number: int, bookmark: bytes | None) -> Progress:
    projection = _resume(absentees, log.table_id, bookmark)
    commits = log.commits(projection.head.seq, (number + 1) * SEGMENT_EVENTS - 1)
    for reached, segment in segments_of(commits):
        progress = projection.advance(segment)
        if reached == number:
            return progress
    return Progress()


def _resume(absentees: Absentees, table_id: str, bookmark: bytes | None) -> Projection:
    """The projection at a bookmark, or at the start if it cannot be read. It has no ledger."""
    try:
        raw, open_round = _read_bookmark(bookmark or b"")
    except msgspec.DecodeError:
        return Projection(table_id)
    if not (snapshot := decode_snapshot(bytes(raw))):
        return Projection(table_id)
    ledger = SlimLedger() if isinstance(snapshot, SlimSnapshot) else Ledger()
    recall = absentees.recall(table_id, snapshot.table.forgotten)
    return Projection(table_id, snapshot, ledger, open_round, recall)
