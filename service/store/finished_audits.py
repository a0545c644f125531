"""The list of each app's finished audits, whose records expire by themselves."""

from collections.abc import Iterator
from itertools import islice, takewhile

from service.rules.instants import to_millis
from service.store import keys
from service.store.connection import Client
from service.store.ranges import sortable

KEEP_SECONDS = 90 * 86_400
_PAGE = 100


def place_of(created_at: str, audit_id: str) -> str:
    """An audit's place in the list, which is also a cursor. Places sort by the time of ordering."""
    return f"{sortable(to_millis(created_at))}.{audit_id}"


def audit_at(place: str) -> str:
    return place.partition(".")[2]


class FinishedAudits:
    """The places of an app's audits."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def add(self, app: str, place: str) -> None:
        """Also drops some of the oldest places, if their records have expired."""
        key = keys.finished_audits(app)
        oldest = map(bytes.decode, self._client.zrange(key, 0, _PAGE))
        pipe = self._client.pipeline(transaction=False)
        for expired in takewhile(lambda it: not self._kept([it]), oldest):
            pipe.zrem(key, expired)
        # A little longer than the record, which is stored just after this.
        pipe.zadd(key, {place: 0}).expire(key, KEEP_SECONDS + 3600).execute()

    def newest(self, app: str, before: str | None, count: int) -> list[str]:
        return list(islice(self._newest_first(keys.finished_audits(app), before), count))

    def _newest_first(self, key: str, before: str | None) -> Iterator[str]:
        high = f"({before}" if before else "+"
        while page := [it.decode() for it in self._client.zrevrangebylex(key, high, "-", 0, _PAGE)]:
            yield from self._kept(page)
            high = f"({page[-1]}"

    def _kept(self, places: list[str]) -> list[str]:
        pipe = self._client.pipeline(transaction=False)
        for place in places:
            pipe.exists(keys.audit(audit_at(place)))
        return [place for place, kept in zip(places, pipe.execute(), strict=True) if kept]
