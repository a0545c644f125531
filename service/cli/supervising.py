"""Restarting the processes that stop, and saying why they stopped."""

import time
from collections.abc import Sequence
from contextlib import suppress

import click

from service.cli.children import Child

_LOOK_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 30
# A child that has run for this long starts its backoff afresh.
_SETTLED_SECONDS = 10


def supervise(children: Sequence[Child]) -> None:
    restarters = [Restarter(child, time.monotonic()) for child in children]
    while True:
        time.sleep(_LOOK_SECONDS)
        for restarter in restarters:
            if news := restarter.look(time.monotonic()):
                # Our output may go to the disk that is full.
                with suppress(OSError):
                    click.echo(news, err=True)


class Restarter:
    """Restarts one child with exponential backoff, but not while it has an obstacle."""

    def __init__(self, child: Child, now: float) -> None:
        self._child = child
        self._started_at = now
        self._wait = 0
        self._restart_at: float | None = None
        self._obstacle: str | None = None

    def look(self, now: float) -> str | None:
        """Restart the child if that is due. Gives a line to print, if there is one."""
        if self._child.alive:
            return None
        if self._restart_at is None:
            return self._stopped(now)
        return self._restart(now) if now >= self._restart_at else None

    def _stopped(self, now: float) -> str:
        settled = now - self._started_at >= _SETTLED_SECONDS
        self._wait = 1 if settled else min(self._wait * 2 or 1, _LONGEST_WAIT_SECONDS)
        self._restart_at, self._obstacle = now + self._wait, self._child.obstacle()
        stopped = f"The {self._child.name} stopped ({self._child.ending})."
        return f"{stopped} {self._obstacle or f'Starting it again in {self._wait} s.'}"

    def _restart(self, now: float) -> str | None:
        known, self._obstacle = self._obstacle, self._child.obstacle()
        if self._obstacle:
            return None if self._obstacle == known else self._obstacle
        self._child.start()
        self._started_at, self._restart_at = now, None
        return f"The {self._child.name} can run again. Starting it." if known else None
