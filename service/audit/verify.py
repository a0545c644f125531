"""The audit of one log, in one pass and flat memory."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing

from service.audit.attestation import Attestation
from service.audit.card_count import CardCount
from service.audit.chip_count import ChipCount
from service.audit.conduct import Conduct
from service.audit.logged_cards import LoggedCards
from service.audit.marks import Marks
from service.audit.plain_text import plain_detail
from service.audit.remarks import Remarks, tally_of
from service.audit.replaying import Replayer
from service.audit.report import LogFault, LogReport, Verdict
from service.audit.share_count import ShareCount
from service.audit.signatures import Signatures
from service.audit.steps import Step, at_every_event, in_turn
from service.log.commits import Head
from service.log.entries import Entry, entries_of
from service.log.faults import Unattested, Unreadable, Unsound
from service.log.receipts import Receipt, SigningKey
from service.rules import events as e

# Events read ahead of the one being checked. This is several times the longest command, and the
# usual life of a pack. A seed further off still has its cards checked, when it comes.
_LEAST_AHEAD = 2_000
# Read and check in long runs: alternating often pushes each one's code out of the CPU's caches.
READ_AHEAD = _LEAST_AHEAD + 250

_UNFINISHED = (
    "A longer log answers its `unfinished` mark, since anyone can get a log's beginning signed."
)
_UNSIGNED_RECEIPT = "The receipt is not signed, so it is only its holder's word."


def verify(
    lines: Iterable[bytes],
    receipts: Sequence[Head | Receipt] = (),
    keys: Sequence[SigningKey] = (),
    player_id: str | None = None,
    player_keys: Collection[str] = (),
) -> LogReport:
    """Judge a log, given as its lines with or without their ends. No content makes it raise."""
    heads = [each for each in receipts if isinstance(each, Head)]
    attestation = Attestation(lines, [it for it in receipts if isinstance(it, Receipt)], keys)
    with closing(Conduct()) as conduct:
        audit = _Audit(conduct, heads, attestation, player_id, player_keys)
        try:
            fault = attestation.judge(audit.first_fault())
        except Unreadable as error:
            return audit.report(LogFault("format", None, error.line, plain_detail(error.detail)))
        except Unattested as error:
            return audit.report(LogFault("signature", None, None, plain_detail(str(error))))
    return audit.report(
        LogFault(fault.check, fault.seq, None, plain_detail(fault.detail)) if fault else None
    )


class _Audit:
    def __init__(
        self,
        conduct: Conduct,
        receipts: Sequence[Head],
        attestation: Attestation,
        player_id: str | None,
        player_keys: Collection[str],
    ) -> None:
        self._conduct, self._cards, self._remarks = conduct, LoggedCards(), Remarks()
        self._attestation, self._player_id = attestation, player_id
        self._marks = Marks(player_id, player_keys)
        self._replayer, self._card_count = Replayer(self._cards), CardCount()
        self._created: e.TableCreated | None = None
        self._last: Entry | None = None
        self._receipts_matched = 0
        self._receipts: dict[int, list[str]] = {}
        for seq, digest in receipts:
            self._receipts.setdefault(seq, []).append(digest)

    def first_fault(self) -> Unsound | None:
        try:
            self._run()
        except Unsound as fault:
            return fault
        return None

    def _run(self) -> None:
        steps, check_conduct = None, self._conduct.follow
        for command, last in _commands(entries_of(self._attestation.links), self._cards):
            fault = self._replayer.first_fault(command, last=last)
            for entry in command:
                check_conduct(entry)
                if fault and fault.seq == entry.seq:
                    break
                event = entry.event
                steps = steps or self._steps_for(event)
                for step in steps[type(event)]:
                    step(entry, event)
                self._last = entry
            if fault:
                raise fault
        if self._receipts and self._last:
            detail = f"A receipt shows event {max(self._receipts)}, but the log stops at"
            raise Unsound(
                self._last.seq + 1, "receipt", f"{detail} {self._last.seq}. {_UNSIGNED_RECEIPT}"
            )

    def _steps_for(self, created: e.Event) -> dict[type[e.Event], list[Step]]:
        """All that is done with an event once the replay agrees with it."""
        assert type(created) is e.TableCreated
        self._created = created
        return in_turn(
            {e.ShuffleRevealed: lambda entry, event: self._cards.forget(event.shuffle)},
            *(Signatures().parts if created.options.get("signed_moves") else ()),
            ShareCount().steps,
            self._card_count.steps,
            *ChipCount(created).parts,
            at_every_event(self._check_receipts) if self._receipts else {},
            self._remarks.steps,
            *self._marks.parts,
        )

    def _check_receipts(self, entry: Entry, event: e.Event) -> None:
        for digest in self._receipts.pop(entry.seq, ()):
            if digest != entry.hash:
                detail = f"A receipt gives its hash as {digest}, but the log has {entry.hash}."
                detail += " If the receipt is true, this or an earlier event was changed."
                raise Unsound(entry.seq, "receipt", f"{detail} {_UNSIGNED_RECEIPT}")
            self._receipts_matched += 1

    def report(self, fault: LogFault | None) -> LogReport:
        last, created, remarks = self._last, self._created, self._remarks
        marks, attestation = self._marks, self._attestation
        verdict, summary = _verdict(fault, last)
        if fault is None:
            marks.finish(stops_short=bool(attestation.unchecked))
            summary += f" {_UNFINISHED}" * marks.is_unfinished
        report = LogReport(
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
            receipts_matched=self._receipts_matched + attestation.matched,
            shuffles_without_entropy=remarks.without_entropy,
            stacked_shuffles=remarks.stacked,
            sealed_shuffles=tally_of([] if fault else self._card_count.sealed_shuffles()),
            sealed_rounds=tally_of([] if fault else self._card_count.sealed_rounds()),
            discarded_shuffles=remarks.discarded,
            voided_rounds=remarks.voided,
            reissued_tokens=remarks.reissued,
            marks=marks.tally,
            signature=attestation.signature,
            receipts_unchecked=attestation.unchecked,
        )
        if marks.player_was_seated:
            report.player_id, report.rounds_played = self._player_id, marks.rounds_played
            report.rounds_protected = 0 if fault else marks.results.protected.rounds
            report.player_keys = marks.own_keys
        if marks.player_was_seated and not fault:
            results = marks.results
            report.protected, report.marked = results.protected, results.marked
            report.luck = results.luck()
        return report


def _commands(entries: Iterator[Entry], cards: LoggedCards) -> Iterator[tuple[list[Entry], bool]]:
    """Each command, once `cards` has seen well past it, and whether it is the last to be read."""
    ahead: deque[Entry] = deque()
    failure = None
    try:
        for entry in entries:
            cards.note(entry)
            ahead.append(entry)
            if len(ahead) > READ_AHEAD:
                while len(ahead) > _LEAST_AHEAD:
                    yield _next_command(ahead), False
    except (Unreadable, Unsound) as error:
        # Raise it only after the events before it are checked, since one of them may be bad too.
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
