"""Waiting for any number of partitions' feeds with one blocking read."""

import threading
import time

from service.store import keys
from service.store.connection import Client, StoreError, pool_size, topology_of
from service.store.events.feeds import Changes, Feeds
from service.store.events.stream_ends import WAIT_MILLIS, await_growth, last_ids, moved

_WAIT_SECONDS = 1
_RETRY_SECONDS = 0.5


def feeds_to_wait_on(client: Client, waiting_client: Client) -> Feeds:
    """Feeds whose blocking reads use `waiting_client`, so that commands never wait for them."""
    if topology_of(client) == "cluster":
        return Feeds(waiting_client)
    if pool_size(waiting_client) >= len(keys.PARTITIONS):
        # The pool for commands is then so large that it can spare one for the shared read.
        return _SharedFeeds(client, client, Feeds(waiting_client))
    return _SharedFeeds(client, waiting_client, None)


class _SharedFeeds(Feeds):
    """Feeds that share one blocking read. It wakes the waiters, and each then reads its own feed.

    That is an extra round trip. So with `alone`, a feed that changes is waited for there, on a
    connection of its own, until it has been quiet for a second.
    """

    def __init__(self, client: Client, waiting_client: Client, alone: Feeds | None) -> None:
        super().__init__(client)
        self._waiting_client = waiting_client
        self._alone = alone
        self._changed = {keys.feed(partition): threading.Event() for partition in keys.PARTITIONS}
        # The feeds that the shared read should cover, and the ends of those that it does.
        self._sharing = set() if alone else set(self._changed)
        self._ends: dict[str, str] = {}
        self._listening = threading.Lock()
        self._wanted_until = 0.0

    def wait(self, partition: int, position: str) -> Changes:
        feed, nothing = keys.feed(partition), Changes({}, position, gap=False, more=False)
        if self._alone and feed not in self._ends:
            changes = self._alone.wait(partition, position)
            if changes == nothing:
                self._sharing.add(feed)
                self._keep_listening()
            return changes
        self._keep_listening()
        changed = self._changed[feed]
        if not changed.wait(_WAIT_SECONDS):
            return nothing
        changed.clear()
        changes = self._past(partition, position, block=None)
        if changes.more:
            changed.set()
        return changes

    def _keep_listening(self) -> None:
        self._wanted_until = time.monotonic() + 3 * _WAIT_SECONDS
        if self._listening.acquire(blocking=False):
            threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        try:
            self._wake_at_each_change()
        except StoreError:
            time.sleep(_RETRY_SECONDS)
        finally:
            self._ends = {}
            self._listening.release()
            for changed in self._changed.values():
                changed.set()

    def _wake_at_each_change(self) -> None:
        next_check = 0.0
        while self._sharing and time.monotonic() < self._wanted_until:
            unknown = list(self._sharing - self._ends.keys())
            # A blocking read does not show that Redis has lost a feed's last entries.
            if time.monotonic() >= next_check:
                unknown += moved(self._client, self._ends)
                next_check = time.monotonic() + WAIT_MILLIS / 1000
            for feed, end in zip(unknown, last_ids(self._client, unknown), strict=True):
                self._wake(feed, end)
            for feed, end in await_growth(self._waiting_client, self._ends).items():
                self._wake(feed, end)
                if self._alone:
                    self._sharing.remove(feed)
                    del self._ends[feed]

    def _wake(self, feed: str, end: str) -> None:
        self._ends[feed] = end
        self._changed[feed].set()
