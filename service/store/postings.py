"""Reading the indexes of the app-wide books, merged across partitions in order of time."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from service.projections.postings import Share, Spot
from service.store import keys
from service.store.connection import Client

_PAGE = 500
_read_share = msgspec.json.Decoder(Share).decode


class Span(NamedTuple):
    """From one time up to, but not including, another; and not before `start`."""

    since: int = 0
    until: int | None = None
    start: Spot | None = None


class Postings:
    def __init__(self, client: Client) -> None:
        self._client = client

    def of_app(self, app: str, span: Span) -> Iterator[Spot]:
        indexes = [keys.app_postings(partition, app) for partition in keys.PARTITIONS]
        return map(Spot.parse, self._merged(indexes, span))

    def of_table(self, table_id: str, span: Span) -> Iterator[Spot]:
        return map(Spot.parse, self._merged([keys.table_postings(table_id)], span))

    def of_player(self, app: str, player_id: str, span: Span) -> Iterator[tuple[Spot, Share]]:
        indexes = [keys.player_postings(partition, app, player_id) for partition in keys.PARTITIONS]
        for member in self._merged(indexes, span):
            spot, _, share = member.partition(" ")
            yield Spot.parse(spot), _read_share(share)

    def _merged(self, indexes: list[str], span: Span) -> Iterator[str]:
        low = max(f"[{span.since:013d}", f"[{span.start or ''}")
        high = "+" if span.until is None else f"({span.until:013d}"
        pipe = self._client.pipeline(transaction=False)
        for index in indexes:
            pipe.zrangebylex(index, low, high, 0, _PAGE)
        pages = zip(indexes, pipe.execute(), strict=True)
        return heapq.merge(*(self._from(index, page, high) for index, page in pages))

    def _from(self, index: str, page: list[bytes], high: str) -> Iterator[str]:
        yield from map(bytes.decode, page)
        while len(page) == _PAGE:
            page = self._client.zrangebylex(index, b"(" + page[-1], high, 0, _PAGE)
            yield from map(bytes.decode, page)
