"""A table's tally: its figures for each UTC day, from which the daily report is summed."""

from collections.abc import Iterable, Iterator
from operator import add, sub

from msgspec import Struct, field
from msgspec.structs import astuple, replace

from service.log.commits import EMPTY, Commit, Head, read_event
from service.rules import events as e
from service.rules.instants import to_instant
from service.rules.terms import HOUSE

_TALLIED = {"chips_moved", "hand_settled", "insurance_settled", "round_voided", "round_ended"}


class Figures(Struct, array_like=True):
    """One day's sums, for a table or for several."""

    rounds: int = 0
    staked: int = 0
    house_net: int = 0
    bought_in: int = 0
    cashed_out: int = 0

    def __add__(self, other: "Figures") -> "Figures":
        return Figures(*map(add, astuple(self), astuple(other)))

    def __sub__(self, other: "Figures") -> "Figures":
        return Figures(*map(sub, astuple(self), astuple(other)))

    def __bool__(self) -> bool:
        return any(astuple(self))


class Tally(Struct, array_like=True):
    """How far a table has been tallied. A log's time never runs backwards, so only the figures of
    its latest day can still change."""

    head: Head = EMPTY
    day: str = ""
    figures: Figures = field(default_factory=Figures)
    # The stakes that the round in hand has settled. They count when it ends.
    settled: int = 0
    # Only at a room's table: the status and the players that it is listed under.
    listed_as: tuple[str, list[str]] | None = None

    def advance(self, commits: Iterable[Commit]) -> dict[str, Figures]:
        """Fold the next commits, and give the whole figures of each day that they added to."""
        days = {}
        for commit in commits:
            if not commit.follows(self.head):
                raise ValueError(f"its chain breaks after event {self.head.seq}")
            self.head = commit.head
            if events := _tallied_events(commit):
                if (day := day_of(commit.at)) != self.day:
                    self.day, self.figures = day, Figures()
                for event in events:
                    self._record(event)
                days[day] = self.figures
        return {day: replace(figures) for day, figures in days.items()}

    def _record(self, event: e.Event) -> None:
        figures = self.figures
        if isinstance(event, e.ChipsMoved):
            figures.house_net += event.amount * ((event.payee == HOUSE) - (event.payer == HOUSE))
            if event.reason == "buy_in":
                figures.bought_in += event.amount
            elif event.reason == "cash_out":
                figures.cashed_out += event.amount
        elif isinstance(event, e.HandSettled | e.InsuranceSettled):
            self.settled += event.stake
        elif isinstance(event, e.RoundVoided):
            self.settled = 0
        elif isinstance(event, e.RoundEnded) and self.settled:
            figures.rounds += 1
            figures.staked += self.settled
            self.settled = 0


def day_of(millis: int) -> str:
    return to_instant(millis)[:10]


def staked_by(player_id: str, round_number: int, commits: Iterable[Commit]) -> int:
    """A player's part of what a round adds to `staked`, from the commits that hold the round."""
    stakes = (
        event.stake for event in _settlements(round_number, commits) if event.player_id == player_id
    )
    return sum(stakes)


def _settlements(
    round_number: int, commits: Iterable[Commit]
) -> Iterator[e.HandSettled | e.InsuranceSettled]:
    for commit in commits:
        for body in commit.bodies:
            wanted = body.round == round_number and body.type.endswith("_settled")
            if wanted and isinstance(event := read_event(body), e.HandSettled | e.InsuranceSettled):
                yield event


def _tallied_events(commit: Commit) -> list[e.Event]:
    return [read_event(body) for body in commit.bodies if body.type in _TALLIED]
