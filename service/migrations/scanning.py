"""Finding and deleting keys by how their names begin, on one server or on a cluster."""

from collections.abc import Iterator
from itertools import islice

from service.store import keys
from service.store.connection import Client, masters

_PAGE = 1000


def every_master(client: Client) -> list[Client]:
    return masters(client, [keys.APPS, keys.TOTALS, *map(keys.heads, keys.PARTITIONS)])


def keys_starting_with(client: Client, *prefixes: str) -> Iterator[bytes]:
    """One pass over each master, however many prefixes."""
    wanted = tuple(map(str.encode, prefixes))
    for master in every_master(client):
        yield from (key for key in master.scan_iter(count=_PAGE) if key.startswith(wanted))


def delete_starting_with(client: Client, *prefixes: str) -> None:
    found = keys_starting_with(client, *prefixes)
    while page := list(islice(found, _PAGE)):
        pipe = client.pipeline(transaction=False)
        for key in page:
            pipe.unlink(key)
        pipe.execute()
