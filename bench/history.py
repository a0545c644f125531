"""The cost of a view, and of `?at=`, at a long table against a short one."""

import asyncio
import statistics
import time
from collections.abc import Callable
from random import Random

import click

from bench.games import Game, start_games
from bench.harness import Connection, fresh_service
from service.api.app import create_app
from service.wiring import Service

_SAMPLES = 400


@click.command(help=__doc__)
@click.option("--events", type=click.IntRange(1000, 1_000_000), default=100_000)
def main(events: int) -> None:
    with fresh_service(VINGTUN_RATE_LIMIT="off") as (stack, key):
        games = asyncio.run(_play(stack.settings.port, key, (1000, events)))
        service = Service(stack.settings)
        service.books.require_whole("bench")
        client, luck = create_app(service).test_client(), Random(1)

        def get(game: Game, query: str = "") -> None:
            headers = {"Authorization": f"Bearer {game.tokens[0]}"}
            if (reply := client.get(game.path + query, headers=headers)).status_code != 200:
                raise RuntimeError(reply.text)

        def cold(game: Game) -> None:
            service.cache.slot.cache_clear()
            get(game)

        _compare("view, table not in the process's cache", games, cold)
        _compare("view, cached", games, get)
        _compare(
            "?at= a random event", games, lambda g: get(g, f"?at={luck.randint(1, g.view.seq)}")
        )


async def _play(port: int, key: str, lengths: tuple[int, int]) -> list[Game]:
    games = await start_games(port, key, len(lengths), seats=5, decision_seconds=None)
    link = await Connection.open(port)
    for game, events in zip(games, lengths, strict=True):
        while game.view.seq < events:
            await game.move(link)
    return games


def _compare(what: str, games: list[Game], read: Callable[[Game], None]) -> None:
    """In this process, turn and turn about, so that both meet the same noise."""
    times: tuple[list[float], list[float]] = [], []
    for _ in range(_SAMPLES):
        for game, taken in zip(games, times, strict=True):
            began = time.perf_counter()
            read(game)
            taken.append((time.perf_counter() - began) * 1000)
    short, long = map(statistics.median, times)
    click.echo(f"{what}: {short:.2f} ms against {long:.2f} ms, ratio {long / short:.2f}")


if __name__ == "__main__":
    main()
