"""Leases, which let one job at a time do a piece of work, and expire if that job is lost."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from redis.lock import Lock

from service.store import keys
from service.store.connection import Client, StoreError

LEASE_SECONDS = 10
_ACQUIRE = """#!lua flags=allow-oom
return redis.call('SET', KEYS[1], ARGV[1], 'NX', 'EX', ARGV[2])
"""


class _Lease(Lock):
    """A lock that a full Redis grants too, since archiving needs one to make room."""

    def do_acquire(self, token: str) -> bool:
        return bool(self.redis.eval(_ACQUIRE, 1, self.name, token, LEASE_SECONDS))


class Leases:
    """The leases on all work, by name."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def should_enqueue(self, name: str) -> bool:
        """Whether to queue a job. After a True, it is False until that job ends or seems lost."""
        return bool(self._client.set(keys.job_queued(name), 1, nx=True, ex=LEASE_SECONDS))

    @contextmanager
    def running(self, name: str) -> Iterator[bool]:
        """Whether this job has the work to itself. The lease is renewed while the process lives."""
        lock = _Lease(
            self._client, keys.job_running(name), timeout=LEASE_SECONDS, thread_local=False
        )
        if not lock.acquire(blocking=False):
            yield False
            return
        done = threading.Event()
        threading.Thread(target=_renew, args=(lock, done), daemon=True).start()
        try:
            yield True
        finally:
            done.set()
            with suppress(StoreError):
                lock.release()
        # Not reached after a failure, so that work which keeps failing is not retried at once.
        self._client.delete(keys.job_queued(name))


def _renew(lock: Lock, done: threading.Event) -> None:
    while not done.wait(LEASE_SECONDS / 4):
        # Jobs are safe to repeat, so one that loses its lease may as well finish.
        with suppress(StoreError):
            lock.reacquire()
