"""Rows that tables of any partition may have in common, such as a player who played on a day.

They are members of sorted sets, so Redis counts each once. They lie in another slot than the table,
so they are written just before its own rows. No fold removes one, so a repeat does no harm.
"""

from collections.abc import Mapping

from service.books.rows import Row, Rows, rows_in
from service.store import keys
from service.store.connection import Client, master_of

_SHARED = "vingtun:{apps}:books:shared_"


def shared_key(kind: str, *scope: str) -> str:
    """`kind` must begin with `shared_`."""
    return ":".join((_SHARED + kind.removeprefix("shared_"), *scope))


def is_shared(row: Row) -> bool:
    return row.key.startswith(_SHARED)


def write_shared(client: Client, rows_of_tables: Mapping[str, Rows]) -> set[str]:
    """Write those of some tables' rows that are shared. Gives the tables with a key in the way."""
    writes = [(it, row) for it, rows in rows_of_tables.items() for row in filter(is_shared, rows)]
    members: dict[str, dict[str, int]] = {}
    for _, row in writes:
        members.setdefault(row.key, {})[row.name] = 0
    pipe, wrong_type = client.pipeline(transaction=False), set()
    for key, names in members.items():
        pipe.zadd(key, names)
    for key, reply in zip(members, pipe.execute(raise_on_error=False), strict=True):
        if isinstance(reply, Exception):
            if "WRONGTYPE" not in str(reply):
                raise reply
            wrong_type.add(key)
    return {table_id for table_id, row in writes if row.key in wrong_type}


def stored_shared(client: Client) -> set[Row]:
    """Every shared row that Redis holds."""
    found = master_of(client, keys.APPS).scan_iter(f"{_SHARED}*", count=1000)
    return {row for key in found for row, _ in rows_in(client, key.decode())}
