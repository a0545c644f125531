"""Moves and webhooks of one app, while another's long table is read, or audited."""

import asyncio
import os
import re
import time
from collections.abc import Awaitable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import click
import msgspec

from bench.games import Game, start_games
from bench.harness import Connection, fresh_service, percentile
from bench.readers.crowd import Read, Tally, read_for, seconds_for
from service.auth.api_keys import create_key
from service.auth.apps import Apps
from service.rules.instants import to_millis
from service.store.connection import connect

_TABLES = 20
_MOVE_EVERY_SECONDS = 0.1
_LOADS = (
    *(("downloads", readers) for readers in (1, 10, 50, 100, 500)),
    *(("streams from 0", readers) for readers in (100, 1000)),
    *(("statements", readers) for readers in (20, 200)),
)


@click.command(help=__doc__)
@click.option("--events", type=click.IntRange(1000, 1_000_000), default=200_000)
@click.option("--seconds", type=click.IntRange(1, 60), default=10, help="Length of each load.")
@click.option("--most-readers", type=click.IntRange(1), default=1000, help="Skip larger crowds.")
def main(events: int, seconds: int, most_readers: int) -> None:
    os.environ["VINGTUN_WEBHOOK_ALLOW_PRIVATE"] = "on"
    with fresh_service() as (stack, key):
        client, port = connect(stack.settings.require_redis_url()), stack.settings.port
        readers_key = create_key(Apps(client), "readers", "operator", sandbox=False)
        reads = asyncio.run(_long_table(port, readers_key, events))
        asyncio.run(_compare(port, key, readers_key, reads, seconds, most_readers))


async def _long_table(port: int, key: str, events: int) -> dict[str, Read]:
    """Play a table up to so many events, and return the requests that read it."""
    link = await Connection.open(port)
    [game] = await start_games(port, key, 1, seats=5, decision_seconds=None)
    view = msgspec.json.decode(await link.get(game.path, key))
    players = [seat["player_id"] for seat in view["seats"]]
    while game.view.seq < events:
        for _ in range(min(1000, events // 10)):
            await game.move(link)
        # New tokens, so that no seat reaches its rate limit.
        for index, player in enumerate(players):
            reply = await link.post(f"{game.path}/players/{player}/token", key, {})
            game.tokens[index] = msgspec.json.decode(reply)["token"]
    watch = msgspec.json.decode(await link.get(f"{game.path}/watch_token", key))["watch_token"]
    return {
        "downloads": Read(f"{game.path}/log", watch),
        "streams from 0": Read(f"{game.path}/stream?after=0", watch),
        "statements": Read(f"/v1/players/{players[0]}/statement", key),
        "another caller": Read(f"{game.path}/events?limit=1000", game.tokens[0]),
    }


async def _compare(
    port: int, key: str, theirs: str, reads: dict[str, Read], seconds: int, most_readers: int
) -> None:
    games = await start_games(port, key, _TABLES, seats=5, decision_seconds=None)
    seats = [(game, await Connection.open(port)) for game in games]
    alone = [await seconds_for(port, reads["downloads"]) for _ in range(3)]
    click.echo(f"A lone download: {min(alone):.2f} s")
    loop = asyncio.get_running_loop()
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        # Linux shares the cores between sessions, so in its own the crowd cannot slow our players.
        await loop.run_in_executor(pool, os.setsid)
        for kind, readers in (load for load in _LOADS if load[1] <= most_readers):
            quiet = await _play(seats, asyncio.sleep(seconds / 2))
            crowd = loop.run_in_executor(pool, read_for, port, reads[kind], readers, seconds)
            loaded, other = await asyncio.gather(
                _play(seats, crowd), _later(seconds / 2, port, reads["another caller"])
            )
            _report(f"{readers} {kind}", quiet, loaded, await crowd, other)
    await _webhooks(port, key, theirs, seats, seconds)


async def _later(seconds: float, port: int, read: Read) -> float:
    await asyncio.sleep(seconds)
    return await seconds_for(port, read)


async def _play(seats: list[tuple[Game, Connection]], during: Awaitable[Any]) -> list[float]:
    """Move at each table on a timetable; give every latency, in milliseconds."""
    until, latencies = asyncio.ensure_future(during), []

    async def play(index: int, game: Game, link: Connection) -> None:
        await asyncio.sleep(index * _MOVE_EVERY_SECONDS / len(seats))
        while not until.done():
            began = time.perf_counter()
            await game.move(link)
            latencies.append((time.perf_counter() - began) * 1000)
            await asyncio.sleep(began + _MOVE_EVERY_SECONDS - time.perf_counter())

    await asyncio.gather(*(play(index, *seat) for index, seat in enumerate(seats)))
    return latencies


def _report(name: str, quiet: list[float], loaded: list[float], tally: Tally, other: float) -> None:
    ratio = percentile(loaded, 0.99) / percentile(quiet, 0.99)
    click.echo(
        f"{name:20} {_spread(quiet)} quiet, {_spread(loaded)} loaded, ratio {ratio:.1f}; "
        f"{tally.megabytes:.0f} MB, {dict(tally.statuses)}; another's page {other * 1000:.0f} ms"
    )


def _spread(millis: list[float]) -> str:
    return f"{percentile(millis, 0.5):.0f} / {percentile(millis, 0.99):.0f} ms"


async def _webhooks(
    port: int, key: str, theirs: str, seats: list[tuple[Game, Connection]], seconds: int
) -> None:
    delays: list[float] = []

    async def receive(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.findall(rb"Content-Length: (\d+)", head)[0]))
        delays.append(time.time() * 1000 - to_millis(msgspec.json.decode(body)["at"]))
        writer.write(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n")
        writer.close()

    link = await Connection.open(port)
    async with await asyncio.start_server(receive, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        await link.post("/v1/webhooks", key, {"url": url})
        for name in ("quiet", "during another app's audit"):
            began = time.perf_counter()
            await _play(
                seats[:1], asyncio.sleep(seconds) if name == "quiet" else _audit(link, theirs)
            )
            taken = time.perf_counter() - began
            await asyncio.sleep(2)
            click.echo(f"Webhooks {name}, {taken:.0f} s: {_spread(delays)}, most {max(delays):.0f}")
            delays.clear()


async def _audit(link: Connection, key: str) -> None:
    audit = msgspec.json.decode(await link.post("/v1/audits", key, {}))
    while audit["status"] != "finished":
        await asyncio.sleep(0.2)
        audit = msgspec.json.decode(await link.get(f"/v1/audits/{audit['id']}", key))


if __name__ == "__main__":
    main()
