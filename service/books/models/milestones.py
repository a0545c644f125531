"""Milestones: past snapshots of a table, from which any moment of it is only a few events away."""

from contextlib import suppress
from typing import NamedTuple

import msgspec

from service.books.model import ReadModel, Step
from service.books.models.rounds import RoundIndex
from service.books.rows import Index, Rows
from service.books.snapshots import Snapshot, decode_snapshot

MILESTONES = Index("milestones", "hash")
# Milestone n is the table before the commit that holds event n * MILESTONE_EVENTS.
MILESTONE_EVENTS = 250
# An archived table keeps one milestone in this many.
KEPT_ONE_IN = 10
_read = msgspec.json.Decoder(tuple[msgspec.Raw, RoundIndex]).decode


class Milestone(NamedTuple):
    """A past snapshot, with the round that was then in hand."""

    snapshot: Snapshot
    rounds: RoundIndex


class Milestones(ReadModel):
    """Keeps a milestone every so many events."""

    name = "past snapshots"
    indexes = (MILESTONES,)

    def fold(self, step: Step) -> Rows:
        passed = (step.commit.first_seq - 1) // MILESTONE_EVENTS
        reached = step.after.seq // MILESTONE_EVENTS
        if step.before is None or reached == passed:
            return {}
        milestone = Milestone(Snapshot(step.before, step.commit.prev), step.state_of(RoundIndex))
        key, value = MILESTONES.key_of(step.table_id), msgspec.json.encode(milestone)
        return {MILESTONES.row(key, number): value for number in range(passed + 1, reached + 1)}

    @classmethod
    def once_archived(cls, rows: Rows) -> Rows:
        return {row: value for row, value in rows.items() if int(row.name) % KEPT_ONE_IN == 0}


def decode_milestone(raw: bytes | None) -> Milestone | None:
    """A stored milestone, or None if it is missing or cannot be read. The log then serves."""
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        stored, rounds = _read(raw or b"")
        if snapshot := decode_snapshot(bytes(stored)):
            return Milestone(snapshot, rounds)
    return None
