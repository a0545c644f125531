"""Following a table in the background: by its socket, or else by its stream."""

import json
import logging
import threading
from collections.abc import Callable, Generator
from contextlib import closing, suppress

import httpx2
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from vingtun_client.connection import backoff, bearer, is_passing, retry_after
from vingtun_client.errors import VingtunError
from vingtun_client.proof.faults import Json
from vingtun_client.witness import Witness

_OPEN_SECONDS = 5
# A stream has a heartbeat at least every 15 seconds.
_SILENT_SECONDS = 40
_LOST = (OSError, WebSocketException, httpx2.HTTPError, json.JSONDecodeError)

# At DEBUG, websockets logs each message, and so the token and face-down cards.
_SOCKET_LOG = logging.getLogger("vingtun_client.socket")
_SOCKET_LOG.setLevel(logging.INFO)

_Updates = Generator[tuple[Json | None, list[Json]], None, None]


class Follower(threading.Thread):
    """Passes on each update, and reconnects after the witness's head for as long as it takes."""

    def __init__(
        self,
        witness: Witness,
        hear: Callable[[Json, list[Json], int], None],
        fail: Callable[[Exception], None],
    ) -> None:
        super().__init__(name=f"vingtun {witness.routes.table_id}", daemon=True)
        self._witness, self._routes, self._hear, self._fail = witness, witness.routes, hear, fail
        self.stopped = threading.Event()
        self._hang_up: Callable[[], None] = lambda: None
        self._attempt = self._asked_to_wait = 0

    def stop(self) -> None:
        """A socket closes now, and a stream at its next message."""
        self.stopped.set()
        self._hang_up()

    def run(self) -> None:
        is_first = True
        while not self.stopped.is_set():
            try:
                if not is_first:
                    # Whatever ended the connection, a plain request gives the reason.
                    at_least = self._witness.head.seq
                    self._hear(self._routes.view(), [], at_least)
                if not (self._routes.connection.has_socket and self._listen(self._socket)):
                    self._listen(self._stream)
            except Exception as error:
                if not is_outage(error):
                    self._fail(error)
            self.stopped.wait(self._asked_to_wait or backoff(self._attempt))
            self._attempt, self._asked_to_wait, is_first = self._attempt + 1, 0, False

    def _listen(self, source: Callable[[str], _Updates]) -> bool:
        """False if the source did not work at all."""
        if self.stopped.is_set():
            return True
        seq, digest = self._witness.head
        works = False
        with closing(source(f"{seq}:{digest}")) as updates:
            for view, events in updates:
                if self.stopped.is_set():
                    break
                # Each connection begins with an update, so only a second shows that it lasts.
                self._attempt, works = 0 if works else self._attempt, True
                if view:
                    self._hear(view, events, 0)
        return works or bool(self._asked_to_wait)

    def _socket(self, after: str) -> _Updates:
        routes = self._routes
        url = f"ws{routes.connection.url.removeprefix('http')}{routes.path}/socket"
        with (
            suppress(*_LOST),
            connect(url, open_timeout=_OPEN_SECONDS, close_timeout=1, logger=_SOCKET_LOG) as socket,
        ):
            self._hang_up = socket.close
            socket.send(json.dumps({"type": "hello", "token": routes.token, "after": after}))
            for message in map(json.loads, socket):
                if message["type"] != "update":
                    self._asked_to_wait = message.get("retry_after", 0)
                    return
                # The pages of a long catch-up have no view. Their events are fetched with the last.
                yield message["table"], message["events"]

    def _stream(self, after: str) -> _Updates:
        routes = self._routes
        events: list[Json] = []
        stream = routes.connection.http.sse(
            f"{routes.connection.url}{routes.path}/stream",
            params={"view": True, "after": after},
            headers=bearer(routes.token),
            timeout=_SILENT_SECONDS,
        )
        with suppress(*_LOST), stream as messages:
            if messages.response.status_code != 200:
                self._asked_to_wait = retry_after(messages.response)
                return
            for message in messages:
                if message.event == "message" and message.data:
                    events.append(json.loads(message.data))
                elif message.event == "view":
                    yield json.loads(message.data), events
                    events = []
                elif message.event == "heartbeat":
                    yield None, []


def is_outage(error: Exception) -> bool:
    if not isinstance(error, VingtunError):
        return False
    return error.code == "unreachable" or is_passing(error.status or 0, error.code)
