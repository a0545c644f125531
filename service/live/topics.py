"""What the listeners to one table, or to one app, share; and how each of them waits."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from service.tables.cache import News

# Announced when commits may have been missed. No hash ends with it.
UNKNOWN_COMMIT = "?"


class Topic:
    """A table or an app that has listeners, and a table's latest news."""

    __slots__ = ("announced", "listeners", "news")

    def __init__(self) -> None:
        self.listeners: set[Listener] = set()
        self.news: News | None = None
        # The end of the hash of a commit that is beyond the news, until a listener goes for it.
        self.announced: str | None = None

    def announce(self, hash_end: str) -> None:
        """Note a commit that the feed names, unless the news has it already."""
        if not self._has(hash_end):
            self.announced = hash_end
            self.wake()

    def tell(self, news: News | None) -> None:
        """Replace the news. With None, each listener reads the table for itself."""
        self.news = news
        if self.announced and self._has(self.announced):
            self.announced = None
        self.wake()

    def wake(self) -> None:
        for listener in list(self.listeners):
            if not listener.muted:
                listener.wake()

    def _has(self, hash_end: str) -> bool:
        news = self.news
        return bool(
            news
            and (news.loaded.head.hash.endswith(hash_end) or news.after.hash.endswith(hash_end))
        )


class Listener:
    """One stream's, socket's or long poll's subscription to a topic."""

    __slots__ = ("_asleep", "_closed", "_on_wait", "muted", "topic")

    def __init__(self, topic: Topic, on_wait: Callable[[], None], closed: bool) -> None:
        self.topic = topic
        self._on_wait = on_wait
        self._closed = closed
        # Set by a listener that will look at the topic anyway, and so need not be woken.
        self.muted = False
        # Free while there is a change to look at. An Event would cost several times as much.
        self._asleep = threading.Lock()
        self._asleep.acquire()

    def wake(self) -> None:
        # It is an error to release a lock that is free.
        with suppress(RuntimeError):
            self._asleep.release()

    def close(self) -> None:
        """End this wait and every later one, since the process is stopping."""
        self._closed = True
        self.wake()

    def wait(self, until: float) -> bool:
        """Wait for a change. False if the monotonic time `until`, or shutdown, comes first."""
        self._on_wait()
        seconds = max(until - time.monotonic(), 0)
        return not self._closed and self._asleep.acquire(timeout=seconds) and not self._closed
