"""Each table's figures for each UTC day, of which the daily report is the sum."""

from msgspec import Struct, field
from msgspec.structs import astuple

from service.books.model import ReadModel, Step
from service.books.rows import Index, Rows
from service.books.totals import part
from service.rules import events as e
from service.rules.instants import to_instant
from service.rules.terms import HOUSE
from service.store.events.streams import DAY_MILLIS

DAY_PARTS, DAY_TOTALS = Index("day_parts", "hash"), Index("day_totals", "hash")


class Figures(Struct, array_like=True):
    """One day's sums, for a table or for several."""

    rounds: int = 0
    staked: int = 0
    house_net: int = 0
    bought_in: int = 0
    cashed_out: int = 0


class DailyFigures(ReadModel):
    """A table's latest day. A log's time never runs backwards, so no other day can change."""

    name = "daily report"
    indexes = (DAY_PARTS, DAY_TOTALS)

    # Days since 1970.
    day: int = 0
    figures: Figures = field(default_factory=Figures)
    # The stakes that the round in hand has settled. They count when it ends.
    settled: int = 0

    def fold(self, step: Step) -> Rows:
        if (day := step.commit.at // DAY_MILLIS) != self.day:
            self.day, self.figures = day, Figures()
        before = astuple(self.figures)
        for event in step.events:
            self._record(event)
        if (after := astuple(self.figures)) == before:
            return {}
        key = DAY_PARTS.key(step.partition, step.home.app, day_of(step.commit.at))
        name = f"{step.table_id} {step.after.game} {step.home.room}"
        return {DAY_PARTS.row(key, name): part(after)}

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
