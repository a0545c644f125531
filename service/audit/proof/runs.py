"""Turning a proof's runs into events that one key has signed for one table."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from service.log.commits import EMPTY, Head
from service.log.entries import Entry, entries_of
from service.log.faults import Unreadable
from service.log.links import Link
from service.log.ndjson import check_rules
from service.log.proofs import NoProof, Proof, Run
from service.log.receipts import Receipt, SigningKey, parse_key, parse_receipt

_NOT_THE_HOUSE = "So it is not shown to be the house's word."


class SignedRun(NamedTuple):
    """A run's lines, which follow the event at `after` and end at a good receipt."""

    after: Head
    links: list[Link]

    @property
    def last_seq(self) -> int:
        return self.after.seq + len(self.links)


def signed_runs(
    proof: Proof, keys: Sequence[SigningKey], receipts: Sequence[Head | Receipt]
) -> list[SignedRun]:
    """Raises `NoProof` unless the proof's key signed every run, and is among any `keys`."""
    try:
        key = parse_key(proof.key)
        read = [_read(proof.table_id, run) for run in proof.runs]
    except (ValueError, RecursionError) as error:
        raise NoProof("format", f"This does not have the form of a proof. {error}") from None
    for run, receipt in read:
        if run.links[-1].digest != receipt.head.hash or not key.signed(proof.table_id, receipt):
            detail = f"The run up to event {run.last_seq} is not what the proof's key signed"
            raise NoProof("signature", f"{detail} for this table. {_NOT_THE_HOUSE}")
    if keys and key.text not in [it.text for it in keys]:
        detail = f"The proof is signed with the key {key.id.hex()}, which no --key gives."
        raise NoProof("signature", f"{detail} {_NOT_THE_HOUSE}")
    for kept in receipts:
        signers = keys or [key]
        if isinstance(kept, Receipt) and not any(it.signed(proof.table_id, kept) for it in signers):
            detail = f"The receipt for event {kept.head.seq} has a bad signature, or is for another"
            raise NoProof("signature", f"{detail} table or by another key. {_NOT_THE_HOUSE}")
    return [run for run, _ in read]


def events_in(runs: Sequence[SignedRun]) -> list[list[Entry]]:
    """Each run's events. Raises `NoProof`, or `Unsound` at one that is malformed."""
    if runs[0].after != EMPTY:
        raise lacks("event 1, which has the table's options")
    if any(one.last_seq >= other.after.seq for one, other in pairwise(runs)):
        raise NoProof("runs", "Its runs overlap, touch or are out of order, so it proves nothing.")
    try:
        check_rules(1, runs[0].links[0].content["data"])
    except Unreadable as error:
        raise NoProof("format", error.detail) from None
    return [list(entries_of(run.links, run.after)) for run in runs]


def lacks(what: str) -> NoProof:
    return NoProof("runs", f"The proof lacks {what}. So it shows nothing for or against the house.")


def _read(table_id: str, run: Run) -> tuple[SignedRun, Receipt]:
    receipt = parse_receipt(run.receipt)
    if not isinstance(receipt, Receipt):
        raise ValueError("A run's receipt has no signature.")
    after = Head(receipt.head.seq - len(run.events), run.prev)
    return SignedRun(after, list(run.links(table_id, after.seq + 1))), receipt
