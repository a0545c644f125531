"""The runner, which folds tables' new commits through every read model and writes the rows.

Any number may run at once. A table's hash says how far it has been folded, and is written in one
script with all that follows from those commits. So neither a crash nor a race applies one twice.
"""

import logging
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

import msgspec

from service.books.absentee_rows import Absentees
from service.books.model import TABLE, VERSION, Home
from service.books.projection import Projection
from service.books.rows import Rows
from service.books.shared_rows import write_shared
from service.books.stalled import Obstacle, Stall, Stalled
from service.books.writing import ScriptKeys, new_version, script_that_writes_rows
from service.rules.refusals import NeedsNewerRelease
from service.store import keys
from service.store.archive.blob_store import BlobStoreAway
from service.store.archive.logs import Archive
from service.store.connection import Client, StoreError
from service.store.events.streams import APP, PAGE, ROOM, Streams, commits_of

log = logging.getLogger(__name__)

_PROJECT = script_that_writes_rows(files(__package__).joinpath("project.lua").read_bytes())
KEPT_TABLES = 10_000


class _Held(NamedTuple):
    """A projection, and the version of the table's hash that it is."""

    projection: Projection
    version: str


class Runner:
    """Keeps the read models level with the logs."""

    def __init__(self, client: Client, archive: Archive) -> None:
        self._client = client
        self._archive = archive
        self._absentees = Absentees(client, Streams(client, archive))
        self._stalled = Stalled(client)
        self._write = client.register_script(_PROJECT)
        # The open tables that it wrote last, oldest first, so that it need not read them back.
        self._kept: dict[str, _Held] = {}

    def project(self, table_ids: Sequence[str]) -> set[str]:
        """Fold some tables of one partition to their ends, and give those that stalled."""
        stalled: set[str] = set()
        while table_ids:
            table_ids = self._advance(table_ids, stalled)
        return stalled

    def project_afresh(self, table_id: str) -> None:
        """Fold a table again from its first event, over whatever rows it has."""
        self._client.unlink(TABLE.key_of(table_id))
        self.project([table_id])

    def retry_stalled(self, partitions: Sequence[int]) -> None:
        for stall in self._stalled.all():
            ours = keys.partition_of(stall.table_id) in partitions and stall.obstacle != "damaged"
            if ours and not self.project([stall.table_id]):
                self._stalled.remove(stall)
                # Another projector may have stalled on a later commit just before that.
                self.project([stall.table_id])

    def set_checkpoint(self, partition: int, position: str) -> None:
        """Note that every table in a partition's feed, up to there, is folded or stalled."""
        self._client.set(keys.checkpoint(partition), position)

    def _advance(self, table_ids: Sequence[str], stalled: set[str]) -> list[str]:
        """Fold a page of each table's commits, and give the tables that need another turn."""
        held, pipe = list(self._take(table_ids)), self._client.pipeline(transaction=False)
        for it, _ in held:
            pipe.hget(TABLE.key_of(it.table_id), VERSION)
            pipe.xrange(keys.stream(it.table_id), it.head.seq + 1, count=PAGE)
        replies, again, folded = pipe.execute(), [], []
        for each, version, tail in zip(held, replies[::2], replies[1::2], strict=True):
            table_id = each.projection.table_id
            if (version or b"").decode() != each.version:
                again.append(table_id)
            elif (rows := self._fold(each.projection, tail)) is None:
                stalled.add(table_id)
            elif rows:
                folded.append((each, rows))
                again += [table_id] * (len(tail) == PAGE)
            else:
                self._keep(each)
        for projection, outcome in self._store(folded):
            if outcome == b"overtaken":
                again.append(projection.table_id)
            elif outcome == b"failed":
                self._stall(projection, "damaged", "A key of its read models has the wrong type.")
                stalled.add(projection.table_id)
        return [table_id for table_id in dict.fromkeys(again) if table_id not in stalled]

    def _take(self, table_ids: Sequence[str]) -> Iterator[_Held]:
        """Each table's projection: the one that was kept, or else the one that Redis holds."""
        missing, pipe = [], self._client.pipeline(transaction=False)
        for table_id in table_ids:
            if kept := self._kept.pop(table_id, None):
                yield kept
            else:
                missing.append(table_id)
                pipe.hmget(keys.metadata(table_id), APP, ROOM).hgetall(TABLE.key_of(table_id))
        replies = pipe.execute() if missing else []
        for table_id, (app, room), stored in zip(missing, replies[::2], replies[1::2], strict=True):
            if app:
                home = Home(app.decode(), (room or b"").decode())
                version = stored.get(VERSION.encode(), b"").decode()
                yield _Held(Projection.from_stored(table_id, home, stored), version)

    def _fold(self, projection: Projection, tail: list[Any]) -> Rows | None:
        """The rows that a table's next commits give, or None if it has stalled."""
        table_id = projection.table_id
        try:
            projection.recall_with(self._absentees.recall(table_id, projection.forgotten))
            if tail or projection.snapshot:
                return projection.advance(commits_of(tail))
            archived = self._archive.log(table_id)
            return projection.archived(archived.commits(0, archived.last_seq)) if archived else {}
        except StoreError:
            raise
        except Exception as error:
            self._stall(projection, obstacle_of(error), error)
            return None

    def _store(self, folded: list[tuple[_Held, Rows]]) -> Iterator[tuple[Projection, bytes]]:
        blocked = write_shared(self._client, {it.table_id: rows for (it, _), rows in folded})
        yield from ((it, b"failed") for (it, _), _ in folded if it.table_id in blocked)
        folded = [each for each in folded if each[0].projection.table_id not in blocked]
        if not folded:
            return
        names, version = ScriptKeys(), new_version()
        writes = [
            (names.number(TABLE.key_of(it.table_id)), expected, version, names.commands(rows))
            for (it, expected), rows in folded
        ]
        outcomes = self._write(names.names, [msgspec.msgpack.encode(writes)])
        for ((projection, _), _), outcome in zip(folded, outcomes, strict=True):
            if outcome == b"written":
                self._keep(_Held(projection, version))
            yield projection, outcome

    def _keep(self, held: _Held) -> None:
        snapshot = held.projection.snapshot
        if snapshot and not snapshot.table.closed:
            self._kept[held.projection.table_id] = held
            if len(self._kept) > KEPT_TABLES:
                del self._kept[next(iter(self._kept))]

    def _stall(self, projection: Projection, obstacle: Obstacle, why: object) -> None:
        if self._stalled.add(Stall(projection.home.app, projection.table_id, obstacle)):
            advice = (
                "Run `vingtun rebuild`." if obstacle == "damaged" else "It will be tried again."
            )
            log.error("Table %s cannot be projected (%s). %s", projection.table_id, why, advice)


def obstacle_of(error: Exception) -> Obstacle:
    if isinstance(error, NeedsNewerRelease):
        return "newer_release"
    return "archive_away" if isinstance(error, BlobStoreAway) else "damaged"
