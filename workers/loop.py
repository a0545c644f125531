"""Running a worker until it is told to stop."""

import gc
import logging
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import gevent
from gevent.event import Event

from service import clock
from service.server.startup import StoreCheck, start_on_store
from service.settings import SetupError
from service.store.connection import Client, StoreError
from service.store.coordination.membership import Assignment
from service.store.durability import Durability
from service.store.events.follow_ups import GRACE_MILLIS
from workers.lookout import Lookout

log = logging.getLogger(__name__)

_AWAY = "The %s worker cannot use Redis, and keeps trying: %s"
_RETRY_SECONDS = 0.5
# A follow-up that comes with no commit is in no feed, but is still found before it is due.
_ASK_AGAIN_MILLIS = GRACE_MILLIS - 1000


class Duty(NamedTuple):
    """Something that a worker does again and again. Both functions are given its partitions."""

    # Does the work, and returns the seconds to rest: 0 if there is more to do.
    step: Callable[[Sequence[int]], float]
    # When there will be work even with no news, or None for never. A duty that has this function
    # sleeps on after its rest, until then or until there is news.
    next_due: Callable[[Sequence[int]], int | None] | None = None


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


def run(name: str, client: Client, check: StoreCheck, *duties: Duty) -> None:
    """Do the duties until SIGTERM or SIGINT."""
    # A step holds many tables at once, which would set off collection after collection.
    gc.freeze()
    gc.set_threshold(50_000)
    worker = Worker(name, client, check, duties)
    for number in (signal.SIGTERM, signal.SIGINT):
        gevent.signal_handler(number, worker.stop)
    worker.run()


class Worker:
    """A process's duties, each in its own loop so that none waits for another. Outlasts Redis."""

    def __init__(
        self, name: str, client: Client, check: StoreCheck, duties: Sequence[Duty]
    ) -> None:
        self._name = name
        self._check = check
        self._assignment = Assignment(client, name)
        self._lookout = Lookout(client, self._wake)
        self._news = {duty: Event() for duty in duties}
        self._stopped = Event()
        self._partitions: Sequence[int] = ()

    def run(self) -> None:
        lookout: gevent.Greenlet[..., Any] = gevent.spawn(self._lookout.run)
        loops = [gevent.spawn(self._repeat, *each) for each in self._news.items()]
        # The lookout never ends by itself, unless with a bug, which must end the process too.
        gevent.joinall([lookout, *loops], raise_error=True, count=len(loops))
        lookout.kill()
        for each in loops:
            if each.value:
                raise each.value
        with suppress(StoreError):
            self._assignment.give_up()

    def stop(self) -> None:
        self._stopped.set()
        self._wake()

    def _wake(self) -> None:
        for news in self._news.values():
            news.set()

    def _repeat(self, duty: Duty, news: Event) -> SetupError | None:
        """Repeat a duty until the worker stops. If the store's check stopped it, say why."""
        failing = False
        while not self._stopped.is_set():
            # Before the step, so that news which the step just misses brings another.
            news.clear()
            try:
                self._check_in()
                rest = duty.step(self._partitions)
                if failing:
                    log.info("The %s worker has Redis again.", self._name)
                failing = False
                self._stopped.wait(rest)
                if rest and duty.next_due:
                    self._sleep(duty.next_due, news)
            except SetupError as error:
                self.stop()
                return error
            except StoreError as error:
                if not failing:
                    log.warning(_AWAY, self._name, error)
                failing = True
                self._stopped.wait(_RETRY_SECONDS)
        return None

    def _sleep(self, next_due: Callable[[Sequence[int]], int | None], news: Event) -> None:
        """Wait for news, or for work to fall due. Heartbeats go on."""
        due, asked_at = None, 0
        while not news.is_set():
            self._check_in()
            if abs(clock.now() - asked_at) >= _ASK_AGAIN_MILLIS:
                asked_at, due = clock.now(), next_due(self._partitions)
            until = asked_at + _ASK_AGAIN_MILLIS
            if due is not None:
                if due <= clock.now():
                    return
                until = min(until, due)
            news.wait(min((until - clock.now()) / 1000, self._assignment.seconds_to_beat()))

    def _check_in(self) -> None:
        """Check the store and send a heartbeat, if it is time to. Other partitions are news."""
        self._check.require()
        if (partitions := self._assignment.partitions()) != self._partitions:
            self._partitions = partitions
            self._wake()
