"""Plays defaults, bots and idle closes when they fall due. Any number of these may run.

Each goes through the same append as a player's action, so of two timekeepers, or a timekeeper and
a last-instant answer, exactly one takes effect.
"""

import logging
from collections.abc import Sequence

from service import clock
from service.rules.actions import Cause, RemovePlayer
from service.rules.refusals import NeedsNewerRelease
from service.store.connection import StoreError
from service.store.keys import PARTITIONS
from service.tables.cache import Loaded
from service.tables.commands import Command
from service.tables.hosting import Chore
from service.tables.presence import idle_lone_seat, patience
from service.tables.timekeeping import NothingDue, next_turn, turn_due, waiting_since
from service.wiring import Service
from workers.outages import Outages
from workers.together import together

log = logging.getLogger(__name__)

# Nothing falls due sooner than this after it is set, so looking this far ahead misses nothing.
_LOOK_AHEAD_MILLIS = 250
# Deadlines that fall this close together are dealt with together.
_SHORTEST_REST_SECONDS = 0.01
_BROKEN_TABLE_MILLIS = 10_000


class _PostponedByOutage(NothingDue):
    """A player's time is up, but an outage may have kept them from answering."""


class _LoneSeatNotOverdue(NothingDue):
    """Nothing is due yet. The table's deadline must move to when its lone seat will be overdue."""

    def __init__(self, loaded: Loaded, lone_until: int) -> None:
        super().__init__()
        self.head = loaded.head
        self.due = next_turn(loaded.table, loaded.names.room, lone_until) or lone_until


class Timekeeper:
    """Runs a command at each table whose deadline has come."""

    def __init__(self, service: Service, outages: Outages | None = None) -> None:
        self._service = service
        self._outages = outages
        # The deadlines, each with its table, that are postponed after an outage. A table that moves
        # meanwhile gets a new deadline, and so is not skipped.
        self._held: set[tuple[int, str]] = set()
        self._any_near = False

    def step(self, partitions: Sequence[int] = PARTITIONS) -> float:
        now = clock.now()
        if self._excused_until() is None:
            self._held.clear()
        listed = self._service.deadlines.until(now + _LOOK_AHEAD_MILLIS, partitions)
        self._any_near = bool(listed)
        coming = [turn for turn in listed if turn not in self._held]
        due = [(time, table_id) for time, table_id in coming if time <= now]
        together(self._take_turn, due)
        next_time = coming[0][0] if coming else now + _LOOK_AHEAD_MILLIS
        return max((next_time - clock.now()) / 1000, _SHORTEST_REST_SECONDS)

    def next_due(self, partitions: Sequence[int]) -> int | None:
        """When a step will next find a deadline ahead of it."""
        if self._any_near:
            return clock.now()
        first = self._service.deadlines.first(partitions)
        return None if first is None else first - _LOOK_AHEAD_MILLIS

    def _take_turn(self, time: int, table_id: str) -> None:
        try:
            self._service.writer.execute(Command(table_id, wait_for_replicas=False), self._cause)
            self._service.metrics.deadline_lateness.observe((clock.now() - time) / 1000)
        except _PostponedByOutage:
            self._held.add((time, table_id))
        except _LoneSeatNotOverdue as waiting:
            self._service.deadlines.reschedule(table_id, waiting.head, waiting.due)
        except NothingDue:
            pass
        except StoreError:
            raise
        except Exception as error:
            trace = None if isinstance(error, NeedsNewerRelease) else error
            log.error("Table %s cannot move. The others go on: %s", table_id, error, exc_info=trace)
            self._service.deadlines.put_off(table_id, clock.now() + _BROKEN_TABLE_MILLIS)

    def _cause(self, command: Command, loaded: Loaded, now: int) -> Cause:
        """What is due, unless it would time out a player whom an outage may have cut off."""
        cash_out = self._cash_out(loaded)
        try:
            cause = turn_due(loaded, now, cash_out)
        except NothingDue:
            if cash_out:
                raise _LoneSeatNotOverdue(loaded, cash_out.due) from None
            raise
        if (excused := self._excused_until()) is not None:
            since = waiting_since(loaded.table, cause)
            if since is not None and since <= excused:
                raise _PostponedByOutage
        return cause

    def _cash_out(self, loaded: Loaded) -> Chore | None:
        """The removal of a room's lone seat, for when its player will have been silent too long."""
        seat = idle_lone_seat(loaded.table) if loaded.names.room else None
        if seat is None:
            return None
        due = self._service.presence.overdue_at(loaded.table, seat)
        if self._outages:
            due = max(due, self._outages.signs_awaited_until(patience(loaded.table)))
        return Chore(due, RemovePlayer(seat.player_id))

    def _excused_until(self) -> int | None:
        return self._outages.excused_until() if self._outages else None
