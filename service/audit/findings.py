"""An audit's report in words."""

from collections.abc import Iterator, Sequence

from service.audit.report import LogReport

_MOST_SHOWN = 20


def findings(report: LogReport) -> Iterator[str]:
    yield f"{report.verdict}: {report.summary}"
    if not report.events:
        return
    yield _row("Table", f"{report.table_id}, {report.game}{', sandbox' * bool(report.sandbox)}")
    yield _row("Events checked", f"{report.events:,}")
    yield _row("Rounds", f"{report.rounds:,}")
    yield _row("Shuffles", f"{report.shuffles:,}")
    if report.fault is None:
        yield _row("Last event", f"{report.head}")
        yield _row("Receipts matched", f"{report.receipts_matched}")
    yield from _remarks(report)


def _remarks(report: LogReport) -> Iterator[str]:
    tallies = {
        "Shuffles still sealed": report.sealed_shuffles,
        "Rounds with card order unchecked": report.sealed_rounds,
        "Shuffles without a player's entropy": report.shuffles_without_entropy,
        "Shuffles stacked by the sandbox": report.stacked_shuffles,
        "Shuffles discarded by the operator": report.discarded_shuffles,
        "Rounds voided": report.voided_rounds,
    }
    for title, tally in tallies.items():
        if tally.count:
            yield _row(title, _some(tally.first, tally.count))
    if report.reissued_tokens.count:
        reissues = [f"{it.player_id} (event {it.seq})" for it in report.reissued_tokens.first]
        yield _row("Tokens reissued", _some(reissues, report.reissued_tokens.count))


def _some(items: Sequence[object], count: int) -> str:
    more = f" and {count - _MOST_SHOWN:,} more" if count > _MOST_SHOWN else ""
    return ", ".join(map(str, items[:_MOST_SHOWN])) + more


def _row(title: str, value: str) -> str:
    return f"  {title + ':':38}{value}"
