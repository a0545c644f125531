"""Writing read models: the projector's transaction, and what a rebuild needs to inspect them."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from service.books.absentees import Absentees
from service.books.archived_rows import archived_rows
from service.books.daily import Tally
from service.books.ledger import SlimLedger, decode_ledger
from service.books.projection import Projection
from service.books.rounds import IndexedRound
from service.books.rows import (
    MEMBER,
    Row,
    Rows,
    rows_of,
    write_if_unchanged,
    write_rows,
)
from service.books.snapshots import SlimSnapshot, Snapshot, decode_snapshot
from service.books.stalled import Deferred
from service.books.tallies import Home, Tallies, backlog_row, read_tally, tally_rows
from service.rules.refusals import NeedsNewerRelease
from service.store import keys
from service.store.archive.blob_store import BlobStoreAway
from service.store.archive.logs import Archive
from service.store.connection import Client, StoreError, master_of
from service.store.events.streams import APP, PAGE, ROOM, Streams, commits_of

log = logging.getLogger(__name__)

_TABLE_ID = re.compile(keys.TABLE_ID_PATTERN)
_CHUNK = 1000
_read_round = msgspec.json.Decoder(IndexedRound | None).decode


class Advance(NamedTuple):
    """The tables that a step left with more to fold now, that must wait, and that it put in the
    backlog."""

    unfinished: list[str]
    deferred: set[str]
    untallied: set[str]


class ProjectionWriter:
    def __init__(self, client: Client, archive: Archive | None = None) -> None:
        self._client = client
        self._archive = archive or Archive(client)
        self._streams = Streams(client, self._archive)
        self._absentees = Absentees(client, self._streams)
        self._deferred = Deferred(client)
        self._tallies = Tallies(client)

    def advance(self, table_ids: Sequence[str]) -> Advance:
        """Fold the next commits of some tables of one partition.

        A table's snapshot and tally are its checkpoints, and are written with all that follows
        from them, so neither a crash nor a second writer applies anything twice.
        """
        partition, step = keys.partition_of(table_ids[0]), Advance([], set(), set())

        def fold() -> Rows:
            projections, rows = self._projections(table_ids), Rows()
            pipe = self._client.pipeline(transaction=False)
            pipe.hmget(keys.tallies(partition), table_ids)
            for projection in projections:
                pipe.hmget(keys.metadata(projection.table_id), APP, ROOM)
                pipe.xrange(keys.stream(projection.table_id), projection.head.seq + 1, count=PAGE)
            tallies, *replies = pipe.execute()
            found = zip(projections, tallies, replies[::2], replies[1::2], strict=True)
            for projection, tally, (app, room), tail in found:
                if app:
                    rows |= self._step(
                        Home.of(app, room), projection, read_tally(tally), tail, step
                    )
            return self._tallies.with_totals(partition, rows)

        watched = [*map(keys.projected, table_ids), keys.tally_guard(partition)]
        written = self.write_watching(watched, fold)
        return step if written else step._replace(unfinished=list(table_ids))

    def write_watching(self, watched: Sequence[str], work_out: Callable[[], Rows]) -> bool:
        return write_if_unchanged(self._client, watched, work_out)

    def set_checkpoints(self, partition: int, position: str) -> None:
        names = (keys.checkpoint(partition), keys.tally_checkpoint(partition))
        self._client.mset(dict.fromkeys(names, position))

    def mark_rebuilding(self, rebuilding: bool) -> None:
        if rebuilding:
            self._client.set(keys.REBUILDING, 1)
        else:
            self._client.delete(keys.REBUILDING)

    def mark_broken(self, app: str, table_id: str, broken: bool) -> None:
        (self._client.sadd if broken else self._client.srem)(keys.broken_logs(app), table_id)

    def defer(self, app: str, table_id: str, why: NeedsNewerRelease | BlobStoreAway) -> None:
        away = isinstance(why, BlobStoreAway)
        if self._deferred.add(app, table_id, "archive_away" if away else "newer_release"):
            log.warning("Table %s waits to be projected. %s", table_id, why)

    def write(self, rows: Rows) -> None:
        items = iter(rows.items())
        while chunk := dict(islice(items, _CHUNK)):
            pipe = self._client.pipeline(transaction=False)
            write_rows(pipe, chunk)
            pipe.execute()

    def look_up(self, rows: Iterable[Row]) -> Iterator[tuple[Row, bytes | None]]:
        wanted = iter(rows)
        while chunk := list(islice(wanted, _CHUNK)):
            pipe = self._client.pipeline(transaction=False)
            for row in chunk:
                (pipe.hget if row.in_hash else pipe.zscore)(*row)
            # A key of the wrong type does not have the row either.
            for row, reply in zip(chunk, pipe.execute(raise_on_error=False), strict=True):
                yield row, reply if isinstance(reply, bytes) else MEMBER if reply == 0 else None

    def snapshot(self, table_id: str) -> Snapshot | None:
        [(_, raw)] = self.look_up([Row(keys.projected(table_id), "snapshot")])
        return decode_snapshot(raw)

    def is_slim(self, table_id: str) -> bool:
        """Whether a table's read models have the slim form, or would be given it."""
        if snapshot := self.snapshot(table_id):
            return isinstance(snapshot, SlimSnapshot)
        return self._streams.version.migrated()

    def has_slim_past(self, table_id: str) -> bool:
        """Whether a table has absentees or slim milestones. A conversion begins with these."""
        [(_, first)] = self.look_up([Row(keys.milestones(table_id), "1")])
        slim = isinstance(decode_snapshot(first), SlimSnapshot)
        return slim or bool(self._client.exists(keys.absentees(table_id)))

    def all_rows(self, partition: int) -> dict[str, Rows]:
        """A partition's rows by table. Those of no table, and whole keys amiss, are under ""."""
        found: dict[str, Rows] = defaultdict(dict)
        master = master_of(self._client, keys.checkpoint(partition))
        prefixes = keys.read_models(partition), keys.third_read_models(partition)
        for key in (key for it in prefixes for key in master.scan_iter(it + "*", count=_CHUNK)):
            if key.decode() != keys.checkpoint(partition):
                for row, value in self._rows_in(key.decode()):
                    own_key = row.in_hash or row.kind == "absentees"
                    owner = _TABLE_ID.search(row.key if own_key else row.name)
                    found[owner[0] if owner and row.name else ""][row] = value
        return found

    def all_tally_rows(self, partition: int) -> dict[str, Rows]:
        """The same for the second set of read models, less the days' totals."""
        found: dict[str, Rows] = defaultdict(dict)
        prefix = keys.second_read_models(partition)
        for key in master_of(self._client, prefix).scan_iter(prefix + "*", count=_CHUNK):
            if key.decode() != keys.tally_checkpoint(partition):
                for row, value in self._rows_in(key.decode()):
                    if not row.name or row.kind not in ("days", "guard"):
                        owners = _TABLE_ID.findall(row.name) or [""]
                        # An app's name, or a room's, may look like a table's id.
                        found[owners[-1 if row.kind == "backlog" else 0]][row] = value
        return found

    def rows_near(self, table_id: str, known: Iterable[Row], since: int, until: int) -> Rows:
        """A table's rows in the keys that `known` are in. Shared keys are read for a time only."""
        found: Rows = {}
        for key in {row.key for row in known}:
            if table_id in key:
                found.update(self._rows_in(key))
            elif self._client.type(key) == b"zset":
                members = self._client.zrangebylex(key, f"[{since:013d}", f"({until + 1:013d}")
                found |= {Row(key, m.decode()): MEMBER for m in members if table_id.encode() in m}
        return found

    def _rows_in(self, key: str) -> Iterator[tuple[Row, bytes]]:
        match self._client.type(key), Row(key, "").in_hash:
            case b"hash", True:
                pairs = self._client.hscan_iter(key, count=_CHUNK)
                yield from ((Row(key, name.decode()), value) for name, value in pairs)
            case b"zset", False:
                pairs = self._client.zscan_iter(key, count=_CHUNK)
                yield from ((Row(key, name.decode()), b"?" if n else MEMBER) for name, n in pairs)
            case kind, _ if kind != b"none":
                yield Row(key, ""), MEMBER

    def _projections(self, table_ids: Sequence[str]) -> list[Projection]:
        pipe = self._client.pipeline(transaction=False)
        for table_id in table_ids:
            pipe.hmget(keys.projected(table_id), "snapshot", "ledger", "round")
        return list(map(self._projection, table_ids, pipe.execute()))

    def _projection(self, table_id: str, stored: list[bytes | None]) -> Projection:
        """A stored projection, which keeps its form, or a new one if that cannot be read."""
        raw, raw_ledger, open_round = (each or b"" for each in stored)
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            snapshot, ledger = decode_snapshot(raw), decode_ledger(raw_ledger)
            if snapshot and isinstance(snapshot, SlimSnapshot) == isinstance(ledger, SlimLedger):
                recall = self._absentees.recall(table_id, snapshot.table.forgotten)
                return Projection(table_id, snapshot, ledger, _read_round(open_round), recall)
        return Projection.new(table_id, self._streams.version.migrated())

    def _step(
        self, home: Home, projection: Projection, tally: Tally, tail: list[Any], step: Advance
    ) -> Rows:
        """One table's rows. Notes in `step` what is left to do for it."""
        table_id, rows, failed = projection.table_id, Rows(), True
        try:
            rows, failed = self._fold(home, projection, tally, tail), False
        except StoreError:
            raise
        except (NeedsNewerRelease, BlobStoreAway) as error:
            self.defer(home.app, table_id, error)
            step.deferred.add(table_id)
        except Exception:
            # The other tables go on, and this app's books say that they are not whole.
            log.exception("Table %s cannot be projected. Run `vingtun rebuild`.", table_id)
            self.mark_broken(home.app, table_id, True)
        if rows and len(tail) == PAGE:
            step.unfinished.append(table_id)
        if failed or tally.head != projection.head:
            rows[backlog_row(home.app, table_id)] = MEMBER
            step.untallied.add(table_id)
        return rows

    def _fold(self, home: Home, projection: Projection, tally: Tally, tail: list[Any]) -> Rows:
        """The rows that a table's next commits give, with its tally's if that is level."""
        if tail:
            commits, level = commits_of(tail), tally.head == projection.head
            rows = rows_of(home.app, projection, projection.advance(commits))
            if level and projection.snapshot:
                rows |= tally_rows(home, projection.snapshot.table, tally, tally.advance(commits))
            return rows
        # With neither a tail nor a snapshot, it is archived and has lost its read models.
        it = None if projection.snapshot else self._archive.log(projection.table_id)
        return archived_rows(home.app, projection, it.commits(0, it.last_seq)) if it else {}
