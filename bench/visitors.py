"""The cost of moves and reads at a table that has had 500 visitors, and at one with 10,000."""

import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from random import Random
from typing import Any

import click

from bench.memory import freed_by_deleting
from service.api.app import create_app
from service.auth.api_keys import create_key
from service.cli.private_redis import private_redis
from service.settings import Settings
from service.wiring import Service
from workers.projector import Projector

_SAMPLES = 60
_OPTIONS = {"auto_cut": True, "decision_seconds": None, "starting_chips": 0, "bank_sale": False}
_STORED = {"Log": "*:log:*", "Milestones": "*:milestones:*", "Absentees": "*:absentees:*"}
_luck = Random(1)


class Venue:
    """One table in a Redis of its own, played through the API in this process."""

    def __init__(self, settings: Settings) -> None:
        self.service = service = Service(settings)
        self._http, self._projector = create_app(service).test_client(), Projector(service.client)
        service.store_check.require()
        self._key = create_key(service.apps, "bench", "operator", sandbox=False)
        self._path = "/v1/tables"
        self.view = self.call("", {"game": "rotating_bank", "options": _OPTIONS})["table"]
        self._path += f"/{self.view['id']}"
        self._tokens: dict[int, str] = {}
        self.visitors = 0

    def call(self, tail: str, body: Any = None, token: str | None = None) -> Any:
        headers = {"Authorization": f"Bearer {token or self._key}"}
        method = "GET" if body is None else "POST"
        reply = self._http.open(self._path + tail, method=method, json=body, headers=headers)
        if reply.status_code >= 300:
            raise RuntimeError(reply.text)
        return reply.json

    def project(self) -> None:
        while self._projector.step() == 0:
            pass

    def seat(self) -> None:
        self.visitors += 1
        seated = self.call("/seats", {"player_id": f"visitor-{self.visitors:08}"})
        self._tokens[seated["seat"]] = seated["token"]

    def fill(self, visitors: int) -> None:
        """Six at a time sit with no chips, stake, and leave. Those who lose leave owing."""
        self.seat()
        while self.visitors < visitors - 6:
            for _ in range(6):
                self.seat()
            self._play_a_round()
            for seat in self.view["seats"]:
                if seat["seat"] != self.view["banker"]:
                    self.call("/actions", {"type": "leave"}, self._tokens[seat["seat"]])
        self.project()

    def _play_a_round(self) -> None:
        self.view = self.call("")
        if self.view["phase"] == "waiting":
            self.view = self.call("/actions", {"type": "start"})["table"]
        last = self.view["round"] + 1
        while self.view["round"] < last or self.view["phase"] != "between_rounds":
            turn = self.view["waiting_on"][0]
            kind = {"hand": "stand", "double": "pass"}.get(turn["kind"], turn["kind"])
            action = {"type": kind, "prompt_id": turn["prompt_id"]}
            stake = {"amount": 10} if kind == "stake" else {}
            self.view = self.call("/actions", action | stake, self._tokens[turn["seat"]])["table"]

    def move(self) -> None:
        """The smallest of commands, and the projector's step for it."""
        banker = next(it for it in self.view["seats"] if it["seat"] == self.view["banker"])
        self.call("/actions", {"type": "buy_in", "player_id": banker["player_id"], "amount": 1})
        self.project()

    def cold_view(self) -> None:
        self.service.cache.slot.cache_clear()
        self.call("")

    def bytes_written(self, act: Callable[["Venue"], object]) -> int:
        before = self.service.client.info("stats")["total_net_input_bytes"]
        act(self)
        return int(self.service.client.info("stats")["total_net_input_bytes"] - before)


_COSTS: dict[str, Callable[[Venue], object]] = {
    "A move, with its projection": Venue.move,
    "A view, not cached": Venue.cold_view,
    "?at= a random event": lambda it: it.call(f"?at={_luck.randint(1, it.view['seq'])}"),
    "One round": lambda it: it.call(f"/rounds/{_luck.randint(1, it.view['round'])}"),
    "A page of rounds": lambda it: it.call("/rounds?limit=20"),
    "The whole ledger": lambda it: it.call("/ledger"),
}


@click.command(help=__doc__)
@click.option("--visitors", type=click.IntRange(500, 10_000), default=10_000)
def main(visitors: int) -> None:
    with ExitStack() as stack:
        venues = [_venue(stack) for _ in range(2)]
        for venue, size in zip(venues, (500, visitors), strict=True):
            venue.fill(size)
        _show("Bytes sent to Redis for a move", [it.bytes_written(Venue.move) for it in venues])
        for name, act in _COSTS.items():
            times = [[_millis(act, it) for it in venues] for _ in range(_SAMPLES)]
            _show(f"{name}, ms", [statistics.median(each) for each in zip(*times, strict=True)])
        # Last, since it destroys the tables.
        for name, pattern in _STORED.items():
            _show(
                f"{name}, MB",
                [freed_by_deleting(it.service.client, pattern) / 1e6 for it in venues],
            )


def _venue(stack: ExitStack) -> Venue:
    folder = stack.enter_context(tempfile.TemporaryDirectory())
    env = {"VINGTUN_DATA_DIR": folder, "VINGTUN_ACCESS_LOG": "off", "VINGTUN_RATE_LIMIT": "off"}
    return Venue(stack.enter_context(private_redis(Settings.from_env(env)))[0])


def _millis(act: Callable[[Venue], object], venue: Venue) -> float:
    began = time.perf_counter()
    act(venue)
    return (time.perf_counter() - began) * 1000


def _show(name: str, figures: list[float]) -> None:
    few, many = figures
    click.echo(f"{name}: {few:,.2f} against {many:,.2f}, ratio {many / (few or 1):.1f}")


if __name__ == "__main__":
    main()
