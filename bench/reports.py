"""The cost of the daily report at N rounds and at 100 times as many, and of tallying them."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from random import Random
from unittest.mock import patch

import click
import msgspec
from flask.testing import FlaskClient

from service import clock
from service.api.app import create_app
from service.auth.api_keys import create_key
from service.books.models.daily import day_of
from service.bots.strategies import choose
from service.cli.private_redis import private_redis
from service.rules.actions import AnyAnswer, Cause
from service.settings import Settings
from service.store.events.streams import DAY_MILLIS
from service.tables.cache import Loaded
from service.tables.commands import Command
from service.tables.viewer import Viewer
from service.wiring import Service
from workers.projector import Projector

_SAMPLES = 100
_ROUNDS_A_TABLE = 3
_TABLE = {
    "game": "permanent_bank",
    "options": {
        "auto_cut": True,
        "next_round_seconds": 0,
        "decision_seconds": None,
        "starting_chips": 1000,
    },
}
_luck = Random(1)


@click.command(help=__doc__)
@click.option("--days", type=click.IntRange(1, 366), default=10, help="N is 3 rounds a day.")
def main(days: int) -> None:
    until = clock.now() // DAY_MILLIS * DAY_MILLIS
    times = range(until - days * DAY_MILLIS, until, DAY_MILLIS)
    with ExitStack() as stack:
        small, large = (stack.enter_context(_played(times, tables)) for tables in (1, 100))
        _project(small[0])
        click.echo(f"Projecting: {_project(large[0]):.2f} s of CPU")
        for span in sorted({1, days, 366}):
            period = f"since={day_of(until - span * DAY_MILLIS)}&until={day_of(until)}"
            _compare(f"{span} days", [small[1], large[1]], period)


@contextmanager
def _played(times: range, tables: int) -> Iterator[tuple[Service, FlaskClient]]:
    """A service with a Redis of its own, where this many tables were played at each time."""
    with tempfile.TemporaryDirectory() as folder:
        env = {"VINGTUN_DATA_DIR": folder, "VINGTUN_ACCESS_LOG": "off", "VINGTUN_RATE_LIMIT": "off"}
        # An fsync for each of these moves would only make the setting up slow.
        env["VINGTUN_ACCEPT_DATA_LOSS"] = "on"
        with private_redis(Settings.from_env(env)) as (settings, _):
            service = Service(settings)
            service.client.config_set("appendonly", "no")
            service.store_check.require()
            key = create_key(service.apps, "bench", "operator", sandbox=False)
            client = create_app(service).test_client()
            client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {key}"
            for at in times:
                with patch.object(clock, "now", lambda at=at: at):
                    for _table in range(tables):
                        _play(service, client)
            yield service, client


def _play(service: Service, client: FlaskClient) -> None:
    table_id = client.post("/v1/tables", json=_TABLE).get_json()["table"]["id"]
    client.post(f"/v1/tables/{table_id}/seats", json={})
    client.post(f"/v1/tables/{table_id}/actions", json={"type": "start"})
    while service.writer.execute(Command(table_id), _move).loaded.table.round <= _ROUNDS_A_TABLE:
        pass


def _move(command: Command, loaded: Loaded, now: int) -> Cause:
    seat = loaded.table.seats[1]
    choice = choose("basic", Viewer(loaded, seat).view(), _luck)
    return Cause("seat", seat.number, msgspec.convert(choice, AnyAnswer))


def _project(service: Service) -> float:
    projector, began = Projector(service.client), time.process_time()
    while projector.step() == 0:
        pass
    return time.process_time() - began


def _compare(what: str, clients: list[FlaskClient], period: str) -> None:
    """In this process, turn and turn about, so that both meet the same noise."""
    times: tuple[list[float], list[float]] = [], []
    rounds = {}
    for _ in range(_SAMPLES):
        for client, taken in zip(clients, times, strict=True):
            began = time.perf_counter()
            reply = client.get(f"/v1/reports/daily?{period}")
            taken.append((time.perf_counter() - began) * 1000)
            rounds[client] = sum(day["rounds"] for day in reply.get_json()["days"])
    (few, many), (short, long) = rounds.values(), map(statistics.median, times)
    click.echo(
        f"{what}: {short:.1f} ms at {few:,} rounds against {long:.1f} ms at {many:,}, "
        f"ratio {long / short:.2f}"
    )


if __name__ == "__main__":
    main()
