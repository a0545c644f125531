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
_PING, _PONG = 0x89, b"\x8a\x80\0\0\0\0"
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


class Socket(asyncio.Protocol):
    """A table's WebSocket, as lean as `Connection`, and for the same reason."""

    _transport: asyncio.WriteTransport

    def __init__(self) -> None:
        self._messages: asyncio.Queue[bytes] = asyncio.Queue()
        self._buffer, self._upgraded = b"", False

    @classmethod
    async def open(cls, port: int, path: str, token: str) -> "Socket":
        loop = asyncio.get_running_loop()
        transport, socket = await loop.create_connection(cls, "127.0.0.1", port)
        socket._transport = transport
        transport.write(
            f"GET {path}/socket HTTP/1.1\r\nHost: bench\r\nConnection: Upgrade\r\n"
            f"Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode()
        )
        socket.send({"type": "hello", "token": token})
        await socket.receive()
        return socket

    def send(self, message: dict[str, Any]) -> None:
        # A mask of zeros leaves the text as it is, and costs the server what any other would.
        data = msgspec.json.encode(message)
        size = bytes([128 + len(data)]) if len(data) < 126 else b"\xfe" + len(data).to_bytes(2)
        self._transport.write(b"\x81%s\0\0\0\0%s" % (size, data))

    async def receive(self) -> bytes:
        message = await self._messages.get()
        if not message.startswith(b'{"type":"update"'):
            raise RuntimeError(f"A socket was sent {message!r}")
        return message

    def data_received(self, data: bytes) -> None:
        data = self._buffer + data
        if not self._upgraded:
            self._upgraded, data = True, data.partition(b"\r\n\r\n")[2]
        while len(data) >= 2:
            start, size = (4, int.from_bytes(data[2:4])) if data[1] == 126 else (2, data[1])
            if len(data) < start + size:
                break
            if data[0] == _PING:
                self._transport.write(_PONG)
            else:
                self._messages.put_nowait(data[start : start + size])
            data = data[start + size :]
        self._buffer = data

    def connection_lost(self, exc: Exception | None) -> None:
        self._messages.put_nowait(b"nothing more")
