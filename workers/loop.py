"""Running a worker until it is told to stop."""

import gc
import logging
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import gevent
from gevent.event import Event

from service.server.startup import StoreCheck, start_on_store
from service.settings import SetupError
from service.store.connection import Client, StoreError
from service.store.coordination.membership import Assignment
from service.store.durability import Durability

log = logging.getLogger(__name__)

_AWAY = "The %s worker cannot use Redis, and keeps trying: %s"
_RETRY_SECONDS = 0.5

Step = Callable[[Sequence[int]], float]


def await_store(name: str, durability: Durability, check: StoreCheck) -> None:
    """Wait until Redis answers, and then refuse it or go on. A worker writes nothing before."""
    warned = False
    while True:
        try:
            return start_on_store(durability, check)
        except StoreError as error:
            if not warned:
                log.warning(_AWAY, name, error)
            warned = True
            time.sleep(_RETRY_SECONDS)


def run(name: str, client: Client, check: StoreCheck, *steps: Step) -> None:
    """Call each step with this worker's partitions until SIGTERM or SIGINT. Outlasts Redis.

    A step returns the seconds to rest. Each has its own loop, and so never waits for another.
    """
    # A step holds many tables at once, which would set off collection after collection.
    gc.freeze()
    gc.set_threshold(50_000)
    stop, assignment = Event(), Assignment(client, name)
    for number in (signal.SIGTERM, signal.SIGINT):
        gevent.signal_handler(number, stop.set)
    loops = [gevent.spawn(_repeat, name, step, assignment, check, stop) for step in steps]
    gevent.joinall(loops, raise_error=True)
    for each in loops:
        if each.value:
            raise each.value
    with suppress(StoreError):
        assignment.give_up()


def _repeat(
    name: str, step: Step, assignment: Assignment, check: StoreCheck, stop: Event
) -> SetupError | None:
    """Repeat a step until the worker stops. If the store's check stopped it, give the reason."""
    failing = False
    while not stop.is_set():
        try:
            check.require()
            rest = step(assignment.partitions())
        except SetupError as error:
            stop.set()
            return error
        except StoreError as error:
            if not failing:
                log.warning(_AWAY, name, error)
            failing, rest = True, _RETRY_SECONDS
        else:
            if failing:
                log.info("The %s worker has Redis again.", name)
            failing = False
        stop.wait(rest)
    return None
