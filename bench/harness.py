"""What the benchmarks share: a service of their own on loopback, and a lean HTTP client."""

import asyncio
import subprocess
import tempfile
import time
import uuid
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import msgspec

from service.auth.api_keys import create_key
from service.auth.apps import Apps
from service.cli.stack import Stack, running_stack
from service.settings import Settings
from service.store.connection import connect
from service.wiring import Service

CONNECTIONS = 64
Request = Callable[[], Awaitable[object]]


@contextmanager
def fresh_service(**env: str) -> Iterator[tuple[Stack, str]]:
    """Everything that `vingtun up` runs, with `appendfsync always`, and an operator key."""
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings.from_env(
            {"VINGTUN_DATA_DIR": folder, "VINGTUN_ACCESS_LOG": "off", **env}
        )
        with running_stack(replace(settings, port=0)) as stack:
            apps = Apps(connect(stack.settings.require_redis_url()))
            yield stack, create_key(apps, "bench", "operator", sandbox=False)


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[int(share * (len(values) - 1))]


def kilobytes(stack: Stack) -> dict[str, int]:
    """The resident memory of each process. The API's is that of its largest worker."""
    listing = subprocess.check_output(("ps", "-A", "-o", "pid=,ppid=,rss="), text=True)
    rows = [list(map(int, line.split())) for line in listing.splitlines()]
    return {
        child.name: max(size for *family, size in rows if child.pid in family)
        for child in stack.children
    }


async def load(requests: list[Request], seconds: int) -> list[float]:
    """Repeat each request, one at a time on its own connection; give every latency."""
    latencies, end = [], time.perf_counter() + seconds

    async def repeat(request: Request) -> None:
        while (began := time.perf_counter()) < end:
            await request()
            latencies.append(time.perf_counter() - began)

    await asyncio.gather(*map(repeat, requests))
    return latencies


async def worst_lag(service: Service, seconds: int) -> float:
    """The projector's, looked at four times a second."""
    lags, end = [], time.monotonic() + seconds
    while time.monotonic() < end:
        lags.append(await asyncio.to_thread(service.monitor.projector_lag))
        await asyncio.sleep(0.25)
    return max(lags)


class Connection:
    """One keep-alive connection. A real client library would cost more than the server does."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer

    @classmethod
    async def open(cls, port: int) -> "Connection":
        return cls(*await asyncio.open_connection("127.0.0.1", port))

    async def get(self, path: str, credential: str) -> bytes:
        self.writer.write(
            f"GET {path} HTTP/1.1\r\nHost: bench\r\n"
            f"Authorization: Bearer {credential}\r\n\r\n".encode()
        )
        return await self._reply(path)

    async def post(self, path: str, credential: str, body: Any) -> bytes:
        data = msgspec.json.encode(body)
        self.writer.write(
            f"POST {path} HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer {credential}\r\n"
            f"Idempotency-Key: {uuid.uuid4()}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(data)}\r\n\r\n".encode()
            + data
        )
        return await self._reply(path)

    async def _reply(self, path: str) -> bytes:
        head = await self.reader.readuntil(b"\r\n\r\n")
        length = int(head.partition(b"Content-Length: ")[2].partition(b"\r")[0])
        reply = await self.reader.readexactly(length)
        if head[9:10] != b"2":
            raise RuntimeError(f"{path}: {reply!r}")
        return reply


class _Waiting(msgspec.Struct):
    seat: int
    prompt_id: int
    kind: str


class _Hand(msgspec.Struct):
    cards: list[str | None]
    total: int | None


class _Seat(msgspec.Struct):
    hands: list[_Hand]


class _View(msgspec.Struct):
    seq: int
    round: int
    seats: list[_Seat]
    waiting_on: list[_Waiting]


class _Result(msgspec.Struct):
    table: _View


_read_result = msgspec.json.Decoder(_Result).decode


class Game:
    """One table, played move by move from the answers alone."""

    view: _View

    def __init__(self, path: str, tokens: list[str]) -> None:
        self.path, self.tokens = path, tokens

    async def send(self, link: Connection, credential: str, action: dict[str, Any]) -> None:
        self.view = _read_result(await link.post(f"{self.path}/actions", credential, action)).table

    async def move(self, link: Connection) -> None:
        turn = self.view.waiting_on[0]
        action = {"prompt_id": turn.prompt_id, **self._choose(turn)}
        await self.send(link, self.tokens[turn.seat - 1], action)

    def _choose(self, turn: _Waiting) -> dict[str, Any]:
        match turn.kind:
            case "cut":
                return {"type": "cut", "entropy": uuid.uuid4().hex}
            case "stake":
                return {"type": "stake", "amount": 10}
            case "hand":
                hand = self.view.seats[turn.seat - 1].hands[0]
                # The last answer went to another seat, so only the face-up card may be known.
                guess = len(hand.cards) == 2 and str(hand.cards[1])[0] in "2345678"
                low = hand.total < 17 if hand.total else guess
                return {"type": "hit" if low else "stand"}
        return {"type": "deal" if turn.kind == "deal" else "pass"}


async def start_games(port: int, key: str, tables: int, seats: int, **options: Any) -> list[Game]:
    """All are seated before any is started, so that their clocks run together."""
    link = await Connection.open(port)
    games = []
    for _ in range(tables):
        body = {"game": "rotating_bank", "options": options}
        table = msgspec.json.decode(await link.post("/v1/tables", key, body))["table"]
        path = f"/v1/tables/{table['id']}"
        seated = [await link.post(f"{path}/seats", key, {"name": "A player"}) for _ in range(seats)]
        games.append(Game(path, [msgspec.json.decode(each)["token"] for each in seated]))
    for game in games:
        await game.send(link, key, {"type": "start"})
    return games


async def play_tables(port: int, key: str, tables: int, rounds: int) -> list[Game]:
    """Play five-seat tables for some rounds, and close them."""

    async def play(game: Game) -> None:
        link = await Connection.open(port)
        while game.view.round < rounds:
            await game.move(link)
        await game.send(link, key, {"type": "close"})
        while game.view.waiting_on:
            await game.move(link)

    games = await start_games(port, key, tables, seats=5, decision_seconds=None)
    await asyncio.gather(*map(play, games))
    return games
