"""The dispatcher and a crew of RQ workers, as greenlets of one process."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import gevent
from rq import SimpleWorker
from rq.exceptions import StopRequested
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.timeouts import BaseDeathPenalty

from service.settings import Settings
from service.store.connection import Client, StoreError, connect_for_queue
from workers import dispatcher, loop, tasks

log = logging.getLogger(__name__)

# A delivery is nearly all waiting, so many fit in one process.
_CREW = {dispatcher.WEBHOOKS: 16, dispatcher.FAILING_WEBHOOKS: 4, dispatcher.AUDITS: 2}


class _NoTimeLimit(BaseDeathPenalty):
    """RQ's own limit is a signal to the whole process. Our jobs bound themselves."""

    def setup_death_penalty(self) -> None:
        pass

    def cancel_death_penalty(self) -> None:
        pass


class _Worker(SimpleWorker):
    death_penalty_class: Any = _NoTimeLimit
    max_connection_wait_time = 2.0

    def _install_signal_handlers(self) -> None:
        """Signals belong to the process, which stops the whole crew."""

    def subscribe(self) -> None:
        """Nobody sends these workers commands, and the thread that listens can hang a shutdown."""


def run() -> None:
    client = connect_for_queue(Settings.from_env().require_redis_url())
    with _crew(client):
        loop.run("dispatcher", dispatcher.Dispatcher(tasks.service(), client).step)


@contextmanager
def _crew(client: Client) -> Iterator[None]:
    workers: set[_Worker] = set()
    stopping = False

    def work(queue: str) -> None:
        # RQ's worker quits on some failures of Redis, so another takes its place.
        while not stopping:
            with suppress(StoreError, StopRequested):
                worker = _Worker(
                    [queue],
                    connection=client,
                    serializer=JSONSerializer,
                    exception_handlers=[_log_failure],
                )
                workers.add(worker)
                try:
                    worker.work(logging_level="CRITICAL")
                finally:
                    workers.remove(worker)
            with suppress(StopRequested):
                gevent.sleep(0 if stopping else 1)

    crew = [gevent.spawn(work, queue) for queue, size in _CREW.items() for _ in range(size)]
    try:
        yield
    finally:
        stopping = True
        for worker in workers:
            worker._stop_requested = True
        gevent.killall(crew, StopRequested, block=False)
        gevent.joinall(crew, timeout=2)


def _log_failure(job: Job, kind: type[BaseException], error: BaseException, _: object) -> None:
    if not isinstance(error, StopRequested | StoreError):
        log.error("The job %s failed, and will be tried again.", job.description, exc_info=error)
