"""The one write path: decide on the cached table, append, and decide again after a conflict."""

import secrets
from collections.abc import Callable

from msgspec import Struct, structs

from service import clock
from service.auth.sealing import Sealer
from service.books.absentee import restore_absentee
from service.log.commits import EMPTY, Head, make_commit
from service.log.envelope import Line
from service.log.moves import check_signature, note_prompt_hashes
from service.rules import engine
from service.rules.actions import Cause, CreateTable, RetirePack, TakeSeat
from service.rules.events import ChipsMoved, Event, SeatTaken, ShuffleCommitted
from service.rules.refusals import Refusal
from service.rules.views import Names
from service.store import keys
from service.store.coordination.cohorts import end_step
from service.store.coordination.locks import busy, in_turn
from service.store.durability import Durability
from service.store.events import streams
from service.store.events.follow_ups import FollowUp
from service.store.events.lifetimes import Lifetime
from service.store.events.streams import (
    AppendResult,
    Behind,
    Exposed,
    IdempotencyKey,
    Known,
    ReferenceUsed,
    Repeated,
    Streams,
    Write,
    check_repeat,
    partition_for_new,
)
from service.tables import sittings
from service.tables.cache import Loaded, News, TableCache, no_seeds
from service.tables.commands import C, Command, Order, ToCause, cause_of_order
from service.tables.timekeeping import next_turn
from service.telemetry.metrics import Metrics

# Each conflict means that another process wrote first. After this many, the client must retry.
_ATTEMPTS = 50


class Done(Struct, frozen=True):
    """A command's durable events, and the table at or after the last of them."""

    lines: list[Line]
    loaded: Loaded
    # True if the events are those of an earlier request with the same idempotency key.
    repeated: bool = False


class _Draft(Struct, frozen=True):
    """A commit that is not yet appended, and the result to give once it is."""

    write: Write
    done: Done


class Writer:
    """The only code that appends to a table's log."""

    def __init__(
        self,
        store: Streams,
        cache: TableCache,
        sealer: Sealer,
        durability: Durability,
        metrics: Metrics,
        publish: Callable[[News], None],
    ) -> None:
        """`publish` is told of each commit, once Redis has it."""
        self._publish = publish
        self._store = store
        self._cache = cache
        self._sealer = sealer
        self._durability = durability
        self._metrics = metrics

    def create(
        self,
        app: str,
        action: CreateTable,
        name: str | None,
        idempotency_key: IdempotencyKey | None,
    ) -> Done:
        table_id = keys.new_table_id(partition_for_new(idempotency_key))
        draft = _opening(table_id, app, action, Names(name, {}))
        found = self._append(table_id, Known(EMPTY), draft.write, idempotency_key)
        if isinstance(found, Repeated):
            return self._replicated(self._repeat(found, idempotency_key))
        return self._replicated(self._written(draft))

    def create_in_room(self, table_id: str, app: str, action: CreateTable, room: str) -> Loaded:
        """Create a table with the id that its room chose, unless another join was first."""
        draft = _opening(table_id, app, action, Names(None, {}, room))
        if isinstance(self._append(table_id, Known(EMPTY), draft.write), Behind):
            return self._cache.current(table_id)
        return self._written(draft).loaded

    def execute(self, command: C, to_cause: ToCause[C]) -> Done:
        """Run a command. `to_cause` is called again after each conflict, and may refuse."""
        done = self._execute(command, to_cause, dry_run=False)
        return self._replicated(done) if command.wait_for_replicas else done

    def dry_run(self, command: C, to_cause: ToCause[C]) -> Done | None:
        """Refuse as `execute` would, or give what a repeat would. None if it would write."""
        done = self._execute(command, to_cause, dry_run=True)
        return self._replicated(done) if done.repeated else None

    def _execute(self, command: C, to_cause: ToCause[C], dry_run: bool) -> Done:
        with in_turn(self._cache.slot(command.table_id).writing):
            loaded = self._cache.cached(command.table_id)
            for _ in range(_ATTEMPTS):
                result = self._attempt(loaded, command, to_cause, dry_run=dry_run)
                if isinstance(result, Done):
                    return result
                loaded = result
                self._metrics.conflicts.inc()
        raise busy()

    def _attempt(
        self,
        loaded: Loaded,
        command: C,
        to_cause: ToCause[C],
        dry_run: bool = False,
        clears_losses: int = 0,
    ) -> Done | Loaded:
        """The command's result, or a newer table to try it on."""
        end_step()
        # Another machine's clock may be ahead, and a log's time never runs backwards.
        at = max(clock.now(), loaded.table.at)
        draft: _Draft | Refusal
        try:
            draft = self._draft(loaded, command, to_cause(command, loaded, at), at)
        except Refusal as refusal:
            # Raised below, unless Redis says that the cache is stale or that this is a repeat.
            draft = refusal
        table_id, guards = command.table_id, (command.idempotency_key, command.reference)
        if dry_run or isinstance(draft, Refusal):
            write, found = None, self._store.check(table_id, loaded.known, *guards)
        else:
            write = structs.replace(draft.write, clears_losses=clears_losses)
            found = self._append(table_id, loaded.known, write, *guards)
        if isinstance(found, Repeated):
            return self._repeat(found, command.idempotency_key)
        if isinstance(found, Exposed):
            assert write is not None
            if loaded.table.unrevealed() and write.commit.read_cause().action != RetirePack():
                return self._retire_exposed_pack(loaded, found.losses)
            return self._attempt(loaded, command, to_cause, clears_losses=found.losses)
        if isinstance(found, ReferenceUsed):
            # A client takes this refusal as proof of its buy-in, so replicas must have that.
            self._durability.confirm(table_id, loaded.head)
            detail = f"This reference was used by event {found.seq}. Nothing was bought again."
            raise Refusal("duplicate_reference", detail, seq=found.seq)
        if isinstance(found, Behind) and not _landed(write, found):
            return self._cache.catch_up(loaded, found)
        if isinstance(draft, Refusal):
            raise draft
        return Done([], loaded) if dry_run else self._written(draft)

    def _retire_exposed_pack(self, loaded: Loaded, losses: int) -> Loaded:
        """Retire a pack whose cards may have been seen in writes that Redis has lost."""
        retire = Order(loaded.table.id, RetirePack())
        result = self._attempt(loaded, retire, cause_of_order, clears_losses=losses)
        if isinstance(result, Loaded):
            return result
        self._metrics.exposed_packs.inc()
        return result.loaded

    def _append(
        self,
        table_id: str,
        known: Known,
        write: Write,
        idempotency_key: IdempotencyKey | None = None,
        reference: str | None = None,
    ) -> AppendResult:
        self._durability.require(keys.stream(table_id))
        return self._store.append(table_id, known, write, idempotency_key, reference)

    def _written(self, draft: _Draft) -> Done:
        done, commit = draft.done, draft.write.commit
        self._cache.keep(done.loaded)
        self._publish(News(Head(commit.first_seq - 1, commit.prev), done.lines, done.loaded))
        self._metrics.appends.inc()
        self._metrics.events.inc(len(done.lines))
        return done

    def _replicated(self, done: Done) -> Done:
        self._durability.confirm(done.loaded.table.id, done.loaded.head)
        return done

    def _draft(self, loaded: Loaded, command: Command, cause: Cause, at: int) -> _Draft:
        table, seeds = loaded.table.fork(), loaded.seeds.fork()
        if isinstance(cause.action, TakeSeat):
            restore_absentee(table, cause.action.player_id, loaded.recall)
        events = engine.decide(table, cause, at, seeds)
        check_signature(loaded.table, cause)
        end_step()
        commit, lines = make_commit(
            _commit_id(), table.id, loaded.head, loaded.table.round, at, cause, events
        )
        note_prompt_hashes(table, lines)
        names, metadata = loaded.names, {}
        for event in events:
            if isinstance(event, ShuffleCommitted) and event.shuffle in seeds.known:
                sealed = self._sealer.seal(seeds.known[event.shuffle])
                metadata[streams.seed_field(event.shuffle)] = sealed
            elif isinstance(event, SeatTaken):
                field = streams.name_field(event.player_id)
                # One who comes back, and gives no name, keeps the one that they had.
                name = command.name or self._store.metadata(table.id, [field])[0]
                metadata[field] = name or ""
                seated = {s.player_id: names.players.get(s.player_id) for s in table.seats.values()}
                names = names._replace(players={**seated, event.player_id: name})
        if command.reference:
            seq = _bought_in_at(events, commit.first_seq)
            metadata[streams.reference_field(command.reference)] = str(seq)
        after = structs.replace(loaded, table=table, head=commit.head, names=names, seeds=seeds)
        follow_ups: list[FollowUp] = [*sittings.sightings(loaded, after, events)]
        if table.options.wallet or names.room:
            metadata |= sittings.metadata(loaded, cause, events, command.reference)
            follow_ups += sittings.departures(loaded, events)
        due = next_turn(table, names.room)
        lifetime = Lifetime(table.id, table.created_at, commit.at) if table.closed else None
        write = Write(commit, loaded.app, due, metadata, follow_ups, lifetime=lifetime)
        return _Draft(write, Done(lines, after))

    def _repeat(self, first: Repeated, idempotency_key: IdempotencyKey | None) -> Done:
        check_repeat(idempotency_key, first.body)
        commits = self._store.commits_at([(first.table_id, first.seq)]) if first.seq else []
        lines = commits[0].lines(first.table_id) if commits else []
        return Done(lines, self._cache.current(first.table_id), repeated=True)


def _opening(table_id: str, app: str, action: CreateTable, names: Names) -> _Draft:
    """A table's first commit."""
    created, at = engine.create(action), clock.now()
    cause = Cause("operator", None, CreateTable(action.game, created.options, action.sandbox))
    commit, lines = make_commit(_commit_id(), table_id, EMPTY, 0, at, cause, [created])
    table = engine.new_table(table_id, created, at)
    metadata = {streams.APP: app, streams.TABLE_NAME: names.table or ""}
    if names.room:
        metadata[streams.ROOM] = names.room
    if table.options.credit_limit is None and "credit_limit" not in action.options:
        metadata[streams.CREDIT_UNSET] = "1"
    due = next_turn(table, names.room)
    write = Write(commit, app, due, metadata, lifetime=Lifetime(table_id, at))
    return _Draft(write, Done(lines, Loaded(table, commit.head, app, names, no_seeds())))


def _commit_id() -> str:
    return secrets.token_urlsafe(6)


def _landed(write: Write | None, behind: Behind) -> bool:
    """Whether this very commit is already in the stream.

    The client resends after a lost reply, and then finds its own commit in the way.
    """
    return bool(write and behind.commits and behind.commits[0].id == write.commit.id)


def _bought_in_at(events: list[Event], first_seq: int) -> int:
    moves = (seq for seq, event in enumerate(events, first_seq) if isinstance(event, ChipsMoved))
    # A room's seating has a reference even where it buys nothing.
    return next(moves, first_seq)
