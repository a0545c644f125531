"""The index of a table's rounds: enough to find one, and to see who won what."""

from collections.abc import Mapping
from typing import Literal

import msgspec
from msgspec import Struct

from service.books.model import ReadModel, Step
from service.books.rows import Index, Rows
from service.rules import events as e
from service.rules.instants import to_instant
from service.rules.terms import DEALER, PLAYER, Instant

ROUNDS = Index("rounds", "hash")


class RoundResult(Struct):
    """A seat that was dealt in, and the chips that it gained in it."""

    seat: int
    player_id: str
    net: int


class RoundSummary(Struct):
    """One round. `banker` is a seat. `ended_at` is null while it is being played."""

    round: int
    status: Literal["playing", "finished", "voided"]
    banker: int
    first_seq: int
    last_seq: int
    opened_at: Instant
    ended_at: Instant | None
    results: list[RoundResult]


class IndexedRound(Struct, array_like=True):
    """A summary as it is stored, of which there is one for every round ever played."""

    round: int
    banker: int
    first_seq: int
    last_seq: int
    opened_at: int
    # Each player's seat and net.
    players: dict[str, tuple[int, int]]
    ended_at: int | None = None
    voided: bool = False

    @classmethod
    def open(
        cls, event: e.RoundOpened, seq: int, at: int, seated: Mapping[int, str]
    ) -> "IndexedRound":
        """A round as it opens. Against the house, a seat is in it only once it has staked."""
        dealt_in = () if event.seat == DEALER else event.seats
        players = {seated[seat]: (seat, 0) for seat in dealt_in}
        return cls(event.round, event.seat, seq, seq, at, players)

    def deal_in(self, seat: int, player_id: str) -> None:
        self.players.setdefault(player_id, (seat, 0))

    def record(self, event: e.Event, seq: int, at: int) -> None:
        self.last_seq = seq
        if self.ended_at is not None:
            return
        if isinstance(event, e.ChipsMoved) and event.reason not in ("buy_in", "cash_out"):
            self._gain(event.payer, -event.amount)
            self._gain(event.payee, event.amount)
        elif isinstance(event, e.ShareWithheld):
            self.players = {who: it for who, it in self.players.items() if it[0] != event.seat}
        elif isinstance(event, e.RoundVoided):
            self.voided = True
        elif isinstance(event, e.RoundEnded):
            self.ended_at = at

    def summary(self) -> RoundSummary:
        by_seat = sorted(self.players.items(), key=lambda player: player[1])
        return RoundSummary(
            round=self.round,
            status="playing" if self.ended_at is None else "voided" if self.voided else "finished",
            banker=self.banker,
            first_seq=self.first_seq,
            last_seq=self.last_seq,
            opened_at=to_instant(self.opened_at),
            ended_at=None if self.ended_at is None else to_instant(self.ended_at),
            results=[RoundResult(seat, who, net) for who, (seat, net) in by_seat],
        )

    def _gain(self, account: str, amount: int) -> None:
        if account.startswith(PLAYER):
            seat, net = self.players[who := account.removeprefix(PLAYER)]
            self.players[who] = (seat, net + amount)


class RoundIndex(ReadModel):
    """Follows the round in hand, and gives it a row when it ends."""

    name = "index of rounds"
    indexes = (ROUNDS,)

    in_hand: IndexedRound | None = None
    # Those that the last commit ended.
    just_ended: list[IndexedRound] = []

    def fold(self, step: Step) -> Rows:
        """A round runs to the end of the commit that ends it, or to the opening of the next."""
        rounds, at = [self.in_hand] if self.in_hand else [], step.commit.at
        for seq, event in enumerate(step.events, step.commit.first_seq):
            if isinstance(event, e.RoundOpened):
                rounds.append(IndexedRound.open(event, seq, at, _seated(step)))
            elif rounds:
                rounds[-1].record(event, seq, at)
                if isinstance(event, e.StakePlaced):
                    rounds[-1].deal_in(event.seat, _seated(step)[event.seat])
        self.in_hand = rounds.pop() if rounds and rounds[-1].ended_at is None else None
        self.just_ended = rounds
        return {
            ROUNDS.row(ROUNDS.key_of(step.table_id), it.round): msgspec.json.encode(it)
            for it in rounds
        }

    @classmethod
    def once_archived(cls, rows: Rows) -> Rows:
        return {}


def _seated(step: Step) -> dict[int, str]:
    """Everyone who had a seat at any time during a commit."""
    assert step.before is not None
    seated = {number: seat.player_id for number, seat in step.before.seats.items()}
    return seated | {it.seat: it.player_id for it in step.events if isinstance(it, e.SeatTaken)}
