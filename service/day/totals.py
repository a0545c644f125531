"""Adding the tables' figures into the daily report's lines, and comparing them with its own."""

import sqlite3
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from service.day.figures import Adjustments, DailyReport, DayLine, DayTotal, Figures


class Totals:
    """The figures of each day, game and room."""

    def __init__(self) -> None:
        self._lines: dict[tuple[str, str, str], DayLine] = {}
        # There may be any number of players. Unlike a set, this spills to a temporary file.
        self._db = sqlite3.connect("")
        self._db.execute(
            "CREATE TABLE played (day, game, room, player, PRIMARY KEY (day, game, room, player))"
            " WITHOUT ROWID"
        )

    def close(self) -> None:
        self._db.close()

    def add_sums(self, day: str, game: str, room: str, people: Figures, bots: Figures) -> None:
        line = self._line(day, game, room)
        line.add(people)
        line.bots.add(bots)

    def add_player(self, day: str, game: str, room: str, player_id: str) -> None:
        row = (day, game, room, player_id)
        self._db.execute("INSERT OR IGNORE INTO played VALUES (?, ?, ?, ?)", row)

    def report(self, adjustments: Mapping[str, Adjustments] | None) -> DailyReport:
        run = self._db.execute
        for *key, count in run("SELECT day, game, room, count(*) FROM played GROUP BY 1, 2, 3"):
            self._line(*key).players = count
        players = dict(run("SELECT day, count(DISTINCT player) FROM played GROUP BY 1"))
        lines = [line for _, line in sorted(self._lines.items()) if any(_numbers(line).values())]
        totals = [
            DayTotal(
                day,
                players.get(day, 0),
                None if adjustments is None else adjustments.get(day, Adjustments()),
            )
            for day in sorted({*(line.day for line in lines), *(adjustments or ())})
        ]
        return DailyReport(lines, totals)

    def _line(self, day: str, game: str, room: str) -> DayLine:
        new = DayLine(day=day, game=game, room=room or None)
        return self._lines.setdefault((day, game, room), new)


def differences(ours: DailyReport, theirs: DailyReport) -> Iterator[str]:
    found, claimed = _by_name(ours), _by_name(theirs)
    for where, name in sorted(found.keys() | claimed.keys()):
        here, there = found.get((where, name), 0), claimed.get((where, name), 0)
        if here != there:
            yield f"{where}: `{name}` is {there:,} in the daily report, and {here:,} in the folder."


def _by_name(report: DailyReport) -> dict[tuple[str, str], int]:
    rows: list[tuple[str, DayLine | DayTotal]] = [
        *((f"{it.day}, {it.game}, {it.room or 'no room'}", it) for it in report.days),
        *((it.day, it) for it in report.totals),
    ]
    return {(where, name): number for where, it in rows for name, number in _numbers(it).items()}


def _numbers(row: DayLine | DayTotal) -> dict[str, int]:
    """A row's figures, with names such as `bots.rounds`."""
    fields: dict[str, Any] = msgspec.to_builtins(row)
    for group in ("bots", "adjustments"):
        fields |= {f"{group}.{name}": it for name, it in (fields.get(group) or {}).items()}
    return {name: it for name, it in fields.items() if isinstance(it, int)}
