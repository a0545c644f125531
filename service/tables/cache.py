"""A process's copies of tables, and bringing one up to date with its stream."""

import secrets
import threading
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import chain

from msgspec import Struct, structs

from service.auth.sealing import Sealer
from service.books.absentee import Recall, fold_recalling, nobody
from service.books.reading import ReadModels
from service.log.commits import EMPTY, Head
from service.log.envelope import Line
from service.rules.refusals import Refusal
from service.rules.seeds import Seeds
from service.rules.shuffle import SEED_BYTES
from service.rules.state import Table
from service.rules.views import Names
from service.store.events.streams import (
    APP,
    ROOM,
    TABLE_NAME,
    Behind,
    Known,
    Streams,
    name_field,
    seed_field,
)
from service.store.keys import partition_of

CACHED_TABLES = 10_000
# In events. A copy that is further behind is quicker loaded again from the snapshot.
_FAR_BEHIND = 1000
_RECALLED = 64


class Loaded(Struct, frozen=True):
    """A table at one durable event. It is shared between requests, and never changed."""

    table: Table
    head: Head
    app: str
    names: Names
    seeds: Seeds
    edits: int = 0
    recall: Recall = nobody

    @property
    def known(self) -> Known:
        return Known(self.head, self.edits)

    @property
    def lacks_a_seed(self) -> bool:
        """Whether a pack in play is sealed under a secret that this process does not have."""
        return len(self.seeds.known) < len(self.table.unrevealed())


class News(Struct, frozen=True):
    """A table's latest change. `lines` are all the events between the head `after` and `loaded`."""

    after: Head
    lines: list[Line]
    loaded: Loaded

    @classmethod
    def only(cls, loaded: Loaded) -> "News":
        return cls(loaded.head, [], loaded)


@dataclass
class Slot:
    """One table's place in the cache: its latest copy, and the lock of its writers."""

    loaded: Loaded | None = None
    # Writers of one process take turns, which is cheaper than conflicting in Redis.
    writing: threading.Lock = field(default_factory=threading.Lock)


def no_such_table() -> Refusal:
    return Refusal("not_found", "There is no such table. Check its id, and whose key this is.")


def no_seeds() -> Seeds:
    return Seeds(partial(secrets.token_bytes, SEED_BYTES))


class TableCache:
    """The tables that this process has used most recently."""

    def __init__(self, streams: Streams, read_models: ReadModels, sealer: Sealer) -> None:
        self._streams = streams
        self._read_models = read_models
        self._sealer = sealer
        self.slot = lru_cache(maxsize=CACHED_TABLES)(lambda table_id: Slot())

    def cached(self, table_id: str) -> Loaded:
        """A table that may be stale: good for trying an append, never for a read or a refusal."""
        return self.slot(table_id).loaded or self._load(table_id)

    def find(self, table_id: str) -> Loaded | None:
        """As `cached`, for a table that may not have been created yet."""
        known = self.slot(table_id).loaded or any(self._streams.metadata(table_id, [APP]))
        return self.cached(table_id) if known else None

    def current(self, table_id: str) -> Loaded:
        loaded = self.slot(table_id).loaded
        if loaded is None:
            return self._load(table_id)
        found = self._streams.check(table_id, loaded.known)
        return self.catch_up(loaded, found) if isinstance(found, Behind) else loaded

    def catch_up(self, loaded: Loaded, behind: Behind) -> Loaded:
        table_id = loaded.table.id
        if behind.has_lost(loaded.head):
            # Redis cannot tell by itself that it was started on older copies of its own files.
            self._streams.losses.check(partition_of(table_id), missing_since=loaded.table.at)
        if not behind.follows(loaded.head) or behind.known.edits != loaded.edits:
            # The metadata was edited, or Redis lost events that we saw, as it can in a failover.
            self.slot(table_id).loaded = None
            return self._load(table_id)
        if behind.known.head.seq - loaded.head.seq > _FAR_BEHIND:
            return self._load(table_id)
        table, head = self._fold(table_id, loaded.table.fork(), loaded.head, behind, loaded.recall)
        return self.keep(self._complete(table, head, loaded))

    def news_since(self, before: Loaded) -> News:
        """What has happened at a table since a copy of it, in one read if that is not much."""
        table_id = before.table.id
        behind = self._streams.check(table_id, before.known)
        if not isinstance(behind, Behind):
            return News.only(before)
        loaded, commits = self.catch_up(before, behind), behind.commits
        if not (commits and behind.follows(before.head) and commits[-1].head == loaded.head):
            return News.only(loaded)
        return News(before.head, [line for c in commits for line in c.lines(table_id)], loaded)

    def keep(self, loaded: Loaded) -> Loaded:
        slot = self.slot(loaded.table.id)
        if loaded.lacks_a_seed:
            # Do not keep it. `vingtun reseal` may make the seed readable, and it logs no event that
            # would refresh a kept copy.
            slot.loaded = None
        elif slot.loaded is None or slot.loaded.head.seq <= loaded.head.seq:
            slot.loaded = loaded
        return loaded

    def _load(self, table_id: str) -> Loaded:
        """Load a table from the projector's snapshot and the stream's tail, or the whole stream."""
        snapshot = self._read_models.snapshot(table_id)
        table, head = (snapshot.table, snapshot.head) if snapshot else (None, EMPTY)
        found = self._streams.check(table_id, Known(head))
        behind = found if isinstance(found, Behind) else Behind(Known(head), [])
        if not behind.follows(head):
            table, head, behind = None, EMPTY, Behind(behind.known, [])
        # Cached, since the live stream of a player who has left looks them up at every event.
        recall = lru_cache(_RECALLED)(self._read_models.recall(table_id, snapshot))
        table, head = self._fold(table_id, table, head, behind, recall)
        app, name, room = self._streams.metadata(table_id, (APP, TABLE_NAME, ROOM))
        assert app is not None
        bare = Loaded(
            table, EMPTY, app, Names(name, {}, room), no_seeds(), behind.known.edits, recall
        )
        return self.keep(self._complete(table, head, bare))

    def _fold(
        self, table_id: str, table: Table | None, head: Head, behind: Behind, recall: Recall
    ) -> tuple[Table, Head]:
        fetched = behind.commits[-1].head if behind.commits else head
        rest = self._streams.commits(table_id, fetched.seq, behind.known.head.seq)
        for commit in chain(behind.commits, rest):
            table = fold_recalling(table_id, table, commit, commit.read_events(), recall)
            head = commit.head
        if table is None:
            raise no_such_table()
        return table, head

    def _complete(self, table: Table, head: Head, earlier: Loaded) -> Loaded:
        """Add what the log leaves out, names and seeds, fetching those that `earlier` lacks."""
        seeds = earlier.seeds.fork()
        live = {pack.shuffle for pack in table.unrevealed()}
        for shuffle in seeds.known.keys() - live:
            seeds.forget(shuffle)
        shuffles = list(live - seeds.known.keys())
        seats = table.seats.values()
        newcomers = [seat.player_id for seat in seats if seat.taken_seq > earlier.head.seq]
        names = {seat.player_id: earlier.names.players.get(seat.player_id) for seat in seats}
        if fields := [*map(seed_field, shuffles), *map(name_field, newcomers)]:
            values = self._streams.metadata(table.id, fields)
            names.update(zip(newcomers, values[len(shuffles) :], strict=True))
            for shuffle, sealed in zip(shuffles, values, strict=False):
                if sealed and (seed := self._sealer.unseal(sealed)):
                    seeds.known[shuffle] = seed
        named = earlier.names._replace(players=names)
        return structs.replace(earlier, table=table, head=head, names=named, seeds=seeds)
