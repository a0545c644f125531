"""Playing over WebSockets, as the guide to following tables says."""

import asyncio
import uuid
from typing import Any

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from tests.harness.faults.client import (
    RESEND_SECONDS,
    SILENCE_SECONDS,
    Answer,
    Client,
    request,
)
from tests.harness.faults.evidence import Evidence, read_event

LOST = (OSError, WebSocketException)


class Message(msgspec.Struct):
    type: str
    id: str | None = None
    events: list[msgspec.Raw] = []
    table: msgspec.Raw = msgspec.Raw(b"null")
    problem: msgspec.Raw = msgspec.Raw()
    reason: str = ""

    def refusal(self, evidence: Evidence) -> Answer:
        """A `problem` as the answer that a request would have had."""
        answer = Answer(msgspec.json.decode(self.problem)["status"], bytes(self.problem))
        evidence.answers[answer.status, answer.code] += 1
        return answer


_read_message = msgspec.json.Decoder(Message).decode


async def open_socket(port: int, path: str, token: str, after: str) -> ClientConnection:
    """A socket to the table at `path`, on which the hello has been sent."""
    url = f"ws://127.0.0.1:{port}{path}/socket"
    socket = await connect(url, proxy=None, max_queue=None, ping_interval=None)
    await send(socket, {"type": "hello", "token": token, "after": after})
    return socket


async def send(socket: ClientConnection, message: dict[str, Any]) -> None:
    await socket.send(msgspec.json.encode(message), text=True)


async def receive(socket: ClientConnection) -> Message:
    return _read_message(await socket.recv(decode=False))


class SocketClient(Client):
    """It acts over one socket for each credential, and resends by socket and by POST in turn."""

    def __init__(self, port: int, evidence: Evidence) -> None:
        super().__init__(port, evidence)
        self._sockets: dict[str, ClientConnection] = {}

    async def act(self, path: str, credential: str, action: dict[str, Any], seen: str) -> Answer:
        act = {"type": "act", "id": str(uuid.uuid4()), "action": action}
        headers = {"Authorization": f"Bearer {credential}", "Idempotency-Key": act["id"]}
        by_socket, pause = True, 0.0
        while True:
            if by_socket:
                answer = await self._attempt_by_socket(path, credential, act, seen)
            else:
                answer = await self._attempt(request(f"{path}/actions", headers, action))
            if answer and answer.status < 500:
                self._evidence.socket_moves += by_socket and answer.ok
                return answer
            by_socket = self._evidence.socket_resends.total() % 2 == 1
            self._evidence.socket_resends["by socket" if by_socket else "by POST"] += 1
            self._evidence.resent += 1
            await asyncio.sleep(pause)
            pause = RESEND_SECONDS

    def cut(self) -> bool:
        sockets, self._sockets = self._sockets, {}
        for socket in sockets.values():
            socket.transport.abort()
        return super().cut() or bool(sockets)

    async def _attempt_by_socket(
        self, path: str, credential: str, act: dict[str, Any], seen: str
    ) -> Answer | None:
        """None if the socket ended first."""
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                if credential not in self._sockets:
                    socket = await open_socket(self._port, path, credential, seen)
                    self._sockets[credential] = socket
                socket, self.awaiting_write = self._sockets[credential], True
                await send(socket, act)
                if answer := await self._answer(socket, act["id"], int(seen.partition(":")[0])):
                    return answer
        except LOST:
            pass
        finally:
            self.awaiting_write = False
        if ended := self._sockets.pop(credential, None):
            ended.transport.abort()
        return None

    async def _answer(self, socket: ClientConnection, act_id: str, seq: int) -> Answer | None:
        """As a POST's, but with every event after `seq`."""
        events: list[msgspec.Raw] = []
        while (message := await receive(socket)).type == "update":
            events += (event for event in message.events if read_event(event).seq > seq)
            if message.id == act_id:
                self._evidence.answers[200, ""] += 1
                return Answer(200, msgspec.json.encode({"events": events, "table": message.table}))
        refusal = message.refusal(self._evidence) if message.type == "problem" else None
        return refusal if message.id == act_id else None
