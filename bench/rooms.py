"""A join against a move, the delay of a cash-out, and wallets' reads, at two sizes of app."""

import asyncio
import statistics
from collections import defaultdict
from functools import partial
from typing import Any

import click
import msgspec

from bench.games import Game, start_games
from bench.harness import CONNECTIONS, Connection, fresh_service, percentile
from bench.metering import Cost, Meter, share_out
from service.auth.api_keys import create_key
from service.auth.apps import App
from service.cli.stack import Stack
from service.players.wallet_state import Change, Owner
from service.rooms.directory import RoomWish
from service.rules.instants import to_millis
from service.wiring import Service

_FEW = 100
_JOINS = 100
_MOVES = 400
_READS = 400
_AT_ONCE = 20
_SEATS = "/v1/rooms/main/seats"
# Those who are seated stay, and no clock runs out meanwhile.
_OPTIONS = {"wallet": True, "max_seats": 5, "decision_seconds": 3600, "unseat_after_seconds": 3600}


@click.command(help=__doc__)
@click.option("--players", type=click.IntRange(_FEW, 100_000), default=100 * _FEW)
@click.option("--runs", type=click.IntRange(1, 20), default=5, help="Runs of each, alternating.")
def main(players: int, runs: int) -> None:
    with fresh_service() as (stack, key):
        asyncio.run(_run(stack, key, players, runs))


class Site:
    """An app with one room of `size` players, and one wallet of `size` entries."""

    def __init__(self, service: Service, name: str, size: int) -> None:
        self._service, self._app, self.size = service, name, size
        service.store_check.require()
        self.key = create_key(service.apps, name, "operator", sandbox=False)
        wish = RoomWish("permanent_bank", _OPTIONS, {}, bots=0, private=False)
        service.directory.put(App(name, False), "main", wish)
        self.visitors: dict[str, str] = {}
        self.seats: list[dict[str, Any]] = []
        self.left_at: dict[str, int] = {}

    async def fill(self, port: int) -> None:
        player_ids = [f"p{number}" for number in range(self.size)]
        for player_id in player_ids:
            self._pay(player_id)
        # Its first chips and its buy-in are entries too.
        for number in range(2, self.size):
            self._pay("p0", f"bonus:{number}")
        await share_out(
            await _connect(port, CONNECTIONS), (partial(self._seat, it) for it in player_ids)
        )

    async def admit_visitors(self, link: Connection) -> None:
        for player_id in (f"visitor{n}" for n in range(_JOINS)):
            reply = await link.post(f"/v1/players/{player_id}/token", self.key, {"name": "A guest"})
            self.visitors[player_id] = msgspec.json.decode(reply)["token"]
            self._pay(player_id)

    async def read(self, path: str, link: Connection) -> None:
        await link.get(path, self.key)

    async def join(self, token: str, link: Connection) -> None:
        self.seats.append(msgspec.json.decode(await link.post(_SEATS, token, {})))

    async def leave(self, link: Connection) -> None:
        seat = self.seats.pop()
        path = f"/v1/tables/{seat['table_id']}/actions"
        reply = msgspec.json.decode(await link.post(path, seat["token"], {"type": "leave"}))
        for event in reply["events"]:
            if event["type"] == "seat_left":
                self.left_at[event["data"]["player_id"]] = to_millis(event["at"])

    async def delays(self, link: Connection) -> list[float]:
        """From each visitor's `seat_left` to its credit. Reading entries brings none in."""
        delays: list[float] = []
        for player_id in self.visitors:
            reply = await link.get(f"/v1/players/{player_id}/wallet/entries", self.key)
            last = msgspec.json.decode(reply)["entries"][-1]
            if last["reason"] != "cash_out":
                raise RuntimeError(f"{player_id} was not credited.")
            delays.append(to_millis(last["at"]) - self.left_at.pop(player_id))
        return delays

    async def _seat(self, player_id: str, link: Connection) -> None:
        await link.post(_SEATS, self.key, {"player_id": player_id, "name": "A player"})

    def _pay(self, player_id: str, reference: str = "opening") -> None:
        self._service.wallets.adjust(
            Owner(self._app, player_id), Change("adjustment", 1000, reference)
        )


async def _run(stack: Stack, key: str, players: int, runs: int) -> None:
    service, port = Service(stack.settings), stack.settings.port
    sites = [Site(service, "small", _FEW), Site(service, "large", players)]
    for site in sites:
        await site.fill(port)
    games = await start_games(port, key, _AT_ONCE, seats=5, decision_seconds=3600)
    meter = Meter(stack, service)
    for path in ("/v1/players/p0/wallet", "/v1/leaderboard"):
        await _compare_reads(meter, await _connect(port, 1), sites, path, runs)
    for site in sites:
        await site.admit_visitors(await Connection.open(port))
    for at_once in (1, _AT_ONCE):
        await _compare_joins(meter, await _connect(port, at_once), sites, games, runs)


async def _connect(port: int, count: int) -> list[Connection]:
    return [await Connection.open(port) for _ in range(count)]


async def _compare_reads(
    meter: Meter, links: list[Connection], sites: list[Site], path: str, runs: int
) -> None:
    costs = defaultdict(list)
    for site in sites * runs:
        costs[site].append(await meter.measure(links, [partial(site.read, path)] * _READS))
    click.echo(f"GET {path}")
    for site in sites:
        _report(f"{site.size:,} players and entries", costs[site], against=costs[sites[0]])


async def _compare_joins(
    meter: Meter, links: list[Connection], sites: list[Site], games: list[Game], runs: int
) -> None:
    free, moves, joins, delays = list(games), [], defaultdict(list), []

    async def move(link: Connection) -> None:
        game = free.pop(0)
        await game.move(link)
        free.append(game)

    for _ in range(runs):
        moves.append(await meter.measure(links, [move] * _MOVES))
        for site in sites:
            arrivals = [partial(site.join, token) for token in site.visitors.values()]
            joins[site].append(await meter.measure(links, arrivals))
            await share_out(links, [site.leave] * _JOINS)
            meter.finish_work()
            delays += await site.delays(links[0])
    click.echo(f"{len(links)} at a time")
    _report("a move", moves, against=moves)
    for site in sites:
        _report(f"a join, to {site.size:,} players", joins[site], against=moves)
    click.echo(
        f"  from seat_left to its credit: median {statistics.median(delays):.0f} ms, "
        f"p99 {percentile(delays, 0.99):.0f} ms, longest {max(delays):.0f} ms"
    )


def _report(what: str, costs: list[Cost], against: list[Cost]) -> None:
    ratios = [ours.cpu / other.cpu for ours, other in zip(costs, against, strict=True)]
    latencies = [each for cost in costs for each in cost.latencies]
    click.echo(
        f"  {what}: {statistics.median(cost.cpu for cost in costs):.2f} ms of CPU, "
        f"ratio {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}); latency "
        f"median {statistics.median(latencies):.1f} ms, p99 {percentile(latencies, 0.99):.0f} ms"
    )


if __name__ == "__main__":
    main()
