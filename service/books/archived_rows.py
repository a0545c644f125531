"""The read models of an archived table: the few rows that stay, and those that go."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

import msgspec

from service.books.postings import LedgerPosition, PlayerPosting, Posting
from service.books.projection import Projection
from service.books.rollups import player_rollups, position_rollups
from service.books.rows import MEMBER, Row, Rows, rows_of
from service.log.commits import Commit
from service.store import keys

# A multiple of MILESTONE_EVENTS. A commit is in the segment of its last event.
SEGMENT_EVENTS = 2500


def segments_of(commits: Iterable[Commit]) -> Iterator[tuple[int, list[Commit]]]:
    for number, segment in groupby(commits, lambda commit: commit.head.seq // SEGMENT_EVENTS):
        yield number, list(segment)


def archived_rows(app: str, projection: Projection, commits: Iterable[Commit]) -> Rows:
    """Folds a whole log into a new projection. Rows that only a log in Redis has are None."""
    table_id, postings = projection.table_id, list[Posting]()
    own = (keys.milestones(table_id), keys.rounds(table_id), keys.table_postings(table_id))
    rows: Rows = {Row(key, ""): None for key in own}
    for number, segment in segments_of(commits):
        if projection.snapshot:
            bookmark = msgspec.json.encode((projection.snapshot, projection.open_round))
            rows[Row(keys.bookmarks(table_id), str(number))] = bookmark
        progress = projection.advance(segment)
        postings += [it for it in progress.postings if it.moved_chips or it.by_player]
        for row, value in rows_of(app, projection, progress).items():
            if row.key not in own:
                rows[row] = value if row.changes or row.kind == "absentees" else None
    return rows | dict.fromkeys(_rollups(app, table_id, postings), MEMBER)


def _rollups(app: str, table_id: str, postings: list[Posting]) -> Iterator[Row]:
    partition = keys.partition_of(table_id)
    for rollup in position_rollups(posting.position for posting in postings if posting.moved_chips):
        yield Row(keys.app_rollups(partition, app), rollup)
        yield Row(keys.table_rollups(table_id), rollup)
    of_player: dict[str, list[tuple[LedgerPosition, PlayerPosting]]] = defaultdict(list)
    for posting in postings:
        for player_id, own in posting.by_player.items():
            of_player[player_id].append((posting.position, own))
    for player_id, by_player in of_player.items():
        key = keys.player_rollups(partition, app, player_id)
        yield from (Row(key, rollup) for rollup in player_rollups(by_player))
