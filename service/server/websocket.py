"""A WebSocket on a web process's connection. The `websockets` library has the protocol."""

import logging
import socket
import threading
import time
from collections import deque
from collections.abc import Iterable

import gevent
from websockets.datastructures import Headers
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from service.rules.refusals import Refusal
from service.server.connections import Connection
from service.store.coordination.cohorts import end_step

# Small, so that a flood of tiny frames is taken in short turns.
_READ_BYTES = 4096
_CLOSING_SECONDS = 2.0
_HANDSHAKE = ("Upgrade", "Connection", "Sec-WebSocket-Accept")
# Below this level the library logs each connection, and each frame with any token in it.
_quiet = logging.getLogger(__name__)
_quiet.setLevel(logging.WARNING)


def handshake(method: str, headers: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """The headers of the 101 that accepts a request for a WebSocket."""
    request = Request("/", Headers(headers), method)
    answer = ServerProtocol(logger=_quiet).accept(request)
    if answer.status_code != 101:
        raise Refusal(
            "bad_request",
            "This path needs a WebSocket client, with version 13 of the protocol. A proxy must "
            "pass on its `Upgrade` and `Connection` headers.",
        )
    return [(name, answer.headers[name]) for name in _HANDSHAKE]


class WebSocket:
    """An open WebSocket. One greenlet may receive while others send.

    A method raises `OSError` if the connection is lost, or if the client does not keep up.
    """

    def __init__(self, connection: Connection, received: bytes, most_bytes: int) -> None:
        """`received` came with the handshake. A message of over `most_bytes` closes the socket."""
        self._connection = connection
        self._protocol = ServerProtocol(state=State.OPEN, max_size=most_bytes, logger=_quiet)
        self._sending = threading.Lock()
        self._messages: deque[str | bytes] = deque()
        self._fragments, self._is_text = bytearray(), True
        self._ended = False
        # When the client last sent anything, by the monotonic clock.
        self.heard_at = time.monotonic()
        self._take(received)

    @property
    def is_open(self) -> bool:
        return not self._ended

    def receive(self) -> str | bytes | None:
        """The next message, or None once the socket has closed."""
        while not (self._messages or self._ended):
            data = self._connection.recv(_READ_BYTES)
            self._ended |= not data
            self._take(data)
            if not self._messages:
                # A client that never pauses would otherwise have the process to itself.
                time.sleep(0)
        return self._messages.popleft() if self._messages else None

    def send(self, text: bytes) -> None:
        """Send a message, which is UTF-8 already."""
        end_step()
        if self._ended:
            raise ConnectionResetError
        self._protocol.send_text(text)
        self._flush()

    def ping(self) -> None:
        if not self._ended:
            self._protocol.send_ping(b"")
            self._flush()

    def close(self, code: CloseCode) -> None:
        """Close the socket. No other greenlet may be using it."""
        with gevent.Timeout(_CLOSING_SECONDS, ConnectionResetError):
            if not self._ended:
                self._protocol.send_close(code)
                self._flush()
            # Closing with the client's data unread would reset the connection, and the client
            # could then lose our last message.
            self._connection.shutdown(socket.SHUT_WR)
            while self._connection.recv(_READ_BYTES):
                time.sleep(0)

    def _take(self, data: bytes) -> None:
        self.heard_at, protocol = time.monotonic(), self._protocol
        protocol.receive_data(data)
        try:
            for frame in protocol.events_received():
                assert isinstance(frame, Frame)
                self._assemble(frame)
        except UnicodeDecodeError:
            protocol.fail(CloseCode.INVALID_DATA, "Text must be UTF-8.")
        self._ended |= protocol.eof_sent
        if protocol.writes:
            self._flush()

    def _assemble(self, frame: Frame) -> None:
        if frame.opcode in (Opcode.TEXT, Opcode.BINARY):
            self._is_text = frame.opcode is Opcode.TEXT
        elif frame.opcode is not Opcode.CONT:
            return
        self._fragments += frame.data
        if frame.fin:
            whole, self._fragments = self._fragments, bytearray()
            self._messages.append(whole.decode() if self._is_text else bytes(whole))

    def _flush(self) -> None:
        with self._sending:
            try:
                self._connection.sendall(b"".join(self._protocol.data_to_send()))
            except BaseException:
                # Half of a frame may have gone, so nothing more can be sent.
                self._ended = True
                raise
