"""A table's state at one event, from which only the stream's tail remains to be read."""

from functools import lru_cache
from typing import Any

import msgspec

from service.log.commits import Head
from service.rules.games import read_options
from service.rules.options import Options
from service.rules.state import Table
from service.rules.terms import GameName


class Snapshot(msgspec.Struct, forbid_unknown_fields=True):
    table: Table
    hash: str

    @property
    def head(self) -> Head:
        return Head(self.table.seq, self.hash)

    def fork(self) -> "Snapshot":
        return msgspec.structs.replace(self, table=self.table.fork())


class SlimSnapshot(Snapshot, array_like=True):
    """One with no absentees. As an object, the first release would take it to have no debts."""


class _TableOptions(msgspec.Struct):
    options: msgspec.Raw


class _Options(msgspec.Struct):
    table: _TableOptions


class _SlimOptions(_Options, array_like=True):
    pass


_READ = msgspec.json.Decoder(Snapshot).decode, msgspec.json.Decoder(_Options).decode
_READ_SLIM = msgspec.json.Decoder(SlimSnapshot).decode, msgspec.json.Decoder(_SlimOptions).decode


def decode_snapshot(raw: bytes | None) -> Snapshot | None:
    """A stored snapshot, or None if there is none that this release can trust. The log then serves.

    An earlier release drops the options that it lacks, which their version gives away.
    """
    if not raw:
        return None
    read, read_again = _READ_SLIM if raw.startswith(b"[") else _READ
    try:
        snapshot: Snapshot = read(raw)
        table = snapshot.table
        # The class of the options depends on the game, so they take a second reading.
        table.options = _options(table.game, bytes(read_again(raw).table.options))
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    return snapshot if table.options.rules_version == table.rules_version else None


@lru_cache(256)
def _options(game: GameName, raw: bytes) -> Options:
    return read_options(game, msgspec.json.decode(raw, type=dict[str, Any]))
