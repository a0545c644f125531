"""Checking what the rules do not: the envelope's fields, and who may ask for what."""

import re
import sqlite3

from service.log.entries import Entry
from service.log.faults import Unsound
from service.rules.actions import BuyIn, Cause, TakeSeat
from service.rules.events import RoundOpened
from service.rules.instants import to_instant

_TABLE_ID = re.compile(r"[A-Za-z0-9_.:-]{1,64}")


class Conduct:
    """Checks each event's envelope, its cause's authority, and that no reference is used twice."""

    def __init__(self, after: Entry | None = None) -> None:
        self._last = after
        # A table may have any number of references. Unlike a set, an unnamed SQLite database spills
        # to a temporary file when its cache is full.
        self._references = sqlite3.connect("")
        self._references.execute("CREATE TABLE used (reference PRIMARY KEY, seq) WITHOUT ROWID")

    def close(self) -> None:
        self._references.close()

    def follow(self, entry: Entry) -> None:
        complaint = _misplaced(entry, self._last) if self._last else _bad_opening(entry)
        if entry.cause and not complaint:
            complaint = _not_allowed(entry.cause) or self._reused(entry.seq, entry.cause)
        if complaint:
            raise Unsound(entry.seq, "conduct", complaint)
        self._last = entry

    def _reused(self, seq: int, cause: Cause) -> str | None:
        if not isinstance(cause.action, (BuyIn, TakeSeat)) or cause.action.reference is None:
            return None
        reference, run = cause.action.reference, self._references.execute
        if used := run("SELECT seq FROM used WHERE reference = ?", (reference,)).fetchone():
            return f"A reference is accepted once, and event {used[0]} already used {reference}."
        run("INSERT INTO used VALUES (?, ?)", (reference, seq))
        return None


def _bad_opening(entry: Entry) -> str | None:
    if not _TABLE_ID.fullmatch(entry.table_id):
        return "`table_id` must be 1 to 64 of A-Z, a-z, 0-9 and `_.:-`."
    return "`round` must be 0 until a round opens." if entry.round else None


def _misplaced(entry: Entry, last: Entry) -> str | None:
    if entry.table_id != last.table_id:
        return f"This is the log of {last.table_id}, but the event is from {entry.table_id}."
    if entry.at < last.at:
        return f"Time runs backwards: `at` should be {to_instant(last.at)} or later."
    if entry.at != last.at and entry.cause is None:
        return f"With no cause of its own, it should share its command's {to_instant(last.at)}."
    number = last.round + (type(entry.event) is RoundOpened)
    if entry.round != number:
        return f"`round` should be {number}, the last round opened, not {entry.round}."
    return None


def _not_allowed(cause: Cause) -> str | None:
    if (cause.seat is not None) != (cause.by in ("seat", "bot")):
        return "A cause names a seat when a seat or a bot asked, and at no other time."
    action = cause.action
    if cause.by == "invite" and isinstance(action, TakeSeat):
        for field in ("buy_in", "reference", "bot"):
            if getattr(action, field) is not None:
                return f"A guest may not set `{field}`: only the operator can."
    return None
