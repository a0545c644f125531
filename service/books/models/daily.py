"""Each table's figures for each UTC day, of which the daily report is the sum, and who played."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import astuple

from service.books.model import ReadModel, Step
from service.books.rows import MEMBER, Index, Rows
from service.books.shared_rows import shared_key
from service.books.totals import part
from service.rules import events as e
from service.rules.instants import to_instant
from service.rules.terms import DEALER, HOUSE, PLAYER
from service.store.events.streams import DAY_MILLIS

DAY_PARTS, DAY_TOTALS = Index("day_parts", "hash"), Index("day_totals", "hash")
DAY_PLAYERS = Index("shared_day_players", "zset")


class Figures(Struct, array_like=True):
    """One day's sums for people, or for bots, at a table or at several."""

    rounds: int = 0
    staked: int = 0
    house_net: int = 0
    bought_in: int = 0
    cashed_out: int = 0
    # Not reported. It gives a line to a room where people only sat down.
    seatings: int = 0


PART_LENGTH = 2 * len(Figures.__struct_fields__)


def people_and_bots(numbers: Sequence[int]) -> tuple[Figures, Figures]:
    """The two halves of a part, or of a sum of parts."""
    return Figures(*numbers[: PART_LENGTH // 2]), Figures(*numbers[PART_LENGTH // 2 :])


class Group(NamedTuple):
    """A game in a room, under which a day's players are listed. With neither, the whole app."""

    game: str = ""
    room: str = ""

    def member(self, player_id: str) -> str:
        # A room's name may hold colons, but no slash.
        return f"{self.game}/{self.room}/{player_id}"

    def bounds(self) -> tuple[str, str]:
        return f"[{self.member('')}", f"({self.member('~')}"


def players_key(app: str, day: str) -> str:
    return shared_key(DAY_PLAYERS.kind, app, day)


class DailyFigures(ReadModel):
    """A table's latest day. A log's time never runs backwards, so no other day can change."""

    name = "daily report"
    indexes = (DAY_PARTS, DAY_TOTALS, DAY_PLAYERS)

    # Days since 1970.
    day: int = 0
    people: Figures = field(default_factory=Figures)
    bots: Figures = field(default_factory=Figures)
    # Of the round in hand: each player's settled stakes, and the banker. They count when it ends.
    settled: dict[str, int] = {}
    banker: str | None = None

    def fold(self, step: Step) -> Rows:
        if (day := step.commit.at // DAY_MILLIS) != self.day:
            self.day, self.people, self.bots = day, Figures(), Figures()
        if not (events := [it for it in step.events if isinstance(it, _COUNTED)]):
            return {}
        before, seated = self._numbers(), _Seated.during(step)
        active = {who for event in events for who in self._record(event, seated)}
        if (after := self._numbers()) == before:
            return {}
        app, room, game, date = *step.home, step.after.game, day_of(step.commit.at)
        key = DAY_PARTS.key(step.partition, app, date)
        rows: Rows = {DAY_PARTS.row(key, f"{step.table_id} {game} {room}"): part(after)}
        for player_id in active - seated.bots:
            for group in (Group(), Group(game, room)):
                rows[DAY_PLAYERS.row(players_key(app, date), group.member(player_id))] = MEMBER
        return rows

    def _numbers(self) -> tuple[int, ...]:
        return astuple(self.people) + astuple(self.bots)

    def _side(self, player_id: str, seated: "_Seated") -> Figures:
        return self.bots if player_id in seated.bots else self.people

    def _record(self, event: e.Event, seated: "_Seated") -> Sequence[str]:
        """Count an event. Gives those whom it makes players of the day."""
        if isinstance(event, e.ChipsMoved):
            return self._record_move(event, seated)
        if isinstance(event, e.SeatTaken):
            self._side(event.player_id, seated).seatings += 1
            return [event.player_id]
        if isinstance(event, e.RoundEnded):
            return self._record_round(seated)
        if isinstance(event, e.RoundOpened):
            self.banker = None if event.seat == DEALER else seated.players[event.seat]
        elif isinstance(event, e.HandSettled | e.InsuranceSettled):
            self.settled[event.player_id] = self.settled.get(event.player_id, 0) + event.stake
        elif isinstance(event, e.RoundVoided):
            self.settled = {}
        return []

    def _record_move(self, move: e.ChipsMoved, seated: "_Seated") -> Sequence[str]:
        account = move.payer if move.payer.startswith(PLAYER) else move.payee
        figures = self._side(player_id := account.removeprefix(PLAYER), seated)
        figures.house_net += move.amount * ((move.payee == HOUSE) - (move.payer == HOUSE))
        if move.reason == "cash_out":
            figures.cashed_out += move.amount
        elif move.reason == "buy_in":
            figures.bought_in += move.amount
            return [player_id]
        return []

    def _record_round(self, seated: "_Seated") -> Sequence[str]:
        players = [*self.settled, self.banker] if self.settled and self.banker else [*self.settled]
        self.people.rounds += not seated.bots.issuperset(players)
        self.bots.rounds += not seated.bots.isdisjoint(players)
        for player_id, stakes in self.settled.items():
            self._side(player_id, seated).staked += stakes
        self.settled, self.banker = {}, None
        return players


_COUNTED = (
    e.ChipsMoved,
    e.SeatTaken,
    e.RoundOpened,
    e.HandSettled,
    e.InsuranceSettled,
    e.RoundVoided,
    e.RoundEnded,
)


class _Seated(NamedTuple):
    """Everyone who had a seat at any time during a commit, and which of them are bots."""

    players: dict[int, str]
    bots: set[str]

    @classmethod
    def during(cls, step: Step) -> "_Seated":
        assert step.before is not None
        seats = [(it.number, it.player_id, it.bot) for it in step.before.seats.values()]
        seats += [
            (it.seat, it.player_id, it.bot) for it in step.events if isinstance(it, e.SeatTaken)
        ]
        return cls({seat: who for seat, who, _ in seats}, {who for _, who, bot in seats if bot})


def day_of(millis: int) -> str:
    return to_instant(millis)[:10]
