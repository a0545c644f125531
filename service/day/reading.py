"""A quick second reading of a log, which checks nothing and decodes only the events asked for."""

from codecs import BOM_UTF8
from collections.abc import Callable, Mapping
from typing import Any, BinaryIO, NamedTuple

import msgspec

from service.log.ndjson import MAX_FIRST_LINE
from service.rules import events as e

# A step is given the event and its time.
Steps = Mapping[type[e.Event], Callable[[Any, str], None]]

_BLOCK_BYTES = 2**16


class Days(NamedTuple):
    """The UTC days from `since` to just before `until`, by default all. As text, a date sorts
    just before its times."""

    since: str = "0"
    until: str = "9"

    def hold(self, at: str) -> bool:
        return self.since <= at < self.until


class _Line(msgspec.Struct, gc=False):
    # A signature's line has none of these.
    type: str = ""
    at: str = ""
    data: msgspec.Raw = msgspec.Raw()


_decode_lines = msgspec.json.Decoder(_Line).decode_lines
_DATA = {kind: msgspec.json.Decoder(kind).decode for kind in e.TYPE_NAMES}


def follow(log: BinaryIO, *parts: Steps) -> None:
    """Give each event to the parts that have a step for it. May raise `msgspec.DecodeError`."""
    wanted = {
        name: (_DATA[kind], steps)
        for kind, name in e.TYPE_NAMES.items()
        if (steps := [part[kind] for part in parts if kind in part])
    }
    while block := log.read(_BLOCK_BYTES) + log.readline(MAX_FIRST_LINE):
        for line in _decode_lines(block if block.isascii() else block.replace(BOM_UTF8, b"")):
            if line.type in wanted:
                decode, steps = wanted[line.type]
                event = decode(line.data)
                for step in steps:
                    step(event, line.at)
