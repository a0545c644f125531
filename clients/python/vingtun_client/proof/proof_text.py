"""Finding a round's proof in a text, and the events that its key has signed."""

import base64
import json
import re
import zlib
from itertools import pairwise
from typing import Literal

from vingtun_client.proof.faults import Json
from vingtun_client.proof.hashes import BEGINNING, Head, hash_of
from vingtun_client.proof.signatures import head_of, is_house_key, signer_of

MOST_BYTES = 2**20
_LONGEST_BODY = 100_000
_MOST_EVENTS = 5_000

_ADDED_IN_PASSING = re.compile(r"[\s>\u00ad\u200b-\u200d\u2060\ufeff]")
_START = r"vtp([0-9]+)-(?:([0-9]+)-([A-Za-z0-9_-]*))?"
_FIELDS = ("at", "round", "type", "data", "cause")
_COPY_AGAIN = "That says nothing about the round. Copy all of it again, or ask for it as a file."
NOT_THE_HOUSE = "So it is not shown to be the house's word."


class NoProof(Exception):
    """The text proves nothing, for or against the house."""

    def __init__(self, check: Literal["cut_short", "format", "signature", "runs"], detail: str):
        super().__init__(detail)
        self.check, self.detail = check, detail


def lacks(what: str) -> NoProof:
    return NoProof("runs", f"The proof lacks {what}. So it shows nothing for or against the house.")


class Proof:
    """A proof whose every run is signed by its `key`. Raises `NoProof` for any other text."""

    def __init__(self, saved: str | bytes) -> None:
        encoded = _inflated(_body_in(saved))
        try:
            self._read(json.loads(encoded.decode()))
        except (RecursionError, ValueError):
            raise NoProof("format", "This does not have the form of a proof.") from None

    def check_order(self) -> None:
        if Head.before(self.runs[0][0]) != BEGINNING:
            raise lacks("event 1, which has the table's options")
        if any(one[-1]["seq"] + 1 >= other[0]["seq"] for one, other in pairwise(self.runs)):
            detail = "Its runs overlap, touch or are out of order, so it proves nothing."
            raise NoProof("runs", detail)

    def _read(self, value: object) -> None:
        match value:
            case {
                "table_id": str(table_id),
                "round": number,
                "key": str(key),
                "runs": [_, *_] as runs,
                **others,
            } if type(number) is int and is_house_key(key) and not others:
                self.table_id, self.round, self.key = table_id, number, key
            case _:
                raise ValueError
        read = [_run(table_id, run) for run in runs]
        self.runs = [events for events, _ in read]
        self.events = {event["seq"]: event for run in self.runs for event in run}
        self.count = sum(map(len, self.runs))
        if self.count > _MOST_EVENTS:
            raise NoProof("format", f"A proof may hold {_MOST_EVENTS:,} events, and this has more.")
        for events, receipt in read:
            if Head.of(events[-1]) != head_of(receipt) or not signer_of(receipt, table_id, [key]):
                run = f"The run up to event {events[-1]['seq']} is not what the proof's key signed"
                raise NoProof("signature", f"{run} for this table. {NOT_THE_HOUSE}")


def _run(table_id: str, run: object) -> tuple[list[Json], str]:
    match run:
        case {"prev": str(prev), "receipt": str(receipt), "events": [_, *_] as rows, **others}:
            if not others and all(type(row) is list for row in rows):
                return _chained(table_id, head_of(receipt).seq, prev, rows), receipt
    raise ValueError


def _chained(table_id: str, last: int, prev: str, rows: list[list[object]]) -> list[Json]:
    events = []
    for seq, row in enumerate(rows, last - len(rows) + 1):
        event: Json = {"v": 1, "table_id": table_id, "seq": seq, "prev": prev}
        event |= zip(_FIELDS, row, strict=True)
        event["hash"] = prev = hash_of(event)
        events.append(event)
    return events


def _body_in(saved: str | bytes) -> str:
    if len(saved) > MOST_BYTES:
        raise NoProof("format", "The text around a proof may be 1 MiB long, and this is longer.")
    if isinstance(saved, bytes):
        saved = saved.decode(json.detect_encoding(saved), "replace")
    text = _ADDED_IN_PASSING.sub("", saved)
    if text.startswith('{"v":'):
        raise NoProof("format", "This is a table's log, which is for `verify_log`.")
    found = re.search(f"proof(?:=|%3[Dd]){_START}", text) or re.search(_START, text)
    if found and found[1] != "1":
        raise NoProof("format", "This proof needs a newer vingtun-client.")
    if not (found and found[2]):
        detail = "The link was cut short before its proof begins, or is not the link of a round."
        raise NoProof("cut_short", f"{detail} {_COPY_AGAIN}")
    if len(found[2]) > len(str(_LONGEST_BODY)) or (length := int(found[2])) > _LONGEST_BODY:
        detail = f"A proof may be {_LONGEST_BODY:,} characters long, and this is longer."
        raise NoProof("format", detail)
    if len(found[3]) < length:
        detail = f"The proof was cut short: it has {len(found[3]):,} of its {length:,} characters."
        raise NoProof("cut_short", f"{detail} {_COPY_AGAIN}")
    return found[3][:length]


def _inflated(body: str) -> bytes:
    inflater = zlib.decompressobj()
    damaged = NoProof("format", f"The proof was cut short, or damaged in copying. {_COPY_AGAIN}")
    try:
        encoded = inflater.decompress(base64.urlsafe_b64decode(body + "=="), MOST_BYTES + 1)
    except (ValueError, zlib.error):
        raise damaged from None
    if len(encoded) > MOST_BYTES:
        raise NoProof("format", "A proof may inflate to 1 MiB, and this is larger.")
    if inflater.unused_data or not inflater.eof:
        raise damaged
    return encoded
