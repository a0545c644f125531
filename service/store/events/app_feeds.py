"""Each app's commits of the last days, in one stream for each partition."""

from collections.abc import Sequence
from typing import NamedTuple

from service.store import keys
from service.store.connection import Client
from service.store.events.stream_ends import last_ids, order


class Place(NamedTuple):
    """A position in one partition: a stream id, and how many of that entry's events are read."""

    millis: int
    serial: int
    taken: int = 0

    def next_entry(self) -> "Place":
        return Place(self.millis, self.serial + 1)

    def last_read(self) -> "Place | None":
        """The last entry that a reader at this place has seen, wholly or in part."""
        if self.taken:
            return Place(self.millis, self.serial)
        return Place(self.millis, self.serial - 1) if self.serial else None


class Entry(NamedTuple):
    """One commit, from its first unread event."""

    place: Place
    partition: int
    table_id: str
    from_seq: int
    last_seq: int


class PlacesLost(Exception):
    """Redis no longer has entries that a reader has seen, as after a failover or a restore."""

    def __init__(self, partitions: list[int]) -> None:
        self.partitions = partitions


class AppFeeds:
    """The Redis streams that list each app's recent commits."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def entries(self, app: str, places: Sequence[Place], count: int, kept_from: int) -> list[Entry]:
        """The entries past these places.

        About `count` from each partition, oldest first. Entries from the time `kept_from` on are
        never trimmed, so if one that was read is missing, this raises `PlacesLost`.
        """
        pipe = self._client.pipeline(transaction=False)
        for partition, place in enumerate(places):
            start = place.last_read() or place
            key = keys.app_feed(partition, app)
            pipe.xrange(key, f"{start.millis}-{start.serial}", count=count + 1)
        found, lost = [], []
        for partition, (place, entries) in enumerate(zip(places, pipe.execute(), strict=True)):
            stored = {Place(*order(entry_id.decode())): fields for entry_id, fields in entries}
            if (seen := place.last_read()) and seen.millis >= kept_from and seen not in stored:
                lost.append(partition)
            unread = [(max(at, place), it) for at, it in stored.items() if at[:2] >= place[:2]]
            found += [_entry(partition, *each) for each in unread]
        if lost:
            raise PlacesLost(lost)
        return sorted(found)

    def ends(self, app: str) -> list[Place]:
        """The places past everything that is there now."""
        streams = [keys.app_feed(partition, app) for partition in keys.PARTITIONS]
        return [Place(*order(last)).next_entry() for last in last_ids(self._client, streams)]


def _entry(partition: int, place: Place, fields: dict[bytes, bytes]) -> Entry:
    first, last = int(fields[b"f"]) + place.taken, int(fields[b"l"])
    return Entry(place, partition, fields[b"t"].decode(), first, last)
