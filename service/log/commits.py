"""A commit is the events of one cause. It is stored whole, with what they share written once."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import msgspec

from service.log.decoding import decoder
from service.log.envelope import GENESIS, LOG_VERSION, Body, Line, canonical, wrap
from service.log.moves import note_prompt_hashes
from service.rules import engine
from service.rules.actions import Cause
from service.rules.events import EVENT_TYPES, TYPE_NAMES, Event, RoundOpened, TableCreated
from service.rules.instants import to_instant
from service.rules.refusals import NeedsNewerRelease
from service.rules.state import Table

_DATA = {name: decoder(kind, f"a `{name}`") for name, kind in EVENT_TYPES.items()}
_read_cause = decoder(Cause, "a cause")


class Head(NamedTuple):
    """The last event of a log, or of a reader's copy of it."""

    seq: int
    hash: str

    def __str__(self) -> str:
        return f"{self.seq}:{self.hash}"

    @classmethod
    def parse(cls, text: str) -> "Head":
        seq, _, digest = text.partition(":")
        return cls(int(seq), digest)


EMPTY = Head(0, GENESIS)


class Commit(msgspec.Struct, array_like=True):
    """One command's events.

    The order of these fields is the stored format: add new ones last, with a default.
    """

    version: Literal[1]
    # Random. A writer whose reply was lost looks for it, to learn that its append succeeded.
    id: str
    first_seq: int
    at: int
    prev: str
    hash: str
    cause: msgspec.Raw
    bodies: list[Body]

    @property
    def head(self) -> Head:
        return Head(self.first_seq + len(self.bodies) - 1, self.hash)

    def follows(self, head: Head) -> bool:
        return self.first_seq == head.seq + 1 and self.prev == head.hash

    def read_cause(self) -> Cause:
        return _read_cause(self.cause)

    def read_events(self) -> list[Event]:
        return [read_event(body) for body in self.bodies]

    def lines(self, table_id: str) -> list[Line]:
        at, cause = to_instant(self.at), bytes(self.cause)
        return wrap(self.version, table_id, self.first_seq, at, self.bodies, cause, self.prev)


def read_event(body: Body) -> Event:
    if body.type not in _DATA:
        raise NeedsNewerRelease(f"The table has an event of type {body.type[:64]!a}")
    return _DATA[body.type](body.data)


def make_commit(
    commit_id: str,
    table_id: str,
    after: Head,
    last_round: int,
    at: int,
    cause: Cause,
    events: Sequence[Event],
) -> tuple[Commit, list[Line]]:
    bodies = []
    for event in events:
        if isinstance(event, RoundOpened):
            last_round = event.round
        bodies.append(Body(last_round, TYPE_NAMES[type(event)], msgspec.Raw(canonical(event))))
    raw_cause = msgspec.Raw(canonical(cause))
    commit = Commit(LOG_VERSION, commit_id, after.seq + 1, at, after.hash, "", raw_cause, bodies)
    lines = commit.lines(table_id)
    commit.hash = lines[-1].hash
    return commit, lines


def fold(table_id: str, table: Table | None, commit: Commit, events: Sequence[Event]) -> Table:
    """Apply a commit's events to `table` in place; a log's first commit makes the table."""
    if table is None:
        assert isinstance(events[0], TableCreated)
        return engine.new_table(table_id, events[0], commit.at)
    engine.apply(table, commit.read_cause(), commit.at, events)
    # The lines cost a hash each, so they are made only if a prompt needs one.
    if table.options.signed_moves and any(it.hash is None for it in table.prompts.values()):
        note_prompt_hashes(table, commit.lines(table_id))
    return table
