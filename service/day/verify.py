"""The audit of a folder: its logs, its wallets, its figures and its luck."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import msgspec

from service.audit.report import LogReport, Signature
from service.day import folder as f
from service.day.contents import Contents
from service.day.fairness import judge_house, judge_shuffles
from service.day.figures import DailyReport
from service.day.logs import Checked, checking
from service.day.luck import Luck
from service.day.reading import Days
from service.day.reconciling import Mismatch, Reconciliation
from service.day.report import FaultyLog, FolderReport, FolderVerdict, Logs, Source, Tally, Wallets
from service.day.sittings import Move
from service.day.totals import Totals, differences
from service.log.receipts import SigningKey

_WEAKEST_FIRST: tuple[Signature, ...] = ("none", "unpinned", "pinned")


def verify_folder(
    folder: Path,
    keys: Sequence[SigningKey] = (),
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> FolderReport:
    """Judge a download, or a plain folder of logs. `progress` is told of the logs' bytes."""
    contents = Contents(folder)
    manifest, done, total = contents.manifest, 0, sum(it.size for it in contents.logs)
    days = Days(manifest.since, manifest.until) if manifest else Days()
    with ExitStack() as stack:
        # First, as a process that is forked must not have a database open.
        results = stack.enter_context(checking(contents.logs, [it.text for it in keys], days))
        audit = _Audit(folder, contents, stack)
        for checked in results:
            audit.add(checked)
            progress(done := done + checked.file.size, total)
        return audit.report()


class _Audit:
    def __init__(self, folder: Path, contents: Contents, stack: ExitStack) -> None:
        self._folder, self._contents, self._manifest = folder, contents, contents.manifest
        self._logs, self._luck = Logs(), Luck()
        self._totals = stack.enter_context(closing(Totals()))
        self._files_of_tables: dict[str, str] = {}
        self._wallets: Reconciliation | None = None
        manifest = self._manifest
        if manifest and manifest.finished and (folder / f.ENTRIES).is_file():
            self._wallets = stack.enter_context(closing(Reconciliation(manifest)))
            self._wallets.add_entries(self._entries(f.ENTRIES))
            self._wallets.add_edges(self._entries(f.EDGES))
            for table_id in contents.missing:
                self._wallets.pass_over(table_id)

    def _entries(self, name: str) -> Iterator[f.WalletEntry]:
        path = self._folder / name
        for number, line in enumerate(f.lines_in(path) if path.is_file() else (), 1):
            try:
                yield f.read_entry(line)
            except (ValueError, RecursionError) as error:
                self._contents.complain(name, f"Entry {number:,} cannot be read: {error}.")

    def add(self, checked: Checked) -> None:
        name, report = checked.file.path.name, checked.report
        table_id = name.removesuffix(f.LOG_SUFFIX)
        saved = self._manifest.logs.get(table_id) if self._manifest else None
        if report is None:
            self._contents.complain(name, f"It cannot be read: {checked.error}.")
        elif report.fault:
            faulty = self._logs.unsound if report.verdict == "unsound" else self._logs.unreadable
            faulty.add(FaultyLog(name, report.verdict, report.fault))
        elif saved and (table_id, saved.head) != (report.table_id, report.head):
            detail = "It is not the log that was downloaded. Run `vingtun download` again."
            self._contents.complain(name, detail)
        elif (other := self._files_of_tables.setdefault(str(report.table_id), name)) != name:
            self._contents.complain(name, f"It is the same table's log as {other}. Keep one.")
        else:
            self._count(name, report)
            self._sum(checked, report, saved.room or "" if saved else "")
            return
        if self._wallets:
            self._wallets.pass_over(table_id)

    def _count(self, name: str, report: LogReport) -> None:
        logs = self._logs
        if report.verdict == "sound":
            logs.sound += 1
        else:
            logs.incomplete.add(name)
        logs.events += report.events
        logs.marks += report.marks.count if report.marks else 0
        logs.shuffles += report.shuffles
        logs.shuffles_without_entropy += report.shuffles_without_entropy.count
        logs.signature = min(logs.signature or "pinned", report.signature, key=_WEAKEST_FIRST.index)

    def _sum(self, checked: Checked, report: LogReport, room: str) -> None:
        assert checked.luck is not None
        self._luck.add(checked.luck)
        for day, sides in checked.sums.items():
            self._totals.add_sums(day, str(report.game), room, *sides)
        for note in checked.read_notes():
            if not isinstance(note, Move):
                self._totals.add_player(note[0], str(report.game), room, note[1])
            elif self._wallets:
                self._wallets.add_move(str(report.table_id), note)

    def report(self) -> FolderReport:
        figures = self._totals.report(self._wallets.adjustments() if self._wallets else None)
        manifest = self._manifest
        report = FolderReport(
            verdict="sound",
            summary="",
            source=msgspec.convert(manifest, Source, from_attributes=True) if manifest else None,
            problems=self._contents.problems,
            skipped=self._contents.skipped,
            logs=self._logs,
            wallets=_reconciled(self._wallets) if self._wallets else None,
            days=figures.days,
            totals=figures.totals,
            differences=self._differences(figures),
            shuffles=judge_shuffles(self._luck),
            house=judge_house(self._luck),
        )
        report.verdict, report.summary = _verdict(report)
        return report

    def _differences(self, figures: DailyReport) -> Tally[str] | None:
        """None unless the days were over and every log is counted, as they would differ anyway."""
        logs, manifest = self._logs, self._manifest
        lacking = self._contents.problems.count + logs.unsound.count + logs.unreadable.count
        if lacking or not (manifest and manifest.whole_days):
            return None
        try:
            theirs = msgspec.json.decode(f.text_of(self._folder / f.DAILY_REPORT), type=DailyReport)
        except msgspec.DecodeError as error:
            self._contents.complain(f.DAILY_REPORT, f"It cannot be read: {error}.")
            return None
        found = Tally[str]()
        for difference in differences(figures, theirs):
            found.add(difference)
        return found


def _reconciled(wallets: Reconciliation) -> Wallets:
    mismatches = Tally[Mismatch]()
    for mismatch in wallets.mismatches():
        mismatches.add(mismatch)
    return Wallets(wallets.entries(), wallets.wallets(), wallets.debits_on_their_way(), mismatches)


def _verdict(report: FolderReport) -> tuple[FolderVerdict, str]:
    """The worst that applies, and all the reasons for it."""
    logs, wallets, differing = report.logs, report.wallets, report.differences
    reasons: dict[FolderVerdict, dict[str, object]] = {
        "unsound": {
            "A log has a false event.": logs.unsound.count,
            "The wallets do not reconcile.": wallets and wallets.mismatches.count,
            "The daily report differs from the folder.": differing and differing.count,
        },
        "unreadable": {
            "The folder is not whole, or not as it was saved.": report.problems.count,
            "A log cannot be read, or is not shown to be the house's.": logs.unreadable.count,
        },
        "suspect": {
            "The shuffles look biased.": report.shuffles.verdict == "failed",
            "The house's result is beyond luck.": report.house.verdict == "failed",
        },
        "incomplete": {
            "No fault was found, but a table is still open.": logs.incomplete.count,
            "A buy-in was still on its way to its table.": wallets and wallets.pending,
        },
    }
    for verdict, each in reasons.items():
        if summary := " ".join(reason for reason, applies in each.items() if applies):
            return verdict, summary
    if not logs.sound:
        return "sound", "No table was open in the period, and no fault was found."
    return "sound", "Every table is closed, and no fault was found."
