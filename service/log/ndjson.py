"""Reading a log's JSON objects from a file, with a clear error if the file is no log."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, BinaryIO

import msgspec

from service.log.envelope import LOG_VERSION
from service.log.faults import Unreadable
from service.log.receipts import Receipt
from service.log.receipts_line import is_receipts, read_receipts
from service.log.signature_line import SignatureLine, is_signature, read_signature
from service.rules.games import find_game
from service.rules.refusals import NeedsNewerRelease

# Only the first event can be large: it holds a sandbox's stacked packs, twice.
MAX_FIRST_LINE = 2**20
MAX_LINE = 2**13

EventLine = tuple[bytes, dict[str, Any]]

_decode = msgspec.json.Decoder().decode
_WHAT_A_LOG_IS = (
    "A log is the body of GET /v1/tables/{id}/log, saved as it comes: UTF-8 text with one JSON "
    "event on each line. The usual mistakes are a file that is gzipped or zipped (unpack it); "
    "UTF-16, as PowerShell's `>` saves text (use `curl.exe -o FILE`); pretty-printed (use "
    "`jq -c . FILE`); an array (use `jq -c '.[]' FILE`); or saved with HTTP headers (leave out "
    "curl's `-i`). It may also be another answer: an error, such as a 401 for a missing "
    "`Authorization: Bearer ...`, a proxy's HTML, a view of the table, a page of events, or the "
    "event stream."
)


def lines_of(file: BinaryIO) -> Iterator[bytes]:
    """A file's lines. Unlike iterating over the file, this never holds all of an endless one."""
    return iter(partial(file.readline, MAX_FIRST_LINE + 1), b"")


def read_objects(
    lines: Iterable[bytes],
    signed: Callable[[SignatureLine], None] = lambda line: None,
    kept: Callable[[list[Receipt]], None] = lambda receipts: None,
) -> Iterator[EventLine]:
    """Each event's line, with the object on it.

    A signature line goes to `signed` instead, and the receipts saved with the log to `kept`.
    """
    rest, first, number, has_receipts = iter(lines), True, 0, False
    for number, raw in enumerate(rest, 1):
        line = raw.removeprefix(BOM_UTF8).strip()
        if len(raw) > (limit := MAX_FIRST_LINE if first else MAX_LINE):
            why = f"Line {number} is too long: the limit is {limit:,} bytes."
            raise Unreadable(number, _not_a_log(why) if first else why)
        if not line:
            continue
        try:
            value = _decode(line)
        except (ValueError, RecursionError) as error:
            raise Unreadable(number, _why_not_json(number, line, first, rest, error)) from None
        if first or type(value) is not dict or value.get("v") != LOG_VERSION:
            if is_signature(value):
                signed(_signature(number, value, rest))
                break
            if is_receipts(value):
                kept(_receipts(number, value, in_place=first and not has_receipts))
                has_receipts = True
                continue
            _check_kind(number, value, first)
            first = False
        yield line, value
    if first:
        raise Unreadable(max(number, 1), "The input is empty: it holds no events.")


def _not_a_log(why: str) -> str:
    return f"This is not a Vingtun log. {why} {_WHAT_A_LOG_IS}"


def _signature(number: int, value: dict[str, Any], rest: Iterator[bytes]) -> SignatureLine:
    try:
        signature = read_signature(value)
    except ValueError as error:
        raise Unreadable(number, f"The signature on line {number} is malformed. {error}") from None
    if any(map(bytes.strip, rest)):
        raise Unreadable(number, f"Line {number} is a signature, so it should be the last.")
    return signature


def _receipts(number: int, value: dict[str, Any], in_place: bool) -> list[Receipt]:
    if not in_place:
        raise Unreadable(number, f"Line {number} has receipts, so it should be the first.")
    try:
        return read_receipts(value)
    except ValueError as error:
        raise Unreadable(number, f"The receipts on line {number} are malformed. {error}") from None


def _why_not_json(
    number: int, line: bytes, first: bool, rest: Iterator[bytes], error: Exception
) -> str:
    if isinstance(error, RecursionError):
        return f"Line {number} is nested too deeply to be an event."
    if first and not line.startswith(b'{"v":'):
        return _not_a_log(f"Line {number} is not JSON.")
    if line.startswith(b"{") and "truncated" in str(error) and not any(map(bytes.strip, rest)):
        return (
            f"The last line, {number}, is torn: the file stops in the middle of an event. "
            "Fetch the log again, or remove that line to check the rest."
        )
    return f"Line {number} is not one JSON event: {error}."


def _check_kind(number: int, value: Any, first: bool) -> None:
    if not isinstance(value, dict):
        why = f"Line {number} is not a JSON object."
        raise Unreadable(number, _not_a_log(why) if first else why)
    version = value.get("v")
    if isinstance(version, int) and version > LOG_VERSION:
        raise Unreadable(
            number,
            f"Line {number} is in version {version} of the log format, and this release reads "
            f"up to version {LOG_VERSION}. Use a newer Vingtun.",
        )
    if first and not ("v" in value and "table_id" in value):
        raise Unreadable(number, _not_a_log(f"Line {number} has no `v` and `table_id`."))
    if first and value.get("type") == "table_created":
        check_rules(number, value.get("data"))


def check_rules(number: int, data: Any) -> None:
    """Report a log with rules from a later release as unreadable, and not as unsound."""
    match data:
        case {"game": str(name), "rules_version": int(version)}:
            try:
                find_game(name, version)
            except NeedsNewerRelease as unknown:
                raise Unreadable(number, unknown.detail) from None
