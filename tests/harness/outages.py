"""What players meet when Redis pauses, the disk fills, files run out, or a client stalls.

Each case runs `vingtun up` on loopback, and meets it through its HTTP API.
"""

import asyncio
import json
import os
import re
import select
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle, islice, pairwise
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import click
import requests

from bench.games import Game, start_games
from bench.harness import Connection
from service.cli.stack import http_session
from service.rules.instants import to_millis
from service.server.open_files import allow_open_files
from service.store.connection import connect
from tests.support.commands import VINGTUN

_TABLES, _DECISION_SECONDS, _PAUSE_SECONDS = 60, 10, 5
_FULL_SECONDS = 20
_OPEN_FILES, _STREAMS, _BURST = 1024, 2200, 100
_STALL_SECONDS = 90
# Enough for a log that is larger than the kernel's buffers.
_LONG_GAME_MOVES = 6000
_ANSWERS: dict[str, dict[str, Any]] = {
    "cut": {"type": "cut"},
    "deal": {"type": "deal"},
    "stake": {"type": "stake", "amount": 10},
    "hand": {"type": "stand"},
}
# The disk is 8 MB of memory, which only these processes can see.
_ON_A_SMALL_DISK = 'mount -t tmpfs -o size=8m tmpfs "$VINGTUN_DATA_DIR" && exec "$@"'


class Up(NamedTuple):
    """A running `vingtun up`."""

    pid: int
    port: int
    key: str
    data: Path
    output: Path

    def call(self, path: str, credential: str = "", body: Any = None, once: str = "") -> Any:
        headers = {"Authorization": f"Bearer {credential or self.key}"}
        headers |= {"Idempotency-Key": once} if once else {}
        method, url = "GET" if body is None else "POST", f"http://127.0.0.1:{self.port}{path}"
        with http_session() as session:
            return session.request(method, url, json=body, headers=headers, timeout=10)

    def games(self, tables: int, seats: int, seconds: int | None = None) -> list[Game]:
        starting = start_games(self.port, self.key, tables, seats, decision_seconds=seconds)
        return asyncio.run(starting)

    def send(self, head: str, credential: str) -> socket.socket:
        client = socket.create_connection(("127.0.0.1", self.port), timeout=5)
        client.sendall(f"{head}\r\nHost: bench\r\nAuthorization: Bearer {credential}\r\n".encode())
        client.sendall(b"\r\n")
        return client


@contextmanager
def _up(wrapper: Sequence[str] = ()) -> Iterator[Up]:
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        data, output = Path(folder, "data"), Path(folder, "output")
        data.mkdir()
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        env = {"PATH": os.environ["PATH"], "VINGTUN_DATA_DIR": str(data), "PORT": str(port)}
        with output.open("w") as file:
            command = (*wrapper, VINGTUN, "up")
            process = subprocess.Popen(command, env=env, stdout=file, stderr=file)
        try:
            while not (key := re.search(r"KEY=(vk_\w+)", output.read_text())):
                if process.poll() is not None:
                    raise click.ClickException(f"It did not start: {output.read_text()}")
                time.sleep(0.1)
            yield Up(process.pid, port, key[1], data, output)
        finally:
            process.terminate()
            process.wait()


def pause() -> str:
    with _up() as up, ThreadPoolExecutor(_TABLES) as pool:
        redis = connect((up.data / "redis/url").read_text()).info()["process_id"]
        games = up.games(_TABLES, 2, _DECISION_SECONDS)
        end = time.time() + 2 * _DECISION_SECONDS + _PAUSE_SECONDS
        playing = [pool.submit(_play, up, game, Random(n), end) for n, game in enumerate(games)]
        time.sleep(_DECISION_SECONDS)
        os.kill(redis, signal.SIGSTOP)
        try:
            time.sleep(_PAUSE_SECONDS)
        finally:
            os.kill(redis, signal.SIGCONT)
        answers = [taken for each in playing for taken in each.result()[0]]
        defaults = sum(each.result()[1] for each in playing)
    return (
        f"Redis paused for {_PAUSE_SECONDS} s: {answers.count(False)} of {len(answers)} timely "
        f"answers refused, {defaults} seats timed out"
    )


def _play(up: Up, game: Game, luck: Random, end: float) -> tuple[list[bool], int]:
    """Whether each answer was taken, and how many prompts the clock answered."""
    taken: list[bool] = []
    while time.time() < end and (waiting := _insist(up, game.path).json()["waiting_on"]):
        turn = waiting[0]
        # The first answers put the tables out of step. The rest come late, but in time.
        to_spare = luck.uniform(0.3, 3 if taken else _DECISION_SECONDS)
        moment = to_millis(turn["deadline"]) / 1000 - to_spare
        time.sleep(max(moment - time.time(), 0))
        action = {"prompt_id": turn["prompt_id"], **_ANSWERS.get(turn["kind"], {"type": "pass"})}
        taken.append(_insist(up, f"{game.path}/actions", game.tokens[turn["seat"] - 1], action).ok)
    causes = [json.loads(it)["cause"] for it in _insist(up, f"{game.path}/log").iter_lines()]
    actions = [cause["action"] for cause in causes if cause]
    return taken, sum(len(it["prompt_ids"]) for it in actions if it["type"] == "time_out")


def _insist(up: Up, path: str, credential: str = "", body: Any = None) -> Any:
    """Retry as the integration guide says."""
    once = str(uuid.uuid4())
    for _ in range(30):
        with suppress(requests.RequestException):
            if (reply := up.call(path, credential, body, once)).status_code != 503:
                return reply
            time.sleep(int(reply.headers["Retry-After"]))
    raise click.ClickException(f"{path} was never answered.")


def disk() -> str:
    if subprocess.run("unshare -Urm true", shell=True, capture_output=True).returncode:
        return "A full disk: not run, since it needs Linux's `unshare -Urm`"
    with _up(("unshare", "-Urm", "sh", "-c", _ON_A_SMALL_DISK, "sh")) as up:
        filler = Path(f"/proc/{up.pid}/root{up.data}/filler")
        with suppress(OSError):
            filler.write_bytes(bytes(8 * 2**20))
        while up.call("/v1/tables", body={"game": "rotating_bank"}).ok:
            pass
        ready, end = [False], time.monotonic() + _FULL_SECONDS
        while time.monotonic() < end:
            ready.append(up.call("/readyz").ok)
            time.sleep(0.02)
        told, why = up.output.read_text(), up.call("/readyz").text
        filler.unlink()
        freed = time.monotonic()
        _insist(up, "/v1/tables", body={"game": "rotating_bank"}).raise_for_status()
        back = time.monotonic() - freed
    return (
        f"A disk full for {_FULL_SECONDS} s: Redis stopped {told.count('Redis stopped')} times, "
        f"/readyz turned ok {sum(now > then for then, now in pairwise(ready))} times, cause "
        f"named in the output: {'No space left' in told}, by /readyz: {'disk' in why}, "
        f"play back {back:.1f} s after room was made"
    )


def files() -> str:
    allow_open_files(_STREAMS + 500)
    limited = ("sh", "-c", f'ulimit -n {_OPEN_FILES} && exec "$@"', "sh")
    with _up(limited) as up, ExitStack() as streams, ThreadPoolExecutor(_BURST) as pool:
        seats = [(game.path, token) for game in up.games(10, 5) for token in game.tokens]
        statuses: Counter[str] = Counter()
        while statuses.total() < _STREAMS and not statuses["hung"]:
            burst = [
                streams.enter_context(up.send(f"GET {path}/stream HTTP/1.1", token))
                for path, token in islice(cycle(seats), _BURST)
            ]
            statuses.update(pool.map(_status, burst))
        began = time.monotonic()
        try:
            status = up.call(f"{seats[0][0]}/actions", body={"type": "close"}).status_code
        except requests.RequestException:
            status = "no answer"
        took = (time.monotonic() - began) * 1000
    return (
        f"{statuses.total():,} streams tried under `ulimit -n {_OPEN_FILES}`: {dict(statuses)}, "
        f"and then a command got {status} in {took:,.0f} ms"
    )


def _status(client: socket.socket) -> str:
    try:
        return client.recv(4096)[9:12].decode() or "dropped"
    except TimeoutError:
        return "hung"
    except OSError:
        return "dropped"


def stalls() -> str:
    with _up(("env", "VINGTUN_RATE_LIMIT=off")) as up, ThreadPoolExecutor() as pool:
        [game] = up.games(1, 5)
        asyncio.run(_play_long(up.port, game))
        head = "POST /v1/tables HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 999"
        clients = (up.send(head, up.key), up.send(f"GET {game.path}/log HTTP/1.1", up.key))
        body, download = pool.map(_held_for, clients)
    return f"A half-sent body was {body}; an unread download was {download}"


async def _play_long(port: int, game: Game) -> None:
    link = await Connection.open(port)
    for _ in range(_LONG_GAME_MOVES):
        await game.move(link)


def _held_for(client: socket.socket) -> str:
    """Send a byte each second, and read nothing. A socket that was closed answers with a reset."""
    began, watch = time.monotonic(), select.poll()
    watch.register(client, select.POLLHUP)
    with client:
        while not watch.poll(1000):
            if time.monotonic() - began > _STALL_SECONDS:
                return f"still held after {_STALL_SECONDS} s"
            with suppress(OSError):
                client.send(b" ")
    return f"dropped after {time.monotonic() - began:.0f} s"


_CASES = {case.__name__: case for case in (pause, disk, files, stalls)}


@click.command(help=__doc__)
@click.argument("cases", nargs=-1, type=click.Choice(list(_CASES)))
def main(cases: tuple[str, ...]) -> None:
    for name in cases or _CASES:
        click.echo(_CASES[name]())


if __name__ == "__main__":
    main()
