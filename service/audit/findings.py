"""An audit's report in words."""

from collections.abc import Iterator, Sequence

from service.audit.report import LogReport, MarkKind, Signature

_MOST_SHOWN = 20
_SIGNATURES: dict[Signature, str] = {
    "pinned": "pinned: signed by a key that you gave",
    "unpinned": "unpinned: the key came from the file, so it proves nothing; use --key",
    "none": "none: nothing shows that this file is the house's word",
}
_MARKS: dict[MarkKind, str] = {
    "default": "the table answered for the seat",
    "voided": "the operator abandoned the round",
    "pack_retired": "the operator discarded the pack",
    "token_reissued": "the operator was given the seat's token",
    "share_withheld": "a pledged share was left out of the cut",
    "unfinished": "the log stops before play does",
    "no_own_entropy": "the player had no part in the shuffle",
    "key_changed": "the seat's key changed after it had staked or had cards",
    "other_key": "played under no key that you gave: on another device, or not by you",
}
_BEYOND_LUCK = (
    "Rounds in which another seat withheld its share were lost more often than luck explains."
)


def findings(report: LogReport) -> Iterator[str]:
    yield f"{report.verdict}: {report.summary}{_figures(report)}"
    if not report.events:
        return
    yield _row("Table", f"{report.table_id}, {report.game}{', sandbox' * bool(report.sandbox)}")
    yield _row("Events checked", f"{report.events:,}")
    yield _row("Rounds", f"{report.rounds:,}")
    yield _row("Shuffles", f"{report.shuffles:,}")
    if report.fault is None:
        yield _row("Last event", f"{report.head}")
        yield _row("Receipts matched", f"{report.receipts_matched}")
    if report.receipts_unchecked:
        advice = "this is an earlier export, so download the log again"
        yield _row("Receipts beyond the log's end", f"{report.receipts_unchecked}: {advice}")
    if report.fault is None or report.signature != "none":
        yield _row("Signature", _SIGNATURES[report.signature])
    yield from _remarks(report)
    yield from _results(report)
    yield from _marks(report)


def _figures(report: LogReport) -> str:
    if report.fault or report.marks is None:
        return ""
    marks = _counted(report.marks.count, "mark")
    if report.rounds_played is None:
        return f" It has {marks}." if report.marks.count else ""
    played = f"{report.player_id} played {_counted(report.rounds_played, 'round')}"
    warning = f" {_BEYOND_LUCK}" if report.luck and report.luck.beyond_luck else ""
    return f" {played}: {report.rounds_protected:,} protected, {marks}.{warning}"


def _results(report: LogReport) -> Iterator[str]:
    if (keys := report.player_keys) and keys.first:
        yield _row("Keys logged as the player's", _some(keys.first, len(keys.first)))
    for title, it in (("Protected rounds", report.protected), ("Marked rounds", report.marked)):
        if it:
            yield _row(
                title, f"{it.rounds:,}: won {it.wins:,}, lost {it.losses:,}, net {it.net:+,}"
            )
    if (luck := report.luck) and luck.withheld:
        lost = f"lost {luck.withheld_lost:,} of {luck.withheld:,}"
        others = f"against {luck.others_lost:,} of the other {luck.others:,}"
        verdict = "beyond luck" if luck.beyond_luck else "not shown to be beyond luck"
        yield _row("When another's share was withheld", f"{lost}, {others}: {verdict}")


def _marks(report: LogReport) -> Iterator[str]:
    if report.marks is None:
        return
    yield _row("Marks", f"{report.marks.count:,}")
    for mark in report.marks.first[:_MOST_SHOWN]:
        seat = f", seat {mark.seat}" if mark.seat else ""
        yield f"    round {mark.round}{seat}: {mark.kind} ({_MARKS[mark.kind]})"
    if report.marks.count > _MOST_SHOWN:
        yield f"    and {report.marks.count - _MOST_SHOWN:,} more"


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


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
