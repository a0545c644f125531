"""Finding players by id or by name, the latest to play first.

If few names match, they are all fetched and sorted. If many do, a page of them is soon found by
reading down the list of all players. The dearest search, between the two, reads about the square
root of the page's size times the number of players. An index of every prefix would spare that, at
nearly a kilobyte for each player.
"""

import heapq
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from service.players.listing import WORDS, words_of
from service.store import keys
from service.store.connection import Client

_LARGEST_READ = 1000


class Listed(NamedTuple):
    """A player in the list, which is in falling order."""

    score: int
    player_id: str
    words: str = ""

    @classmethod
    def parse(cls, row: bytes, score: float) -> "Listed":
        player_id, _, words = row.decode().partition(" ")
        return cls(int(score), player_id, words)

    @property
    def last_played_at(self) -> int | None:
        return self.score if self.score > 0 else None

    def follows(self, other: "Listed | None") -> bool:
        return other is None or self[:2] < other[:2]

    def has(self, starts: list[str]) -> bool:
        return all(f" {start}" in f" {self.words}" for start in starts)


class PlayerSearch:
    """Reads the app's list of players."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def by_id(self, app: str, player_id: str) -> Listed | None:
        words = self._client.hget(keys.player(app, player_id), WORDS)
        if words is None:
            return None
        row, partition = b"%s %s" % (player_id.encode(), words), keys.partition_for(app, player_id)
        score = self._client.zscore(keys.players(partition, app), row)
        return None if score is None else Listed.parse(row, score)

    def find(self, app: str, query: str, after: Listed | None, count: int) -> list[Listed]:
        """The player with this id, and those whose name has a word that starts with each of its."""
        if not query.strip():
            return list(islice(self._everyone(app, after, count), count))
        found = {it.player_id: it for it in self._named(app, words_of(query), after, count)}
        if (exact := self.by_id(app, query.strip())) and exact.follows(after):
            found[exact.player_id] = exact
        return heapq.nlargest(count, found.values())

    def _named(self, app: str, starts: list[str], after: Listed | None, count: int) -> list[Listed]:
        """At least the first `count` that match."""
        if not starts:
            return []
        players, matches, rarest = self._census(app, starts)
        if matches * matches > count * players:
            # Those who match may all be far down, so it reads no more than fetching them would.
            read = islice(self._everyone(app, after, count * players // matches), matches)
            page = list(islice((it for it in read if it.has(starts)), count))
            if len(page) == count:
                return page
        candidates = self._starting_with(app, rarest) if matches else ()
        return [it for it in candidates if it.follows(after) and it.has(starts)]

    def _census(self, app: str, starts: list[str]) -> tuple[int, int, str]:
        """How many players there are, and how many words the rarest start has; and that start."""
        pipe = self._client.pipeline(transaction=False)
        for partition in keys.PARTITIONS:
            pipe.zcard(keys.players(partition, app))
            for start in starts:
                pipe.zlexcount(keys.player_words(partition, app), *_bounds(start))
        replies, step = pipe.execute(), len(starts) + 1
        players, *counts = (sum(replies[place::step]) for place in range(step))
        return players, *min(zip(counts, starts, strict=True))

    def _everyone(self, app: str, after: Listed | None, expected: int) -> Iterator[Listed]:
        """The list from `after` on. The caller expects to read about `expected` of it."""
        size = min(expected // 10 + 5, _LARGEST_READ)
        top = after.score if after else "+inf"
        names = [keys.players(partition, app) for partition in keys.PARTITIONS]

        def run(key: str, page: list[tuple[bytes, float]]) -> Iterator[Listed]:
            read = 0
            while page:
                yield from (Listed.parse(*each) for each in page)
                if len(page) < size:
                    return
                read += size
                page = self._client.zrevrangebyscore(key, top, "-inf", read, size, True)

        pipe = self._client.pipeline(transaction=False)
        for key in names:
            pipe.zrevrangebyscore(key, top, "-inf", 0, size, True)
        last = after
        for each in heapq.merge(*map(run, names, pipe.execute()), reverse=True):
            # One who plays meanwhile moves the rest down, so that a row is read twice.
            if each.follows(last):
                yield (last := each)

    def _starting_with(self, app: str, start: str) -> Iterator[Listed]:
        low, high = _bounds(start)
        lows = dict.fromkeys(keys.PARTITIONS, low)
        while lows:
            pipe = self._client.pipeline(transaction=False)
            for partition, low in lows.items():
                pipe.zrangebylex(keys.player_words(partition, app), low, high, 0, _LARGEST_READ)
            pages = {it: page for it, page in zip(lows, pipe.execute(), strict=True) if page}
            rows = {it: [row.partition(b" ")[2] for row in page] for it, page in pages.items()}
            for partition, page in rows.items():
                pipe.zmscore(keys.players(partition, app), page)
            for page, scores in zip(rows.values(), pipe.execute(), strict=True):
                scored = zip(page, scores, strict=True)
                yield from (Listed.parse(row, score) for row, score in scored if score is not None)
            lows = {it: b"(" + page[-1] for it, page in pages.items() if len(page) == _LARGEST_READ}


def _bounds(start: str) -> tuple[bytes, bytes]:
    # No byte of UTF-8 is 255.
    return b"[" + start.encode(), b"(" + start.encode() + b"\xff"
