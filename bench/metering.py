"""The CPU time that a batch of requests costs the whole service, with the work that it leaves."""

import asyncio
import ctypes
import subprocess
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import NamedTuple

from bench.harness import Connection
from service import clock
from service.cli.stack import Stack
from service.store import keys
from service.store.events.follow_ups import GRACE_MILLIS
from service.store.events.nudges import nudge_workers
from service.store.events.streams import DAY_MILLIS
from service.wiring import Service

Errand = Callable[[Connection], Awaitable[object]]
_IDLE_SECONDS = 3
_CHORE_MILLIS = 1000


class Cost(NamedTuple):
    """Milliseconds of CPU for each request, and each one's latency."""

    cpu: float
    latencies: list[float]


async def share_out(links: Sequence[Connection], errands: Iterable[Errand]) -> list[float]:
    """Run each errand on whichever connection is free; give every latency, in milliseconds."""
    latencies, waiting = [], iter(errands)

    async def run(link: Connection) -> None:
        for errand in waiting:
            began = time.perf_counter()
            await errand(link)
            latencies.append((time.perf_counter() - began) * 1000)

    await asyncio.gather(*map(run, links))
    return latencies


class Meter:
    """Counts Redis, the web processes and every worker, less what they use when idle."""

    def __init__(self, stack: Stack, service: Service) -> None:
        self._service = service
        self._clocks = cpu_clocks(stack)
        self.finish_work()
        before = self._cpu_seconds()
        time.sleep(_IDLE_SECONDS)
        self._idle = (self._cpu_seconds() - before) / _IDLE_SECONDS

    async def measure(self, links: Sequence[Connection], errands: Iterable[Errand]) -> Cost:
        before, began = self._cpu_seconds(), time.perf_counter()
        latencies = await share_out(links, errands)
        self.finish_work()
        used = self._cpu_seconds() - before - self._idle * (time.perf_counter() - began)
        return Cost(used * 1000 / len(latencies), latencies)

    def finish_work(self) -> None:
        """Wait for the sweeper, the timekeeper and the projector to do what requests left them.

        The sweeper's first look at a join is brought forward, to count with that join. Its later
        ones are put off, so that they count with no other batch.
        """
        service, soon = self._service, clock.now() + GRACE_MILLIS
        self._move_follow_ups(0, soon, to=0)
        nudge_workers(service.client)
        while service.follow_ups.count_until(soon) or service.deadlines.until(
            clock.now() + _CHORE_MILLIS, keys.PARTITIONS
        ):
            time.sleep(0.1)
        service.books.caught_up(60)
        self._move_follow_ups(soon, soon + DAY_MILLIS // 2, to=soon + DAY_MILLIS)

    def _move_follow_ups(self, since: int, until: int, to: int) -> None:
        client = self._service.client
        for key in map(keys.follow_ups, keys.PARTITIONS):
            if queued := client.zrangebyscore(key, since, until):
                client.zadd(key, dict.fromkeys(queued, to), xx=True)

    def _cpu_seconds(self) -> float:
        return sum(map(time.clock_gettime, self._clocks))


def cpu_clocks(stack: Stack) -> list[int]:
    """The CPU clocks of Redis, the web processes and every worker."""
    ours = {child.pid for child in stack.children}
    listing = subprocess.check_output(("ps", "-A", "-o", "pid=,ppid="), text=True)
    rows = [list(map(int, line.split())) for line in listing.splitlines()]
    return [cpu_clock(pid) for pid, parent in rows if ours & {pid, parent}]


def cpu_clock(pid: int) -> int:
    """The clock of another process's CPU time. `ps` gives that only in whole seconds."""
    found = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(found)):
        raise RuntimeError(f"Process {pid} has no CPU clock.")
    return found.value
