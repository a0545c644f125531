"""Every table of an app in one feed: in order within each table, and roughly so across them."""

import base64
import time
import zlib
from typing import Annotated, NamedTuple

import msgspec

from service import clock
from service.auth.apps import KeyRecord
from service.live.hub import Hub
from service.log.envelope import Line
from service.rules.refusals import Refusal, bad_field
from service.store import keys
from service.store.events.app_feeds import AppFeeds, Entry, Place, PlacesLost
from service.store.events.streams import APP_FEED_MILLIS, DAY_MILLIS, Streams

_PROMISED_MILLIS = 7 * DAY_MILLIS
_ENTRIES = 100
# A call gives up after this many, so that a filter which matches little cannot hold a process.
_MOST_SCANNED = 5000
# Entries are numbered by Redis's clock, and that of a new master may be behind the old one's.
_CLOCK_SKEW_MILLIS = 60_000

_Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]
_Places = Annotated[
    list[tuple[_Count, _Count, _Count]],
    msgspec.Meta(min_length=len(keys.PARTITIONS), max_length=len(keys.PARTITIONS)),
]


class Item(NamedTuple):
    """One event of an app's feed, with its place in that feed."""

    table_id: str
    line: Line
    partition: int
    # The place in its partition just after this event.
    then: Place


class Cursor(msgspec.Struct, array_like=True):
    """A reader's position in an app's feed: one place for each partition."""

    # Everything before this time has been read. The cursor expires when the feed is trimmed to it.
    read_until: int
    places: list[Place]

    @classmethod
    def oldest(cls) -> "Cursor":
        start = clock.now() - _PROMISED_MILLIS
        return cls(start, [Place(start, 0)] * len(keys.PARTITIONS))

    @classmethod
    def parse(cls, text: str, app: str) -> "Cursor":
        try:
            raw = base64.urlsafe_b64decode(text.split(_prefix(app))[1] + "==")
            read_until, places = msgspec.msgpack.decode(raw, type=tuple[_Count, _Places])
        except (IndexError, ValueError, msgspec.DecodeError):
            raise bad_field(
                "cursor", "Must be a `next_cursor` of this app's feed, or `now`."
            ) from None
        return cls(read_until, [Place(*place) for place in places])

    def text(self, app: str) -> str:
        return _prefix(app) + base64.urlsafe_b64encode(
            msgspec.msgpack.encode(self)
        ).decode().rstrip("=")

    @property
    def expired(self) -> bool:
        return self.read_until < clock.now() - APP_FEED_MILLIS

    def pass_over(self, item: Item) -> None:
        self.places[item.partition] = item.then

    def go_back(self, lost: PlacesLost) -> None:
        """Move back far enough to read any entries that have replaced the lost ones."""
        for partition in lost.partitions:
            millis = self.places[partition].millis - _CLOCK_SKEW_MILLIS
            self.places[partition] = Place(millis, 0)


class AppFeed:
    """Reads an app's feed from a cursor, for `GET /v1/events` and for webhooks."""

    def __init__(self, feeds: AppFeeds, streams: Streams, hub: Hub) -> None:
        self._feeds = feeds
        self._streams = streams
        self._hub = hub

    def latest(self, app: str) -> Cursor:
        return Cursor(clock.now(), self._feeds.ends(app))

    def has_more(self, app: str, cursor: Cursor) -> bool:
        try:
            return bool(self._entries(app, cursor, 1))
        except PlacesLost:
            return True

    def peek(self, app: str, cursor: Cursor, events: int) -> list[Item]:
        """About that many of the next events. Call `cursor.pass_over` for each one that is used."""
        now = clock.now()
        entries = self._entries(app, cursor, min(events, _ENTRIES))
        cursor.read_until = entries[0].place.millis if entries else now
        chosen: list[Entry] = []
        for entry in entries:
            if events > 0:
                chosen.append(entry)
                events -= entry.last_seq - entry.from_seq + 1
        commits = self._streams.commits_at([(entry.table_id, entry.last_seq) for entry in chosen])
        return [
            _item(entry, line)
            for entry, commit in zip(chosen, commits, strict=True)
            for line in commit.lines(entry.table_id)
            if line.seq >= min(entry.from_seq, entry.last_seq)
        ]

    def read(
        self, key: KeyRecord, cursor: Cursor, types: frozenset[str], limit: int, seconds: float
    ) -> tuple[list[Line], bool]:
        """Events of these types, and whether more can be read at once. Moves the cursor."""
        if cursor.expired:
            detail = "The feed no longer reaches back so far. Read the tables' own events instead."
            raise Refusal("cursor_expired", detail)
        given = cursor.places.copy()
        try:
            return self._wait(key, cursor, types, limit, seconds)
        except PlacesLost as lost:
            cursor.places = given
            cursor.go_back(lost)
            detail = (
                "Redis has lost events that this cursor had passed. Check what you hold against "
                "the tables' own events, and go on from `next_cursor`, which repeats some."
            )
            raise Refusal("log_diverged", detail, next_cursor=cursor.text(key.app.name)) from None

    def _entries(self, app: str, cursor: Cursor, count: int) -> list[Entry]:
        return self._feeds.entries(app, cursor.places, count, clock.now() - _PROMISED_MILLIS)

    def _wait(
        self, key: KeyRecord, cursor: Cursor, types: frozenset[str], limit: int, seconds: float
    ) -> tuple[list[Line], bool]:
        app, until = key.app.name, time.monotonic() + seconds
        page = self._scan(app, cursor, types, limit)
        if any(page) or not seconds:
            return page
        self._hub.limits.check(key)
        with self._hub.app(key) as listener:
            while not any(page := self._scan(app, cursor, types, limit)):
                if time.monotonic() >= until or not listener.wait(until):
                    break
        return page

    def _scan(
        self, app: str, cursor: Cursor, types: frozenset[str], limit: int
    ) -> tuple[list[Line], bool]:
        lines: list[Line] = []
        scanned = 0
        while scanned < _MOST_SCANNED:
            items = self.peek(app, cursor, 500 if types else limit + 1 - len(lines))
            if not items:
                return lines, False
            for item in items:
                if not types or item.line.body.type in types:
                    if len(lines) == limit:
                        return lines, True
                    lines.append(item.line)
                cursor.pass_over(item)
            scanned += len(items)
        return lines, True


def _prefix(app: str) -> str:
    """The start of a cursor's text.

    It has the format's version and a checksum of the app's name, so that another app's cursor is
    refused. It would skip events.
    """
    return f"1.{zlib.crc32(app.encode()):08x}."


def _item(entry: Entry, line: Line) -> Item:
    if line.seq == entry.last_seq:
        then = entry.place.next_entry()
    else:
        then = entry.place._replace(taken=entry.place.taken + line.seq - entry.from_seq + 1)
    return Item(entry.table_id, line, entry.partition, then)
