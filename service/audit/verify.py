"""The audit of one log, in one pass and flat memory."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

from service.audit.card_count import CardCount
from service.audit.chip_count import ChipCount
from service.audit.conduct import Conduct
from service.audit.logged_cards import LoggedCards
from service.audit.plain_text import plain_detail
from service.audit.remarks import Remarks, tally_of
from service.audit.replaying import Replayer
from service.audit.report import LogFault, LogReport, Verdict
from service.log.commits import Head
from service.log.entries import Entry, read_entries
from service.log.faults import Unreadable, Unsound
from service.rules import events as e

# Events read ahead of the one being checked. This is several times the longest command, and the
# usual life of a pack. A seed further off still has its cards checked, when it comes.
READ_AHEAD = 2_000


def verify(lines: Iterable[bytes], receipts: Sequence[Head] = ()) -> LogReport:
    """Judge a log, given as its lines with or without their ends. No content makes it raise."""
    with closing(Conduct()) as conduct:
        audit = _Audit(conduct, receipts)
        try:
            audit.run(lines)
        except Unsound as fault:
            return audit.report(LogFault(fault.check, fault.seq, None, plain_detail(fault.detail)))
        except Unreadable as fault:
            return audit.report(LogFault("format", None, fault.line, plain_detail(fault.detail)))
        return audit.report(None)


class _Audit:
    def __init__(self, conduct: Conduct, receipts: Sequence[Head]) -> None:
        self._conduct, self._cards, self._remarks = conduct, LoggedCards(), Remarks()
        self._replayer, self._card_count = Replayer(self._cards), CardCount()
        self._chip_count: ChipCount | None = None
        self._created: e.TableCreated | None = None
        self._last: Entry | None = None
        self._receipts_matched = 0
        self._receipts: dict[int, list[str]] = {}
        for seq, digest in receipts:
            self._receipts.setdefault(seq, []).append(digest)

    def run(self, lines: Iterable[bytes]) -> None:
        for command, last in _commands(read_entries(lines), self._cards):
            fault = self._replayer.first_fault(command, last=last)
            for entry in command:
                self._conduct.follow(entry)
                if fault and fault.seq == entry.seq:
                    break
                self._accept(entry)
            if fault:
                raise fault
        if self._receipts and self._last:
            detail = f"A receipt shows event {max(self._receipts)}, but the log stops at"
            raise Unsound(self._last.seq + 1, "receipt", f"{detail} {self._last.seq}.")

    def _accept(self, entry: Entry) -> None:
        event = entry.event
        if type(event) is e.TableCreated:
            self._created, self._chip_count = event, ChipCount(event)
        elif type(event) is e.ShuffleRevealed:
            self._cards.forget(event.shuffle)
        assert self._chip_count is not None
        self._card_count.follow(entry)
        self._chip_count.follow(entry)
        if entry.seq in self._receipts:
            self._check_receipts(entry)
        self._remarks.follow(entry)
        self._last = entry

    def _check_receipts(self, entry: Entry) -> None:
        for digest in self._receipts.pop(entry.seq):
            if digest != entry.hash:
                detail = f"A receipt gives its hash as {digest}, but the log has {entry.hash}."
                raise Unsound(entry.seq, "receipt", f"{detail} It or an earlier event was changed.")
            self._receipts_matched += 1

    def report(self, fault: LogFault | None) -> LogReport:
        last, created, remarks = self._last, self._created, self._remarks
        verdict, summary = _verdict(fault, last)
        return LogReport(
            verdict=verdict,
            summary=summary,
            fault=fault,
            table_id=last.table_id if last else None,
            game=created.game if created else None,
            sandbox=created.sandbox if created else None,
            events=last.seq if last else 0,
            rounds=last.round if last else 0,
            shuffles=remarks.shuffles,
            head=str(Head(last.seq, last.hash)) if last else None,
            receipts_matched=self._receipts_matched,
            shuffles_without_entropy=remarks.without_entropy,
            stacked_shuffles=remarks.stacked,
            sealed_shuffles=tally_of([] if fault else self._card_count.sealed_shuffles()),
            sealed_rounds=tally_of([] if fault else self._card_count.sealed_rounds()),
            discarded_shuffles=remarks.discarded,
            voided_rounds=remarks.voided,
            reissued_tokens=remarks.reissued,
        )


def _commands(entries: Iterator[Entry], cards: LoggedCards) -> Iterator[tuple[list[Entry], bool]]:
    """Each command, once `cards` has seen well past it, and whether it is the last to be read."""
    ahead: deque[Entry] = deque()
    failure = None
    try:
        for entry in entries:
            cards.note(entry)
            ahead.append(entry)
            if len(ahead) > READ_AHEAD:
                yield _next_command(ahead), False
    except (Unreadable, Unsound) as error:
        # It must wait its turn: an earlier event may be bad too.
        failure = error
    while ahead:
        yield _next_command(ahead), not ahead
    if failure:
        raise failure


def _next_command(ahead: deque[Entry]) -> list[Entry]:
    command = [ahead.popleft()]
    while ahead and ahead[0].cause is None:
        command.append(ahead.popleft())
    return command


def _verdict(fault: LogFault | None, last: Entry | None) -> tuple[Verdict, str]:
    if fault is None:
        if last and isinstance(last.event, e.TableClosed):
            return "sound", "The table is closed, every seed is revealed, and every check passed."
        return "incomplete", "No fault was found, but the log stops before the table is closed."
    if fault.seq is None:
        return "unreadable", fault.detail
    return "unsound", f"The first bad event is {fault.seq}. {fault.detail}"
