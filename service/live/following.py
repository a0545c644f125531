"""Following one table live, from any event of its past, with no gap and no repeat."""

import threading
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from service.auth.apps import Apps, KeyRecord
from service.auth.credentials import Credential
from service.live.hub import RETRY_SECONDS, Hub
from service.live.topics import UNKNOWN_COMMIT, Listener, Topic
from service.log.commits import EMPTY, Head
from service.log.envelope import Line
from service.rules.refusals import NeedsNewerRelease, Refusal
from service.rules.seeds import MissingSeed
from service.rules.views import TableView
from service.store.archive.blob_store import ArchiveError
from service.store.connection import StoreError
from service.tables.cache import Loaded, News, TableCache
from service.tables.presence import Presence
from service.tables.reading import Reader
from service.tables.viewer import Viewer

HEARTBEAT_SECONDS = 15.0
_PAGE = 200
# No news reaches this seq, so a catch-up that asks for it reads the table's stream.
_BEYOND_ANY_NEWS = 2**53

EndReason = Literal["table_closed", "token_revoked", "log_diverged", "shutdown", "unavailable"]


class Batch(NamedTuple):
    """Consecutive events of a table, to be sent together."""

    lines: list[Line]
    # Only if views are wanted, and `lines` reach the head. So a view is never ahead of its events.
    view: TableView | None


class Heartbeat(NamedTuple):
    """A sign that a stream is alive, with the last event that it has sent."""

    seq: int


class End(NamedTuple):
    """The last update of all."""

    reason: EndReason


class Follower:
    """Serves a table's streams, sockets and long polls."""

    def __init__(
        self, hub: Hub, cache: TableCache, reader: Reader, presence: Presence, apps: Apps
    ) -> None:
        self.hub = hub
        self._cache = cache
        self.reader = reader
        self.presence = presence
        self._apps = apps

    def locate(self, loaded: Loaded, seq: int, digest: str | None) -> Head:
        """Check a client's cursor against the log."""
        found = None
        if seq in (0, loaded.head.seq):
            found = loaded.head if seq else EMPTY
        elif seq < loaded.head.seq:
            [line] = self.reader.lines(loaded.table.id, seq - 1, seq)
            found = Head(seq, line.hash)
        if found is None or digest not in (None, found.hash):
            detail = f"The log has no such event {seq}. Keep your copy, and read it again from 0."
            raise Refusal("log_diverged", detail)
        return found

    @contextmanager
    def follow(
        self, who: Credential, table_id: str, cursor: Head, views: bool
    ) -> Iterator["Following"]:
        with self.hub.table(who, table_id) as listener:
            yield Following(self, listener, who, table_id, cursor, views)

    def refresh(self, topic: Topic, table_id: str) -> None:
        """Fetch what has been announced, for all of a table's listeners."""
        last, topic.announced = topic.news, None
        try:
            news = self._cache.news_since(last.loaded if last else self._cache.cached(table_id))
        except StoreError:
            # A stream outlasts a short outage.
            time.sleep(RETRY_SECONDS)
            topic.announce(UNKNOWN_COMMIT)
            return
        except BaseException:
            # Each of the others then meets the error for itself.
            topic.tell(None)
            raise
        if topic.news is last:
            if last is None or news.loaded is not last.loaded:
                topic.tell(news)
        elif not (topic.news and topic.news.loaded.known == news.loaded.known):
            # Other news came meanwhile, which may be older or newer.
            topic.announce(UNKNOWN_COMMIT)

    def is_revoked(self, who: Credential) -> bool:
        """Whether a key has been revoked. The end of a token shows in its table's log instead."""
        return isinstance(who, KeyRecord) and self._apps.key(who.id) is None

    def wait(self, who: Credential, table_id: str, after: int, seconds: float) -> Viewer:
        """The table once it has an event past `after`, or has closed, or the time is up."""
        until = time.monotonic() + seconds
        viewer = self.reader.viewer(who, table_id)
        if not seconds or _has_news(viewer, after):
            return viewer
        self.hub.limits.check(who)
        pulse = self.presence.seconds_between_signs(who, seconds)
        with self.hub.table(who, table_id) as listener:
            while not _has_news(viewer := self.reader.viewer(who, table_id), after):
                woken = listener.wait(min(until, time.monotonic() + pulse))
                self.presence.note(who)
                if not woken and (self.hub.closed or time.monotonic() >= until):
                    break
        return viewer


class Following:
    """One client's place in a table's log, which moves on as the client is sent each batch."""

    def __init__(
        self,
        follower: Follower,
        listener: Listener,
        who: Credential,
        table_id: str,
        cursor: Head,
        views: bool,
    ) -> None:
        self._follower = follower
        self._listener = listener
        self._who = who
        self._table_id = table_id
        self._cursor = cursor
        self._views = views
        # Held while batches are made and sent, so that they reach the client in order.
        self._turn = threading.Lock()
        # Why `updates` has ended, or is about to.
        self._reason: EndReason | None = None
        self._stopped = False

    @property
    def takes_moves(self) -> bool:
        """Whether a move can still be answered. At a closed table, one that is sent again can."""
        ending = self._stopped or self._follower.hub.closed
        return not ending and self._reason in (None, "table_closed")

    @property
    def _is_over(self) -> bool:
        """Whether `updates` has ended, or is about to."""
        return self._reason is not None or self._follower.hub.closed

    def updates(self, linger: float = 0) -> Generator[Batch | Heartbeat | End]:
        """The events from the cursor on, with heartbeats, and at last the reason for ending.

        At a closed table, the end waits until the client has made no move for `linger` seconds.
        """
        with self._ending_on_failure():
            yield from self._until_the_end()
        if linger:
            self._await_last_moves(linger)
        self._stopped = True
        reason = self._reason = self._reason or "shutdown"
        # A move that has begun is answered first.
        with self._turn:
            yield End(reason)

    def stop(self) -> None:
        """Make `updates` end, since the client has gone or cannot be served."""
        self._stopped = True
        self._reason = self._reason or "shutdown"
        self._listener.wake()

    @contextmanager
    def own_move(self) -> Iterator[None]:
        """Hold back `updates` while the client's own move is made, and answered by `answer`."""
        with self._turn:
            self._listener.muted = True
            try:
                yield
            finally:
                self._listener.muted = False
                topic = self._listener.topic
                level = topic.news and topic.news.loaded.head == self._cursor
                if self._reason or topic.announced or not level:
                    self._listener.wake()

    def answer(self, moved: Loaded) -> Iterator[Batch]:
        """The batches that take the client past its own move, which left the table as `moved`.

        If they cannot be read, `updates` ends. A refusal would say that the move was not made.
        """
        news = self._listener.topic.news
        # Other news may seem to be later, and yet be of events that Redis has lost.
        told = news and news.loaded.known == moved.known
        with self._ending_on_failure():
            yield from self._catch_up(moved.head.seq if told else _BEYOND_ANY_NEWS)

    def _await_last_moves(self, linger: float) -> None:
        # Nothing checks on the client any more, so it may not stay past a heartbeat's time.
        latest = time.monotonic() + HEARTBEAT_SECONDS
        while self.takes_moves and (now := time.monotonic()) < latest:
            # Each move wakes the listener as it ends.
            if not (self._listener.wait(now + linger) or self._turn.locked()):
                return

    @contextmanager
    def _ending_on_failure(self) -> Iterator[None]:
        try:
            yield
        except (StoreError, MissingSeed, ArchiveError, NeedsNewerRelease):
            self._reason = "unavailable"
        except Refusal as refusal:
            self._reason = "token_revoked" if refusal.code == "token_revoked" else "log_diverged"

    def _catch_up(self, at_least: int) -> Iterator[Batch]:
        """The batches up to the latest change. Given a seq to reach, there is always one."""
        for lines, viewer in self._pages(at_least):
            view = self._follower.reader.view(viewer) if viewer and self._views else None
            if lines:
                self._cursor = Head(lines[-1].seq, lines[-1].hash)
            if viewer and viewer.loaded.table.closed:
                self._reason = "table_closed"
            yield Batch(lines, view)

    def _until_the_end(self) -> Iterator[Batch | Heartbeat]:
        follower, who = self._follower, self._who
        pulse = follower.presence.seconds_between_signs(who, HEARTBEAT_SECONDS)
        beat, at_least = time.monotonic() + pulse, _BEYOND_ANY_NEWS
        while not self._is_over:
            if self._listener.topic.announced and not at_least:
                follower.refresh(self._listener.topic, self._table_id)
            with self._turn:
                for batch in self._catch_up(at_least):
                    yield batch
                    if self._is_over:
                        return
            at_least = 0
            while time.monotonic() >= beat or not self._listener.wait(beat):
                if self._is_over:
                    return
                if follower.is_revoked(who):
                    raise Refusal("token_revoked", "This key was revoked.")
                beat = time.monotonic() + pulse
                yield Heartbeat(self._cursor.seq)
                # After the heartbeat, since sending it fails if the reader has gone.
                follower.presence.note(who)

    def _pages(self, at_least: int) -> Iterator[tuple[list[Line], Viewer | None]]:
        reader, topic, cursor = self._follower.reader, self._listener.topic, self._cursor
        if (news := topic.news) and news.loaded.head.seq >= at_least:
            if news.loaded.head == cursor:
                if at_least:
                    yield [], Viewer.of(self._who, news.loaded)
                return
            if news.after == cursor:
                viewer = Viewer.of(self._who, news.loaded)
                yield reader.with_own_cards(viewer, news.lines), viewer
                return
        viewer = reader.viewer(self._who, self._table_id)
        head = viewer.loaded.head
        if topic.news is None:
            topic.tell(News.only(viewer.loaded))
        self._follower.locate(viewer.loaded, *cursor)
        if at_least and head == cursor:
            yield [], viewer
        for after in range(cursor.seq, head.seq, _PAGE):
            lines = reader.events(viewer, after, _PAGE)
            yield lines, viewer if after + _PAGE >= head.seq else None


def _has_news(viewer: Viewer, after: int) -> bool:
    return viewer.loaded.head.seq > after or viewer.loaded.table.closed
