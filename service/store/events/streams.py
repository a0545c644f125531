"""Each table's stream of commits, and the metadata that its log leaves out.

An archived table has no stream, and reads of its commits go on to its archive.
"""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import chain, islice
from typing import Any, NamedTuple

from msgspec import Struct

from service.log import stored
from service.log.commits import EMPTY, Commit, Head
from service.rules.refusals import Refusal
from service.store import keys
from service.store.archive.logs import Archive
from service.store.connection import Client, StoreError, master_of
from service.store.events.batching import BatchedScript
from service.store.events.follow_ups import FollowUp, member
from service.store.events.lifetimes import Lifetime
from service.store.losses import Losses
from service.store.progress import OnProgress, ignore

_APPEND = files(__package__).joinpath("append.lua").read_bytes()
_ANNOTATE = files(__package__).joinpath("annotate.lua").read_bytes()
PAGE = 200
DAY_MILLIS = 86_400_000
# A day more than is promised, so that a reader who starts a week back has time to catch up.
APP_FEED_MILLIS = 8 * DAY_MILLIS

# Fields of a table's metadata.
APP = "app"
TABLE_NAME = "name"
ROOM = "room"
# Set if the table's credit has no limit only because its creation did not mention one.
CREDIT_UNSET = "credit_unset"


def seed_field(shuffle: int) -> str:
    return f"seed:{shuffle}"


def name_field(player_id: str) -> str:
    return f"name:{player_id}"


def reference_field(reference: str) -> str:
    return f"reference:{reference}"


class IdempotencyKey(NamedTuple):
    """An idempotency key with its scope, and the body that came with it, both as digests."""

    key: str
    body: str


def partition_for_new(idempotency_key: IdempotencyKey | None) -> int:
    """A partition for a new table. The same key gives the same one, so a repeat is recognised."""
    spread = sum(idempotency_key.key.encode()) if idempotency_key else secrets.randbits(8)
    return spread % len(keys.PARTITIONS)


def key_reused() -> Refusal:
    detail = "This Idempotency-Key was used with another body. Use a new key."
    return Refusal("idempotency_key_reused", detail)


def check_repeat(idempotency_key: IdempotencyKey | None, first_body: str) -> None:
    if idempotency_key and idempotency_key.body != first_body:
        raise key_reused()


class Known(Struct, frozen=True):
    """How much of a table a process knows.

    `edits` counts the changes that add no event: changed names, and removals of players who had
    left. The table's metadata stores the count in its field `erasures`.
    """

    head: Head
    edits: int = 0


class Write(Struct, frozen=True):
    """A commit to append, with everything else that changes in the same step."""

    commit: Commit
    app: str
    due: int | None
    metadata: dict[str, str]
    follow_ups: Sequence[FollowUp] = ()
    # The count from an `Exposed`, if no exposed pack is left in play after this commit.
    clears_losses: int = 0
    # Only for a table's first commit and its last.
    lifetime: Lifetime | None = None


class Current(NamedTuple):
    """The caller had the true head, and its commit, if it gave one, is now durable."""


class Behind(NamedTuple):
    """The table is not as the caller knew it. `commits` are the first after the caller's seq."""

    known: Known
    commits: list[Commit]

    def follows(self, head: Head) -> bool:
        """Whether Redis still has the history that led to the caller's head."""
        return self.commits[0].follows(head) if self.commits else self.known.head == head

    def has_lost(self, head: Head) -> bool:
        """Whether Redis has lost the history that led to `head`, and not merely archived it."""
        return not self.follows(head) and bool(self.commits or self.known.head.seq <= head.seq)


class Exposed(NamedTuple):
    """Redis may have lost writes since the table's last command, so its pack may have been seen."""

    losses: int


class Repeated(NamedTuple):
    """The idempotency key was used before, for the commit that ends at `seq`; 0 if it made none."""

    body: str
    table_id: str
    seq: int


class ReferenceUsed(NamedTuple):
    """The reference was used before, by the commit at `seq`."""

    seq: int


class ReferenceClosed(Exception):
    """The sweeper, or a request that failed, gave this reference up. It can never land."""


AppendResult = Current | Behind | Exposed | Repeated | ReferenceUsed


class Streams:
    """Appends to the tables' logs, and reads their commits and metadata."""

    def __init__(
        self, client: Client, archive: Archive | None = None, on_progress: OnProgress = ignore
    ) -> None:
        self._client = client
        self._on_progress = on_progress
        self._append = BatchedScript(client, _APPEND)
        self.losses = Losses(client)
        self._annotate = client.register_script(_ANNOTATE)
        self.archive = archive or Archive(client)

    def append(
        self,
        table_id: str,
        known: Known,
        write: Write,
        idempotency_key: IdempotencyKey | None = None,
        reference: str | None = None,
    ) -> AppendResult:
        """Write a commit atomically, if the table is as it is `known`."""
        return self._run_script(table_id, known, write, idempotency_key, reference)

    def check(
        self,
        table_id: str,
        known: Known,
        idempotency_key: IdempotencyKey | None = None,
        reference: str | None = None,
    ) -> AppendResult:
        """What an append would find, without writing: `Current` if `known` is up to date."""
        return self._run_script(table_id, known, None, idempotency_key, reference)

    def _run_script(
        self,
        table_id: str,
        known: Known,
        write: Write | None,
        idempotency_key: IdempotencyKey | None,
        reference: str | None,
    ) -> AppendResult:
        partition = keys.partition_of(table_id)
        names = (
            keys.stream(table_id),
            keys.metadata(table_id),
            keys.heads(partition),
            keys.idempotency(partition, idempotency_key.key if idempotency_key else ""),
            keys.deadlines(partition),
            keys.feed(partition),
            keys.app_feed(partition, write.app if write else ""),
            keys.follow_ups(partition),
            keys.server_record(partition),
            keys.canary(partition),
            keys.lifetimes(partition, write.app if write else ""),
        )
        checks = (
            table_id,
            str(known.head) if known.head.seq else "",
            known.head.seq + 1,
            "1" if idempotency_key else "",
            reference_field(reference) if reference else "",
            known.edits,
        )
        if not write:
            return _result(self._append(names, checks))
        writes = _writes(table_id, write, idempotency_key)
        reply = self._append(names, checks + writes)
        if reply == [b"server_changed"]:
            self.losses.check(partition)
            reply = self._append(names, checks + writes)
        return _result(reply)

    def page(self, table_id: str, after: int, count: int = PAGE) -> list[Commit]:
        """Commits in order, from the one that holds the event following `after`."""
        page = self._in_stream(table_id, after, count)
        if not page and (log := self.archive.log(table_id)):
            return list(islice(log.commits(after, log.last_seq), count))
        return page

    def commits(self, table_id: str, after: int, until: int) -> Iterator[Commit]:
        """The commits that hold events `after` + 1 to `until`, fetched as they are wanted."""
        # Most readers want only a few, and those that want more soon get full pages.
        count = 8
        while after < until and (
            page := self._in_stream(table_id, after, min(count, until - after))
        ):
            for commit in page:
                if commit.first_seq <= until:
                    # The client has counted the page, but its caller may take long over it.
                    self._on_progress(0)
                    yield commit
            after, count = page[-1].head.seq, min(count * 4, PAGE)
        # Archiving deletes the stream and records the archive in one step, so nothing is missed.
        if after < until and (log := self.archive.log(table_id)):
            yield from log.commits(after, until)

    def commits_at(self, places: Sequence[tuple[str, int]]) -> list[Commit]:
        """For each table and seq, the commit that holds that event."""
        pipe = self._client.pipeline(transaction=False)
        for table_id, seq in places:
            pipe.xrange(keys.stream(table_id), seq, count=1)
        found = list(zip(places, pipe.execute(), strict=True))
        archived = self.archive.commits_at([place for place, entries in found if not entries])
        return [archived.get(place) or commits_of(entries)[0] for place, entries in found]

    def commits_over(self, spans: Sequence[tuple[str, int, int]]) -> Iterator[Iterator[Commit]]:
        """For each table, first seq and last seq, the commits that hold those events."""
        pipe = self._client.pipeline(transaction=False)
        for table_id, first, last in spans:
            pipe.xrange(keys.stream(table_id), first, last, count=PAGE)
        for (table_id, first, last), entries in zip(spans, pipe.execute(), strict=True):
            page = commits_of(entries)
            yield chain(
                page, self.commits(table_id, page[-1].head.seq if page else first - 1, last)
            )

    def metadata(self, table_id: str, fields: Sequence[str]) -> list[str | None]:
        values = self._client.hmget(keys.metadata(table_id), fields)
        return [value.decode() if value else None for value in values]

    def update_metadata(self, table_id: str, fields: Mapping[str, str | int]) -> None:
        self._client.hset(keys.metadata(table_id), mapping=fields)

    def annotate(
        self,
        table_id: str,
        head: Head,
        field: str,
        value: str,
        idempotency_key: IdempotencyKey | None,
    ) -> bool:
        """Set a field that commands decide by. False if the log has moved, or the key is used."""
        partition, (key, body) = keys.partition_of(table_id), idempotency_key or ("", "")
        names = (keys.metadata(table_id), keys.heads(partition), keys.idempotency(partition, key))
        record = f"{body} {table_id} 0" if key else ""
        return bool(self._annotate(names, (table_id, str(head), field, value, record)))

    def may_have_seated(self, player_id: str, table_ids: Sequence[str]) -> list[str]:
        """These tables, less those at which the player has certainly never sat."""
        # Every seating writes the player's name, even an empty one, and only an erasure removes it.
        pipe = self._client.pipeline(transaction=False)
        for table_id in table_ids:
            pipe.hmget(keys.metadata(table_id), name_field(player_id), "erasures")
        found = zip(table_ids, pipe.execute(), strict=True)
        return [table_id for table_id, (name, erasures) in found if name is not None or erasures]

    def set_name(self, table_id: str, player_id: str, name: str | None) -> None:
        """Change a display name, or erase it.

        The count tells every process that its copy of the table's names is stale.
        """
        transaction = master_of(self._client, keys.metadata(table_id)).pipeline()
        if name:
            transaction.hset(keys.metadata(table_id), name_field(player_id), name)
        else:
            transaction.hdel(keys.metadata(table_id), name_field(player_id))
        transaction.hincrby(keys.metadata(table_id), "erasures", 1).execute()

    def apps_of(self, table_ids: Sequence[str]) -> list[str]:
        pipe = self._client.pipeline(transaction=False)
        for table_id in table_ids:
            pipe.hget(keys.metadata(table_id), APP)
        return [app.decode() for app in pipe.execute()]

    def _in_stream(self, table_id: str, after: int, count: int) -> list[Commit]:
        return commits_of(self._client.xrange(keys.stream(table_id), after + 1, count=count))


def commits_of(entries: list[tuple[bytes, dict[bytes, bytes]]]) -> list[Commit]:
    return [stored.read_commit(fields[b"c"]) for _, fields in entries]


def _writes(
    table_id: str, write: Write, idempotency_key: IdempotencyKey | None
) -> tuple[bytes | str | int, ...]:
    head = write.commit.head
    return (
        stored.packed(write.commit),
        head.seq,
        str(head),
        f"{idempotency_key.body} {table_id} {head.seq}" if idempotency_key else "",
        "" if write.due is None else write.due,
        write.app,
        write.commit.at - APP_FEED_MILLIS,
        b"\n".join(map(member, write.follow_ups)),
        write.commit.at,
        write.clears_losses,
        *((write.lifetime.open_row, write.lifetime.row) if write.lifetime else ("", "")),
        *(part for pair in write.metadata.items() for part in pair),
    )


def _result(reply: list[Any]) -> AppendResult:
    match reply:
        case [b"behind", head, edits, entries]:
            commits = [stored.read_commit(fields[1]) for _, fields in entries]
            return Behind(Known(Head.parse(head.decode()) if head else EMPTY, int(edits)), commits)
        case [b"repeated", record]:
            body, table_id, seq = record.decode().split()
            return Repeated(body, table_id, int(seq))
        case [b"reference_used", seq]:
            return ReferenceUsed(int(seq))
        case [b"exposed", losses]:
            return Exposed(int(losses))
        case [b"server_changed"]:
            raise StoreError("Redis's master changed twice during one write.")
        case [b"reference_closed"]:
            raise ReferenceClosed
    return Current()
