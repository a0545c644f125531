"""Questions about a queue that is one sorted set in each partition, scored by when work is due."""

from collections.abc import Iterable

from service.store.connection import Client


def earliest(client: Client, sets: Iterable[str]) -> int | None:
    pipe = client.pipeline(transaction=False)
    for key in sets:
        pipe.zrange(key, 0, 0, withscores=True)
    return min((int(due) for found in pipe.execute() for _, due in found), default=None)


def count_until(client: Client, sets: Iterable[str], millis: int) -> int:
    pipe = client.pipeline(transaction=False)
    for key in sets:
        pipe.zcount(key, 0, millis)
    return sum(pipe.execute())
