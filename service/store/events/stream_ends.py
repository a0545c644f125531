"""Finding out whether any of several streams has changed, in as few commands as Redis allows."""

from collections.abc import Iterable, Mapping

from service.store.connection import Client, topology_of

START = "0-0"
# Less than the shortest `socket_timeout` that a URL may give.
WAIT_MILLIS = 2000
_LAST_SERIAL = 2**64 - 1

Entries = list[tuple[bytes, dict[bytes, bytes]]]


def order(position: str) -> tuple[int, ...]:
    return tuple(map(int, position.split("-")))


def last_ids(client: Client, streams: Iterable[str]) -> list[str]:
    pipe = client.pipeline(transaction=False)
    for stream in streams:
        pipe.xrevrange(stream, count=1)
    return [entries[0][0].decode() if entries else START for entries in pipe.execute()]


def read_from(client: Client, positions: Mapping[str, str], count: int) -> list[Entries]:
    """Each stream's entries from its position on, with the entry that is at that position."""
    if topology_of(client) == "cluster" or not positions:
        pipe = client.pipeline(transaction=False)
        for stream, position in positions.items():
            pipe.xrange(stream, position, count=count)
        return list(pipe.execute())
    before = {stream: just_before(position) for stream, position in positions.items()}
    found = dict(client.xread(before, count=count))
    return [found.get(stream.encode(), []) for stream in positions]


def moved(client: Client, ends: Mapping[str, str]) -> list[str]:
    """The streams that no longer end where they did. They have grown, or Redis has lost entries."""
    return [
        stream
        for (stream, end), entries in zip(ends.items(), read_from(client, ends, 2), strict=True)
        if ([at.decode() for at, _ in entries] or [START]) != [end]
    ]


def await_growth(client: Client, ends: Mapping[str, str]) -> dict[str, str]:
    """Block for `WAIT_MILLIS` at most, and give the new ends of the streams that have grown.

    A cluster refuses this, as it does any read across slots.
    """
    news = client.xread(ends, block=WAIT_MILLIS)
    return {stream.decode(): entries[-1][0].decode() for stream, entries in news}


def just_before(position: str) -> str:
    millis, serial = order(position)
    if serial:
        return f"{millis}-{serial - 1}"
    return f"{millis - 1}-{_LAST_SERIAL}" if millis else START
