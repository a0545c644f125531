"""Packing rows for `write_rows.lua`, which writes a table's all at once."""

import secrets
from importlib.resources import files
from typing import Any

from service.books.rows import Rows
from service.books.shared_rows import is_shared
from service.books.totals import holds_parts, totals_key

_WRITE_ROWS = files(__package__).joinpath("write_rows.lua").read_bytes()
# Even, to keep pairs together, and well below the 8,000 that a script can pass on.
_MOST_ARGUMENTS = 2000


def script_that_writes_rows(source: bytes, flags: bytes = b"") -> bytes:
    """A script that may call `write_rows`. Without `allow-oom`, a full Redis refuses all of it."""
    return b"#!lua flags=%s\n%s\n%s" % (flags, _WRITE_ROWS, source)


def new_version() -> str:
    """A value for a table's hash that changes at each write, so that a writer sees another's."""
    return secrets.token_urlsafe(6)


class ScriptKeys:
    """The keys of one call of a script, by which its commands are packed."""

    def __init__(self, *first: str) -> None:
        self._numbers = {key: number for number, key in enumerate(first, 1)}

    @property
    def names(self) -> list[str]:
        return list(self._numbers)

    def number(self, key: str) -> int:
        return self._numbers.setdefault(key, len(self._numbers) + 1)

    def commands(self, rows: Rows) -> list[list[Any]]:
        """The commands that write these rows: few for each key, in the order of the keys.

        Shared rows are left out, since no script can reach them.
        """
        batches: dict[tuple[str, str], list[str]] = {}
        for (shape, key, name), value in (it for it in rows.items() if not is_shared(it[0])):
            if value is None:
                batches.setdefault(("HDEL" if shape == "hash" else "ZREM", key), []).append(name)
            elif shape == "hash":
                batches.setdefault(("HSET", key), []).extend((name, value.decode()))
            else:
                batches.setdefault(("ZADD", key), []).extend(("0", name))
        commands: list[list[Any]] = []
        for (command, key), arguments in batches.items():
            if holds_parts(key):
                head, size = ["PART", self.number(key), self.number(totals_key(key))], 2
            else:
                head, size = [command, self.number(key)], _MOST_ARGUMENTS
            commands += (head + arguments[at : at + size] for at in range(0, len(arguments), size))
        return commands
