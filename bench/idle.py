"""What a service costs while nobody plays: first empty, and then with open tables and streams."""

import asyncio
import time
from contextlib import ExitStack

import click

from bench.games import start_games
from bench.harness import fresh_service
from bench.metering import cpu_clocks
from service.cli.stack import Stack, http_session, local_url
from service.store.connection import connect

_SETTLE_SECONDS = 8
_DAY_SECONDS = 86_400


@click.command(help=__doc__)
@click.option("--seconds", type=click.IntRange(1, 600), default=60, help="For each of the two.")
@click.option("--tables", type=click.IntRange(1, 1000), default=50)
@click.option("--streams", type=click.IntRange(0, 1000), default=10)
def main(seconds: int, tables: int, streams: int) -> None:
    with fresh_service() as (stack, key), http_session() as session, ExitStack() as held:
        click.echo(f"Empty: {_costs(stack, seconds)}")
        games = asyncio.run(start_games(stack.settings.port, key, tables, 2, decision_seconds=None))
        session.headers["Authorization"] = f"Bearer {key}"
        for number in range(streams):
            url = f"{local_url(stack.settings)}{games[number % tables].path}/stream"
            held.enter_context(session.get(url, stream=True, timeout=10)).raise_for_status()
        click.echo(f"{tables} open tables and {streams} streams: {_costs(stack, seconds)}")


def _costs(stack: Stack, seconds: int) -> str:
    client = connect(stack.settings.require_redis_url())
    time.sleep(_SETTLE_SECONDS)
    clocks = cpu_clocks(stack)

    def readings() -> tuple[float, ...]:
        info, cpu = client.info(), sum(map(time.clock_gettime, clocks))
        return time.monotonic(), info["total_commands_processed"], info["aof_current_size"], cpu

    before = readings()
    time.sleep(seconds)
    took, commands, written, cpu = (b - a for a, b in zip(before, readings(), strict=True))
    return (
        f"{commands / took:.0f} commands a second, {written / took * _DAY_SECONDS / 1e6:.0f} MB "
        f"of AOF a day, {cpu / took:.1%} of a core"
    )


if __name__ == "__main__":
    main()
