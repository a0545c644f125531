"""Reading what the projector writes. All of it can be made again from the streams."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files
from typing import NamedTuple

import msgspec

from service.books.absentee import Recall
from service.books.ledger import Ledger, SlimLedger, account_of, decode_ledger
from service.books.lobby import Listing
from service.books.projection import MILESTONE_EVENTS
from service.books.rounds import IndexedRound
from service.books.segments import Segments
from service.books.snapshots import Snapshot, decode_snapshot
from service.rules.refusals import Refusal
from service.rules.terms import PLAYER
from service.store import keys
from service.store.connection import Client
from service.store.events.feeds import START
from service.store.events.streams import ROOM, TABLE_NAME

_LOBBY = files(__package__).joinpath("lobby.lua").read_bytes()
_read_round = msgspec.json.Decoder(IndexedRound | None).decode


class Listed(NamedTuple):
    """A table in the lobby. Places sort by the time of creation."""

    place: str
    # None if it cannot be read.
    snapshot: Snapshot | None
    name: str | None
    room: str | None

    @property
    def table_id(self) -> str:
        return self.place.partition(".")[2]


class ReadModels:
    def __init__(self, client: Client, segments: Segments) -> None:
        self._client = client
        self._segments = segments
        self._absentees = segments.absentees

    def snapshot(self, table_id: str) -> Snapshot | None:
        return decode_snapshot(self._client.hget(keys.projected(table_id), "snapshot"))

    def ledger(self, table_id: str) -> Ledger:
        """A table's ledger, which may be slim. One that cannot be read has reached no event."""
        raw = self._client.hget(keys.projected(table_id), "ledger")
        with suppress(msgspec.DecodeError):
            return decode_ledger(raw or b"")
        return Ledger()

    def with_absentees(self, table_id: str, ledger: Ledger) -> Ledger:
        """A ledger with the account of everyone who has ever sat at its table."""
        if not isinstance(ledger, SlimLedger):
            return ledger
        absentees = list(self._absentees.all(table_id, ledger.forgotten))
        if len(absentees) != ledger.forgotten:
            raise Refusal("projection_behind", "The ledger is not whole. Run `vingtun rebuild`.")
        accounts = {PLAYER + it.player_id: account_of(it) for it in absentees}
        return Ledger(ledger.seq, accounts | ledger.accounts)

    def recall(self, table_id: str, snapshot: Snapshot | None) -> Recall:
        """Finds the players whom a snapshot leaves out."""
        return self._absentees.recall(table_id, snapshot.table.forgotten if snapshot else 0)

    def snapshot_before(self, table_id: str, seq: int) -> Snapshot | None:
        """The nearest snapshot before an event that the projector has written."""
        raw = self._client.hget(keys.milestones(table_id), seq // MILESTONE_EVENTS)
        snapshot = decode_snapshot(raw) or self.snapshot(table_id)
        if snapshot and snapshot.head.seq < seq:
            return snapshot
        return self._segments.snapshot_before(table_id, seq)

    def rounds(self, wanted: Sequence[tuple[str, int]]) -> list[IndexedRound]:
        """Rounds by table and number. Each must have been projected, at least in part."""
        found, missing = self._indexed_rounds(wanted), defaultdict(set)
        for table_id, number in set(wanted) - found.keys():
            missing[table_id].add(number)
        for table_id, numbers in missing.items():
            found |= {(table_id, it.round): it for it in self._segments.rounds(table_id, numbers)}
        if not found.keys() >= set(wanted):
            raise Refusal("projection_behind", "A round is not indexed. Run `vingtun rebuild`.")
        return [found[each] for each in wanted]

    def _indexed_rounds(
        self, wanted: Sequence[tuple[str, int]]
    ) -> dict[tuple[str, int], IndexedRound]:
        pipe = self._client.pipeline(transaction=False)
        for table_id, number in wanted:
            # In this order, since a round that ends meanwhile moves from the first to the second.
            pipe.hget(keys.projected(table_id), "round").hget(keys.rounds(table_id), number)
        replies, found = pipe.execute(), {}
        for (table_id, _), open_now, ended in zip(wanted, replies[::2], replies[1::2], strict=True):
            with suppress(msgspec.DecodeError):
                if indexed := _read_round(ended or open_now or b"null"):
                    found[table_id, indexed.round] = indexed
        return found

    def lobby(self, app: str, listing: Listing, before: str | None, count: int) -> list[Listed]:
        """The newest tables of a listing, across the partitions."""
        newest = f"({before}" if before else "+"
        pipe = self._client.pipeline(transaction=False)
        for partition in keys.PARTITIONS:
            names = [keys.lobby(partition, app, each) for each in listing.by_status()]
            pipe.execute_command("EVAL", _LOBBY, len(names), *names, newest, count)
        found = {place.decode() for places in pipe.execute() for place in places}
        places = sorted(found, reverse=True)[:count]
        for place in places:
            table_id = place.partition(".")[2]
            pipe.hget(keys.projected(table_id), "snapshot")
            pipe.hmget(keys.metadata(table_id), TABLE_NAME, ROOM)
        replies = pipe.execute()
        return [
            Listed(place, decode_snapshot(raw), *(it.decode() if it else None for it in names))
            for place, raw, names in zip(places, replies[::2], replies[1::2], strict=True)
            if raw
        ]

    def checkpoints(self) -> list[str]:
        """How far each partition's feed has been projected."""
        pipe = self._client.pipeline(transaction=False)
        for partition in keys.PARTITIONS:
            pipe.get(keys.checkpoint(partition))
        return [position.decode() if position else START for position in pipe.execute()]

    def rebuilding(self) -> bool:
        return bool(self._client.exists(keys.REBUILDING))

    def is_broken(self, app: str, table_id: str) -> bool:
        return bool(self._client.sismember(keys.broken_logs(app), table_id))

    def broken_log(self, app: str) -> str | None:
        """A table of the app whose log could not be folded, if there is one."""
        table_id = self._client.srandmember(keys.broken_logs(app))
        return str(table_id.decode()) if table_id else None
