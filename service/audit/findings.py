"""An audit's report in words."""

from collections.abc import Iterator, Sequence

from service.audit.report import LogReport, MarkKind, MarkTally, Signature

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
    "unfinished": "the log stops before play does; a longer one answers this",
    "no_own_entropy": "the pack was cut by another seat, or with no entropy",
    "key_changed": "the seat's key changed after it had staked or had cards",
    "other_key": "played under no key that you gave: on another device, or not by you",
}
_WHAT_A_MARK_IS = "places that rest on the house's word; honest tables have them too"
_TRUSTS_THE_HOST = "The private game has no joint cut, so it rests on trust in its host."
_BEYOND_LUCK = (
    "Rounds in which another seat withheld its share were lost more often than luck explains."
)


def findings(report: LogReport) -> Iterator[str]:
    yield f"{report.verdict}: {report.summary}{_figures(report)}"
    if not report.events:
        return
    yield row("Table", f"{report.table_id}, {report.game}{', sandbox' * bool(report.sandbox)}")
    yield row("Events checked", f"{report.events:,}")
    yield row("Rounds", f"{report.rounds:,}")
    yield row("Shuffles", f"{report.shuffles:,}")
    if report.fault is None:
        yield row("Last event", f"{report.head}")
        yield row("Receipts matched", f"{report.receipts_matched}")
    if report.receipts_unchecked:
        advice = "this is an earlier export, so download the log again"
        yield row("Receipts beyond the log's end", f"{report.receipts_unchecked}: {advice}")
    if report.fault is None or report.signature != "none":
        yield row("Signature", _SIGNATURES[report.signature])
    yield from _remarks(report)
    yield from _results(report)
    if report.marks:
        yield from listed_marks(report.marks)


def _figures(report: LogReport) -> str:
    if report.fault or report.marks is None:
        return ""
    marks = counted(report.marks.count, "mark")
    if report.rounds_played is None:
        return f" It has {marks}." if report.marks.count else ""
    played = f"{report.player_id} played {counted(report.rounds_played, 'round')}"
    if report.game == "rotating_bank":
        return f" {played}. {_TRUSTS_THE_HOST}"
    warning = f" {_BEYOND_LUCK}" if report.luck and report.luck.beyond_luck else ""
    return f" {played}: {report.rounds_protected:,} protected, {marks}.{warning}"


def _results(report: LogReport) -> Iterator[str]:
    if (keys := report.player_keys) and keys.first:
        yield row("Keys logged as the player's", _some(keys.first, len(keys.first)))
    # No round of the private game can be protected, so a count of 0 would only alarm.
    protected = None if report.game == "rotating_bank" else report.protected
    for title, it in (("Protected rounds", protected), ("Marked rounds", report.marked)):
        if it:
            yield row(title, f"{it.rounds:,}: won {it.wins:,}, lost {it.losses:,}, net {it.net:+,}")
    if (luck := report.luck) and luck.withheld:
        lost = f"lost {luck.withheld_lost:,} of {luck.withheld:,}"
        others = f"against {luck.others_lost:,} of the other {luck.others:,}"
        verdict = "beyond luck" if luck.beyond_luck else "not shown to be beyond luck"
        yield row("When another's share was withheld", f"{lost}, {others}: {verdict}")


def listed_marks(marks: MarkTally) -> Iterator[str]:
    yield row("Marks", f"{marks.count:,}" + f": {_WHAT_A_MARK_IS}" * bool(marks.count))
    for mark in marks.first[:_MOST_SHOWN]:
        seat = f", seat {mark.seat}" if mark.seat else ""
        yield f"    round {mark.round}{seat}: {mark.kind} ({_MARKS[mark.kind]})"
    if marks.count > _MOST_SHOWN:
        yield f"    and {marks.count - _MOST_SHOWN:,} more"


def counted(count: int, thing: str) -> str:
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
            yield row(title, _some(tally.first, tally.count))
    if report.reissued_tokens.count:
        reissues = [f"{it.player_id} (event {it.seq})" for it in report.reissued_tokens.first]
        yield row("Tokens reissued", _some(reissues, report.reissued_tokens.count))


def _some(items: Sequence[object], count: int) -> str:
    more = f" and {count - _MOST_SHOWN:,} more" if count > _MOST_SHOWN else ""
    return ", ".join(map(str, items[:_MOST_SHOWN])) + more


def row(title: str, value: str) -> str:
    return f"  {title + ':':38}{value}"
