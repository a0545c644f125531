"""Everything that is projected from one table's log, moved on by a few commits at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from service.books.absentee import Absentee, Recall, newcomer, nobody, restore_absentee
from service.books.ledger import Account, Ledger, SlimLedger, account_of
from service.books.lobby import Listing, Standing, listings_of, standing
from service.books.postings import LedgerPosition, Posting, posting_of
from service.books.rounds import IndexedRound
from service.books.snapshots import SlimSnapshot, Snapshot
from service.log.commits import EMPTY, Commit, Head, fold
from service.rules.events import Event, RoundOpened, SeatLeft, SeatTaken, StakePlaced
from service.rules.state import Table
from service.rules.terms import PLAYER

# Any moment of a table's past is about this many events, at most, from a stored snapshot.
MILESTONE_EVENTS = 250


@dataclass
class Progress:
    """What some commits add to the read models, besides the projection's own new state."""

    listed: set[Listing] = field(default_factory=set)
    unlisted: set[Listing] = field(default_factory=set)
    # Milestone n is the last snapshot before event n * MILESTONE_EVENTS.
    milestones: dict[int, Snapshot] = field(default_factory=dict)
    rounds: list[IndexedRound] = field(default_factory=list)
    postings: list[Posting] = field(default_factory=list)
    absentees: list[Absentee] = field(default_factory=list)


@dataclass
class Projection:
    table_id: str
    snapshot: Snapshot | None = None
    ledger: Ledger = field(default_factory=Ledger)
    open_round: IndexedRound | None = None
    # Only a slim one has these: for those who left before `snapshot` was read, and who left since.
    recall: Recall = nobody
    _left: dict[str, Absentee] = field(default_factory=dict)

    @classmethod
    def new(cls, table_id: str, slim: bool) -> "Projection":
        return cls(table_id, ledger=SlimLedger() if slim else Ledger())

    @property
    def head(self) -> Head:
        return self.snapshot.head if self.snapshot else EMPTY

    def advance(self, commits: Sequence[Commit]) -> Progress:
        progress, before = Progress(), self._standing()
        for commit in commits:
            if not commit.follows(self.head):
                raise ValueError(f"its chain breaks after event {self.head.seq}")
            self._mark_milestones(commit, progress)
            self._follow(commit, progress)
        if (after := self._standing()) != before:
            old, new = (listings_of(*it, room="") if it else set() for it in (before, after))
            progress.listed, progress.unlisted = new - old, old - new
        return progress

    def _standing(self) -> Standing | None:
        return standing(self.snapshot.table) if self.snapshot else None

    def _mark_milestones(self, commit: Commit, progress: Progress) -> None:
        if self.snapshot:
            passed = self.head.seq // MILESTONE_EVENTS
            for number in range(passed + 1, commit.head.seq // MILESTONE_EVENTS + 1):
                progress.milestones[number] = self.snapshot.fork()

    def _follow(self, commit: Commit, progress: Progress) -> None:
        events, table = commit.read_events(), self.snapshot.table if self.snapshot else None
        if table and (back := restore_absentee(table, newcomer(events), self._absentee)):
            self.ledger.accounts[PLAYER + back.player_id] = account_of(back)
        for event in events:
            self.ledger.record(event)
        ended = self._index_rounds(commit, events)
        progress.rounds += ended
        position = LedgerPosition(commit.at, self.table_id, commit.head.seq)
        progress.postings.append(posting_of(position, events, ended))
        table = fold(self.table_id, table, commit, events)
        if isinstance(self.ledger, SlimLedger):
            progress.absentees += [
                self._forget(table, self.ledger, it) for it in events if isinstance(it, SeatLeft)
            ]
            self.snapshot = SlimSnapshot(table, commit.hash)
        else:
            self.snapshot = Snapshot(table, commit.hash)

    def _absentee(self, player_id: str) -> Absentee | None:
        return self._left.get(player_id) or self.recall(player_id)

    def _forget(self, table: Table, ledger: SlimLedger, left: SeatLeft) -> Absentee:
        """Take one who has left out of the table and the ledger."""
        player_id, table.debts, table.reissued_seq = left.player_id, {}, table.reissued_seq.copy()
        table.forgotten = ledger.forgotten = table.forgotten + 1
        reissued = table.reissued_seq.pop(player_id, 0)
        account = ledger.accounts.pop(PLAYER + player_id, Account())
        self._left[player_id] = absentee = Absentee(
            player_id, table.forgotten, left.owes, reissued, account.bought_in, account.cashed_out
        )
        return absentee

    def _index_rounds(self, commit: Commit, events: Sequence[Event]) -> list[IndexedRound]:
        """The rounds that end in this commit. Each runs to its end, or to the next round."""
        rounds = [self.open_round] if self.open_round else []
        for seq, event in enumerate(events, commit.first_seq):
            if isinstance(event, RoundOpened):
                rounds.append(IndexedRound.open(event, seq, commit.at, self._seated(events)))
            elif rounds:
                rounds[-1].record(event, seq, commit.at)
                if isinstance(event, StakePlaced):
                    rounds[-1].deal_in(event.seat, self._seated(events)[event.seat])
        self.open_round = rounds.pop() if rounds and rounds[-1].ended_at is None else None
        return rounds

    def _seated(self, events: Sequence[Event]) -> dict[int, str]:
        assert self.snapshot is not None
        seated = {number: seat.player_id for number, seat in self.snapshot.table.seats.items()}
        return seated | {it.seat: it.player_id for it in events if isinstance(it, SeatTaken)}
