"""How fast one core verifies a log, and whether memory grows with the log.

Each log is verified by the real command, in a process of its own. Time is that process's CPU time,
start-up included, so other work on the machine matters little.
"""

import compileall
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import median
from typing import NamedTuple

import click
import msgspec

from service.bots.strategies import choose
from service.log.commits import EMPTY, make_commit
from service.rules import actions as a
from service.rules import engine
from service.rules.events import Event
from service.rules.seeds import Seeds
from service.rules.state import Table
from service.rules.views import Names, table_view

_TABLE_ID = "tbl_00000000000000000000"
_OPENING = 1_800_000_000_000
_SEATS = 4
_ROOT = Path(__file__).parents[1]


class _Run(NamedTuple):
    events: int
    seconds: float
    peak_mib: float


@click.command()
@click.argument("sizes", nargs=-1, type=click.IntRange(100, 10**8))
@click.option("--runs", default=3, type=click.IntRange(1, 100), help="On each log.")
def main(sizes: tuple[int, ...], runs: int) -> None:
    """Verify logs of about SIZES events: by default 200, 100,000 and 1,000,000."""
    # No run is to spend its time compiling, which a fresh copy would.
    compileall.compile_dir(_ROOT / "service", quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.ndjson")
        headings = ("events", "MB", "CPU s", "events/s", "peak MiB")
        click.echo("".join(f"{heading:>11}" for heading in headings))
        for size in sizes or (200, 100_000, 1_000_000):
            _write_log(path, size)
            measured = [_measure(path) for _ in range(runs)]
            click.echo("".join(f"{figure:>11}" for figure in _figures(path, measured)))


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
    with subprocess.Popen(command, cwd=_ROOT, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        report = json.load(process.stdout)
        _, _, usage = os.wait4(process.pid, 0)
    if report["verdict"] != "sound":
        raise click.ClickException(report["summary"])
    per_mib = 2**20 if sys.platform == "darwin" else 2**10
    return _Run(report["events"], usage.ru_utime + usage.ru_stime, usage.ru_maxrss / per_mib)


def _write_log(path: Path, size: int) -> None:
    head, last_round = EMPTY, 0
    with path.open("wb") as file:
        for at, cause, events in _play(size):
            commit, lines = make_commit("", _TABLE_ID, head, last_round, at, cause, events)
            head, last_round = commit.head, commit.bodies[-1].round
            file.writelines(line.json + b"\n" for line in lines)


def _play(size: int) -> Iterator[tuple[int, a.Cause, list[Event]]]:
    luck = Random(size)
    seeds = Seeds(lambda: luck.randbytes(32))
    created = engine.create(a.CreateTable("rotating_bank", {}, sandbox=False))
    table = engine.new_table(_TABLE_ID, created, _OPENING)
    yield _OPENING, _operator(a.CreateTable(created.game, created.options, False)), [created]
    for cause in _causes(table, seeds, luck, size):
        at = table.at + luck.randrange(2_000)
        yield at, cause, engine.decide(table, cause, at, seeds)


def _causes(table: Table, seeds: Seeds, luck: Random, size: int) -> Iterator[a.Cause]:
    for number in range(1, _SEATS + 1):
        yield _operator(a.TakeSeat(f"p{number}"))
    yield _operator(a.Start())
    while table.seq < size or table.in_round:
        seat = next(iter(table.prompts))
        view = table_view(table, "", Names(None, {}), table.seats[seat], seeds, table.at)
        yield a.Cause("seat", seat, msgspec.convert(choose("basic", view, luck), a.AnyAction))
    yield _operator(a.Close())


def _operator(action: a.AnyAction) -> a.Cause:
    return a.Cause("operator", None, action)


if __name__ == "__main__":
    main()
