"""An event as the world sees it: wrapped in its envelope and chained to the one before."""

import hashlib
from collections.abc import Iterable
from typing import Final

import msgspec

LOG_VERSION: Final = 1
GENESIS = "0" * 64

# With ASCII keys, no floats and integers below 2^53, sorted compact JSON is RFC 8785.
canonical = msgspec.json.Encoder(order="sorted").encode

# Stored `data` and `cause` are spliced in as bytes, so that what is served is what was hashed,
# whatever a later release does to the classes that they were encoded from.
_HASHED = (
    b'{"at":"%s","cause":%s,"data":%s,"prev":"%s","round":%d,"seq":%d,'
    b'"table_id":"%s","type":"%s","v":%d}'
)
_SERVED = (
    b'{"v":%d,"table_id":"%s","seq":%d,"at":"%s","round":%d,"type":"%s","data":%s,'
    b'"cause":%s,"prev":"%s","hash":"%s"}'
)


class Body(msgspec.Struct, frozen=True, array_like=True):
    """What differs between the events of one commit. `data` is canonical JSON."""

    round: int
    type: str
    data: msgspec.Raw


class Line(msgspec.Struct, frozen=True):
    """One event of the public log."""

    seq: int
    hash: str
    body: Body
    json: bytes

    def with_private(self, card: str) -> "Line":
        json = b'%s,"private":{"card":"%s"}}' % (self.json[:-1], card.encode())
        return Line(self.seq, self.hash, self.body, json)


def wrap(
    version: int,
    table_id: str,
    first_seq: int,
    at: str,
    bodies: Iterable[Body],
    cause: bytes,
    prev: str,
) -> list[Line]:
    """One commit's events, chained on from `prev`. Only the first carries the cause."""
    lines, table, when, before = [], table_id.encode(), at.encode(), prev.encode()
    for seq, body in enumerate(bodies, first_seq):
        number, kind, data = body.round, body.type.encode(), bytes(body.data)
        hashed = _HASHED % (when, cause, data, before, number, seq, table, kind, version)
        digest = hashlib.sha256(hashed).hexdigest()
        own = digest.encode()
        served = _SERVED % (version, table, seq, when, number, kind, data, cause, before, own)
        lines.append(Line(seq, digest, body, served))
        cause, before = b"null", own
    return lines
