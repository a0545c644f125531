"""A lean HTTP client that does as the integration guide says: the same key until it is answered."""

import asyncio
import re
import uuid
from collections.abc import AsyncIterator, Callable
from typing import Any, NamedTuple, Self

import msgspec

from tests.harness.faults.evidence import Evidence

BROKEN = (OSError, asyncio.IncompleteReadError)
# Sooner than Retry-After asks, so that requests meet a service which is still recovering.
RESEND_SECONDS = 0.2
SILENCE_SECONDS = 40
_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


class Answer(NamedTuple):
    status: int
    body: bytes

    @property
    def ok(self) -> bool:
        return self.status < 300

    @property
    def code(self) -> str:
        found = None if self.ok else re.search(rb'"code":"(\w+)"', self.body)
        return found[1].decode() if found else ""

    def json(self) -> Any:
        return msgspec.json.decode(self.body)


def request(
    path: str, headers: dict[str, str], body: dict[str, Any] | None = None, method: str = "POST"
) -> bytes:
    data = b"" if body is None else msgspec.json.encode(body)
    if data:
        headers = {
            "Idempotency-Key": str(uuid.uuid4()),
            "Content-Type": "application/json",
            "Content-Length": str(len(data)),
            **headers,
        }
    fields = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    head = f"{method if data else 'GET'} {path} HTTP/1.1\r\nHost: faults\r\n{fields}\r\n"
    return head.encode() + data


def content_length(head: bytes) -> int | None:
    found = _LENGTH.search(head)
    return int(found[1]) if found else None


class Client:
    """One connection at a time, and one request at a time on it."""

    def __init__(self, port: int, evidence: Evidence) -> None:
        self._port, self._evidence = port, evidence
        self._writer: asyncio.StreamWriter | None = None
        self.awaiting_write = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cut()

    async def ask(
        self, path: str, credential: str, body: dict[str, Any] | None = None, method: str = "POST"
    ) -> Answer:
        """A GET if there is no body. Never gives up: whoever waits for this sets the limit."""
        answer = await self.ask_while(lambda: True, path, credential, body, method)
        assert answer
        return answer

    async def act(self, path: str, credential: str, action: dict[str, Any], seen: str) -> Answer:
        """An action at the table at `path`. A socket would resume after the cursor `seen`."""
        return await self.ask(f"{path}/actions", credential, action)

    async def ask_while(
        self,
        patient: Callable[[], bool],
        path: str,
        credential: str,
        body: dict[str, Any] | None,
        method: str = "POST",
    ) -> Answer | None:
        """None if a failure finds the caller no longer patient."""
        message = request(path, {"Authorization": f"Bearer {credential}"}, body, method)
        pause = 0.0
        while (answer := await self._attempt(message)) is None or answer.status >= 500:
            if not patient():
                return None
            self._evidence.resent += 1
            # The first resend goes at once, to race what is left of the request before it.
            await asyncio.sleep(pause)
            pause = RESEND_SECONDS
        return answer

    async def send(self, message: bytes) -> tuple[int, AsyncIterator[bytes]]:
        """The status, and the body as it comes."""
        if self._writer is None:
            self._reader, self._writer = await asyncio.open_connection("127.0.0.1", self._port)
        self._writer.write(message)
        async with asyncio.timeout(SILENCE_SECONDS):
            head = await self._reader.readuntil(b"\r\n\r\n")
        return int(head[9:12]), self._body(head)

    async def read(self, status: int, body: AsyncIterator[bytes]) -> Answer:
        answer = Answer(status, b"".join([part async for part in body]))
        self._evidence.answers[status, answer.code] += 1
        return answer

    def cut(self) -> bool:
        """False if there was no connection to cut."""
        writer, self._writer = self._writer, None
        if writer:
            writer.transport.abort()
        return writer is not None

    async def _attempt(self, message: bytes) -> Answer | None:
        self.awaiting_write = message.startswith(b"POST")
        try:
            return await self.read(*await self.send(message))
        except BROKEN:
            self.cut()
            return None
        finally:
            self.awaiting_write = False

    async def _body(self, head: bytes) -> AsyncIterator[bytes]:
        if b"chunked" not in head:
            yield await self._reader.readexactly(content_length(head) or 0)
            return
        while chunk := await self._chunk():
            yield chunk

    async def _chunk(self) -> bytes:
        async with asyncio.timeout(SILENCE_SECONDS):
            size = int(await self._reader.readuntil(b"\r\n"), 16)
            return (await self._reader.readexactly(size + 2))[:-2]
