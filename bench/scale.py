"""The rate with ten times the tables, each with ten times the history, and memory on the way."""

import asyncio
import statistics
from collections.abc import Iterator
from functools import partial
from itertools import cycle

import click

from bench.games import Game, start_games
from bench.harness import (
    CONNECTIONS,
    Connection,
    Request,
    fresh_service,
    kilobytes,
    load,
    worst_lag,
)
from service.cli.stack import Stack
from service.wiring import Service

_TIMES = 10


@click.command(help=__doc__)
@click.option("--rounds", type=click.IntRange(1, 100), default=5, help="History of a small table.")
@click.option("--seconds", type=click.IntRange(1, 60), default=4, help="Length of each run.")
@click.option("--runs", type=click.IntRange(1, 20), default=9, help="Runs of each, alternating.")
def main(rounds: int, seconds: int, runs: int) -> None:
    with fresh_service() as large:
        asyncio.run(_compare(*large, rounds, seconds, runs))


async def _compare(stack: Stack, key: str, rounds: int, seconds: int, runs: int) -> None:
    large = await _Hall.open(stack, key, CONNECTIONS * _TIMES)
    for step in range(1, _TIMES + 1):
        while large.round < step * rounds:
            await large.rate(1)
        memory = ", ".join(f"{name} {size / 1024:.0f}" for name, size in kilobytes(stack).items())
        click.echo(f"{sum(game.view.seq for game in large.games):9,} events   MiB: {memory}")
    ratios, service = [], Service(stack.settings)
    for _ in range(runs):
        # A new one each time, as the runs themselves make history.
        with fresh_service() as fresh:
            small = await _Hall.open(*fresh, CONNECTIONS)
            await small.rate(1)
            base = await small.rate(seconds)
            # The same warming, in which the small one's projector finishes its work.
            await large.rate(1)
            ours, lag = await asyncio.gather(large.rate(seconds), worst_lag(service, seconds))
        ratios.append(ours / base)
        click.echo(
            f"{len(small.games)} tables, to round {small.round:.0f}: {base:5.0f}/s   "
            f"{len(large.games)} tables, to round {large.round:.0f}: {ours:5.0f}/s   "
            f"projector at most {lag:.2f} s behind"
        )
    click.echo(f"median ratio {statistics.median(ratios):.2f}")


class _Hall:
    """A service's tables. Each connection keeps to its own, and takes them in turn."""

    def __init__(self, games: list[Game], links: list[Connection]) -> None:
        self.games = games
        self._moves: list[Request] = [
            partial(_move, cycle(games[number::CONNECTIONS]), link)
            for number, link in enumerate(links)
        ]

    @classmethod
    async def open(cls, stack: Stack, key: str, tables: int) -> "_Hall":
        port = stack.settings.port
        games = await start_games(port, key, tables, seats=5, decision_seconds=None)
        return cls(games, [await Connection.open(port) for _ in range(CONNECTIONS)])

    @property
    def round(self) -> float:
        return statistics.mean(game.view.round for game in self.games)

    async def rate(self, seconds: int) -> float:
        return len(await load(self._moves, seconds)) / seconds


async def _move(games: Iterator[Game], link: Connection) -> None:
    await next(games).move(link)


if __name__ == "__main__":
    main()
