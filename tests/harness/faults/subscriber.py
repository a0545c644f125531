"""Following a table's stream or socket as a browser would, and keeping all that it sends."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

import msgspec
from websockets.asyncio.client import ClientConnection

from tests.harness.faults.client import BROKEN, RESEND_SECONDS, Client, request
from tests.harness.faults.evidence import Evidence, digest
from tests.harness.faults.sockets import LOST, open_socket, receive


class Subscriber:
    """It drops no repeat and looks for no gap. That is left to the check."""

    def __init__(self, client: Client, evidence: Evidence, path: str, watch_token: str) -> None:
        self._client, self._evidence = client, evidence
        self._path = f"{path}/stream?token={watch_token}"
        self._headers: dict[str, str] = {}
        self._streaming = self._ended = False
        self.seen: list[bytes] = []

    async def follow(self) -> None:
        while True:
            with self._client, suppress(*BROKEN):
                await self._connect()
            self._streaming = False
            if self._ended:
                return
            await asyncio.sleep(RESEND_SECONDS)
            self._evidence.reconnected += 1

    def cut(self) -> bool:
        """True if it was in mid-stream, and so must resume from an event's id."""
        return self._streaming and self._client.cut()

    async def _connect(self) -> None:
        status, body = await self._client.send(request(self._path, self._headers))
        if status == 200:
            async for message in _messages(body):
                self._take(message)
        else:
            await self._client.read(status, body)
            self._ended = status < 500

    def _take(self, message: dict[bytes, bytes]) -> None:
        if b"id" in message:
            self._streaming = True
            self._headers["Last-Event-ID"] = message[b"id"].decode()
            self.seen.append(digest(message[b"data"]))
        elif message.get(b"event") == b"end":
            self._streaming = False
            self._ended = not any(why in message[b"data"] for why in (b"shutdown", b"unavailable"))


class SocketSubscriber:
    """As a `Subscriber`, over a socket."""

    def __init__(self, port: int, evidence: Evidence, path: str, watch_token: str) -> None:
        self._port, self._evidence, self._path, self._token = port, evidence, path, watch_token
        self._after = "0"
        self._following: ClientConnection | None = None
        self.seen: list[bytes] = []

    async def follow(self) -> None:
        while True:
            with suppress(*LOST):
                async with await open_socket(
                    self._port, self._path, self._token, self._after
                ) as it:
                    if await self._ends_for_good(it):
                        return
            self._following = None
            await asyncio.sleep(RESEND_SECONDS)
            self._evidence.reconnected += 1

    def cut(self) -> bool:
        socket, self._following = self._following, None
        if socket:
            socket.transport.abort()
        return socket is not None

    async def _ends_for_good(self, socket: ClientConnection) -> bool:
        while (message := await receive(socket)).type == "update":
            self._following = socket
            self.seen += (digest(bytes(event)) for event in message.events)
            if message.events:
                self._after = "{seq}:{hash}".format_map(msgspec.json.decode(message.events[-1]))
        if message.type == "problem":
            return message.refusal(self._evidence).status < 500
        return message.reason not in ("shutdown", "unavailable")


async def _messages(body: AsyncIterator[bytes]) -> AsyncIterator[dict[bytes, bytes]]:
    rest = b""
    async for chunk in body:
        *whole, rest = (rest + chunk).split(b"\n\n")
        for text in whole:
            yield dict(line.partition(b": ")[::2] for line in text.split(b"\n"))
