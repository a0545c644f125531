"""Waiting for any number of partitions' feeds on one connection, where connections are scarce."""

import threading
import time
from contextlib import suppress

from service.store import keys
from service.store.connection import Client, StoreError, pool_size
from service.store.events.feeds import Changes, Feeds

_WAIT_SECONDS = 1


def feeds_to_wait_on(client: Client, waiting_client: Client) -> Feeds:
    """Feeds whose blocking reads use `waiting_client`, so that commands never wait for them."""
    if pool_size(waiting_client) >= len(keys.PARTITIONS):
        return Feeds(waiting_client)
    return _SharedFeeds(client, waiting_client)


class _SharedFeeds(Feeds):
    """Feeds that share one blocking read. It wakes the waiters, and each then reads its own feed.

    This costs an extra round trip, and cannot work on a cluster, which forbids reads across slots.
    """

    def __init__(self, client: Client, waiting_client: Client) -> None:
        super().__init__(client)
        self._waiting_client = waiting_client
        self._changed = {keys.feed(partition): threading.Event() for partition in keys.PARTITIONS}
        self._listening = threading.Lock()
        self._wanted_until = 0.0

    def wait(self, partition: int, position: str) -> Changes:
        changed = self._changed[keys.feed(partition)]
        self._wanted_until = time.monotonic() + 3 * _WAIT_SECONDS
        if self._listening.acquire(blocking=False):
            threading.Thread(target=self._listen, daemon=True).start()
        changed.wait(_WAIT_SECONDS)
        changed.clear()
        changes = self._past(partition, position, block=None)
        if changes.more:
            changed.set()
        return changes

    def _listen(self) -> None:
        try:
            with suppress(StoreError):
                self._wake_at_each_change()
        finally:
            self._listening.release()

    def _wake_at_each_change(self) -> None:
        positions = dict(zip(self._changed, self.ends(), strict=True))
        # Something may have come just before those ends were read.
        for changed in self._changed.values():
            changed.set()
        while time.monotonic() < self._wanted_until:
            news = self._waiting_client.xread(positions, block=_WAIT_SECONDS * 1000)
            for feed, entries in news:
                positions[feed.decode()] = entries[-1][0].decode()
                self._changed[feed.decode()].set()
