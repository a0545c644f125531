"""The report on a proof, in words."""

from collections.abc import Iterator

from service.audit.findings import counted, listed_marks, row
from service.audit.plain_text import plain_detail
from service.audit.proof.report import ProofReport, ProvenSeat

_SIGNATURES = {
    "pinned": "pinned: signed by a key that you gave",
    "unpinned": "unpinned: the key came with the proof, so it proves nothing; use --key",
}


def proof_findings(report: ProofReport) -> Iterator[str]:
    yield f"{report.verdict}: {report.summary}{_marks_in_brief(report)}"
    if report.game:
        table = plain_detail(f"{report.table_id}, {report.game}")
        yield row("Table", table + ", sandbox" * bool(report.sandbox))
    if report.signing_key:
        yield row("Signature", _SIGNATURES[report.signature])
        yield row("Signing key", report.signing_key)
    if report.fault is None:
        yield from _details(report)
        yield from listed_marks(report.marks)
    yield from report.caveats


def _marks_in_brief(report: ProofReport) -> str:
    if report.protected:
        return f" It is a protected round for {report.player_id}."
    return f" It has {counted(report.marks.count, 'mark')}." if report.marks.count else ""


def _details(report: ProofReport) -> Iterator[str]:
    for seat in report.seats:
        yield row(f"Seat {seat.seat}", _seat(seat))
    if report.receipts_matched or report.receipts_unchecked:
        others = f"; {report.receipts_unchecked} are for events outside this proof"
        yield row("Receipts matched", f"{report.receipts_matched}{others}")
    for title, numbers in (
        ("Shuffles without a player's entropy", report.shuffles_without_entropy),
        ("Shuffles stacked by the sandbox", report.stacked_shuffles),
    ):
        if numbers:
            yield row(title, ", ".join(map(str, numbers)))
    if report.short_payments:
        where = ", ".join(f"event {seq}" for seq in report.short_payments)
        yield row("Paid less than was owed", f"{where}; only the log shows that no more was left")


def _seat(seat: ProvenSeat) -> str:
    parts = [seat.player_id or "not named in this round", f"net {seat.net:+,}"]
    if seat.keys:
        parts.append(f"signed with {' and '.join(seat.keys)}")
    if seat.unsigned_answers:
        parts.append(counted(seat.unsigned_answers, "unsigned answer"))
    return ", ".join(parts)
