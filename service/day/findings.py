"""A folder's report in words."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from service.audit.plain_text import plain
from service.audit.report import Signature
from service.day.fairness import FALSE_ALARMS, HouseTest, Measure, Scope, ShuffleTest
from service.day.figures import Figures
from service.day.report import FaultyLog, FolderReport, Logs, Tally

_T = TypeVar("_T")
_MOST_SHOWN = 20
_SIGNATURES: dict[Signature, str] = {
    "pinned": "pinned: all are signed by a key that you gave",
    "unpinned": "unpinned: the keys came from the files, so they prove nothing; use --key",
    "none": "none on at least one log, so nothing shows that it is the house's word",
}
# For a `z` below 0, and above.
_MEASURES: dict[Measure, tuple[str, str]] = {
    "high_to_bank": (
        "the bank began with few aces and tens",
        "the bank began with many aces and tens",
    ),
    "high_to_players": (
        "players began with few aces and tens",
        "players began with many aces and tens",
    ),
    "worth": ("the cards favoured the players", "the cards favoured the bank"),
}
_SCOPES: dict[Scope, str] = {
    "all": "rounds",
    "first": "first rounds of a shuffle",
    "no_entropy": "rounds from shuffles without a person's entropy",
    "first_no_entropy": "first rounds of a shuffle without a person's entropy",
}
_HEADINGS = (
    "Day",
    "Game",
    "Room",
    "Players",
    "Rounds",
    "Staked",
    "House net",
    "Bought in",
    "Cashed out",
)


def findings(report: FolderReport) -> Iterator[str]:
    # Names of files, and whatever is quoted from them, could hold anything.
    return (plain(line).encode(errors="backslashreplace").decode() for line in _lines(report))


def _lines(report: FolderReport) -> Iterator[str]:
    yield f"{report.verdict}: {report.summary}"
    if source := report.source:
        yield _row("Source", f"the app {source.app} at {source.url}")
        yield _row("Period", f"from {source.since}, up to but not including {source.until}, UTC")
        if not source.whole_days:
            yield f"    It had not ended at {source.began_at}, so this is only part of it."
    yield from _listed("Problems", report.problems, lambda it: f"{it.file}: {it.detail}")
    yield from _listed("Not logs, so not read", report.skipped, str)
    yield from _logs(report.logs)
    yield from _books(report)
    yield from _figures(report)
    yield ""
    yield from _shuffles(report.shuffles)
    yield from _house(report.house)
    if {report.shuffles.verdict, report.house.verdict} != {"too_few"}:
        yield f"Each of these two tests fails about 1 honest day in {1 / FALSE_ALARMS:,.0f}."


def _logs(logs: Logs) -> Iterator[str]:
    yield _row("Sound logs", f"{logs.sound:,}")
    yield from _listed("Logs of open tables", logs.incomplete, str)
    yield from _listed("Unsound logs", logs.unsound, _fault)
    yield from _listed("Unreadable logs", logs.unreadable, _fault)
    if logs.signature:
        yield _row("Events checked", f"{logs.events:,}")
        lacking = f"{logs.shuffles_without_entropy:,} without a player's entropy"
        yield _row("Shuffles", f"{logs.shuffles:,}, {lacking}")
        yield _row("Marks", f"{logs.marks:,}")
        yield _row("Signatures", _SIGNATURES[logs.signature])


def _fault(log: FaultyLog) -> str:
    return f"{log.file}{f', event {log.fault.seq}' * bool(log.fault.seq)}: {log.fault.detail}"


def _books(report: FolderReport) -> Iterator[str]:
    if wallets := report.wallets:
        found = f"{wallets.entries:,}, of {_counted(wallets.wallets, 'wallet')}"
        yield _row("Wallet entries", found + ": no mismatch" * (not wallets.mismatches.count))
        if wallets.pending:
            yield _row("Buy-ins on their way", f"{wallets.pending:,}: download again")
        yield from _listed(
            "Wallet mismatches",
            wallets.mismatches,
            lambda it: f"{it.player_id}{f' at {it.table_id}' * bool(it.table_id)}: {it.detail}",
        )
    else:
        yield _row("Wallet entries", "not checked, which needs a finished download")
    if report.differences and report.differences.count:
        yield from _listed("Daily report differences", report.differences, str)
    else:
        yield _row("Daily report", "agrees" if report.differences else "not compared")


def _figures(report: FolderReport) -> Iterator[str]:
    rows: list[tuple[str, ...]] = [_HEADINGS]
    for line in report.days:
        rows.append((line.day, line.game, line.room or "-", f"{line.players:,}", *_sums(line)))
        if line.bots != Figures():
            rows.append(("", "  and its bots", "", "", *_sums(line.bots)))
    if report.days:
        yield ""
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            cells = enumerate(zip(row, widths, strict=True))
            yield "  ".join(f"{cell:{'<' if n < 3 else '>'}{width}}" for n, (cell, width) in cells)
    for total in report.totals:
        words = f"{total.day} in all: players {total.players:,}"
        if it := total.adjustments:
            words += f"; adjustments {it.count:,}, which gave {it.given:,} and took {it.taken:,}"
        yield words


def _sums(figures: Figures) -> list[str]:
    return [f"{getattr(figures, name):,}" for name in Figures.__struct_fields__]


def _shuffles(test: ShuffleTest) -> Iterator[str]:
    if test.chance is None:
        yield f"The shuffles: {_too_few(test.rounds)}"
        return
    verdict = "BIASED" if test.verdict == "failed" else "no bias found"
    yield f"The shuffles: {verdict}, in {test.rounds:,} rounds."
    it = test.comparisons[0]
    furthest = f"in {it.rounds:,} {_SCOPES[it.scope]}, {_MEASURES[it.measure][it.z > 0]}"
    yield f"  The most unusual of {len(test.comparisons)} comparisons: {furthest}."
    yield f"  Fair shuffles give one as unusual {_how_often(test.chance)}."


def _house(test: HouseTest) -> Iterator[str]:
    if test.chance is None:
        yield f"The house's result: {_too_few(test.rounds)}"
        return
    side = "the house" if test.luck > 0 else "the players"
    verdict = f"BEYOND LUCK, in favour of {side}" if test.verdict == "failed" else "within luck"
    yield f"The house's result: {verdict}, in {test.rounds:,} casino rounds."

    def chips(amount: int, sign: str = "+") -> str:
        return f"{amount:{sign},} ({amount / test.opening_stakes:{sign}.1%})"

    made, expected, luck = map(chips, (test.house_net, test.expected, test.luck))
    yield f"  It made {made} on people's opening stakes of {test.opening_stakes:,}."
    yield f"  Their stakes and play, with average cards, would give it about {expected}."
    yield f"  The rest, {luck}, is the cards' luck. The limit is {chips(test.limit, '')}."
    yield f"  Fair cards give as much luck, either way, {_how_often(test.chance)}."


def _too_few(rounds: int) -> str:
    need = "It takes some hundreds, and more if the stakes differ."
    return f"too little to tell from {_counted(rounds, 'round')}. {need}"


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def _how_often(chance: float) -> str:
    if chance > 0.5:
        return "on most days"
    if chance < 1e-6:
        return "on under 1 day in a million"
    return f"on about 1 day in {float(f'{1 / chance:.2g}'):,.0f}"


def _listed(title: str, tally: Tally[_T], words: Callable[[_T], str]) -> Iterator[str]:
    if tally.count:
        yield _row(title, f"{tally.count:,}")
        yield from (f"    {words(it)}" for it in tally.first[:_MOST_SHOWN])
    if tally.count > _MOST_SHOWN:
        yield f"    and {tally.count - _MOST_SHOWN:,} more"


def _row(title: str, value: str) -> str:
    return f"  {title + ':':27}{value}"
