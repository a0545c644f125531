"""What archiving frees in Redis, and what it costs to read an archived table."""

import asyncio
import tempfile
import time
from collections import Counter
from pathlib import Path

import click

from bench.harness import fresh_service, play_tables
from service.api.app import create_app
from service.store.connection import Client
from service.wiring import Service

# These are trimmed or expire, whether or not a table is archived.
_PASSING = ("feed", "app_feed", "once")


@click.command(help=__doc__)
@click.option("--tables", type=click.IntRange(1, 1000), default=8)
@click.option("--rounds", type=click.IntRange(1, 100_000), default=100)
def main(tables: int, rounds: int) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        fresh_service(VINGTUN_RATE_LIMIT="off", VINGTUN_ARCHIVE_URL=folder) as (stack, key),
    ):
        games = asyncio.run(play_tables(stack.settings.port, key, tables, rounds))
        service, played = Service(stack.settings), sum(game.view.round for game in games)
        service.books.require_whole("bench")
        _report("Before", _bytes_by_kind(service.client), played)
        began = time.process_time()
        if not all(outcome.archived for outcome in service.archiver.run(0)):
            raise RuntimeError("A table was not archived.")
        rate = sum(game.view.seq for game in games) / (time.process_time() - began)
        _report("After", _bytes_by_kind(service.client), played)
        on_disk = sum(path.stat().st_size for path in Path(folder).iterdir())
        click.echo(f"Files: {on_disk / played:,.0f} bytes a round, {rate:,.0f} events a CPU-second")
        for tail in ("/events?limit=100", "/rounds/1", "?at=300"):
            _time_reads(Service(stack.settings), key, games[0].path, tail)


def _bytes_by_kind(client: Client) -> Counter[str]:
    found = Counter[str]()
    for key in client.scan_iter("vingtun:{[0-9a-f]*[0-9]}:*", count=1000):
        kind = key.decode().replace("books:", "").split(":")[2]
        if kind not in _PASSING:
            found[kind] += client.memory_usage(key, samples=0)
    return found


def _report(when: str, kinds: Counter[str], rounds: int) -> None:
    parts = ", ".join(f"{kind} {size / rounds:,.0f}" for kind, size in kinds.most_common())
    click.echo(f"{when}: {kinds.total() / rounds:,.0f} bytes of Redis a round ({parts})")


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
