"""Audits: verifying an app's logs, and comparing the read models and wallets with them."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, get_args

import msgspec
from msgspec import Struct

from service import clock
from service.audit.report import LogReport
from service.audit.verify import verify
from service.books.books import Books
from service.books.rebuilding import PATIENCE_SECONDS, CheckedTotals, Reconciler
from service.log.commits import Head
from service.log.faults import Unreadable
from service.players.wallet_audits import WalletAudit, WalletAuditor
from service.rules.events import TableCreated
from service.rules.games import find_game
from service.rules.instants import to_instant, to_millis
from service.rules.refusals import Refusal
from service.rules.terms import Instant
from service.store import keys
from service.store.archive.blob_store import ArchiveError, BlobStoreAway
from service.store.events.feeds import Feeds
from service.store.events.lifetimes import Lifetimes
from service.store.events.streams import APP, IdempotencyKey, Streams, check_repeat
from service.store.finished_audits import KEEP_SECONDS, FinishedAudits, audit_at, place_of
from service.store.ranges import Period
from service.store.records import Records
from service.tables.cache import no_such_table

MOST_UNFINISHED = 20
_MOST_LISTED = 100
# Each kind of table has its own part of an audit's list, so that none crowds out a worse.
_Kind = Literal["unsound", "marked", "incomplete", "sound"]


class TableAudit(Struct):
    """One table's `report` from the verifier, and how its read models differ from its log."""

    table_id: str
    report: LogReport
    differences: list[str]


class AuditCounts(Struct):
    """How many tables had each result. `unsound` includes those whose read models differ."""

    sound: int = 0
    incomplete: int = 0
    unsound: int = 0


class Audit(Struct):
    """`verdict` is null until it has finished, and then the worst of any table: `incomplete` only
    means that a table is still open. `tables` has the one that was asked for, or else up to 100
    of each kind, in this order: unsound tables, others with marks, and others that are incomplete.
    `marks` is the sum of every table's, and null until it has finished.
    So is `wallets`, where any mismatch makes the verdict `unsound`."""

    id: str
    status: Literal["queued", "running", "finished"]
    table_id: str | None
    since: Instant | None
    until: Instant | None
    created_at: Instant
    finished_at: Instant | None
    verdict: Literal["sound", "incomplete", "unsound"] | None
    events: int
    counts: AuditCounts
    tables: list[TableAudit]
    marks: int | None = None
    wallets: WalletAudit | None = None


class AuditPage(Struct):
    """Audits, newest first."""

    audits: list[Audit]
    next_cursor: str | None


class AuditRecord(Struct):
    """An audit and its app.

    Stored as it is, so a new field here, in `Audit` or in `LogReport` needs a default.
    """

    id: str
    app: str
    audit: Audit


class Audits:
    """Orders audits, and carries them out."""

    def __init__(
        self,
        records: Records[AuditRecord],
        finished: FinishedAudits,
        streams: Streams,
        feeds: Feeds,
        lifetimes: Lifetimes,
        books: Books,
        reconciler: Reconciler,
        wallet_auditor: WalletAuditor,
    ) -> None:
        self._records = records
        self._finished = finished
        self._streams = streams
        self._feeds = feeds
        self._lifetimes = lifetimes
        self._books = books
        self._reconciler = reconciler
        self._wallet_auditor = wallet_auditor

    def order(
        self,
        app: str,
        table_id: str | None,
        since: int | None,
        until: int | None,
        idempotency_key: IdempotencyKey | None,
    ) -> Audit:
        # Not by loading the table, which a damaged log would prevent.
        if table_id and self._streams.metadata(table_id, [APP]) != [app]:
            raise no_such_table()
        new_id, now = f"aud_{secrets.token_hex(10)}", to_instant(clock.now())
        start, end = (None if time is None else to_instant(time) for time in (since, until))
        audit = Audit(new_id, "queued", table_id, start, end, now, None, None, 0, AuditCounts(), [])
        first = self._records.register(
            AuditRecord(new_id, app, audit), MOST_UNFINISHED, idempotency_key
        )
        if first is None:
            raise Refusal("limit_reached", f"The app has {MOST_UNFINISHED} audits to finish first.")
        check_repeat(idempotency_key, first.body)
        return self.get(app, first.id)

    def get(self, app: str, audit_id: str) -> Audit:
        record = self._records.get(audit_id)
        if record is None or record.app != app:
            raise Refusal("not_found", "There is no such audit. They are kept for 90 days.")
        return record.audit

    def page(self, app: str, cursor: str | None, limit: int) -> AuditPage:
        # In this order, since an audit that finishes meanwhile moves from the first to the second.
        found = {place_of(it.audit.created_at, it.id) for it in self._records.of_app(app)}
        found.update(self._finished.newest(app, cursor, limit + 1))
        places = sorted((it for it in found if not cursor or it < cursor), reverse=True)
        records = self._records.those_of(list(map(audit_at, places[:limit])))
        onward = places[limit - 1] if len(places) > limit else None
        return AuditPage([record.audit for record in records], onward)

    def due(self, app: str) -> list[str]:
        """The ids of the app's oldest unfinished audit of a table, and its oldest of a period.

        A period's may take hours, so a table's does not wait for it. The rest do wait, so that no
        app can take all the workers.
        """
        unfinished = (record.audit for record in self._records.of_app(app))
        oldest: dict[bool, str] = {}
        for audit in sorted(unfinished, key=lambda it: (it.created_at, it.id)):
            oldest.setdefault(audit.table_id is None, audit.id)
        return list(oldest.values())

    def run(self, audit_id: str) -> None:
        """Carry out an audit.

        Results are saved only at the end, so a job that is lost is simply run again.
        """
        record = self._records.get(audit_id)
        if record is None or record.audit.status == "finished":
            return
        audit = record.audit
        audit.status = "running"
        self._records.update(record)
        heads = self._tables(record)
        if not self._books.caught_up(PATIENCE_SECONDS):
            # Lag is no fault of the tables. The dispatcher will send another job.
            return
        audit.marks, readable, checked = 0, {}, CheckedTotals()
        listed: dict[_Kind, list[TableAudit]] = {kind: [] for kind in get_args(_Kind)}
        for table_id, head in heads.items():
            # Nor is an archive store that is away, or a later release's event. Those raise.
            table = self._examine(table_id, head, checked)
            kind = _count(audit, table)
            if (kind != "sound" or audit.table_id) and len(listed[kind]) < _MOST_LISTED:
                listed[kind].append(table)
            if not table.report.fault:
                readable[table_id] = head
        audit.tables = [table for tables in listed.values() for table in tables]
        period = None if audit.table_id else _period(audit)
        audit.wallets = self._wallet_auditor.audit(record.app, readable, period)
        unsound = audit.counts.unsound + audit.wallets.mismatches
        incomplete = audit.counts.incomplete
        audit.verdict = "unsound" if unsound else "incomplete" if incomplete else "sound"
        audit.status, audit.finished_at = "finished", to_instant(clock.now())
        self._finished.add(record.app, place_of(audit.created_at, audit.id))
        self._records.retire(record, KEEP_SECONDS)

    def _tables(self, record: AuditRecord) -> dict[str, Head]:
        """The tables to audit. They come from what the append writes, as the read models are in
        question.
        """
        if table_id := record.audit.table_id:
            return {table_id: self._feeds.head(table_id)}
        if (period := _period(record.audit)) != Period():
            return self._lifetimes.open_during(record.app, period)
        found: dict[str, Head] = {}
        for partition in keys.PARTITIONS:
            for batch in self._feeds.all_tables(partition):
                apps = zip(batch, self._streams.apps_of(list(batch)), strict=True)
                found |= {table_id: batch[table_id] for table_id, app in apps if app == record.app}
        return found

    def _examine(self, table_id: str, head: Head, checked: CheckedTotals) -> TableAudit:
        # The head is kept apart from the stream, so it serves as a receipt for all of it.
        report = verify(self._log(table_id, head), [head])
        if report.fault and report.fault.check == "format":
            self._wait_if_from_a_later_release(table_id, head)
        try:
            differences = (
                [] if report.fault else self._reconciler.differences(table_id, head, checked)
            )
        except BlobStoreAway:
            raise
        except ArchiveError as error:
            differences = [str(error)]
        return TableAudit(table_id, report, differences)

    def _wait_if_from_a_later_release(self, table_id: str, head: Head) -> None:
        """Raise `NeedsNewerRelease` if what the verifier could not read is as it was written."""
        with suppress(msgspec.DecodeError, ArchiveError):
            for commit in self._streams.commits(table_id, 0, head.seq):
                if commit.lines(table_id)[-1].hash != commit.hash:
                    return
                commit.read_cause()
                if isinstance(first := commit.read_events()[0], TableCreated):
                    find_game(first.game, first.rules_version)

    def _log(self, table_id: str, head: Head) -> Iterator[bytes]:
        seq = 0
        try:
            for commit in self._streams.commits(table_id, 0, head.seq):
                yield from (line.json for line in commit.lines(table_id))
                seq = commit.head.seq
        except msgspec.DecodeError:
            raise Unreadable(
                seq + 1, f"An entry of the stream after event {seq} is damaged."
            ) from None
        except BlobStoreAway:
            raise
        except ArchiveError as error:
            raise Unreadable(seq + 1, str(error)) from None


def _period(audit: Audit) -> Period:
    ends = {"since": audit.since, "until": audit.until}
    return Period(**{end: to_millis(instant) for end, instant in ends.items() if instant})


def _count(audit: Audit, table: TableAudit) -> _Kind:
    """Add a table to an audit's sums, and give its kind."""
    assert audit.marks is not None
    assert table.report.marks is not None
    audit.events += table.report.events
    audit.marks += table.report.marks.count
    if table.report.fault or table.differences:
        audit.counts.unsound += 1
        return "unsound"
    incomplete = table.report.verdict == "incomplete"
    audit.counts.incomplete += incomplete
    audit.counts.sound += not incomplete
    return "marked" if table.report.marks.count else "incomplete" if incomplete else "sound"
