"""The daily report: an app's figures for each UTC day, game and room."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Protocol, cast

from msgspec import Meta, Struct

from service import clock
from service.books.books import Books
from service.books.models.daily import (
    DAY_TOTALS,
    PART_LENGTH,
    Figures,
    Group,
    day_of,
    people_and_bots,
    players_key,
)
from service.books.totals import read_totals
from service.rules.refusals import Refusal, bad_field
from service.rules.terms import GameName, RoomName
from service.store import keys
from service.store.connection import Client
from service.store.events.streams import DAY_MILLIS

MOST_DAYS = 366
USUAL_DAYS = 31

Day = Annotated[str, Meta(extra_json_schema={"format": "date"})]


class BotFigures(Struct):
    """A line's figures for its bots. A round that people and bots played counts for both."""

    rounds: int
    staked: int
    house_net: int
    bought_in: int
    cashed_out: int


class DayFigures(Struct):
    """People's figures for one game in one room on one UTC day, with the `bots`' apart. `room` is
    null for tables made by hand.

    `house_net`, `bought_in` and `cashed_out` are sums of the day's ledger entries. `rounds` are
    those that ended that day, were not voided and settled a stake, and in which a person staked or
    banked. `staked` is their final stakes, with doubles, splits and insurance. `players` counts the
    people who sat down, bought in, or played such a round.
    """

    day: Day
    game: GameName
    room: RoomName | None
    rounds: int
    staked: int
    house_net: int
    bought_in: int
    cashed_out: int
    players: int
    bots: BotFigures


class DayAdjustments(Struct):
    """How many adjustments of wallets a day had, guests' first chips included, and the chips that
    they gave and took."""

    count: int
    given: int
    taken: int


class DayTotals(Struct):
    """One UTC day of the whole app. A player counts once, however many rooms they played in."""

    day: Day
    players: int
    adjustments: DayAdjustments


class DailyReport(Struct):
    """The days from `since` up to, but not including, `until`. `days` has them by day, game and
    room, and leaves out a line whose figures would all be 0. `totals` has every day."""

    since: Day
    until: Day
    days: list[DayFigures]
    totals: list[DayTotals]


class _Adjusted(Protocol):
    """A day's adjustments as the wallets give them, whose package lies above this one."""

    @property
    def count(self) -> int: ...
    @property
    def given(self) -> int: ...
    @property
    def taken(self) -> int: ...


class Reports:
    """The daily report, which reads only totals and counts, so its cost depends on its days."""

    def __init__(
        self,
        client: Client,
        books: Books,
        adjustments: Callable[[str, list[str]], Mapping[str, _Adjusted]],
    ) -> None:
        """`adjustments` gives those of an app on some days."""
        self._client = client
        self._books = books
        self._adjustments = adjustments

    def daily(self, app: str, since: int | None, until: int | None) -> DailyReport:
        since, until = _whole_days(since, until)
        self._books.require_whole(app)
        days = list(map(day_of, range(since, until, DAY_MILLIS)))
        lines, totals = list(self._lines(app, days)), list(self._totals(app, days))
        return DailyReport(day_of(since), day_of(until), lines, totals)

    def _lines(self, app: str, days: list[str]) -> Iterator[DayFigures]:
        sums = dict(sorted(self._sums(app, days).items()))
        for (day, group), players in zip(sums, self._players(app, list(sums)), strict=True):
            people, bots = map(_reported, people_and_bots(sums[day, group]))
            if players or any(people + bots):
                game, room = cast(GameName, group.game), group.room or None
                yield DayFigures(day, game, room, *people, players, BotFigures(*bots))

    def _totals(self, app: str, days: list[str]) -> Iterator[DayTotals]:
        adjustments, counts = (
            self._adjustments(app, days),
            self._players(app, [(it, Group()) for it in days]),
        )
        for day, players in zip(days, counts, strict=True):
            it = adjustments[day]
            yield DayTotals(day, players, DayAdjustments(it.count, it.given, it.taken))

    def _players(self, app: str, groups: list[tuple[str, Group]]) -> list[int]:
        pipe = self._client.pipeline(transaction=False)
        for day, group in groups:
            pipe.zlexcount(players_key(app, day), *group.bounds())
        return list(pipe.execute())

    def _sums(self, app: str, days: list[str]) -> dict[tuple[str, Group], list[int]]:
        """The sum of the tables' parts for each day, game and room."""
        wanted = [(partition, day) for day in days for partition in keys.PARTITIONS]
        pipe = self._client.pipeline(transaction=False)
        for partition, day in wanted:
            pipe.hgetall(DAY_TOTALS.key(partition, app, day))
        sums: dict[tuple[str, Group], list[int]] = defaultdict(lambda: [0] * PART_LENGTH)
        for (_, day), stored in zip(wanted, pipe.execute(), strict=True):
            try:
                for (group, place), total in read_totals(stored).items():
                    game, _, room = group.partition(" ")
                    sums[day, Group(game, room)][place] += total
            except (ValueError, IndexError):
                detail = f"The figures of {day} are damaged. Run `vingtun rebuild`."
                raise Refusal("projection_behind", detail) from None
        return sums


def _reported(it: Figures) -> tuple[int, int, int, int, int]:
    return it.rounds, it.staked, it.house_net, it.bought_in, it.cashed_out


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
