"""All that the service says to Redis passes through here, so a fault can strike in mid-write."""

import asyncio
import re
import socket
import sys
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple, Self, cast

# The socket option that begins with the process id of the other end.
_PEER = (socket.SOL_SOCKET, socket.SO_PEERCRED) if sys.platform == "linux" else (0, 2)


class Caught:
    """A request that has gone on to Redis. Its reply is held back until the `with` block ends."""

    def __init__(self, line: "_Line", request: bytes) -> None:
        self._line, self.request, self.pid = line, request, line.pid
        self._held = b""
        self._stirred = asyncio.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._line.caught = None
        self._line.pass_back(self._held)

    def hold(self, data: bytes) -> None:
        self._held += data
        self._stirred.set()

    async def reply(self, whole: bytes = rb"\r\n") -> bytes:
        """What Redis has said, once that matches `whole` or the connection has ended."""
        while not (re.search(whole, self._held) or self._line.ended):
            self._stirred.clear()
            await self._stirred.wait()
        return self._held

    def cut(self) -> bool:
        """False if something else had ended the connection already."""
        was_open = not self._line.ended
        self._line.end()
        return was_open


class _Trap(NamedTuple):
    roles: Container[str]
    request: re.Pattern[bytes]
    sprung: asyncio.Future[Caught]


class Relay:
    def __init__(self, redis_socket: Path) -> None:
        self.redis_socket = redis_socket
        self._traps: list[_Trap] = []
        self._servers: list[asyncio.Server] = []

    async def listen(self, role: str) -> str:
        """A Redis URL for the processes of one role."""
        path = self.redis_socket.with_name(f"{role}.socket")
        serve = asyncio.get_running_loop().create_unix_server
        self._servers.append(await serve(lambda: _Line(self, role), path, backlog=1024))
        return f"unix://{path}"

    def close(self) -> None:
        for server in self._servers:
            server.close()

    def catch(self, roles: Container[str], request: bytes) -> asyncio.Future[Caught]:
        """The next request of these roles that matches the pattern."""
        trap = _Trap(roles, re.compile(request, re.DOTALL), asyncio.Future())
        self._traps.append(trap)
        trap.sprung.add_done_callback(lambda _: self._traps.remove(trap))
        return trap.sprung

    def spring(self, line: "_Line", data: bytes) -> None:
        for trap in self._traps:
            if line.role in trap.roles and not trap.sprung.done() and trap.request.search(data):
                line.caught = Caught(line, data)
                trap.sprung.set_result(line.caught)
                return


class _Line(asyncio.Protocol):
    """One connection from the service, and the one to Redis that goes with it."""

    def __init__(self, relay: Relay, role: str) -> None:
        self._relay, self.role = relay, role
        self._redis: asyncio.Transport | None = None
        self.caught: Caught | None = None
        self.ended = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._service = cast(asyncio.Transport, transport)
        peer = transport.get_extra_info("socket").getsockopt(*_PEER, 12)
        self.pid = int.from_bytes(peer[:4], sys.byteorder)
        self._service.pause_reading()
        self._dialling = asyncio.create_task(self._dial())

    async def _dial(self) -> None:
        connect = asyncio.get_running_loop().create_unix_connection
        try:
            self._redis, _ = await connect(lambda: _Replies(self), str(self._relay.redis_socket))
        except OSError:
            self.end()
        else:
            self._service.resume_reading()

    def data_received(self, data: bytes) -> None:
        assert self._redis
        self._redis.write(data)
        if not self.caught:
            self._relay.spring(self, data)

    def pass_back(self, data: bytes) -> None:
        if self.caught:
            self.caught.hold(data)
        elif not self.ended:
            self._service.write(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self.end()

    def end(self) -> None:
        self.ended = True
        self._service.close()
        if self._redis:
            self._redis.close()
        if self.caught:
            self.caught.hold(b"")


class _Replies(asyncio.Protocol):
    def __init__(self, line: _Line) -> None:
        self._line = line

    def data_received(self, data: bytes) -> None:
        self._line.pass_back(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._line.end()
