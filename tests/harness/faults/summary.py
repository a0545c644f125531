"""What a run prints at its end."""

from collections import Counter
from collections.abc import Iterator, Mapping

from tests.harness.faults.evidence import Evidence, WalletEvidence
from tests.harness.faults.schedule import KINDS
from tests.harness.faults.wallets.checks import outcomes, totals
from tests.harness.faults.wallets.sittings import sittings

_MOST_COMPLAINTS = 5


def figures(evidence: Evidence) -> Iterator[str]:
    tables, kinds = evidence.tables.values(), Counter(fault.kind for fault in evidence.bitten)
    reports = [table.log.report for table in tables]
    causes = (event.cause for table in tables for event in table.log.events() if event.cause)
    refusals = Counter(code for (_, code), n in evidence.answers.items() if code for _ in range(n))
    yield _counted("faults", {kind: kinds[kind] for kind in KINDS})
    yield (
        f"{sum(report.events for report in reports):,} events "
        f"({sum(len(table.acknowledged) for table in tables):,} acknowledged), "
        f"in {sum(report.rounds for report in reports):,} rounds"
    )
    yield _counted("tables", Counter(str(report.game) for report in reports))
    yield _joint_cuts(evidence)
    yield f"{sum(len(table.signed_receipts) for table in tables):,} signed receipts kept"
    yield _counted("commands", Counter(cause.by for cause in causes))
    yield _counted("refusals", refusals)
    yield f"{evidence.answers.total():,} answers, {evidence.resent:,} requests resent"
    yield f"{evidence.socket_moves:,} moves over sockets"
    yield _counted("acts resent", evidence.socket_resends)
    yield (
        f"{sum(table.streamed is not None for table in tables):,} subscribers "
        f"({evidence.socket_subscribers:,} by socket, {evidence.reconnected:,} reconnections), "
        f"{len(evidence.delivered):,} webhook events "
        f"({evidence.delivered.total():,} deliveries), {len(evidence.audits):,} audits"
    )
    yield from _wallets(evidence.wallets)


def results(complaints: Mapping[str, list[str]]) -> Iterator[str]:
    for claim, found in complaints.items():
        yield f"{'FAILED' if found else 'ok':7}{claim}"
        yield from (f"{'':9}{complaint}" for complaint in found[:_MOST_COMPLAINTS])
        if len(found) > _MOST_COMPLAINTS:
            yield f"{'':9}and {len(found) - _MOST_COMPLAINTS:,} more"


def _joint_cuts(evidence: Evidence) -> str:
    logs = [
        log
        for log in (table.log for table in evidence.tables.values())
        if any(created["options"].get("joint_cut") for created in log.data_of("table_created"))
    ]
    types = Counter(event.type for log in logs for event in log.events())
    unpledged = sum("pledge" not in stake for log in logs for stake in log.data_of("stake_placed"))
    return (
        f"{types['shuffle_committed']:,} joint-cut rounds at {len(logs):,} tables: "
        f"{types['share_given']:,} shares given, {types['share_withheld']:,} withheld, "
        f"{unpledged:,} stakes with no pledge, {types['hand_split']:,} splits, "
        f"{types['insurance_taken']:,} insurance bets"
    )


def _wallets(wallets: WalletEvidence) -> Iterator[str]:
    records, tables = wallets.players.values(), wallets.tables.values()
    yield (
        f"{len(records):,} players with wallets, who gave up "
        f"{sum(record.given_up for record in records):,} requests; and "
        f"{sum(table.log.report.events for table in tables):,} more events, in "
        f"{sum(table.log.report.rounds for table in tables):,} rounds at {len(tables):,} tables"
    )
    yield _counted("sittings", Counter(it.table.room or "by hand" for it in sittings(wallets)))
    yield _counted("entries", Counter(it.reason for record in records for it in record.entries))
    ends = sorted(f"{hit.kind} {end}" for hit, end in outcomes(wallets))
    yield _counted("aimed faults landed", Counter(ends))
    yield "chips: " + ", ".join(f"{it} {n:,}" for it, n in totals(wallets)._asdict().items())


def _counted(what: str, counts: Mapping[str, int]) -> str:
    each = ", ".join(f"{name} {count:,}" for name, count in counts.items())
    return f"{sum(counts.values()):,} {what}: {each}"
