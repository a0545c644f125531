"""What a download's folder holds."""

import hashlib
import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

import msgspec
from msgspec import Meta, Struct

from service.log.ndjson import MAX_LINE, lines_of
from service.log.signature_line import SignatureLine, is_signature, read_signature
from service.rules.terms import Label, RoomName

MANIFEST = "download.json"
ENTRIES = "wallet_entries.ndjson"
# The whole of each wallet that the period's entries and logs alone do not explain.
EDGES = "wallet_edges.ndjson"
DAILY_REPORT = "daily_report.json"
LOG_SUFFIX = ".ndjson"
# A file has this after its name until it is whole.
PART_SUFFIX = ".part"
# An earlier copy of a log, which the house's later copy does not go on from.
SUPERSEDED_SUFFIX = ".superseded"

# `$` would let a final newline through.
TableId = Annotated[str, Meta(pattern=r"^tbl_[0-9a-f]{20}\Z")]
Instant = Annotated[str, Meta(pattern=r"(?a)^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z\Z")]
_Date = Annotated[str, Meta(pattern=r"(?a)^\d{4}-\d\d-\d\d\Z")]
_Chips = Annotated[int, Meta(gt=-(2**53), lt=2**53)]


class WalletEntry(Struct, gc=False):
    """What reconciling needs of a wallet's entry. Its `id` is `PLAYER:SEQ`."""

    id: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_.:-]{1,64}:[1-9][0-9]{0,14}\Z")]
    player_id: Label
    at: Instant
    amount: _Chips
    balance: _Chips
    reason: Literal["adjustment", "buy_in", "cash_out", "refund"]
    reference: Label
    table_id: TableId | None


read_entry = msgspec.json.Decoder(WalletEntry).decode


class SavedLog(Struct):
    """A log's last event as `SEQ:HASH`, and its table's room, which the log does not name."""

    head: str
    room: RoomName | None


class Manifest(Struct, kw_only=True):
    """Where a folder came from and, once it is `finished`, all that it should hold.

    `began_at` is the service's time. `whole_days` is false if the period had not ended by then.
    `digests` has the SHA-256 of each file that is not a log.
    """

    v: Literal[1] = 1
    url: str
    app: str
    signing_keys: list[str]
    since: _Date
    until: _Date
    began_at: Instant
    whole_days: bool
    finished: bool = False
    digests: dict[str, str] = {}
    logs: dict[TableId, SavedLog] = {}

    @property
    def other_files(self) -> list[str]:
        return [ENTRIES, EDGES, DAILY_REPORT] if self.whole_days else [ENTRIES, EDGES]


def is_label(text: str) -> bool:
    """Whether a name from a log that is not yet verified can be one part of a URL's path."""
    return bool(re.fullmatch("[A-Za-z0-9_.:-]{1,64}", text)) and text not in (".", "..")


def read_manifest(folder: Path) -> Manifest | None:
    """None if there is none. May raise `msgspec.DecodeError`."""
    path = folder / MANIFEST
    return msgspec.json.decode(text_of(path), type=Manifest) if path.exists() else None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    with whole_or_not_at_all(folder / MANIFEST) as file:
        file.write(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def text_of(path: Path) -> bytes:
    return path.read_bytes().removeprefix(BOM_UTF8)


def lines_in(path: Path) -> Iterator[bytes]:
    """A file's lines, without what saving it on another system may have added."""
    with path.open("rb") as file:
        yield from filter(None, (it.removeprefix(BOM_UTF8).strip() for it in lines_of(file)))


def digest_of(path: Path) -> str:
    digest = hashlib.sha256()
    for line in lines_in(path):
        digest.update(line + b"\n")
    return digest.hexdigest()


def last_lines(path: Path) -> list[bytes]:
    """A file's last two lines, if they are no longer than an event's."""
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 2 * MAX_LINE))
        return file.read().strip().splitlines()[-2:]


def signature_of(path: Path) -> SignatureLine | None:
    """The signature with which a log ends, unchecked. A log that was cut short has none."""
    try:
        last = msgspec.json.decode(b"".join(last_lines(path)[-1:]))
        return read_signature(last) if is_signature(last) else None
    except (ValueError, RecursionError):
        return None


def part_of(path: Path) -> Path:
    return path.with_name(path.name + PART_SUFFIX)


@contextmanager
def whole_or_not_at_all(path: Path, mode: Literal["wb", "ab"] = "wb") -> Iterator[BinaryIO]:
    """A file that gets its name only once all of it is on the disk."""
    with part_of(path).open(mode) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    part_of(path).replace(path)
