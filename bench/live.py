"""Delay from commit to delivery, and memory, with many subscribers on one web process."""

import asyncio
import gc
import re
import time

import click

from bench.games import Game, start_games
from bench.harness import Connection, fresh_service, kilobytes, percentile
from service.cli.stack import Stack
from service.rules.instants import to_millis
from service.server.open_files import allow_open_files

_AT = re.compile(rb'"at":"([^"]+)"')


class Subscriber(asyncio.Protocol):
    """Notes when each chunk came, and leaves the parsing until the run is over."""

    def __init__(self, request: bytes) -> None:
        self.request = request
        self.chunks: list[tuple[float, bytes]] = []
        self.answered = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.WriteTransport)
        transport.write(self.request)

    def data_received(self, data: bytes) -> None:
        self.chunks.append((time.time(), data))
        self.answered.set()

    def delays(self) -> list[float]:
        """From each event's `at`, which is taken before the append and its fsync."""
        stamps = ((came, at) for came, data in self.chunks for at in _AT.findall(data))
        return [came * 1000 - to_millis(at.decode()) for came, at in stamps]


@click.command(help=__doc__)
@click.option("--tables", type=click.IntRange(1, 2000), default=1000)
@click.option("--rate", type=click.IntRange(1, 2000), default=200, help="Events a second.")
@click.option("--seconds", type=click.IntRange(1, 120), default=30)
@click.option("--view", is_flag=True, help="Subscribe with view=true.")
def main(tables: int, rate: int, seconds: int, view: bool) -> None:
    allow_open_files(tables * 5 + 500)
    with fresh_service(VINGTUN_WEB_WORKERS="1") as (stack, key):
        asyncio.run(_measure(stack, key, tables, rate, seconds, view))


async def _measure(
    stack: Stack, key: str, tables: int, rate: int, seconds: int, view: bool
) -> None:
    port = stack.settings.port
    games = await start_games(port, key, tables, seats=5, decision_seconds=None)
    link = await Connection.open(port)
    # So that the tables are at all stages of a round.
    for number, game in enumerate(games):
        for _ in range(1 + number % 14):
            await game.move(link)
    before = kilobytes(stack)["API"]
    subscribers = [
        await _subscribe(port, game, token, view) for game in games for token in game.tokens
    ]
    # Our own collections would be counted as the server's delay.
    gc.disable()
    events = await _play(link, games, rate, seconds)
    await asyncio.sleep(1)
    each = (kilobytes(stack)["API"] - before) / len(subscribers)
    delays = [delay for subscriber in subscribers for delay in subscriber.delays()]
    click.echo(
        f"{len(subscribers):,} subscribers, {events / seconds:.0f} events/s, "
        f"{len(delays):,} of {events * 5:,} deliveries\n"
        f"p50 {percentile(delays, 0.5):.1f} ms   p99 {percentile(delays, 0.99):.1f} ms   "
        f"most {max(delays):.0f} ms   {each:.1f} KB each"
    )


async def _subscribe(port: int, game: Game, token: str, view: bool) -> Subscriber:
    target = f"{game.path}/stream?after={game.view.seq}&token={token}&view={view}"
    subscriber = Subscriber(f"GET {target} HTTP/1.1\r\nHost: bench\r\n\r\n".encode())
    await asyncio.get_running_loop().create_connection(lambda: subscriber, "127.0.0.1", port)
    await subscriber.answered.wait()
    return subscriber


async def _play(link: Connection, games: list[Game], rate: int, seconds: int) -> int:
    """Real moves at one table after another, paced by the events that they make."""
    start, events, moves = time.monotonic(), 0, 0
    while time.monotonic() < start + seconds:
        game = games[moves % len(games)]
        before = game.view.seq
        await game.move(link)
        events, moves = events + game.view.seq - before, moves + 1
        await asyncio.sleep(start + events / rate - time.monotonic())
    return events


if __name__ == "__main__":
    main()
