"""What must hold afterwards. Each check yields its complaints, and passes if it has none."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest

from service.rules.terms import CASHIER, HOUSE
from tests.harness.faults.evidence import WEBHOOK_TYPES, Evidence, TableRecord, digest, read_event

Complaints = Iterator[str]

# What an honest client can be told: its view was stale, or Redis or the projector was away.
_FAIR_REFUSALS = {
    "not_your_turn",
    "stale_prompt",
    "illegal_action",
    "player_not_seated",
    "table_full",
    "table_closed",
    "duplicate_reference",
    "limit_reached",
    "unavailable",
    "projection_behind",
}
# Every secret ends in at least this many random characters.
_TAIL = 32
_RANDOM_TEXT = re.compile(rb"[\w+/-]{%d,}" % _TAIL)


def run_was_whole(evidence: Evidence) -> Complaints:
    for fault in Counter(evidence.scheduled) - Counter(evidence.bitten):
        yield f"{fault.kind}, due after {fault.after_events:,} events, never bit."
    if (events := evidence.events_known()) < evidence.events_wanted:
        yield f"Play stopped at {events:,} events."


def acknowledged_events_kept(evidence: Evidence) -> Complaints:
    for table in evidence.tables.values():
        logged = table.log.digests()
        times = Counter(logged)
        for seq, told in table.acknowledged:
            if times[told] != 1 or logged[seq - 1 : seq] != [told]:
                yield f"{table.id}: event {seq} is not in its place, once, as it was acknowledged."


def commands_took_effect_once(evidence: Evidence) -> Complaints:
    """A table has one client, which resends until it is answered. So the two lists are equal."""
    for table in evidence.tables.values():
        causes = (event.cause for event in table.log.events() if event.cause)
        logged = [cause.action for cause in causes if cause.by not in ("bot", "clock")]
        if place := _first_difference(table.commands, logged):
            told, found = table.commands[place - 1 : place], logged[place - 1 : place]
            yield f"{table.id}: command {place} was {told}, and the log has {found}."
    for stray in evidence.stored_ids - evidence.known_ids():
        yield f"{stray} was made, and no client was told of it."


def answers_were_fair(evidence: Evidence) -> Complaints:
    earned = Counter({(403, "forbidden"): evidence.forbidden_once_unseated})
    earned += evidence.wallets.expected_refusals
    for (status, code), times in (evidence.answers - earned).items():
        if status == 500 or (status >= 300 and code not in _FAIR_REFUSALS):
            yield f"{times:,} answers were {status} {code}."


def logs_verify(evidence: Evidence) -> Complaints:
    for table in evidence.all_tables():
        if table.log.report.verdict != "sound":
            yield f"{table.id}: {table.log.report.summary}"


def signed_receipts_hold(evidence: Evidence) -> Complaints:
    """A head that was signed and then lost would be a fork."""
    for table in evidence.tables.values():
        report, kept = table.log.report, len(table.signed_receipts)
        if report.fault and report.fault.check in ("fork", "signature"):
            yield f"{table.id}: {report.fault.check}: {report.summary}"
        elif report.signature != "pinned":
            yield f"{table.id}: its log is not signed by a pinned key."
        elif report.receipts_matched != kept:
            yield f"{table.id}: its log matches {report.receipts_matched} of {kept} receipts."


def projections_equal_a_rebuild(evidence: Evidence) -> Complaints:
    status, said = evidence.rebuild
    if status or f"Tables: {len(evidence.all_tables()):,} compared, 0 differ".encode() not in said:
        yield from said.decode().splitlines() or ["The rebuild said nothing."]


def subscribers_saw_the_log(evidence: Evidence) -> Complaints:
    for table in evidence.tables.values():
        if table.streamed is None:
            continue
        if seq := _first_difference(table.streamed, table.log.digests()):
            yield f"{table.id}: the stream departs from the log at event {seq}."


def webhook_got_every_event(evidence: Evidence) -> Complaints:
    owed = {
        (table.id, event.seq, digest(line))
        for table in evidence.tables.values()
        for line in table.log.lines()
        if (event := read_event(line)).type in WEBHOOK_TYPES
    }
    for table_id, seq, _ in sorted(owed - evidence.delivered.keys()):
        yield f"{table_id}: event {seq} was never delivered."
    for table_id, seq, _ in sorted(evidence.delivered.keys() - owed):
        yield f"{table_id}: what was delivered as event {seq} is not owed by the log."


def audits_finished(evidence: Evidence) -> Complaints:
    """`incomplete` only means that the table was still open."""
    for audit_id, verdict in evidence.audits.items():
        if verdict not in ("sound", "incomplete"):
            yield f"{audit_id} is {verdict or 'unfinished'}."


def no_table_stuck(evidence: Evidence) -> Complaints:
    for table in evidence.all_tables():
        if not table.log.data_of("table_closed"):
            yield f"{table.id} never closed, and stands at event {len(table.log.lines())}."
    for table_id in evidence.awaiting_clock:
        yield f"{table_id} still waits for the clock."


def chips_conserved(evidence: Evidence) -> Complaints:
    for table in evidence.tables.values():
        yield from (f"{table.id}: {complaint}" for complaint in _chips_astray(table))


def no_secret_in_output(evidence: Evidence) -> Complaints:
    """Seeds count too: each was a secret until its pack was retired."""
    reveals = (table.log.data_of("shuffle_revealed") for table in evidence.all_tables())
    secrets = evidence.secrets | {data["seed"] for each in reveals for data in each}
    tails = {secret.rstrip("=")[-_TAIL:].encode() for secret in secrets}
    for name, output in evidence.output.items():
        texts = set(_RANDOM_TEXT.findall(output))
        pieces = (text[end - _TAIL : end] for text in texts for end in range(_TAIL, len(text) + 1))
        if not tails.isdisjoint(pieces):
            yield f"The output of {name} holds a secret."


def nothing_crashed(evidence: Evidence) -> Complaints:
    for name in evidence.deaths:
        yield f"The {name} process died, and no fault had killed it."
    for name, output in evidence.output.items():
        if times := output.count(b"Traceback (most recent call last)"):
            yield f"The output of {name} holds {times:,} tracebacks."


TABLE_CHECKS: dict[str, Callable[[Evidence], Complaints]] = {
    "every fault bit, and play went the distance": run_was_whole,
    "each acknowledged event is in its log once, byte for byte": acknowledged_events_kept,
    "each command took effect once, or never if refused": commands_took_effect_once,
    "no answer was a 500, or an unfair refusal": answers_were_fair,
    "every log verifies": logs_verify,
    "every signed log agrees with the receipts kept, under the pinned key": signed_receipts_hold,
    "the projections equal a rebuild": projections_equal_a_rebuild,
    "each subscriber saw exactly the log": subscribers_saw_the_log,
    "the webhook got every event": webhook_got_every_event,
    "every audit finished, and found no fault": audits_finished,
    "no table is stuck": no_table_stuck,
    "chips are conserved": chips_conserved,
    "no secret is in the processes' output": no_secret_in_output,
    "nothing crashed": nothing_crashed,
}


def _chips_astray(table: TableRecord) -> Complaints:
    """The wallet's debits, the log and the served ledger are three accounts of the same chips."""
    moves, leavers = table.log.data_of("chips_moved"), table.log.data_of("seat_left")
    bought = [(move["reference"], move["amount"]) for move in moves if move["from"] == CASHIER]
    if Counter(bought) != Counter(table.debits.items()):
        yield "its buy-ins are not the wallet's debits."
    balances: Counter[str] = Counter()
    for move in moves:
        balances[move["from"]] -= move["amount"]
        balances[move["to"]] += move["amount"]
    if balances != Counter(table.balances):
        yield "its ledger is not the sum of its log."
    came = sum(table.debits.values())
    went = sum(left["cashed_out"] - left["owes"] for left in leavers) + balances[HOUSE]
    if came != went:
        yield f"{came:,} chips came in, and {went:,} went to the players and the house."


def _first_difference(ours: Sequence[object], theirs: Sequence[object]) -> int | None:
    """Counting from 1."""
    pairs = enumerate(zip_longest(ours, theirs), 1)
    return next((place for place, (one, other) in pairs if one != other), None)
