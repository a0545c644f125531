"""Checking who signed a log and its receipts, and whether the house has contradicted itself.

Only a key that the reader supplies can prove the house at fault, since a forger can put their own
key in a file.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from service.audit.report import Signature
from service.log.commits import EMPTY, Head
from service.log.faults import Unattested, Unsound
from service.log.links import Link, links_of
from service.log.ndjson import read_objects
from service.log.receipts import Receipt, SigningKey
from service.log.signature_line import SignatureLine

_NOT_THE_HOUSE = "So it is not shown to be the house's word."
_PIN_A_KEY = "Give the house's key with --key, to learn whether it signed both."


class Attestation:
    """Follows a log's hashes as it is read, and then checks its signature and the receipts."""

    def __init__(
        self, lines: Iterable[bytes], receipts: Sequence[Receipt], keys: Sequence[SigningKey]
    ) -> None:
        self.signature: Signature = "none"
        self.matched = self.unchecked = 0
        self.links = self._watch(lines)
        self._receipts, self._pinned = sorted(receipts), keys
        self._hashes: dict[int, str | None] = {receipt.head.seq: None for receipt in receipts}
        self._line: SignatureLine | None = None
        self._table_id, self._head, self._closed, self._read_whole = "", EMPTY, False, False
        self._broken_at: int | None = None

    def judge(self, fault: Unsound | None) -> Unsound | None:
        """The log's first fault, given the first among its events. May raise `Unattested`."""
        if self._pinned:
            # Read to the end: the signature covers a false event only through the chain of events
            # after it.
            deque(self.links, maxlen=0)
        elif fault:
            return fault
        for receipt in self._receipts:
            self._check(receipt, f"The receipt for event {receipt.head.seq}")
        if self._pinned and (fork := self._signed_twice()):
            return fork
        self.signature = self._log_signature()
        faults = filter(None, [fault, *map(self._compare, self._receipts)])
        return min(faults, key=lambda each: each.seq, default=None)

    def _watch(self, lines: Iterable[bytes]) -> Iterator[Link]:
        seq, link = 0, Link({}, EMPTY.hash)
        try:
            objects = read_objects(lines, self._keep, self._add_receipts)
            for seq, following in enumerate(links_of(objects), 1):
                prev, link = link.claimed, following
                # With no key the events' own checks are enough, as any fault is then the verdict.
                if self._pinned and not self._broken_at and not _follows(prev, link):
                    self._broken_at = seq
                if seq == 1:
                    self._table_id = str(link.content["table_id"])
                if seq in self._hashes:
                    self._hashes[seq] = link.claimed
                yield link
            self._read_whole = True
        finally:
            self._head = Head(seq, link.claimed)
            self._closed = link.content.get("type") == "table_closed"

    def _keep(self, line: SignatureLine) -> None:
        self._line = line

    def _add_receipts(self, saved: Sequence[Receipt]) -> None:
        self._receipts = sorted([*self._receipts, *set(saved).difference(self._receipts)])
        self._hashes |= {receipt.head.seq: None for receipt in saved}

    def _check(self, receipt: Receipt, what: str) -> None:
        """Refuse a receipt that no key at hand has signed, unless there is no key at all."""
        keys = self._pinned or ([self._line.key] if self._line else [])
        if not keys or any(key.signed(self._table_id, receipt) for key in keys):
            return
        if receipt.key_id in [key.id for key in keys]:
            raise Unattested(f"{what} has a bad signature, or is another table's. {_NOT_THE_HOUSE}")
        raise Unattested(
            f"{what} names the key {receipt.key_id.hex()}, which no --key gives. {_NOT_THE_HOUSE} "
            "A house that has changed its secret has several keys: give each one that you trust."
        )

    def _signed_twice(self) -> Unsound | None:
        for (one, *_), (other, *_) in zip(self._receipts, self._receipts[1:], strict=False):
            if one.seq == other.seq and one != other:
                return _fork(one.seq, f"One receipt gives its hash as {one.hash}", other.hash)
        return None

    def _log_signature(self) -> Signature:
        if self._broken_at:
            detail = f"The chain of hashes breaks at event {self._broken_at}, so no signature"
            raise Unattested(f"{detail} covers this file. {_NOT_THE_HOUSE}")
        last = self._head
        if self._pinned and self._read_whole and last in [each.head for each in self._receipts]:
            return "pinned"
        if self._line:
            self._check(self._line.receipt, "The log's signature")
            if self._line.receipt.head != last:
                detail = f"The log's signature is not for its last event, {last.seq}."
                raise Unattested(f"{detail} {_NOT_THE_HOUSE}")
            return "pinned" if self._pinned else "unpinned"
        if self._pinned:
            detail = f"Nothing signs the log's last event, {last.seq}. {_NOT_THE_HOUSE}"
            raise Unattested(f"{detail} Download it with ?signed=true.")
        return "none"

    def _compare(self, receipt: Receipt) -> Unsound | None:
        seq, digest = receipt.head
        logged = self._hashes[seq]
        if logged == digest:
            self.matched += 1
        elif logged is None and not self._closed:
            self.unchecked += 1
        elif not self._pinned:
            raise Unattested(f"The receipt for event {seq} and the log disagree. {_PIN_A_KEY}")
        elif logged:
            return _fork(seq, f"A receipt gives its hash as {digest}", logged)
        else:
            detail = f"The house has signed a log that closes at event {self._head.seq}"
            return Unsound(self._head.seq + 1, "fork", f"{detail}, and a receipt for event {seq}.")
        return None


def _fork(seq: int, one: str, other: str) -> Unsound:
    detail = f"{one}, but the house has also signed {other}. History was lost or changed."
    return Unsound(seq, "fork", detail)


def _follows(prev: str, link: Link) -> bool:
    """Whether a line is chained to the one before, and holds nothing that its hash leaves open."""
    return not link.flaw and link.content.get("prev") == prev and link.claimed == link.digest
