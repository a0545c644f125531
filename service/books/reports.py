"""The daily report: an app's figures for each UTC day, game and room."""

from typing import Annotated, cast

from msgspec import Meta, Struct
from msgspec.structs import astuple

from service import clock
from service.books.books import Books
from service.books.daily import day_of
from service.books.tallies import Tallies
from service.rules.refusals import bad_field
from service.rules.terms import GameName, RoomName
from service.store.events.streams import DAY_MILLIS

MOST_DAYS = 366
USUAL_DAYS = 31

Day = Annotated[str, Meta(extra_json_schema={"format": "date"})]


class DayFigures(Struct):
    """One game in one room on one UTC day. `room` is null for tables made by hand.

    `house_net`, `bought_in` and `cashed_out` are sums of the day's ledger entries. `rounds` are
    those that ended that day, were not voided, and settled a stake. `staked` is their final stakes,
    with doubles, splits and insurance.
    """

    day: Day
    game: GameName
    room: RoomName | None
    rounds: int
    staked: int
    house_net: int
    bought_in: int
    cashed_out: int


class DailyReport(Struct):
    """The days from `since` up to, but not including, `until`, by day, game and room. A line whose
    figures would all be 0 is left out."""

    since: Day
    until: Day
    days: list[DayFigures]


class Reports:
    def __init__(self, tallies: Tallies, books: Books) -> None:
        self._tallies = tallies
        self._books = books

    def daily(self, app: str, since: int | None, until: int | None) -> DailyReport:
        since, until = _whole_days(since, until)
        self._books.require_tallied(app)
        totals = self._tallies.totals(app, list(map(day_of, range(since, until, DAY_MILLIS))))
        days = [
            DayFigures(day, cast(GameName, game), room or None, *astuple(figures))
            for (day, game, room), figures in sorted(totals.items())
            if figures
        ]
        return DailyReport(day_of(since), day_of(until), days)


def _whole_days(since: int | None, until: int | None) -> tuple[int, int]:
    """A period with its defaults filled in. Refuses one that the days' totals cannot answer."""
    if until is None:
        until = max((clock.now() // DAY_MILLIS + 1) * DAY_MILLIS, since or 0)
    if since is None:
        since = max(until // DAY_MILLIS - USUAL_DAYS, 0) * DAY_MILLIS
    if until - since > MOST_DAYS * DAY_MILLIS:
        raise bad_field("since", f"A report covers at most {MOST_DAYS} days.")
    for name, time in (("since", since), ("until", until)):
        if time % DAY_MILLIS:
            raise bad_field(name, "Must be a date like 2027-01-05, or a midnight in UTC.")
    return since, until
