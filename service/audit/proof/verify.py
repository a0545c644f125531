"""The check of one round's proof, by the same steps that follow a whole log."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from typing import cast

from msgspec import structs

from service.audit.card_count import CardCount
from service.audit.chip_count import ChipCount
from service.audit.conduct import Conduct
from service.audit.marks import Marks
from service.audit.plain_text import plain_detail
from service.audit.proof import replaying
from service.audit.proof.excerpt import Excerpt
from service.audit.proof.report import ProofCheck, ProofFault, ProofReport, ProvenSeat
from service.audit.proof.runs import SignedRun, events_in, signed_runs
from service.audit.remarks import is_without_entropy
from service.audit.replaying import created_table
from service.audit.round_detail import Record
from service.audit.rounds_in_log import LoggedRound
from service.audit.share_count import ShareCount
from service.audit.signatures import Signatures
from service.audit.steps import Step, in_turn
from service.log.commits import Head
from service.log.entries import Entry
from service.log.faults import Unsound
from service.log.proofs import NoProof, read_proof
from service.log.receipts import Receipt, SigningKey
from service.rules import events as e
from service.rules.actions import Answer
from service.rules.state import Table
from service.rules.terms import PLAYER

_PLAYED = (
    "Its cards follow from the seed and the cut, it was played by the rules, and each result and "
    "payment follows from the cards."
)
_NO_CARDS = "No card was dealt in it, and no chips were won or lost."
_VOIDED = "The operator voided it. Up to then it kept the rules, and any payment was reversed."


def verify_proof(
    text: str,
    receipts: Sequence[Head | Receipt] = (),
    keys: Sequence[SigningKey] = (),
    player_id: str | None = None,
    player_keys: Collection[str] = (),
) -> ProofReport:
    """Judge the proof in a text, which may be its link. No content makes it raise."""
    report = ProofReport("sound", "", None)
    try:
        proof = read_proof(text)
        runs = signed_runs(proof, keys, receipts)
        report.table_id, report.round, report.events = proof.table_id, proof.round, proof.events
        report.signature, report.signing_key = "pinned" if keys else "unpinned", proof.key
        entries = events_in(runs)
        new = _new_table(entries[0][0])
        report.game, report.sandbox = new.game, new.sandbox
        excerpt = Excerpt(proof.round, entries)
        matched = _matched(runs, receipts, pinned=bool(keys))
        marks = Marks(player_id, player_keys)
        _check_round(new, excerpt, marks)
    except NoProof as error:
        report.verdict, report.summary = "unreadable", plain_detail(error.detail)
        report.fault = ProofFault(error.check, None, report.summary)
    except Unsound as fault:
        report.verdict, detail = "unsound", plain_detail(fault.detail)
        report.summary = f"The first bad event is {fault.seq}. {detail}"
        report.fault = ProofFault(cast(ProofCheck, fault.check), fault.seq, detail)
    else:
        _describe(report, new, excerpt)
        report.receipts_matched, report.receipts_unchecked = matched, len(receipts) - matched
        report.marks = marks.tally
        if marks.player_was_seated:
            played = bool(new.options.lanes and marks.rounds_played)
            report.player_id, report.protected = player_id, played and not marks.tally.count
    return report


def round_in(text: str) -> LoggedRound:
    """A proof's round, to be told. Raises `NoProof` or `Unsound`, but does not check the play."""
    proof = read_proof(text)
    entries = events_in(signed_runs(proof, (), ()))
    _new_table(entries[0][0])
    excerpt = Excerpt(proof.round, entries)
    records = [Record(it.seq, it.at, it.round, it.cause, it.event) for it in excerpt.round]
    return LoggedRound(proof.round, records, _seated(excerpt))


def _new_table(first: Entry) -> Table:
    with closing(Conduct()) as conduct:
        conduct.follow(first)
    return created_table(first)


def _matched(runs: Sequence[SignedRun], receipts: Sequence[Head | Receipt], pinned: bool) -> int:
    """How many of the reader's receipts are for events of the proof, with which they must agree."""
    hashes = {link.content["seq"]: link.digest for run in runs for link in run.links}
    matched = 0
    for receipt in receipts:
        seq, digest = receipt.head if isinstance(receipt, Receipt) else receipt
        if hashes.get(seq, digest) == digest:
            matched += seq in hashes
        elif pinned and isinstance(receipt, Receipt):
            detail = f"A receipt gives its hash as {digest}, but the house has also signed"
            raise Unsound(seq, "fork", f"{detail} {hashes[seq]}. History was lost or changed.")
        else:
            detail = f"The receipt for event {seq} and the proof disagree. Only a signed receipt"
            raise NoProof("signature", f"{detail} and the house's --key can show a fork.")
    return matched


def _seated(excerpt: Excerpt) -> dict[int, str]:
    return {it: excerpt.players.get(it, replaying.unnamed(it)) for it in excerpt.opened.seats}


def _check_round(new: Table, excerpt: Excerpt, marks: Marks) -> None:
    created, opening, seated = excerpt.first.event, excerpt.round[0], _seated(excerpt)
    assert isinstance(created, e.TableCreated)
    cards, chips, signatures = CardCount(), ChipCount(created), Signatures()
    of_any = in_turn(*signatures.parts, *marks.parts)
    of_play = in_turn(ShareCount().steps, cards.steps, *chips.parts)
    _follow(excerpt.first, of_any, of_play)
    for pack in excerpt.carried:
        cards.carry(pack.cut_entry, pack.committed, [it.face for it in pack.left_out], pack.drawn)
    fault = replaying.first_fault(new, excerpt, seated)
    chips.resume(seated)
    marks.resume(seated, excerpt.opened, [pack.cut.shuffle for pack in excerpt.carried])
    for entry in filter(None, (*excerpt.keys, excerpt.prompt)):
        signatures.note(entry)
    for entry in excerpt.keys:
        _follow(entry, in_turn(*marks.parts))
    with closing(Conduct(structs.replace(opening, round=excerpt.opened.round - 1))) as conduct:
        for entry in excerpt.round:
            conduct.follow(entry)
            if fault and fault.seq == entry.seq:
                break
            _follow(entry, of_any)
            if not replaying.is_aside(entry.event, excerpt.opened.seats):
                _follow(entry, of_play)
    if fault:
        raise fault
    for entry in excerpt.seeds.values():
        if entry.seq < excerpt.round[-1].seq:
            raise Unsound(entry.seq, "cards", "This seed is revealed before its cards are dealt.")
        _follow(entry, of_play)


def _follow(entry: Entry, *parts: Mapping[type[e.Event], Sequence[Step]]) -> None:
    for steps in parts:
        for step in steps[type(entry.event)]:
            step(entry, entry.event)


def _describe(report: ProofReport, new: Table, excerpt: Excerpt) -> None:
    events, stacks = excerpt.round, new.options.stacked_packs
    report.voided = any(isinstance(it.event, e.RoundVoided) for it in events)
    has_cards = any(isinstance(it.event, e.CardDealt) for it in events)
    found = _VOIDED if report.voided else _PLAYED if has_cards else _NO_CARDS
    report.summary = f"Round {report.round} passed every check. {found}"
    report.seats = [_seat(excerpt, number) for number in excerpt.opened.seats]
    report.short_payments = [
        it.seq
        for it in events
        if isinstance(it.event, e.HandSettled) and it.event.paid != it.event.owed
    ]
    for entry in (*(pack.cut_entry for pack in excerpt.carried), *events):
        if isinstance(cut := entry.event, e.PackCut) and is_without_entropy(entry, cut):
            report.shuffles_without_entropy.append(cut.shuffle)
    report.stacked_shuffles = [it for it in excerpt.seeds if it <= len(stacks) and stacks[it - 1]]


def _seat(excerpt: Excerpt, number: int) -> ProvenSeat:
    seat, key = ProvenSeat(number, excerpt.players.get(number), 0, [], 0), None
    account = f"{PLAYER}{seat.player_id}" if seat.player_id else None
    for entry in (*excerpt.keys, *excerpt.round):
        event, cause = entry.event, entry.cause
        if isinstance(event, e.KeySet) and event.seat == number:
            key = event.key
        elif isinstance(event, e.ChipsMoved) and event.reason in ("hand", "insurance", "void"):
            seat.net += event.amount * ((event.payee == account) - (event.payer == account))
        elif cause and cause.seat == number and isinstance(cause.action, Answer):
            seat.unsigned_answers += key is None
            if key and key not in seat.keys:
                seat.keys.append(key)
    return seat
