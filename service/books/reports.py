"""The daily report: an app's figures for each UTC day, game and room."""

from collections import defaultdict
from typing import Annotated, cast

from msgspec import Meta, Struct
from msgspec.structs import astuple

from service import clock
from service.books.books import Books
from service.books.models.daily import DAY_TOTALS, Figures, day_of
from service.books.totals import read_totals
from service.rules.refusals import Refusal, bad_field
from service.rules.terms import GameName, RoomName
from service.store import keys
from service.store.connection import Client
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
    """The daily report, which reads only totals: one hash for each partition and day."""

    def __init__(self, client: Client, books: Books) -> None:
        self._client = client
        self._books = books

    def daily(self, app: str, since: int | None, until: int | None) -> DailyReport:
        since, until = _whole_days(since, until)
        self._books.require_whole(app)
        sums = self._sums(app, list(map(day_of, range(since, until, DAY_MILLIS))))
        days = [
            DayFigures(day, cast(GameName, game), room or None, *figures)
            for (day, game, room), figures in sorted(sums.items())
            if any(figures)
        ]
        return DailyReport(day_of(since), day_of(until), days)

    def _sums(self, app: str, days: list[str]) -> dict[tuple[str, str, str], list[int]]:
        """The figures of each day, game and room."""
        wanted = [(partition, day) for day in days for partition in keys.PARTITIONS]
        pipe = self._client.pipeline(transaction=False)
        for partition, day in wanted:
            pipe.hgetall(DAY_TOTALS.key(partition, app, day))
        sums: dict[tuple[str, str, str], list[int]] = defaultdict(lambda: [*astuple(Figures())])
        for (_, day), stored in zip(wanted, pipe.execute(), strict=True):
            try:
                for (group, place), total in read_totals(stored).items():
                    game, _, room = group.partition(" ")
                    sums[day, game, room][place] += total
            except (ValueError, IndexError):
                detail = f"The figures of {day} are damaged. Run `vingtun rebuild`."
                raise Refusal("projection_behind", detail) from None
        return sums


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
