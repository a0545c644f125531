"""Moves a second at 64 tables, and the CPU time of one, by POST and over sockets."""

import asyncio
import statistics
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click

from bench.checkouts import THIS_ONE, Running, running
from bench.games import start_games
from bench.harness import CONNECTIONS, Connection, Request, load, percentile

# For the projector, whose work on a run's moves counts with that run.
_SETTLING_SECONDS = 1


class _Case(NamedTuple):
    seats: int
    over_sockets: bool
    table: dict[str, Any]


_CASES = {
    "post": _Case(5, False, {}),
    "alone": _Case(1, True, {"game": "permanent_bank", "next_round_seconds": 0}),
    "pair": _Case(2, True, {}),
}


class _Run(NamedTuple):
    rate: float
    p99: float
    # Microseconds for each move, by process.
    cpu: dict[str, float]

    def __str__(self) -> str:
        parts = ", ".join(f"{name} {used:.0f}" for name, used in self.cpu.items())
        total = sum(self.cpu.values())
        return f"{self.rate:5.0f}/s   p99 {self.p99:3.0f} ms   {total:4.0f} µs: {parts}"


@click.command(help=__doc__)
@click.argument("cases", nargs=-1, type=click.Choice(list(_CASES)))
@click.option("--seconds", type=click.IntRange(1, 60), default=4, help="Length of each run.")
@click.option("--runs", type=click.IntRange(1, 20), default=7)
@click.option(
    "--against",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Another checkout, whose POSTs at the same tables are measured turn about.",
)
@click.option("--its-sockets", is_flag=True, help="Use the other checkout's sockets too.")
def main(
    cases: tuple[str, ...], seconds: int, runs: int, against: Path | None, its_sockets: bool
) -> None:
    for name in cases or _CASES:
        case = _CASES[name]
        with ExitStack() as stack:
            entrants = {name: (stack.enter_context(running(THIS_ONE)), case)}
            if against:
                theirs = case._replace(over_sockets=case.over_sockets and its_sockets)
                entrants["other"] = (stack.enter_context(running(against)), theirs)
            asyncio.run(_compare(entrants, seconds, runs))


async def _compare(entrants: dict[str, tuple[Running, _Case]], seconds: int, runs: int) -> None:
    moves = {name: await _moves(*entrant) for name, entrant in entrants.items()}
    found: dict[str, list[_Run]] = {name: [] for name in entrants}
    for number in range(runs + 1):
        for name, (service, _) in entrants.items():
            run = await _measure(service, moves[name], seconds if number else 1)
            # The first run only warms the caches.
            if number:
                found[name].append(run)
    for name, each in found.items():
        click.echo(f"{name:5} {_median(each)}")
    if len(found) > 1:
        ratios = [ours.rate / theirs.rate for ours, theirs in zip(*found.values(), strict=True)]
        middle = statistics.median(ratios)
        click.echo(f"ratio {middle:.2f} ({min(ratios):.2f} to {max(ratios):.2f})")


async def _moves(service: Running, case: _Case) -> list[Request]:
    port = service.port
    games = await start_games(
        port, service.key, CONNECTIONS, case.seats, decision_seconds=300, **case.table
    )
    if case.over_sockets:
        return [partial(game.move_over, await game.connect(port)) for game in games]
    return [partial(game.move, await Connection.open(port)) for game in games]


async def _measure(service: Running, moves: list[Request], seconds: int) -> _Run:
    before, own = service.cpu_seconds(), time.process_time()
    latencies = await load(moves, seconds)
    await asyncio.sleep(_SETTLING_SECONDS)
    used = {"load": time.process_time() - own, **(service.cpu_seconds() - before)}
    cpu = {name: used[name] * 1e6 / len(latencies) for name in sorted(used, reverse=True)}
    return _Run(len(latencies) / seconds, percentile(latencies, 0.99) * 1000, cpu)


def _median(runs: list[_Run]) -> _Run:
    rates, tails, cpus = zip(*runs, strict=True)
    cpu = {name: statistics.median(it[name] for it in cpus) for name in cpus[0]}
    return _Run(statistics.median(rates), statistics.median(tails), cpu)


if __name__ == "__main__":
    main()
