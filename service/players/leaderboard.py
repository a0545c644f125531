"""The leaderboard: a sorted set in each partition, kept up to date with each wallet."""

import heapq
from itertools import islice
from typing import NamedTuple

from service.store import keys
from service.store.connection import Client

_CEILING = 10**19 - 1


class Standing(NamedTuple):
    """A player's chips. Its text sorts the richest first, and equals by id."""

    chips: int
    player_id: str

    def __str__(self) -> str:
        return f"{_CEILING - self.chips:019d} {self.player_id}"

    @classmethod
    def parse(cls, text: str) -> "Standing":
        short_by, player_id = text.split()
        return cls(_CEILING - int(short_by), player_id)


class Standings:
    """Reads the leaderboard, merged from every partition."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def rank(self, app: str, chips: int) -> int:
        """One more than the number of those who have more."""
        pipe = self._client.pipeline(transaction=False)
        for partition in keys.PARTITIONS:
            pipe.zlexcount(keys.leaderboard(partition, app), "-", f"({Standing(chips, '')}")
        return int(sum(pipe.execute())) + 1

    def page(self, app: str, after: Standing | None, count: int) -> list[Standing]:
        pipe = self._client.pipeline(transaction=False)
        for partition in keys.PARTITIONS:
            low = f"({after}" if after else "-"
            pipe.zrangebylex(keys.leaderboard(partition, app), low, "+", 0, count)
        merged = islice(heapq.merge(*pipe.execute()), count)
        return [Standing.parse(each.decode()) for each in merged]
