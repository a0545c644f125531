"""Running a worker until it is told to stop."""

import logging
import signal
from collections.abc import Callable

import gevent
from gevent.event import Event

from service.store.connection import StoreError

log = logging.getLogger(__name__)


def run(name: str, step: Callable[[], float]) -> None:
    """Call `step`, which returns the seconds to rest, until SIGTERM or SIGINT. Outlasts Redis."""
    stop = Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        gevent.signal_handler(number, stop.set)
    failing = False
    while not stop.is_set():
        try:
            rest = step()
        except StoreError as error:
            if not failing:
                log.warning("The %s cannot use Redis, and keeps trying: %s", name, error)
            failing, rest = True, 0.5
        else:
            if failing:
                log.info("The %s has Redis again.", name)
            failing = False
        stop.wait(rest)
