"""Runs the archiver on a schedule, and at once when Redis is nearly full.

It is not an RQ job, since a full Redis refuses to queue one.
"""

import logging

import gevent

from service import clock
from service.rules.refusals import Refusal
from service.store.archive.blob_store import ArchiveError
from service.store.connection import StoreError
from service.wiring import Service

log = logging.getLogger(__name__)

_WORK_ID = "archive"
_LOOK_SECONDS = 1.0
_SCHEDULE_MILLIS = 600_000
_AFTER_FAILURE_MILLIS = 10_000


class Archivist:
    """Decides when the jobs process archives, and runs the archiver in a greenlet."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._looking: gevent.Greenlet[[], None] | None = None
        self._next_scheduled = 0
        self._resting_until = 0
        # These wait for the next scheduled run, or a full Redis would have them tried every second.
        self._failed: set[str] = set()

    def step(self) -> float:
        # In a greenlet of its own, so that a process which is told to stop need not wait for it.
        if self._looking is None or self._looking.dead:
            self._looking = gevent.spawn(self.look)
        return _LOOK_SECONDS

    def stop(self) -> None:
        if self._looking is not None:
            self._looking.kill(timeout=1)

    def look(self) -> None:
        """Archive what is due, if it is time to or Redis lacks room."""
        if not self._service.settings.archive or clock.now() < self._resting_until:
            return
        try:
            self._archive_if_wanted()
        except StoreError:
            # The process's other loops log that Redis is away.
            return
        except Exception as error:
            trace = None if isinstance(error, Refusal | ArchiveError) else error
            log.error("Archiving failed, and will be run again: %s", error, exc_info=trace)
            self._resting_until = clock.now() + _AFTER_FAILURE_MILLIS

    def _archive_if_wanted(self) -> None:
        service, days = self._service, self._service.settings.archive_after_days
        if scheduled := clock.now() >= self._next_scheduled:
            self._failed.clear()
        elif not (service.archiver.crowded() and any(service.archiver.due(days, self._failed))):
            return
        with service.pacer.background(_WORK_ID), service.leases.running(_WORK_ID) as ours:
            if not ours:
                return
            for table_id, detail, archived in service.archiver.run(days, self._failed):
                log.log(logging.INFO if archived else logging.ERROR, "%s: %s", table_id, detail)
                if not archived:
                    self._failed.add(table_id)
        if scheduled:
            self._next_scheduled = clock.now() + _SCHEDULE_MILLIS
