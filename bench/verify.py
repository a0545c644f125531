"""How fast one core verifies a log, and whether memory grows with the log.

Each log is verified by the real command, in a process of its own. Time is that process's CPU time,
start-up included, so other work on the machine matters little. With `--folder`, a folder of logs
is compared with one log of as many events. That is by the clock, so it needs a quiet machine.
"""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from multiprocessing import Pool
from pathlib import Path
from random import Random
from statistics import median
from typing import NamedTuple, get_args

import click
import msgspec

from service.bots.strategies import choose
from service.log.commits import EMPTY, make_commit
from service.rules import actions as a
from service.rules import engine
from service.rules.events import Event
from service.rules.seeds import Seeds
from service.rules.state import Table
from service.rules.terms import GameName
from service.rules.views import Names, table_view

_OPENING = 1_800_000_000_000
_SEATS = 4
_ROOT = Path(__file__).parents[1]
_ACTION = msgspec.json.Decoder(a.AnyAction).decode


class _Run(NamedTuple):
    events: int
    seconds: float
    peak_mib: float
    elapsed: float


@click.command()
@click.argument("sizes", nargs=-1, type=click.IntRange(100, 10**8))
@click.option("--runs", default=3, type=click.IntRange(1, 100), help="On each log.")
@click.option("--game", default="rotating_bank", type=click.Choice(get_args(GameName)))
@click.option("--folder", "logs", type=click.IntRange(2, 10**5), help="Of this many logs.")
def main(sizes: tuple[int, ...], runs: int, game: GameName, logs: int | None) -> None:
    """Verify logs of about SIZES events: by default 200, 100,000 and 1,000,000, or with --folder
    300,000."""
    compileall.compile_dir(_ROOT / "service", quiet=1)
    if logs:
        for size in sizes or (300_000,):
            _compare(size, runs, game, logs)
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.ndjson")
        _print_row("events", "MB", "CPU s", "events/s", "peak MiB")
        for size in sizes or (200, 100_000, 1_000_000):
            _write_log(path, size, game)
            _print_row(*_figures(path, [_measure(path) for _ in range(runs)]))


def _compare(size: int, runs: int, game: GameName, logs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        one, folder = Path(scratch, "log.ndjson"), Path(scratch, "day")
        folder.mkdir()
        many = [(folder / f"{n}.ndjson", size // logs, game, n + 1) for n in range(logs)]
        with Pool() as pool:
            pool.starmap(_write_log, [(one, size, game, 0), *many], chunksize=1)
        # In turn, so that a change in the machine's speed touches both.
        pairs = [(_measure(one), _measure(folder)) for _ in range(runs)]
    _print_row("logs", "events", "seconds", "CPU s", "events/s", "peak MiB")
    for count, measured in zip((1, logs), zip(*pairs, strict=True), strict=True):
        events, seconds, peak_mib, elapsed = map(median, zip(*measured, strict=True))
        rate = f"{events / elapsed:,.0f}"
        times = (f"{elapsed:.2f}", f"{seconds:.2f}")
        _print_row(f"{count:,}", f"{events:,.0f}", *times, rate, f"{peak_mib:.1f}")
    speed = median(b.events / b.elapsed / (a.events / a.elapsed) for a, b in pairs)
    cost = median(b.seconds / b.events / (a.seconds / a.events) for a, b in pairs)
    click.echo(f"The folder goes at {speed:.2f} times the speed, for {cost:.2f} times the CPU.")


def _print_row(*cells: str) -> None:
    click.echo("".join(f"{cell:>11}" for cell in cells))


def _figures(path: Path, runs: list[_Run]) -> tuple[str, ...]:
    """A row of medians."""
    events, seconds = runs[0].events, median(run.seconds for run in runs)
    return (
        f"{events:,}",
        f"{path.stat().st_size / 1e6:.1f}",
        f"{seconds:.2f}",
        f"{events / seconds:,.0f}",
        f"{median(run.peak_mib for run in runs):.1f}",
    )


def _measure(path: Path) -> _Run:
    command = (sys.executable, "-m", "service", "verify", "--json", str(path))
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=_ROOT, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        report = json.load(process.stdout)
        _, _, usage = os.wait4(process.pid, 0)
    elapsed = time.perf_counter() - began
    if report["verdict"] != "sound":
        raise click.ClickException(report["summary"])
    per_mib = 2**20 if sys.platform == "darwin" else 2**10
    events = report.get("logs", report)["events"]
    return _Run(events, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / per_mib, elapsed)


def _write_log(path: Path, size: int, game: GameName, number: int = 0) -> None:
    table_id, head, last_round = f"tbl_{number:020x}", EMPTY, 0
    with path.open("wb") as file:
        for at, cause, events in _play(table_id, game, size, Random(size + number)):
            commit, lines = make_commit("", table_id, head, last_round, at, cause, events)
            head, last_round = commit.head, commit.bodies[-1].round
            file.writelines(line.json + b"\n" for line in lines)


def _play(
    table_id: str, game: GameName, size: int, luck: Random
) -> Iterator[tuple[int, a.Cause, list[Event]]]:
    seeds = Seeds(lambda: luck.randbytes(32))
    created = engine.create(a.CreateTable(game, {}, sandbox=False))
    table = engine.new_table(table_id, created, _OPENING)
    yield _OPENING, _operator(a.CreateTable(created.game, created.options, False)), [created]
    for cause in _causes(table, seeds, luck, size):
        at = table.next_round_at if cause.by == "clock" else None
        at = at or table.at + luck.randrange(2_000)
        yield at, cause, engine.decide(table, cause, at, seeds)


def _causes(table: Table, seeds: Seeds, luck: Random, size: int) -> Iterator[a.Cause]:
    for number in range(1, _SEATS + 1):
        yield _operator(a.TakeSeat(f"p{number}"))
    yield _operator(a.Start())
    while table.seq < size or table.in_round:
        if table.next_round_at:
            yield a.Cause("clock", None, a.EndIntermission())
            continue
        seat = next(iter(table.prompts))
        view = table_view(table, "", Names(None, {}), table.seats[seat], seeds, table.at)
        yield a.Cause("seat", seat, _ACTION(msgspec.json.encode(choose("basic", view, luck))))
    yield _operator(a.Close())


def _operator(action: a.AnyAction) -> a.Cause:
    return a.Cause("operator", None, action)


if __name__ == "__main__":
    main()
