"""A table's state at one event, from which only the stream's tail remains to be read."""

from typing import Any

import msgspec

from service.log.commits import Head
from service.rules.games import read_options
from service.rules.state import Table


class Snapshot(msgspec.Struct):
    table: Table
    hash: str

    @property
    def head(self) -> Head:
        return Head(self.table.seq, self.hash)


class _TableOptions(msgspec.Struct):
    options: dict[str, Any]


class _SnapshotOptions(msgspec.Struct):
    table: _TableOptions


def decode_snapshot(raw: bytes) -> Snapshot:
    snapshot = msgspec.json.decode(raw, type=Snapshot)
    # The class of the options depends on the game, so they take a second reading.
    options = msgspec.json.decode(raw, type=_SnapshotOptions).table.options
    snapshot.table.options = read_options(snapshot.table.game, options)
    return snapshot
