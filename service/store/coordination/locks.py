"""Holding a lock within a process, with a limit on the wait for it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from service.rules.refusals import Refusal
from service.store.connection import TIMEOUT_SECONDS


@contextmanager
def in_turn(lock: threading.Lock) -> Iterator[None]:
    """Hold a lock, or refuse after a while.

    When Redis stalls, the callers that are waiting give up together, and not one timeout apart.
    """
    if not lock.acquire(timeout=TIMEOUT_SECONDS):
        raise busy()
    try:
        yield
    finally:
        lock.release()


def busy() -> Refusal:
    return Refusal("unavailable", "Too many requests are waiting, so this did nothing. Try again.")
