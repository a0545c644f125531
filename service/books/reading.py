"""Reading the read models as they stand. `books.py` has the reads that first wait for them."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec

from service.books.absentee import Recall
from service.books.lobby_places import newest_places
from service.books.model import SNAPSHOT, TABLE
from service.books.models.ledger import Ledger, decode_ledger
from service.books.models.lobby import Listing, table_at
from service.books.models.milestones import MILESTONE_EVENTS, MILESTONES, decode_milestone
from service.books.models.rounds import ROUNDS, IndexedRound, RoundIndex
from service.books.segments import Segments
from service.books.snapshots import Snapshot, decode_snapshot
from service.rules.refusals import Refusal
from service.rules.state import Table
from service.store import keys
from service.store.connection import Client
from service.store.events.feeds import checkpoints
from service.store.events.streams import ROOM, TABLE_NAME, name_field
from service.store.ranges import Period

_read_round = msgspec.json.Decoder(IndexedRound).decode
_read_round_index = msgspec.json.Decoder(RoundIndex).decode


class Listed(NamedTuple):
    """A table in the lobby. Places sort by the time of creation."""

    place: str
    # None if it cannot be read.
    snapshot: Snapshot | None
    name: str | None
    room: str | None


class ReadModels:
    """The stored read models, and those of archived tables that are worked out on demand."""

    def __init__(self, client: Client, segments: Segments) -> None:
        self._client = client
        self._segments = segments
        self._absentees = segments.absentees

    def snapshot(self, table_id: str) -> Snapshot | None:
        return decode_snapshot(self._client.hget(TABLE.key_of(table_id), SNAPSHOT))

    def ledger(self, table_id: str) -> Ledger:
        """A table's ledger, without the players who have left."""
        return decode_ledger(self._client.hget(TABLE.key_of(table_id), Ledger.name))

    def with_absentees(self, table_id: str, ledger: Ledger) -> Ledger:
        """A ledger with the account of everyone who has ever sat at its table."""
        ended = list(self._absentees.sittings(table_id, ledger.forgotten))
        if len(ended) != ledger.forgotten:
            raise Refusal("projection_behind", "The ledger is not whole. Run `vingtun rebuild`.")
        return ledger.including(ended)

    def recall(self, table_id: str, snapshot: Snapshot | None) -> Recall:
        """The way to find the players whom a snapshot leaves out."""
        return self._absentees.recall(table_id, snapshot.table.forgotten if snapshot else 0)

    def snapshot_before(self, table_id: str, seq: int) -> Snapshot | None:
        """The nearest snapshot before an event that the projector has written."""
        number = seq // MILESTONE_EVENTS
        milestone = decode_milestone(self._client.hget(MILESTONES.key_of(table_id), number))
        if milestone is None:
            latest = self.snapshot(table_id)
            if latest and latest.head.seq < seq:
                return latest
            milestone = decode_milestone(self._segments.milestone(table_id, number))
        return milestone.snapshot if milestone else None

    def rounds(self, wanted: Sequence[tuple[str, int]]) -> list[IndexedRound]:
        """Rounds by table and number. Each must have been projected, at least in part."""
        found, missing = self._stored_rounds(wanted), defaultdict(set)
        for table_id, number in set(wanted) - found.keys():
            missing[table_id].add(number)
        for table_id, numbers in missing.items():
            archived = self._segments.rounds(table_id, numbers)
            found |= {(table_id, number): _read_round(raw) for number, raw in archived.items()}
        if not found.keys() >= set(wanted):
            raise Refusal("projection_behind", "A round is not indexed. Run `vingtun rebuild`.")
        return [found[each] for each in wanted]

    def _stored_rounds(
        self, wanted: Sequence[tuple[str, int]]
    ) -> dict[tuple[str, int], IndexedRound]:
        pipe = self._client.pipeline(transaction=False)
        for table_id, number in wanted:
            # In this order, since a round that ends meanwhile moves from the first to the second.
            pipe.hget(TABLE.key_of(table_id), RoundIndex.name).hget(ROUNDS.key_of(table_id), number)
        replies, found = pipe.execute(), {}
        for (table_id, _), state, ended in zip(wanted, replies[::2], replies[1::2], strict=True):
            with suppress(msgspec.DecodeError):
                if it := _read_round(ended) if ended else _read_round_index(state or b"").in_hand:
                    found[table_id, it.round] = it
        return found

    def lobby(
        self, app: str, listing: Listing, period: Period, before: str | None, count: int
    ) -> list[Listed]:
        """The newest of a listing's tables that were open in a period."""
        places = newest_places(self._client, app, listing, period, before, count)
        pipe = self._client.pipeline(transaction=False)
        for table_id in map(table_at, places):
            pipe.hget(TABLE.key_of(table_id), SNAPSHOT)
            pipe.hmget(keys.metadata(table_id), TABLE_NAME, ROOM)
        replies = pipe.execute()
        return [
            Listed(place, decode_snapshot(raw), *(it.decode() if it else None for it in names))
            for place, raw, names in zip(places, replies[::2], replies[1::2], strict=True)
        ]

    def seat_names(self, tables: Sequence[Table]) -> dict[str, dict[int, str]]:
        """The display names at each table that has anyone seated, by seat."""
        occupied, pipe = [it for it in tables if it.seats], self._client.pipeline(transaction=False)
        for table in occupied:
            fields = [name_field(seat.player_id) for seat in table.seats.values()]
            pipe.hmget(keys.metadata(table.id), fields)
        return {
            table.id: {n: name.decode() for n, name in zip(table.seats, names, strict=True) if name}
            for table, names in zip(occupied, pipe.execute(), strict=True)
        }

    def checkpoints(self) -> list[str]:
        """How far each partition's feed has been projected."""
        return checkpoints(self._client)

    def rebuilding(self) -> bool:
        return bool(self._client.exists(keys.REBUILDING))
