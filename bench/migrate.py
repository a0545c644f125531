"""How long `vingtun migrate` takes. It needs the last release's commit in the git history.

That release plays a few tables. Their logs are copied under new ids until there are enough events,
and its projector makes the read models of them all.
"""

import asyncio
import resource
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import click

from bench.harness import play_tables
from service.books.reading import ReadModels
from service.books.segments import Segments
from service.cli.children import Child
from service.cli.private_redis import private_redis
from service.cli.stack import environment, is_ready
from service.log.envelope import GENESIS
from service.log.stored import packed
from service.migrations.logs import every_head
from service.settings import Settings
from service.store import keys
from service.store.archive.logs import Archive
from service.store.connection import Client, connect
from service.store.events.feeds import Feeds
from service.store.events.streams import Streams
from tests.support.releases import SECOND_RELEASE, Release, extract

_PLAYED_TABLES = 4


@click.command(help=__doc__)
@click.option("--events", type=click.IntRange(1, 20_000_000), default=1_000_000)
@click.option("--rounds", type=click.IntRange(1, 1000), default=25, help="At each table.")
def main(events: int, rounds: int) -> None:
    with _old_installation() as (release, settings):
        client, env = connect(settings.require_redis_url()), environment(settings)
        _play(release, settings, rounds)
        _copy_tables(client, events)
        _project(release, client, env)
        heads = dict(every_head(Feeds(client)))
        held = client.info("memory")["used_memory"]
        began, own, redis = time.monotonic(), _children_cpu(), _redis_cpu(client)
        subprocess.run((sys.executable, "-m", "service", "migrate"), env=env, check=True)
        click.echo(
            f"{sum(it.seq for it in heads.values()):,} events at {len(heads):,} tables: "
            f"{time.monotonic() - began:.1f} s, with {_children_cpu() - own:.1f} s of CPU in the "
            f"command and {_redis_cpu(client) - redis:.1f} s in Redis. Redis held "
            f"{held / 1e6:.0f} MB, and then {client.info('memory')['used_memory'] / 1e6:.0f} MB."
        )
        read_models = ReadModels(client, Segments(client, Archive(client, None)))
        if any(read_models.ledger(table_id).seq != it.seq for table_id, it in heads.items()):
            raise RuntimeError("A table was not folded to its end.")


@contextmanager
def _old_installation() -> Iterator[tuple[Release, Settings]]:
    with tempfile.TemporaryDirectory() as folder:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = str(probe.getsockname()[1])
        wanted = {"VINGTUN_DATA_DIR": folder, "PORT": port, "VINGTUN_RATE_LIMIT": "off"}
        with private_redis(Settings.from_env(wanted)) as (settings, _):
            yield extract(SECOND_RELEASE, Path(folder, "code")), settings


def _play(release: Release, settings: Settings, rounds: int) -> None:
    env = environment(settings)
    subprocess.check_output(release.vingtun("migrate", "--yes"), env=env)
    key = subprocess.check_output(release.vingtun("keys", "create", "--app", "bench"), env=env)
    web = Child("API", release.web(settings.address), env)
    try:
        web.wait_until(lambda: is_ready(settings), "its own message is above")
        asyncio.run(play_tables(settings.port, key.decode().strip(), _PLAYED_TABLES, rounds))
    finally:
        web.stop()


def _copy_tables(client: Client, events: int) -> None:
    """An event's hash covers its table's id, so each copy is chained again."""
    heads, streams = dict(every_head(Feeds(client))), Streams(client)
    played = [
        (list(streams.commits(it, 0, head.seq)), client.hgetall(keys.metadata(it)))
        for it, head in heads.items()
    ]
    stored = sum(head.seq for head in heads.values())
    for partition, (commits, metadata) in zip(cycle(keys.PARTITIONS), cycle(played)):
        if stored >= events:
            return
        table_id, prev = keys.new_table_id(partition), GENESIS
        pipe = client.pipeline(transaction=False)
        for commit in commits:
            commit.prev = prev
            prev = commit.hash = commit.lines(table_id)[-1].hash
            pipe.xadd(keys.stream(table_id), {"c": packed(commit)}, commit.head.seq)
        pipe.hset(keys.metadata(table_id), mapping=metadata)
        pipe.hset(keys.heads(partition), table_id, str(commit.head))
        pipe.xadd(keys.feed(partition), {"t": table_id, "a": "bench"}).execute()
        stored += commit.head.seq


def _project(release: Release, client: Client, env: Mapping[str, str]) -> None:
    """Run the release's projector until both of its checkpoints are at the end of each feed."""
    wanted = {
        keys.all_of(partition, kind) + "checkpoint": end.encode()
        for partition, end in enumerate(Feeds(client).ends())
        for kind in ("read1", "read2")
        if client.exists(keys.feed(partition))
    }
    projector = Child("projector", release.worker("projector"), env)
    try:
        projector.wait_until(
            lambda: client.mget(list(wanted)) == list(wanted.values()), "its own message is above"
        )
    finally:
        projector.stop()


def _children_cpu() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def _redis_cpu(client: Client) -> float:
    """With that of its children, which rewrite its file."""
    used = client.info("cpu")
    return float(
        sum(
            used[f"used_cpu_{kind}{whose}"]
            for kind in ("sys", "user")
            for whose in ("", "_children")
        )
    )


if __name__ == "__main__":
    main()
