"""Following a table's stream as a browser would, and keeping all that it sends."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from tests.harness.faults.client import BROKEN, RESEND_SECONDS, Client, request
from tests.harness.faults.evidence import Evidence, digest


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


async def _messages(body: AsyncIterator[bytes]) -> AsyncIterator[dict[bytes, bytes]]:
    rest = b""
    async for chunk in body:
        *whole, rest = (rest + chunk).split(b"\n\n")
        for text in whole:
            yield dict(line.partition(b": ")[::2] for line in text.split(b"\n"))
