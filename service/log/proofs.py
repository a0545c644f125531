"""The proof of a round as text, as docs/log-format.md specifies it."""

import base64
import json
import re
import zlib
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from service.log.envelope import LOG_VERSION, Line, canonical
from service.log.links import Link

VERSION = 1
MAX_TEXT = 2**20
MAX_BODY = 100_000
MAX_INFLATED = 2**20
MAX_EVENTS = 5_000

_ADDED_IN_PASSING = re.compile(r"[\s>\u00ad\u200b-\u200d\u2060\ufeff]")
_START = r"vtp([0-9]+)-(?:([0-9]+)-([A-Za-z0-9_-]*))?"
_IN_A_LINK, _ANYWHERE = re.compile(f"proof(?:=|%3[Dd]){_START}"), re.compile(_START)
_SIGNS = re.compile(r'vtp[0-9]+-|proof(=|%3[Dd]|")|/#(p|$)|^\W*https?://')
_OPENINGS = ("https://", "http://", "vtp1", '{"proof"')
_COPY_AGAIN = "That says nothing about the round. Copy all of it again, or ask for it as a file."


class NoProof(Exception):
    """The text proves nothing, for or against the house."""

    def __init__(
        self, check: Literal["cut_short", "format", "signature", "runs"], detail: str
    ) -> None:
        super().__init__(detail)
        self.check = check
        self.detail = detail


class TooLarge(Exception):
    """A round's proof would pass one of the limits."""


class Run(Struct, forbid_unknown_fields=True):
    """Consecutive events, each as its `at`, `round`, `type`, `data` and `cause`."""

    prev: str
    receipt: str
    events: Annotated[list[tuple[Any, Any, Any, Any, Any]], Meta(min_length=1)]

    @classmethod
    def of(cls, lines: Sequence[Line], receipt: str) -> "Run":
        events = [msgspec.json.decode(line.json) for line in lines]
        kept = [(it["at"], it["round"], it["type"], it["data"], it["cause"]) for it in events]
        return cls(events[0]["prev"], receipt, kept)

    def links(self, table_id: str, first_seq: int) -> Iterator[Link]:
        prev = self.prev
        for seq, (at, number, kind, data, cause) in enumerate(self.events, first_seq):
            content = {"v": LOG_VERSION, "table_id": table_id, "seq": seq, "prev": prev}
            content |= {"at": at, "round": number, "type": kind, "data": data, "cause": cause}
            hashed = canonical(content)
            prev = sha256(hashed).hexdigest()
            yield Link(content, prev, hashed, prev)


class Proof(Struct, forbid_unknown_fields=True):
    """What a proof's text holds. Nothing in it has been checked."""

    table_id: str
    round: int
    key: str
    runs: Annotated[list[Run], Meta(min_length=1)]

    @property
    def events(self) -> int:
        return sum(len(run.events) for run in self.runs)


def write_proof(proof: Proof) -> str:
    """The proof's text. Raises `TooLarge` for one that a reader would refuse."""
    encoded = msgspec.json.encode(proof)
    # Chat programs take a final `-` or `_` for punctuation, and leave it out of the link.
    while not (body := _packed(encoded))[-1].isalnum():
        encoded += b" "
    if len(body) > MAX_BODY or len(encoded) > MAX_INFLATED or proof.events > MAX_EVENTS:
        raise TooLarge
    return f"vtp{VERSION}-{len(body)}-{body}"


def as_text(saved: bytes) -> str:
    """A file's text, in whichever form of Unicode it was saved."""
    return saved.decode(json.detect_encoding(saved), "replace")


def resembles_a_proof(text: str) -> bool:
    """Whether text is meant as a proof or its link, however little of it is left."""
    text = _ADDED_IN_PASSING.sub("", text)
    return bool(_SIGNS.search(text) or (text and any(it.startswith(text) for it in _OPENINGS)))


def read_proof(text: str) -> Proof:
    """The proof in a text. Raises `NoProof`."""
    encoded = _inflated(_body_in(text))
    try:
        proof = msgspec.json.decode(encoded, type=Proof)
    except (ValueError, RecursionError) as error:
        raise NoProof("format", f"This does not have the form of a proof: {error}.") from None
    if proof.events > MAX_EVENTS:
        raise NoProof("format", f"A proof may hold {MAX_EVENTS:,} events, and this has more.")
    return proof


def _packed(encoded: bytes) -> str:
    return base64.urlsafe_b64encode(zlib.compress(encoded, 9)).rstrip(b"=").decode()


def _body_in(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise NoProof("format", "The text around a proof may be 1 MiB long, and this is longer.")
    text = _ADDED_IN_PASSING.sub("", text)
    found = _IN_A_LINK.search(text) or _ANYWHERE.search(text)
    if found and found[1] != str(VERSION):
        version = f"version {found[1][:9]} of its format, and this release reads {VERSION}"
        raise NoProof("format", f"The proof is in {version}. Use a newer Vingtun.")
    if not (found and found[2]):
        detail = "The link was cut short before its proof begins, or is not the link of a round."
        raise NoProof("cut_short", f"{detail} {_COPY_AGAIN}")
    if len(found[2]) > len(str(MAX_BODY)) or (length := int(found[2])) > MAX_BODY:
        raise NoProof("format", f"A proof may be {MAX_BODY:,} characters long, and this is longer.")
    if len(found[3]) < length:
        detail = f"The proof was cut short: it has {len(found[3]):,} of its {length:,} characters."
        raise NoProof("cut_short", f"{detail} {_COPY_AGAIN}")
    return found[3][:length]


def _inflated(body: str) -> bytes:
    inflater = zlib.decompressobj()
    damaged = NoProof("format", f"The proof was cut short, or damaged in copying. {_COPY_AGAIN}")
    try:
        encoded = inflater.decompress(base64.urlsafe_b64decode(body + "=="), MAX_INFLATED + 1)
    except (ValueError, zlib.error):
        raise damaged from None
    if len(encoded) > MAX_INFLATED:
        raise NoProof("format", "A proof may inflate to 1 MiB, and this is larger.")
    if inflater.unused_data or not inflater.eof:
        raise damaged
    return encoded
