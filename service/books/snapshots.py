"""A table's state at one event, from which only the stream's tail remains to be read."""

from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from service.log.commits import Head
from service.rules.games import read_options
from service.rules.options import Options
from service.rules.state import Table
from service.rules.terms import GameName


class Snapshot(NamedTuple):
    """A table, and the hash of its last event."""

    table: Table
    hash: str

    @property
    def head(self) -> Head:
        return Head(self.table.seq, self.hash)


class _StoredTable(Table):
    # Their class depends on the game, and most tables have the same few.
    options: msgspec.Raw  # type: ignore[assignment]


_read = msgspec.json.Decoder(tuple[_StoredTable, str]).decode


def decode_snapshot(raw: bytes | None) -> Snapshot | None:
    """A stored snapshot, or None if it is missing or cannot be read. The log then serves."""
    try:
        stored, digest = _read(raw or b"")
        table = Table(*msgspec.structs.astuple(stored))
        table.options = _options(table.game, bytes(stored.options))
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    # Options of a later version of the rules would have been dropped.
    return Snapshot(table, digest) if table.options.rules_version == table.rules_version else None


@lru_cache(256)
def _options(game: GameName, raw: bytes) -> Options:
    return read_options(game, msgspec.json.decode(raw, type=dict[str, Any]))
