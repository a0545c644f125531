"""Following one table live, from any event of its past, with no gap and no repeat."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from service.auth.credentials import Credential
from service.live.hub import Hub, Listener, News
from service.log.commits import EMPTY, Head
from service.log.envelope import Line
from service.rules.refusals import Refusal
from service.tables.cache import Loaded
from service.tables.presence import Presence
from service.tables.reading import Reader
from service.tables.viewer import Viewer

HEARTBEAT_SECONDS = 15.0
_PAGE = 200


class Batch(NamedTuple):
    """Consecutive events of a table, to be sent together."""

    lines: list[Line]
    # Only when `lines` reach the head, so that a view is never ahead of its events.
    viewer: Viewer | None


class Heartbeat(NamedTuple):
    """A sign that a stream is alive, with the last event that it has sent."""

    seq: int


class Follower:
    """Serves a table's streams and long polls."""

    def __init__(self, hub: Hub, reader: Reader, presence: Presence) -> None:
        self._hub = hub
        self._reader = reader
        self._presence = presence

    def locate(self, loaded: Loaded, seq: int, digest: str | None) -> Head:
        """Check a client's cursor against the log."""
        found = None
        if seq in (0, loaded.head.seq):
            found = loaded.head if seq else EMPTY
        elif seq < loaded.head.seq:
            [line] = self._reader.lines(loaded.table.id, seq - 1, seq)
            found = Head(seq, line.hash)
        if found is None or digest not in (None, found.hash):
            detail = f"The log has no such event {seq}. Keep your copy, and read it again from 0."
            raise Refusal("log_diverged", detail)
        return found

    def follow(self, who: Credential, table_id: str, cursor: Head) -> Iterator[Batch | Heartbeat]:
        """A table's events from the cursor on, until it has closed or the process is stopping."""
        with self._hub.table(who, table_id) as listener:
            pulse = self._presence.seconds_between_signs(who, HEARTBEAT_SECONDS)
            beat, first = time.monotonic() + pulse, True
            while not self._hub.closed:
                for batch in self._catch_up(who, table_id, cursor, listener, first):
                    if batch.lines:
                        cursor = Head(batch.lines[-1].seq, batch.lines[-1].hash)
                    yield batch
                    if self._hub.closed or (batch.viewer and batch.viewer.loaded.table.closed):
                        return
                first = False
                while time.monotonic() >= beat or not listener.wait(beat):
                    if self._hub.closed:
                        return
                    beat = time.monotonic() + pulse
                    yield Heartbeat(cursor.seq)
                    # After the heartbeat, since sending it fails if the reader has gone.
                    self._presence.note(who)

    def wait(self, who: Credential, table_id: str, after: int, seconds: float) -> Viewer:
        """The table once it has an event past `after`, or has closed, or the time is up."""
        until = time.monotonic() + seconds
        viewer = self._reader.viewer(who, table_id)
        if not seconds or _has_news(viewer, after):
            return viewer
        self._hub.limits.check(who)
        pulse = self._presence.seconds_between_signs(who, seconds)
        with self._hub.table(who, table_id) as listener:
            while not _has_news(viewer := self._reader.viewer(who, table_id), after):
                woken = listener.wait(min(until, time.monotonic() + pulse))
                self._presence.note(who)
                if not woken and (self._hub.closed or time.monotonic() >= until):
                    break
        return viewer

    def _catch_up(
        self, who: Credential, table_id: str, cursor: Head, listener: Listener, first: bool
    ) -> Iterator[Batch]:
        news = None if first else listener.topic.news
        if news and news.loaded.head == cursor:
            return
        if news and news.after == cursor:
            viewer = Viewer.of(who, news.loaded)
            yield Batch(self._reader.with_own_cards(viewer, news.lines), viewer)
            return
        viewer = self._reader.viewer(who, table_id)
        head = viewer.loaded.head
        if listener.topic.news is None:
            listener.topic.news = News.only(viewer.loaded)
        self.locate(viewer.loaded, *cursor)
        if first and head == cursor:
            yield Batch([], viewer)
        for after in range(cursor.seq, head.seq, _PAGE):
            lines = self._reader.events(viewer, after, _PAGE)
            yield Batch(lines, viewer if after + _PAGE >= head.seq else None)


def _has_news(viewer: Viewer, after: int) -> bool:
    return viewer.loaded.head.seq > after or viewer.loaded.table.closed
