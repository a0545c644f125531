"""The report on a whole log."""

from collections.abc import Collection, Iterable
from typing import cast

from vingtun_client.proof.audit import Audit, check_created
from vingtun_client.proof.faults import Fault, Json, NeedsNewerRelease, well_formed
from vingtun_client.proof.marks import Marks
from vingtun_client.proof.signatures import is_house_key, is_player_key
from vingtun_client.proof.signed_log import SignedLog
from vingtun_client.proof.table import Table
from vingtun_client.proof.tallies import Remarks, Tally
from vingtun_client.types import LogReport

_BEYOND_LUCK = (
    "Rounds in which another seat withheld its share were lost more often than luck explains."
)
_UNFINISHED = (
    "A longer log answers its `unfinished` mark, since anyone can get a log's beginning signed."
)
_OTHER_KEY = "Some rounds are not from this device: they were played on another, or not by you."


def verify_log(
    log: bytes | Iterable[bytes],
    *,
    keys: Collection[str] = (),
    receipts: Iterable[str] = (),
    player_id: str | None = None,
    player_keys: Collection[str] = (),
) -> LogReport:
    """Judges a saved log, given as its bytes or as a file that is open in binary mode.

    `keys` are the house's signing keys that you trust, and `receipts` those of views that you kept,
    besides any that were saved in the file.
    With `player_keys`, only the rounds that `player_id` played under those keys are protected.
    No content of the log makes this raise.
    """
    check_keys(keys, player_id, player_keys)
    signed = SignedLog(log.splitlines() if isinstance(log, bytes) else log, keys, receipts)
    reading = _Reading(player_id, player_keys)
    try:
        # Read on past a false event, since only the signature at the end shows whose it is.
        for event in signed.events():
            reading.follow(event)
        signed.check_signatures()
        signed.check_receipts()
    except Fault as fault:
        earlier = reading.fault
        if not (earlier and earlier.seq and fault.seq and earlier.seq <= fault.seq):
            reading.fault = fault
    return cast(LogReport, reading.report(signed))


def check_keys(keys: Collection[str], player_id: str | None, player_keys: Collection[str]) -> None:
    if not all(map(is_house_key, keys)) or not all(map(is_player_key, player_keys)):
        raise ValueError("A key is malformed, or is one with which anyone could sign.")
    if player_keys and player_id is None:
        raise ValueError("`player_keys` needs `player_id`.")


class _Reading:
    """All that is learned from a log's events, up to the first fault."""

    def __init__(self, player_id: str | None, player_keys: Collection[str]) -> None:
        self.fault: Fault | None = None
        self._player = player_id, player_keys
        self._remarks = Remarks()
        self._audit: Audit | None = None
        self._marks: Marks | None = None
        self._last: Json = {}

    def follow(self, event: Json) -> None:
        if self.fault:
            return
        try:
            with well_formed("The event"):
                if self._audit and self._marks:
                    self._audit.follow(event)
                    self._marks.follow(event)
                else:
                    check_created(event)
                    self._audit = Audit(Table(event))
                    self._marks = Marks(self._audit.table, *self._player)
                self._remarks.follow(event)
            self._last = event
        except NeedsNewerRelease:
            raise
        except Fault as fault:
            self.fault, fault.seq = fault, event["seq"]

    def report(self, signed: SignedLog) -> Json:
        fault, last, marks = self.fault, self._last, self._marks
        table = self._audit.table if self._audit else None
        if marks and not fault:
            marks.finish(stops_short=bool(signed.receipts_unchecked))
        verdict, summary = _verdict(fault, last)
        report: Json = {
            "verdict": verdict,
            "summary": summary,
            "fault": fault and _fault_as_json(fault, signed.line),
            "table_id": table and table.id,
            "game": table and table.game,
            "sandbox": table and table.sandbox,
            "events": last.get("seq", 0),
            "rounds": last.get("round", 0),
            "head": f"{last['seq']}:{last['hash']}" if last else None,
            "receipts_matched": signed.receipts_matched,
            "receipts_unchecked": signed.receipts_unchecked,
            "signature": signed.signature,
            "marks": (marks.tally if marks else Tally()).as_json(),
            **self._remarks.as_json(is_sound=not fault),
            **dict.fromkeys(("player_id", "rounds_played", "rounds_protected", "player_keys")),
            **dict.fromkeys(("protected", "marked", "luck")),
        }
        if marks and marks.was_seated:
            report |= marks.figures(is_sound=not fault)
            if marks.has_other_key:
                report["summary"] += f" {_OTHER_KEY}"
            if report["luck"] and report["luck"]["beyond_luck"]:
                report["summary"] += f" {_BEYOND_LUCK}"
        if marks and marks.is_unfinished:
            report["summary"] += f" {_UNFINISHED}"
        return report


def _fault_as_json(fault: Fault, line: int) -> Json:
    is_unread = fault.seq is None and fault.check == "format"
    place = {"seq": fault.seq, "line": max(line, 1) if is_unread else None}
    return {"check": fault.check, **place, "detail": fault.detail}


def _verdict(fault: Fault | None, last: Json) -> tuple[str, str]:
    if fault and fault.seq is None:
        return "unreadable", fault.detail
    if fault:
        return "unsound", f"The first bad event is {fault.seq}. {fault.detail}"
    if last["type"] == "table_closed":
        return "sound", "The table is closed, every seed is revealed, and every check passed."
    return "incomplete", "No fault was found, but the log stops before the table is closed."
