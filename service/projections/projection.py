"""Everything that is projected from one table's log, moved on by a few commits at a time."""

from typing import NamedTuple

from service.log.commits import EMPTY, Commit, Head, fold
from service.projections.ledger import Ledger
from service.projections.lobby import Listing, listings
from service.projections.snapshots import Snapshot


class Projection(NamedTuple):
    snapshot: Snapshot | None
    ledger: Ledger

    @property
    def head(self) -> Head:
        return self.snapshot.head if self.snapshot else EMPTY


class Progress(NamedTuple):
    """What is to be written."""

    snapshot: Snapshot
    ledger: Ledger
    listed: set[Listing]
    unlisted: set[Listing]


def project(table_id: str, projection: Projection, commits: list[Commit]) -> Progress:
    """Fold at least one commit into `projection`, which is used up."""
    table = projection.snapshot.table if projection.snapshot else None
    before = listings(table) if table else set()
    for commit in commits:
        events = commit.read_events()
        table = fold(table_id, table, commit, events)
        for event in events:
            projection.ledger.record(event)
    assert table is not None
    after = listings(table)
    snapshot = Snapshot(table, commits[-1].hash)
    return Progress(snapshot, projection.ledger, after - before, before - after)
