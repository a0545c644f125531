"""Reading an exported log: every event well formed, and chained to the one before."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Literal, TypeVar

import msgspec

from service.log.commits import EMPTY, Head
from service.log.envelope import canonical
from service.log.faults import Unsound
from service.log.links import TOO_DEEP, Link, links_of
from service.log.ndjson import read_objects
from service.rules.actions import Cause
from service.rules.events import EVENT_TYPES, Event
from service.rules.instants import to_millis

_T = TypeVar("_T")
# A year short of the last date, so that any deadline is a valid date too.
_INSTANT = re.compile(r"(19[7-9]\d|[2-8]\d{3})-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
# Searching bytes for a number is several times as fast as for a string of one byte.
_BACKSLASH = ord("\\")
_DATA = {name: msgspec.json.Decoder(kind).decode for name, kind in EVENT_TYPES.items()}
_CAUSE = msgspec.json.Decoder(Cause).decode


class Entry(msgspec.Struct, gc=False):
    """One event of an exported log. `at` is in the rules' unit."""

    table_id: str
    seq: int
    at: int
    round: int
    cause: Cause | None
    event: Event
    hash: str


class _Hashed(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    v: Literal[1]
    table_id: str
    seq: int
    at: str
    round: int
    type: str
    data: msgspec.Raw
    cause: msgspec.Raw
    prev: str


_ENVELOPE = msgspec.json.Decoder(_Hashed).decode


def read_entries(lines: Iterable[bytes]) -> Iterator[Entry]:
    """A log's events. Raises `Unreadable` or `Unsound` on coming to a line that is."""
    return entries_of(links_of(read_objects(lines)))


def entries_of(links: Iterable[Link], after: Head = EMPTY) -> Iterator[Entry]:
    prev = after.hash
    for seq, link in enumerate(links, after.seq + 1):
        try:
            entry = _entry(seq, prev, link)
        except RecursionError:
            raise Unsound(seq, "format", TOO_DEEP) from None
        prev = entry.hash
        yield entry


def _entry(seq: int, prev: str, link: Link) -> Entry:
    if link.flaw:
        raise Unsound(seq, "format", link.flaw)
    try:
        fields = _ENVELOPE(link.hashed)
    except msgspec.ValidationError as error:
        raise _misfit(seq, "envelope", error) from None
    asked = link.content["cause"]
    if type(link.content["data"]) is not dict or not (asked is None or type(asked) is dict):
        raise Unsound(seq, "format", "`data` must be an object, and `cause` an object or null.")
    # The patterns of the rules' types would let a final newline through.
    if _BACKSLASH in link.hashed or not link.hashed.isascii():
        raise Unsound(seq, "format", "It holds characters that no field of an event allows.")
    if fields.seq != seq:
        detail = f"Event {seq} should come here, but the line holds event {fields.seq}."
        raise Unsound(seq, "chain", f"{detail} A log runs from 1, with no gap or repeat.")
    if fields.prev != prev:
        raise Unsound(seq, "chain", f"Its `prev` should be {prev}, to follow what comes before.")
    if link.claimed != link.digest:
        detail = f"Its content hashes to {link.digest}, which is not its `hash`."
        raise Unsound(seq, "chain", detail)
    if fields.type not in _DATA:
        raise Unsound(seq, "format", f"No event has the type `{fields.type}`.")
    at = _millis(fields.at)
    if at is None:
        raise Unsound(seq, "format", "`at` must be a time such as 2027-01-05T10:00:00.000Z.")
    event = _exactly(seq, fields.data, _DATA[fields.type], "`data`")
    cause = None if asked is None else _exactly(seq, fields.cause, _CAUSE, "`cause`")
    return Entry(fields.table_id, seq, at, fields.round, cause, event, link.digest)


@lru_cache(maxsize=1)
def _millis(instant: str) -> int | None:
    try:
        return to_millis(instant) if _INSTANT.fullmatch(instant) else None
    except ValueError:
        return None


def _exactly(seq: int, logged: msgspec.Raw, decode: Callable[[msgspec.Raw], _T], part: str) -> _T:
    """Decode canonical JSON as a type, refusing any field that is unknown or missing.

    The rules' own types would skip the one and fill in the other.
    """
    try:
        typed = decode(logged)
    except msgspec.ValidationError as error:
        raise _misfit(seq, part, error) from None
    if msgspec.Raw(proper := canonical(typed)) != logged:
        detail = f"Its {part} has a field too many or too few, and should be {proper.decode()}."
        raise Unsound(seq, "format", detail)
    return typed


def _misfit(seq: int, part: str, error: msgspec.ValidationError) -> Unsound:
    return Unsound(seq, "format", f"Its {part} does not fit the schema: {error}.")
