"""The hub, one in each web process, which follows the feeds and wakes their listeners.

It keeps only each table's latest change, and no queue for any listener. A slow listener that has
missed a change reads it from the table's stream.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from service.auth.apps import KeyRecord
from service.auth.credentials import Credential
from service.live.listener_limits import ListenerLimits
from service.store import keys
from service.store.connection import StoreError
from service.store.events.feeds import Feeds
from service.store.events.streams import Behind, Streams
from service.tables.cache import News, TableCache


class Topic:
    """A table or an app that has listeners, and a table's latest news."""

    __slots__ = ("listeners", "news")

    def __init__(self) -> None:
        self.listeners: set[Listener] = set()
        self.news: News | None = None

    def wake(self) -> None:
        for listener in list(self.listeners):
            if not listener.muted:
                listener.wake()


class Listener:
    """One stream's, socket's or long poll's subscription to a topic."""

    __slots__ = ("_hub", "_wakeup", "muted", "topic")

    def __init__(self, hub: "Hub", topic: Topic) -> None:
        self._hub = hub
        self.topic = topic
        # Set by a listener that will look at the topic's news anyway, and so need not be woken.
        self.muted = False
        self._wakeup = threading.Event()

    def wake(self) -> None:
        self._wakeup.set()

    def wait(self, until: float) -> bool:
        """Wait for a change. False if the monotonic time `until`, or shutdown, comes first."""
        self._hub.on_caught_up()
        woken = not self._hub.closed and self._wakeup.wait(until - time.monotonic())
        if woken:
            self._wakeup.clear()
        return woken and not self._hub.closed


class Hub:
    """Follows the feeds for one process, and wakes the listeners of whatever has changed."""

    def __init__(
        self,
        feeds: Feeds,
        streams: Streams,
        cache: TableCache,
        limits: ListenerLimits,
        on_caught_up: Callable[[], None],
    ) -> None:
        """A listener calls `on_caught_up` each time that it is about to wait."""
        self.on_caught_up = on_caught_up
        self._feeds = feeds
        self._streams = streams
        self._cache = cache
        self.limits = limits
        self._lock = threading.Lock()
        self._tables: list[dict[str, Topic]] = [{} for _ in keys.PARTITIONS]
        self._apps: dict[str, Topic] = {}
        self._followed: set[int] = set()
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
            topic.news = news
            topic.wake()

    def close(self) -> None:
        self.closed = True
        for topics in (*self._tables, self._apps):
            for topic in list(topics.values()):
                for listener in list(topic.listeners):
                    listener.wake()

    def _listen(
        self, who: Credential, topics: dict[str, Topic], name: str, partitions: Iterable[int]
    ) -> Iterator[Listener]:
        with self._lock:
            topic = topics.setdefault(name, Topic())
            listener = Listener(self, topic)
            topic.listeners.add(listener)
            self.limits.enter(who)
            unfollowed = set(partitions) - self._followed
            self._followed |= unfollowed
        try:
            for partition in unfollowed:
                threading.Thread(target=self._follow, args=(partition,), daemon=True).start()
            yield listener
        finally:
            with self._lock:
                self.limits.leave(who)
                topic.listeners.remove(listener)
                if not topic.listeners:
                    del topics[name]

    def _follow(self, partition: int) -> None:
        """Follow one partition's feed. A cluster allows no blocking read across slots."""
        position = None
        while self._still_wanted(partition):
            try:
                position = self._wake_changed(partition, position)
            except StoreError:
                position = None
                time.sleep(0.5)

    def _still_wanted(self, partition: int) -> bool:
        with self._lock:
            if self.closed or not (self._tables[partition] or self._apps):
                self._followed.remove(partition)
                return False
            return True

    def _wake_changed(self, partition: int, position: str | None) -> str | None:
        """Wake the listeners to whatever has changed, and give the feed's new position.

        With no position, anything may have been missed, so every listener is woken.
        """
        tables = self._tables[partition]
        if position is None:
            [position] = self._feeds.ends([partition])
            changed, apps = list(tables), set(self._apps)
        else:
            changes = self._feeds.wait(partition, position)
            position = None if changes.gap else changes.position
            changed, apps = list(changes.tables), set(changes.tables.values())
        for app in apps:
            if topic := self._apps.get(app):
                topic.wake()
        for table_id in changed:
            if topic := tables.get(table_id):
                self._refresh(table_id, topic)
        return position

    def _refresh(self, table_id: str, topic: Topic) -> None:
        try:
            topic.news = self._fetch(table_id, topic.news)
        except StoreError:
            raise
        except Exception:
            # The table is lost or damaged. Its listeners get the error when they read it.
            topic.news = None
        topic.wake()

    def _fetch(self, table_id: str, last: News | None) -> News:
        """A table's news, in one read for all of its listeners."""
        if last is None:
            return News.only(self._cache.current(table_id))
        before = last.loaded
        behind = self._streams.check(table_id, before.known)
        if not isinstance(behind, Behind):
            return last
        loaded, commits = self._cache.catch_up(before, behind), behind.commits
        if not (commits and behind.follows(before.head) and commits[-1].head == loaded.head):
            return News.only(loaded)
        return News(before.head, [line for c in commits for line in c.lines(table_id)], loaded)
