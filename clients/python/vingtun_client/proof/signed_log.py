"""Reading a log's lines, and finding whether the house signed it and its receipts."""

import json
import re
from collections.abc import Collection, Iterable, Iterator

from vingtun_client.proof.faults import Fault, Json, NeedsNewerRelease
from vingtun_client.proof.hashes import BEGINNING, Head, is_intact
from vingtun_client.proof.signatures import head_of, is_house_key, signer_of

_ENVELOPE = {"v", "table_id", "seq", "at", "round", "type", "data", "cause", "prev", "hash"}
# The `v` of the first line of a log that was saved with receipts.
_RECEIPTS_LINE = 3
_PROOF = re.compile(rb"vtp[0-9]+-")
_NOT_THE_HOUSE = "So it is not shown to be the house's word."
_CHANGED = "History was lost or changed."


class SignedLog:
    """A log's events, read once, and then who vouches for them."""

    def __init__(self, lines: Iterable[bytes], keys: Collection[str], receipts: Iterable[str]):
        self._lines, self._keys = lines, keys
        self._receipts: list[str] = []
        self._hashes: dict[int, str | None] = {}
        self._keep(receipts)
        self._has_begun = False
        self._last: Json = {}
        self._seal: Json | None = None
        self.line = 0
        self.signature = "none"
        self.receipts_matched = self.receipts_unchecked = 0

    def events(self) -> Iterator[Json]:
        head = BEGINNING
        for text in self._lines:
            self.line += 1
            if not text.strip():
                continue
            event, self._has_begun = self._parse(text), True
            if "receipts" in event and event["v"] == _RECEIPTS_LINE:
                continue
            if "table_id" not in event:
                self._seal = event
                continue
            if Head.before(event) != head or not is_intact(event):
                detail = f"The chain of hashes breaks at event {head.seq + 1}."
                if self._keys:
                    raise Fault("signature", f"{detail} {_NOT_THE_HOUSE}")
                raise Fault("chain", detail, head.seq + 1)
            head, self._last = Head.of(event), event
            if head.seq in self._hashes:
                self._hashes[head.seq] = head.hash
            yield event
        if not self._last:
            raise Fault("format", "The log has no events.")

    def check_signatures(self) -> None:
        """Call this once every event has been read."""
        seal, head = self._seal, Head.of(self._last)
        keys = self._keys or ([seal["key"]] if seal else [])
        receipts = [*self._receipts, seal["receipt"]] if seal else self._receipts
        for receipt in receipts:
            if keys and not signer_of(receipt, self._last["table_id"], keys):
                detail = f"No trusted key signed the receipt for event {head_of(receipt).seq}."
                raise Fault("signature", f"{detail} {_NOT_THE_HOUSE}")
        if keys and head not in map(head_of, receipts):
            raise Fault("signature", f"Nothing signs the log's last event. {_NOT_THE_HOUSE}")
        if keys:
            self.signature = "pinned" if self._keys else "unpinned"

    def check_receipts(self) -> None:
        is_closed = self._last["type"] == "table_closed"
        for seq, digest in map(head_of, self._receipts):
            logged = self._hashes[seq]
            if logged == digest:
                self.receipts_matched += 1
            elif logged is None and not is_closed:
                self.receipts_unchecked += 1
            elif self._keys:
                detail = f"The house signed {digest} as event {seq}, and a log without it."
                raise Fault("fork", f"{detail} {_CHANGED}", min(seq, self._last["seq"] + 1))
            else:
                detail = f"The receipt for event {seq} and the log disagree."
                raise Fault("signature", f"{detail} Give the house's key, to learn who signed.")

    def _keep(self, receipts: Iterable[str]) -> None:
        self._receipts = sorted({*self._receipts, *receipts}, key=head_of)
        self._hashes = {head_of(it).seq: None for it in self._receipts}

    def _parse(self, text: bytes) -> Json:
        try:
            value: Json = json.loads(text)
            if not self._has_begun and value["v"] == _RECEIPTS_LINE and "receipts" in value:
                self._keep(value["receipts"])
                return value
            if self._seal is None and _is_seal(value):
                return value
            value.pop("private", None)
            if value["v"] > 1:
                raise NeedsNewerRelease("format", "This log needs a newer vingtun-client.")
            if self._seal is None and value.keys() == _ENVELOPE and type(value["seq"]) is int:
                return value
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            pass
        if not self._has_begun and _PROOF.search(text):
            raise Fault("format", "This is the proof of a round, which is for `verify_proof`.")
        raise Fault("format", f"Line {self.line} is not an event of a log, or its signature.")


def _is_seal(value: Json) -> bool:
    if value["v"] != 2 or "receipt" not in value or "table_id" in value:
        return False
    return bool(head_of(value["receipt"])) and is_house_key(value["key"])
