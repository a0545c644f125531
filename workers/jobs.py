"""The dispatcher, an RQ worker for each queue, and the archivist, as greenlets of one process."""

import logging
import time
from contextlib import suppress
from typing import Any

import gevent
from gevent.pool import Pool
from rq import Queue, SimpleWorker
from rq.exceptions import StopRequested
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.timeouts import BaseDeathPenalty

from service.rules.refusals import Refusal
from service.settings import Settings
from service.store.archive.blob_store import ArchiveError
from service.store.connection import Client, StoreError, connect_for_queue
from service.store.coordination.queue_health import QueueWatch
from workers import dispatcher, loop, tasks
from workers.archivist import Archivist
from workers.loop import Duty

log = logging.getLogger(__name__)

# A delivery is nearly all waiting, so each gets a greenlet and a slow receiver delays no other.
# An app has at most two audits at once.
# The settings' QUEUE_WAITS counts these queues.
_JOBS_AT_ONCE = {dispatcher.WEBHOOKS: 2000, dispatcher.AUDITS: 8}
_NAME_LOOKUPS_AT_ONCE = 200
# RQ derives two timeouts from this: 2 seconds to wait for a job, and 12 for a Redis that has hung.
_WORKER_SECONDS = 17
# RQ keeps a worker's record for a minute longer than that.
_HEARTBEAT_SECONDS = 60


class _NoTimeLimit(BaseDeathPenalty):
    """No time limit for a job.

    RQ's own limit is a signal to the whole process. Our jobs bound themselves.
    """

    def setup_death_penalty(self) -> None:
        pass

    def cancel_death_penalty(self) -> None:
        pass


class _Worker(SimpleWorker):
    death_penalty_class: Any = _NoTimeLimit
    max_connection_wait_time = 2.0
    jobs: Pool
    _next_heartbeat = 0.0

    def heartbeat(self, timeout: int | None = None, pipeline: Any = None) -> None:
        """Skip most heartbeats between jobs. RQ would write one after each wait for a job."""
        if timeout or pipeline is not None:
            super().heartbeat(timeout, pipeline)
        elif time.monotonic() >= self._next_heartbeat:
            super().heartbeat()
            self._next_heartbeat = time.monotonic() + _HEARTBEAT_SECONDS

    def execute_job(self, job: Job, queue: Queue) -> None:
        self.jobs.spawn(self._perform, job, queue)

    def _perform(self, job: Job, queue: Queue) -> None:
        # If Redis is away the job is lost, and the dispatcher makes another.
        with suppress(StoreError, StopRequested):
            super().execute_job(job, queue)

    def _install_signal_handlers(self) -> None:
        """Install none: signals belong to the process."""

    def subscribe(self) -> None:
        """Listen for no commands.

        Nobody sends these workers commands, and the thread that listens can hang a shutdown.
        """


class _QueueWorker:
    """The worker of one queue, and its jobs."""

    def __init__(self, queue: str, client: Client) -> None:
        self._queue, self._client = queue, client
        self._jobs = Pool(_JOBS_AT_ONCE[queue])
        self._stopping = False
        self._greenlet = gevent.spawn(self._work)

    def stop(self) -> None:
        """Stop the worker. Its jobs are cut short, and another worker runs them again."""
        self._stopping = True
        self._greenlet.kill(StopRequested, timeout=1)
        self._jobs.kill(StopRequested, timeout=1)

    def _work(self) -> None:
        # RQ's worker quits on some failures of Redis, so another takes its place.
        while not self._stopping:
            with suppress(StoreError, StopRequested):
                worker = _Worker(
                    [self._queue],
                    connection=self._client,
                    serializer=JSONSerializer,
                    worker_ttl=_WORKER_SECONDS,
                    exception_handlers=[_log_failure],
                )
                worker.jobs = self._jobs
                worker.work(logging_level="CRITICAL")
            with suppress(StopRequested):
                gevent.sleep(0 if self._stopping else 1)


def run() -> None:
    gevent.get_hub().threadpool.maxsize = _NAME_LOOKUPS_AT_ONCE
    settings = Settings.from_env()
    client = connect_for_queue(settings.require_queue_url(), settings.connections)
    service = tasks.service()
    loop.await_store("jobs", service.durability, service.store_check)
    service.metrics.start(service.store_check.require)
    apps, watch = dispatcher.Dispatcher(service, client), QueueWatch(service.client, client)
    workers = [_QueueWorker(queue, client) for queue in _JOBS_AT_ONCE]
    archivist = Archivist(service)
    # These ignore their partitions, since every dispatcher covers all apps.
    duties = (
        Duty(lambda _: apps.step(), lambda _: apps.next_due()),
        Duty(lambda _: watch.probe()),
        Duty(lambda _: watch.report()),
        Duty(lambda _: archivist.step()),
    )
    try:
        loop.run("jobs", service.client, service.store_check, *duties)
    finally:
        archivist.stop()
        for worker in workers:
            worker.stop()


def _log_failure(job: Job, kind: type[BaseException], error: BaseException, _: object) -> None:
    if not isinstance(error, StopRequested | StoreError):
        trace = None if isinstance(error, Refusal | ArchiveError) else error
        log.error("%s failed, and will be run again: %s", job.description, error, exc_info=trace)
