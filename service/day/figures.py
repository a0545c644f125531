"""The daily report's figures, worked out again from the logs with none of the books' code."""

from collections import defaultdict
from collections.abc import Callable

from msgspec import Struct, field

from service.day.reading import Days, Steps
from service.rules import events as e
from service.rules.terms import HOUSE, PLAYER


class Figures(Struct):
    """One day's sums, for people or for bots."""

    rounds: int = 0
    staked: int = 0
    house_net: int = 0
    bought_in: int = 0
    cashed_out: int = 0

    def add(self, other: "Figures") -> None:
        for name in Figures.__struct_fields__:
            setattr(self, name, getattr(self, name) + getattr(other, name))


class DayLine(Figures, kw_only=True):
    """A line of the daily report: people's figures for a game in a room, with the bots' apart."""

    day: str
    game: str
    room: str | None
    players: int = 0
    bots: Figures = field(default_factory=Figures)


class Adjustments(Struct):
    """How many adjustments a day had, and the chips that they gave and took."""

    count: int = 0
    given: int = 0
    taken: int = 0


class DayTotal(Struct):
    """A day in all rooms. `adjustments` is null for a folder that has no wallet entries."""

    day: str
    players: int = 0
    adjustments: Adjustments | None = None


class DailyReport(Struct):
    """The part of the daily report that a folder can be held to."""

    days: list[DayLine]
    totals: list[DayTotal]


class FigureCount:
    """Follows a sound log, and sums its days."""

    def __init__(self, days: Days, played: Callable[[str, str], None]) -> None:
        """`played` is told a day and a person, once for each who played on it."""
        # By day, for people and then for bots.
        self.sums: dict[str, tuple[Figures, Figures]] = defaultdict(lambda: (Figures(), Figures()))
        self._days, self._played = days, played
        self._seats: dict[int, str] = {}
        self._bots: set[str] = set()
        self._day, self._told = "", set[str]()
        self._banker: str | None = None
        self._stakes: dict[str, int] = {}
        self.steps: Steps = {
            e.SeatTaken: self._seated,
            e.ChipsMoved: self._moved,
            e.RoundOpened: self._opened,
            e.HandSettled: self._settled,
            e.InsuranceSettled: self._settled,
            e.RoundVoided: self._voided,
            e.RoundEnded: self._ended,
        }

    def _seated(self, event: e.SeatTaken, at: str) -> None:
        self._seats[event.seat] = event.player_id
        (self._bots.add if event.bot else self._bots.discard)(event.player_id)
        if self._days.hold(at):
            self._note(event.player_id, at[:10])

    def _moved(self, event: e.ChipsMoved, at: str) -> None:
        if not self._days.hold(at):
            return
        account = event.payer if event.payer.startswith(PLAYER) else event.payee
        player_id = account.removeprefix(PLAYER)
        figures = self.sums[at[:10]][player_id in self._bots]
        if event.payee == HOUSE:
            figures.house_net += event.amount
        elif event.payer == HOUSE:
            figures.house_net -= event.amount
        elif event.reason == "cash_out":
            figures.cashed_out += event.amount
        elif event.reason == "buy_in":
            figures.bought_in += event.amount
            self._note(player_id, at[:10])

    def _opened(self, event: e.RoundOpened, at: str) -> None:
        self._banker, self._stakes = self._seats.get(event.seat), {}

    def _settled(self, event: e.HandSettled | e.InsuranceSettled, at: str) -> None:
        self._stakes[event.player_id] = self._stakes.get(event.player_id, 0) + event.stake

    def _voided(self, event: e.RoundVoided, at: str) -> None:
        self._stakes = {}

    def _ended(self, event: e.RoundEnded, at: str) -> None:
        if not (self._stakes and self._days.hold(at)):
            return
        if self._banker:
            self._stakes[self._banker] = 0
        sides = self.sums[day := at[:10]]
        sides[0].rounds += not self._bots.issuperset(self._stakes)
        sides[1].rounds += not self._bots.isdisjoint(self._stakes)
        for player_id, staked in self._stakes.items():
            sides[player_id in self._bots].staked += staked
            self._note(player_id, day)

    def _note(self, player_id: str, day: str) -> None:
        if day != self._day:
            self._day, self._told = day, set()
        if player_id not in self._told and player_id not in self._bots:
            self._told.add(player_id)
            self._played(day, player_id)
