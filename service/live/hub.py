"""The hub, one in each web process, which wakes the listeners of whatever has changed.

A commit that this process made is handed to them at once. One from another process is announced
by the feed, and the first listener to wake fetches it for them all. The hub keeps only each table's
latest change, and no queue. A slow listener that has missed a change reads the table's stream.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from service.auth.apps import KeyRecord
from service.auth.credentials import Credential
from service.live.listener_limits import ListenerLimits
from service.live.topics import UNKNOWN_COMMIT, Listener, Topic
from service.store import keys
from service.store.connection import StoreError
from service.store.events.feeds import Feeds
from service.tables.cache import News

log = logging.getLogger(__name__)

RETRY_SECONDS = 0.5
# A read of the feeds costs as much as half a move. So the busier they are, the more commits are
# left to gather for the next.
_REST_SECONDS_EACH = 0.001
_LONGEST_REST_SECONDS = 0.01


class Hub:
    """Follows the feeds for one process, and holds its topics."""

    def __init__(self, feeds: Feeds, limits: ListenerLimits, on_wait: Callable[[], None]) -> None:
        """A listener calls `on_wait` each time that it has caught up, and is about to wait."""
        self._feeds = feeds
        self.limits = limits
        self._on_wait = on_wait
        self._lock = threading.Lock()
        self._tables: list[dict[str, Topic]] = [{} for _ in keys.PARTITIONS]
        self._apps: dict[str, Topic] = {}
        self._followed: set[Sequence[int]] = set()
        self.closed = False

    @contextmanager
    def table(self, who: Credential, table_id: str) -> Iterator[Listener]:
        """Listen to a table. Only later commits wake the listener, so read the table after this."""
        partition = keys.partition_of(table_id)
        yield from self._listen(who, self._tables[partition], table_id, [partition])

    @contextmanager
    def app(self, key: KeyRecord) -> Iterator[Listener]:
        yield from self._listen(key, self._apps, key.app.name, keys.PARTITIONS)

    def publish(self, news: News) -> None:
        """Pass on a commit that this process has made, before it comes by the feed."""
        table_id = news.loaded.table.id
        topic = self._tables[keys.partition_of(table_id)].get(table_id)
        if topic and topic.news and topic.news.loaded.head == news.after:
            topic.tell(news)

    def close(self) -> None:
        self.closed = True
        for topics in (*self._tables, self._apps):
            for topic in list(topics.values()):
                for listener in list(topic.listeners):
                    listener.close()

    def _listen(
        self, who: Credential, topics: dict[str, Topic], name: str, partitions: Iterable[int]
    ) -> Iterator[Listener]:
        with self._lock:
            topic = topics.setdefault(name, Topic())
            listener = Listener(topic, self._on_wait, self.closed)
            topic.listeners.add(listener)
            self.limits.enter(who)
            unfollowed = set(map(self._feeds.read_together, partitions)) - self._followed
            self._followed |= unfollowed
        try:
            for group in unfollowed:
                threading.Thread(target=self._follow, args=(group,), daemon=True).start()
            yield listener
        finally:
            with self._lock:
                self.limits.leave(who)
                topic.listeners.remove(listener)
                if not topic.listeners:
                    del topics[name]

    def _follow(self, group: Sequence[int]) -> None:
        """Follow the feeds of some partitions, for as long as they have listeners."""
        positions: dict[int, str] = {}
        while self._still_wanted(group):
            try:
                self._skip_to_end([it for it in group if it not in positions], positions)
                commits = self._announce_changes(positions)
                time.sleep(min(commits * _REST_SECONDS_EACH, _LONGEST_REST_SECONDS))
            except Exception as error:
                # If this thread ended, every listener would wait for ever.
                if not isinstance(error, StoreError):
                    log.exception("The hub could not follow the feeds, and starts again.")
                positions.clear()
                time.sleep(RETRY_SECONDS)

    def _still_wanted(self, group: Sequence[int]) -> bool:
        with self._lock:
            if self.closed or not (self._apps or any(self._tables[it] for it in group)):
                self._followed.remove(group)
                return False
            return True

    def _skip_to_end(self, partitions: list[int], positions: dict[int, str]) -> None:
        """Take up these feeds at their ends. Anything may have been missed, so wake everyone."""
        if partitions:
            positions.update(zip(partitions, self._feeds.ends(partitions), strict=True))
            for topics in (self._apps, *(self._tables[it] for it in partitions)):
                for topic in list(topics.values()):
                    topic.announce(UNKNOWN_COMMIT)

    def _announce_changes(self, positions: dict[int, str]) -> int:
        """Wait for commits and announce them. Gives how many there were."""
        changes = self._feeds.wait(positions)
        for partition, entries in changes.items():
            if entries is None:
                del positions[partition]
                continue
            tables, positions[partition] = self._tables[partition], entries[-1].position
            for entry in entries:
                if topic := tables.get(entry.table_id):
                    topic.announce(entry.hash_end)
                if topic := self._apps.get(entry.app):
                    topic.wake()
        return sum(len(entries or ()) for entries in changes.values())
