"""Each app's commits of the last days, in one stream for each partition."""

from collections.abc import Sequence
from typing import NamedTuple

from service.store import keys
from service.store.connection import Client
from service.store.feeds import last_ids, order


class Place(NamedTuple):
    """Where to go on in a partition: a stream id, and how many of that entry's events are read."""

    millis: int
    serial: int
    taken: int = 0

    def next_entry(self) -> "Place":
        return Place(self.millis, self.serial + 1)


class Entry(NamedTuple):
    """One commit, from its first unread event."""

    place: Place
    partition: int
    table_id: str
    from_seq: int
    last_seq: int


class AppFeeds:
    def __init__(self, client: Client) -> None:
        self._client = client

    def entries(self, app: str, places: Sequence[Place], count: int) -> list[Entry]:
        """Up to `count` from each partition, oldest first."""
        pipe = self._client.pipeline(transaction=False)
        for partition, place in enumerate(places):
            pipe.xrange(
                keys.app_feed(partition, app), f"{place.millis}-{place.serial}", count=count
            )
        found = []
        for partition, entries in enumerate(pipe.execute()):
            for entry_id, fields in entries:
                place = max(Place(*order(entry_id.decode())), places[partition])
                first, last = int(fields[b"f"]) + place.taken, int(fields[b"l"])
                found.append(Entry(place, partition, fields[b"t"].decode(), first, last))
        return sorted(found)

    def ends(self, app: str) -> list[Place]:
        """The places past everything that is there now."""
        streams = [keys.app_feed(partition, app) for partition in keys.PARTITIONS]
        return [Place(*order(last)).next_entry() for last in last_ids(self._client, streams)]
