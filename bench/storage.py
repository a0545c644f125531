"""What a round, a guest and a player add to Redis's `used_memory`, and what archiving frees."""

import asyncio
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import msgspec

from bench.games import Game, play_tables
from bench.harness import Connection, fresh_service
from bench.memory import used_memory
from service import clock
from service.api.app import create_app
from service.auth.api_keys import create_public_key
from service.store.events.streams import DAY_MILLIS
from service.wiring import Service

_SEATS = 5
_WALLET_TABLE = {"game": "permanent_bank", "options": {"wallet": True, "decision_seconds": None}}
# Long enough for Redis to shrink its tables and idle buffers.
_SETTLE_SECONDS = 4


class Site:
    """An app on a running service, and the ways in which it takes up room."""

    def __init__(self, service: Service, key: str) -> None:
        self._service, self._key, self._port = service, key, service.settings.port
        self._public_key = create_public_key(service.apps, "bench", False, 1000, 1_000_000)
        self.games: list[Game] = []
        self.guests: list[str] = []
        self.archiving_seconds = 0.0

    async def play_rounds(self, tables: int, rounds: int) -> None:
        self.games = await play_tables(self._port, self._key, tables, rounds)

    async def make_guests(self, count: int) -> None:
        link = await Connection.open(self._port)
        post = partial(link.post, "/v1/guests", self._public_key, {"name": "A player"})
        self.guests = [msgspec.json.decode(await post())["player_id"] for _ in range(count)]

    async def seat_guests(self) -> None:
        """Each guest buys in at a full table, plays a round, and is cashed out."""
        link = await Connection.open(self._port)
        for first in range(0, len(self.guests), _SEATS):
            created = msgspec.json.decode(await link.post("/v1/tables", self._key, _WALLET_TABLE))
            game = Game(f"/v1/tables/{created['table']['id']}", [])
            for player_id in self.guests[first : first + _SEATS]:
                seat = {"player_id": player_id, "name": "A player", "buy_in": 100}
                seated = await link.post(f"{game.path}/seats", self._key, seat)
                game.tokens.append(msgspec.json.decode(seated)["token"])
            await self._play_one_round(game, link)

    async def _play_one_round(self, game: Game, link: Connection) -> None:
        await game.send(link, self._key, {"type": "start"})
        # A table that is closed before the deal does not play the round.
        while any(it.kind in ("cut", "stake") for it in game.view.waiting_on):
            await game.move(link)
        await game.send(link, self._key, {"type": "close"})
        while game.view.waiting_on:
            await game.move(link)

    def expire(self) -> None:
        """Do now what time would do to the idempotency records and the feeds."""
        client = self._service.client
        if records := client.keys("vingtun:*:once:*"):
            client.delete(*records)
        for feed in client.keys("vingtun:*:feed") + client.keys("vingtun:*:app_feed:*"):
            client.xtrim(feed, 1, approximate=False)

    def archive(self) -> None:
        began = time.process_time()
        if not all(outcome.archived for outcome in self._service.archiver.run(0)):
            raise RuntimeError("A table was not archived.")
        self.archiving_seconds = time.process_time() - began

    def measure(self, add: Callable[[], None]) -> list[int]:
        """The bytes that something adds: at first, once the passing keys go, and once archived."""
        start, added = self.settled(), []
        for step in (add, self.expire, self.archive):
            step()
            added.append(self.settled() - start)
        return added

    def settled(self) -> int:
        """The memory in use, once the workers have nothing left to do."""
        while self._service.follow_ups.count_until(clock.now() + DAY_MILLIS):
            time.sleep(1)
        time.sleep(_SETTLE_SECONDS)
        self._service.books.require_whole("bench")
        return used_memory(self._service.client)


@click.command(help=__doc__)
@click.option("--tables", type=click.IntRange(1, 1000), default=16)
@click.option("--rounds", type=click.IntRange(1, 100_000), default=100)
@click.option("--guests", type=click.IntRange(_SEATS, 100_000), default=3000)
def main(tables: int, rounds: int, guests: int) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        fresh_service(VINGTUN_RATE_LIMIT="off", VINGTUN_ARCHIVE_URL=folder) as (stack, key),
    ):
        site = Site(Service(stack.settings), key)
        _warm_up(site)
        earlier_files = _bytes_in(folder)
        added = site.measure(lambda: asyncio.run(site.play_rounds(tables, rounds)))
        played = sum(game.view.round for game in site.games)
        _report("A five-seat round", added, played)
        on_disk = (_bytes_in(folder) - earlier_files) / played
        rate = sum(game.view.seq for game in site.games) / site.archiving_seconds
        click.echo(f"Files: {on_disk:,.0f} bytes a round, {rate:,.0f} events a CPU-second")

        added = site.measure(lambda: asyncio.run(site.make_guests(guests)))
        _report("A guest who never plays", added, guests)
        more = site.measure(lambda: asyncio.run(site.seat_guests()))
        _report("A player after one sitting", [added[-1] + it for it in more], guests)
        more = site.measure(lambda: asyncio.run(site.seat_guests()))
        _report("Their next sitting", more, guests)
        # Last, since each of these opens connections of its own.
        for tail in ("/events?limit=100", "/rounds/1", "?at=100"):
            _time_reads(Service(stack.settings), key, site.games[0].path, tail)


def _warm_up(site: Site) -> None:
    """Let Redis take what it takes only once: scripts, statistics and each partition's keys."""
    asyncio.run(site.play_rounds(64, 2))
    asyncio.run(site.make_guests(200))
    asyncio.run(site.seat_guests())
    site.settled()
    site.expire()
    site.archive()


def _bytes_in(folder: str) -> int:
    return sum(path.stat().st_size for path in Path(folder).iterdir())


def _report(name: str, added: list[int], count: int) -> None:
    at_first, stays, archived = (it / count for it in added)
    click.echo(
        f"{name}: {at_first:,.0f} bytes, of which {at_first - stays:,.0f} expire and "
        f"{stays:,.0f} stay; {archived:,.0f} after archiving"
    )


def _time_reads(service: Service, key: str, path: str, tail: str) -> None:
    client, headers = create_app(service).test_client(), {"Authorization": f"Bearer {key}"}
    client.get(path, headers=headers)
    times = []
    for _ in range(2):
        began = time.process_time()
        status = client.get(path + tail, headers=headers).status_code
        times.append((time.process_time() - began) * 1000)
    click.echo(f"{tail}: {status}, {times[0]:.0f} ms of CPU at first, then {times[1]:.0f} ms")


if __name__ == "__main__":
    main()
