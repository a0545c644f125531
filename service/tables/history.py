"""A table's past: the view at any event, its rounds and its sittings."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct

from service.audit.round_detail import Record, RoundDetail, one_round, records_of, round_detail
from service.audit.story import tell_round
from service.auth.credentials import Credential, PlayerAtTable, forbidden
from service.auth.tokens import SeatToken
from service.books.absentee import fold_recalling
from service.books.books import Books
from service.books.models.rounds import RoundSummary
from service.books.reading import ReadModels
from service.books.sittings import Sitting, sitting_of
from service.log.commits import Head, read_event
from service.rules.events import SeatLeft
from service.rules.refusals import Refusal, bad_field
from service.rules.state import Dealt, Seat, Table
from service.rules.views import TableView, table_view
from service.store.events.streams import Streams, name_field
from service.tables.access import held_seat
from service.tables.cache import Loaded
from service.tables.reading import Reader


class RoundPage(Struct):
    """Rounds in order. Ask again after the last one's `round`."""

    rounds: list[RoundSummary]
    has_more: bool


class _PastCards(NamedTuple):
    """The faces of cards that were down at an earlier event, whose seeds may be gone by now."""

    reader: Reader
    loaded: Loaded
    seq: int

    def face(self, table: Table, shuffle: int, position: int) -> str:
        return self.reader.face(self.loaded, Dealt(shuffle, position, None), self.seq)

    def commit(self, shuffle: int) -> str:
        raise TypeError("The past cannot be shuffled.")

    def reveal(self, shuffle: int) -> str:
        raise TypeError("A view reveals no seed.")


class History:
    """Answers questions about a table's past, from its log and the read models."""

    def __init__(self, store: Streams, models: ReadModels, reader: Reader, books: Books) -> None:
        self._store = store
        self._models = models
        self._reader = reader
        self._books = books

    def view_at(
        self, who: Credential, loaded: Loaded, seq: int, as_player: str | None = None
    ) -> TableView:
        """What the viewer could see just after that event, and nothing that came out later."""
        if seq > loaded.head.seq:
            raise bad_field("at", f"The table's last event is {loaded.head.seq}.")
        table, digest = self.table_at(loaded.table.id, seq)
        seat = held_seat(who, table) if isinstance(who, SeatToken) else None
        if isinstance(who, PlayerAtTable) and not _in_live_round(table, loaded.table):
            seat = table.seat_of(who.player_id)
        if as_player:
            seat = _seat_in_ended_round(table, loaded.table, as_player)
        players = self.names(table.id, [each.player_id for each in table.seats.values()])
        names = loaded.names._replace(players=dict(players))
        cards = _PastCards(self._reader, loaded, seq)
        receipt = self._reader.receipt(table.id, Head(seq, digest))
        return table_view(table, digest, names, seat, cards, table.at, receipt)

    def sitting(self, loaded: Loaded, seq: int) -> Sitting:
        """The sitting that the `seat_left` at `seq` ended."""
        table_id, left = loaded.table.id, None
        if 1 <= seq <= loaded.head.seq:
            [commit] = self._store.commits_at([(table_id, seq)])
            left = read_event(commit.bodies[seq - commit.first_seq])
        if not isinstance(left, SeatLeft):
            raise Refusal("not_found", f"Event {seq} of this table is no `seat_left`.")
        seat = self.table_at(table_id, seq - 1)[0].seats[left.seat]
        commits = self._store.commits(table_id, seat.taken_seq - 1, seq)
        wallet, in_room = bool(loaded.table.options.wallet), bool(loaded.names.room)
        return sitting_of(seat, seq, left, commits, wallet=wallet, in_room=in_room)

    def rounds(self, loaded: Loaded, after: int, limit: int) -> RoundPage:
        table = loaded.table
        self._books.reach(table.id, table.seq)
        numbers = range(after + 1, min(after + limit, table.round) + 1)
        found = self._models.rounds([(table.id, number) for number in numbers])
        return RoundPage([indexed.summary() for indexed in found], after + limit < table.round)

    def detail(self, loaded: Loaded, number: int) -> RoundDetail:
        return round_detail(*self._round(loaded, number))

    def story(self, loaded: Loaded, number: int) -> list[str]:
        records, seated = self._round(loaded, number)
        return tell_round(records, seated, self.names(loaded.table.id, seated.values()))

    def summary(self, loaded: Loaded, number: int) -> RoundSummary:
        if not 1 <= number <= loaded.table.round:
            raise Refusal("not_found", f"The table has had {loaded.table.round} rounds.")
        return self.rounds(loaded, number - 1, 1).rounds[0]

    def _round(self, loaded: Loaded, number: int) -> tuple[list[Record], dict[int, str]]:
        summary = self.summary(loaded, number)
        table, _ = self.table_at(loaded.table.id, summary.first_seq)
        seated = {seat.number: seat.player_id for seat in table.seats.values()}
        return list(one_round(self._records(table.id, summary))), seated

    def _records(self, table_id: str, summary: RoundSummary) -> Iterator[Record]:
        for commit in self._store.commits(table_id, summary.first_seq - 1, summary.last_seq):
            records = records_of(commit)
            # The round may open in the middle of a commit, whose cause says who opened it.
            skipped = max(summary.first_seq - commit.first_seq, 0)
            yield records[skipped]._replace(cause=records[0].cause)
            yield from records[skipped + 1 :]

    def table_at(self, table_id: str, seq: int) -> tuple[Table, str]:
        """The table just after an event, and that event's hash."""
        snapshot = self._models.snapshot_before(table_id, seq)
        table = snapshot.table if snapshot else None
        recall = self._models.recall(table_id, snapshot)
        for commit in self._store.commits(table_id, table.seq if table else 0, seq):
            events = commit.read_events()[: seq - commit.first_seq + 1]
            table = fold_recalling(table_id, table, commit, events, recall)
        assert table is not None
        return table, commit.lines(table_id)[seq - commit.first_seq].hash

    def names(self, table_id: str, player_ids: Iterable[str]) -> dict[str, str]:
        """The display names that these players have at a table, whether or not they have left."""
        ids = list(player_ids)
        names = self._store.metadata(table_id, list(map(name_field, ids))) if ids else []
        return {player_id: name for player_id, name in zip(ids, names, strict=True) if name}


def _in_live_round(then: Table, now: Table) -> bool:
    return then.in_round and now.in_round and then.round == now.round


def _seat_in_ended_round(then: Table, now: Table, player_id: str) -> Seat:
    """A player's seat at an earlier event. Every card of a round is shown when it ends."""
    if _in_live_round(then, now):
        raise forbidden(f"Round {now.round} is still being played. Ask again when it has ended.")
    if seat := then.seat_of(player_id):
        return seat
    raise Refusal("player_not_seated", f"That player had no seat at event {then.seq}.")
