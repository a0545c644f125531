"""Read models as rows, so that one piece of code can write, compare and delete all of them.

A row is a field of a hash with its value, or a member of a sorted set. Every member has the score
0, so a set is in the order of its text.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal, NamedTuple

from service.store import keys
from service.store.connection import Client, master_of

Shape = Literal["hash", "zset", "other"]
# The value of a sorted set's row.
MEMBER = b""
_CHUNK = 1000


class Row(NamedTuple):
    """Where one row is. The shape `other` stands for a whole key that no read model would make."""

    shape: Shape
    key: str
    name: str

    @property
    def kind(self) -> str:
        return kind_of(self.key)


# None stands for a row that should not be there.
Rows = dict[Row, bytes | None]


class Index(NamedTuple):
    """One kind of key in which a read model keeps its rows."""

    kind: str
    shape: Shape

    def key(self, partition: int, *scope: str) -> str:
        return ":".join((f"{keys.books(partition)}{self.kind}", *scope))

    def key_of(self, table_id: str) -> str:
        """The key of an index that has one for each table."""
        return self.key(keys.partition_of(table_id), table_id)

    def row(self, key: str, name: object) -> Row:
        return Row(self.shape, key, str(name))


def kind_of(key: str) -> str:
    return key.split(":", 4)[3]


def look_up(client: Client, rows: Iterable[Row]) -> Rows:
    """What Redis holds for some rows."""
    wanted, found = iter(rows), Rows()
    while chunk := list(islice(wanted, _CHUNK)):
        pipe = client.pipeline(transaction=False)
        for row in chunk:
            (pipe.hget if row.shape == "hash" else pipe.zscore)(row.key, row.name)
        # A key of the wrong type does not have the row either.
        for row, reply in zip(chunk, pipe.execute(raise_on_error=False), strict=True):
            found[row] = _value(reply) if isinstance(reply, bytes | float) else None
    return found


def keys_in(client: Client, partition: int) -> set[str]:
    """The keys of all a partition's read models."""
    prefix, checkpoint = keys.books(partition), keys.checkpoint(partition)
    found = master_of(client, prefix).scan_iter(f"{prefix}*", count=_CHUNK)
    return {key.decode() for key in found} - {checkpoint}


def rows_in(client: Client, key: str) -> Iterator[tuple[Row, bytes]]:
    match client.type(key):
        case b"hash":
            pairs = client.hscan_iter(key, count=_CHUNK)
            yield from ((Row("hash", key, name.decode()), value) for name, value in pairs)
        case b"zset":
            pairs = client.zscan_iter(key, count=_CHUNK)
            yield from ((Row("zset", key, name.decode()), _value(score)) for name, score in pairs)
        case kind if kind != b"none":
            yield Row("other", key, ""), MEMBER


def delete(client: Client, rows: Iterable[Row]) -> None:
    unwanted = iter(rows)
    while chunk := list(islice(unwanted, _CHUNK)):
        pipe = client.pipeline(transaction=False)
        for shape, key, name in chunk:
            if shape == "other":
                pipe.unlink(key)
            else:
                (pipe.hdel if shape == "hash" else pipe.zrem)(key, name)
        # A key of the wrong type has no such row to delete.
        pipe.execute(raise_on_error=False)


def _value(reply: bytes | float) -> bytes:
    """A field's value, or a member's, which is not `MEMBER` if its score is wrong."""
    if isinstance(reply, bytes):
        return reply
    return MEMBER if reply == 0 else str(reply).encode()
