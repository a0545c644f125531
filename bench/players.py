"""The cost of finding players and reading entries, among N players and among 100 times as many."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from random import Random

import click
from flask.testing import FlaskClient

from service import clock
from service.api.app import create_app
from service.auth.api_keys import create_key
from service.cli.private_redis import private_redis
from service.players.wallet_state import Change, Owner
from service.settings import Settings
from service.wiring import Service
from workers.projector import Projector

_SAMPLES = 50
# One player in so many has each of these words in their name. Twenty are called Needle.
_ONE_IN = {"Often": 2, "Sometimes": 20, "Seldom": 200}
_PATHS = (
    "/v1/players",
    *(f"/v1/players?q={it}" for it in ("p7", "needle", *_ONE_IN)),
    "/v1/players/p7",
    "/v1/wallets/entries?limit=200",
)


@click.command(help=__doc__)
@click.option("--players", type=click.IntRange(100), default=1000, help="N.")
def main(players: int) -> None:
    with ExitStack() as stack:
        clients = [stack.enter_context(_crowd(count)) for count in (players, 100 * players)]
        for path in _PATHS:
            _compare(path, clients)


@contextmanager
def _crowd(count: int) -> Iterator[FlaskClient]:
    """A service with a Redis of its own, where this many have a name and chips, and have played."""
    with tempfile.TemporaryDirectory() as folder:
        env = {"VINGTUN_DATA_DIR": folder, "VINGTUN_ACCESS_LOG": "off", "VINGTUN_RATE_LIMIT": "off"}
        # An fsync for each player would only make the setting up slow.
        env["VINGTUN_ACCEPT_DATA_LOSS"] = "on"
        with private_redis(Settings.from_env(env)) as (settings, _):
            service, luck = Service(settings), Random(1)
            service.client.config_set("appendonly", "no")
            service.store_check.require()
            for number in range(count):
                words = [word for word, one_in in _ONE_IN.items() if number % one_in == 0]
                name = " ".join([*words, *["Needle"] * (number < 20), f"N{number}"])
                owner, played_at = Owner("bench", f"p{number}"), clock.now() - luck.randrange(10**9)
                service.wallets.adjust(owner, Change("adjustment", luck.randrange(1, 9999), "r"))
                service.players.note_sighting(owner, played_at, True, name)
            Projector(service.client).step()
            key = create_key(service.apps, "bench", "operator", sandbox=False)
            client = create_app(service).test_client()
            client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {key}"
            yield client


def _compare(path: str, clients: list[FlaskClient]) -> None:
    """In this process, turn and turn about, so that both meet the same noise."""
    times: tuple[list[float], list[float]] = [], []
    for _ in range(_SAMPLES):
        for client, taken in zip(clients, times, strict=True):
            began = time.perf_counter()
            reply = client.get(path)
            taken.append((time.perf_counter() - began) * 1000)
            assert reply.status_code == 200, reply.text
    few, many = map(statistics.median, times)
    click.echo(f"{path}: {few:.1f} ms against {many:.1f} ms, ratio {many / few:.2f}")


if __name__ == "__main__":
    main()
