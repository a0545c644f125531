"""Waiting that always ends, so that a broken service fails a check and does not hang the run."""

import asyncio
import time
from collections.abc import Callable

# Many times the longest wait that the service promises, which is a lost job's lease.
PATIENCE_SECONDS = 90
_SLOWEST_EVENTS_A_SECOND = 2000


def patience_for(events: int) -> float:
    """Seconds for work that reads every event."""
    return PATIENCE_SECONDS + events / _SLOWEST_EVENTS_A_SECOND


async def until(done: Callable[[], object], progress: Callable[[], object] = tuple) -> bool:
    """False once `progress` has stood still for too long."""
    last, since = progress(), time.monotonic()
    while not done():
        if (now := progress()) != last:
            last, since = now, time.monotonic()
        if time.monotonic() - since > PATIENCE_SECONDS:
            return False
        await asyncio.sleep(0.05)
    return True
