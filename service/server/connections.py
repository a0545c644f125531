"""A web process's connections, and how long each may keep the process waiting."""

import heapq
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

from gevent.pool import Pool

SLOW_READER_SECONDS = 10.0
_SEND_BUFFER_BYTES = 64 * 1024
_CROWDED_SHARE = 0.9
_FILE_BLOCK_BYTES = 64 * 1024
# The kernel wakes a sender only when much of its buffer is free, which takes a slow reader
# minutes. It takes more bytes long before that, so a sender tries again this often.
_RESEND_SECONDS = 1


class Timeouts(NamedTuple):
    """How many seconds a client may keep the process waiting."""

    # To begin a request on an idle connection.
    to_begin: float
    # For a request's head, and as long again for its body.
    to_send: float = 20
    # To take any of an answer.
    to_read: float = 60


# Shorter, so that slow clients make room for new connections.
_WHEN_CROWDED = Timeouts(to_begin=1, to_send=1, to_read=10)


class Connections:
    """The connections of one process. One sweep times them all, so a request needs no timer."""

    def __init__(self, most: int, timeouts: Timeouts) -> None:
        self.pool = Pool(most)
        self.timeouts = timeouts
        self.receiving: set[Connection] = set()
        self._comfortable = int(most * _CROWDED_SHARE)

    def crowded(self) -> bool:
        return len(self.pool) > self._comfortable

    def end_overdue(self) -> None:
        now = time.monotonic()
        for connection in self.receiving:
            if connection.overdue(now, self.timeouts):
                connection.stop_receiving()

    def make_room(self) -> None:
        """End those that have kept us waiting longest, until the process is not crowded."""
        if self.crowded():
            now, excess = time.monotonic(), len(self.pool) - self._comfortable
            slow = (it for it in self.receiving if it.overdue(now, _WHEN_CROWDED))
            for connection in heapq.nsmallest(excess, slow, key=lambda it: it.since):
                connection.stop_receiving()


class Connection:
    """A client's socket, as gunicorn uses it. Its timeout applies only to sending."""

    def __init__(self, client: Any, among: Connections) -> None:
        self._client = client
        self._among = among
        self._stopped = False
        self._may_be_silent = self._sending = False
        # Set with a 101. It serves the connection from then on, given what came after the request.
        self.upgrade: Callable[[bytes], None] | None = None
        # An answer's head, kept to be sent with its body. Empty until gunicorn writes it, and None
        # when no head is being held.
        self._head: bytes | None = None
        self.await_request()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._client, name)

    def await_request(self) -> None:
        self._begun, self.since = False, time.monotonic()
        self._timeout = self._among.timeouts.to_read

    def await_rest(self) -> None:
        self._begun, self.since = True, time.monotonic()

    def overdue(self, now: float, timeouts: Timeouts) -> bool:
        return now - self.since > (timeouts.to_send if self._begun else timeouts.to_begin)

    def allow_silence(self) -> None:
        """Set no limit on the wait for the client, who is now checked by pings."""
        self._may_be_silent = True

    def drop_if_slow(self) -> None:
        """Make a send fail when the reader falls behind.

        Only the kernel's buffer holds a reader's unsent messages. If it stays full, the send fails.
        """
        self._client.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        self._timeout = SLOW_READER_SECONDS

    def stop_receiving(self) -> None:
        """End the wait for the client. It can still be answered."""
        self._stopped = True
        with suppress(OSError):
            # A TLS socket's own method would drop its session too.
            socket.socket.shutdown(self._client, socket.SHUT_RD)

    def recv(self, size: int) -> bytes:
        if self._may_be_silent:
            return self._listen(size)
        self._client.settimeout(None)
        self._among.receiving.add(self)
        try:
            data: bytes = self._client.recv(size)
        except OSError:
            # gevent breaks off the wait on a socket that is shut down.
            if not self._stopped:
                raise
            data = b""
        finally:
            self._among.receiving.remove(self)
        if not self._begun:
            self.await_rest()
        elif self._stopped and not data:
            raise TimeoutError(f"It may take up to {self._among.timeouts.to_send:g} seconds.")
        return data

    def _listen(self, size: int) -> bytes:
        while True:
            # The socket has one timeout, and a send in another greenlet must keep it.
            if not self._sending:
                self._client.settimeout(None)
            try:
                data: bytes = self._client.recv(size)
            except TimeoutError as error:
                # One with no number is from that timeout.
                if error.errno:
                    raise
            else:
                return data

    def send(self, data: bytes | memoryview) -> int:
        self._client.settimeout(_RESEND_SECONDS)
        waited = 0
        while True:
            self._sending = True
            try:
                sent: int = self._client.send(data)
            except TimeoutError:
                waited += _RESEND_SECONDS
                pressed = waited >= _WHEN_CROWDED.to_read and self._among.crowded()
                if pressed or waited >= self._timeout:
                    raise
            else:
                return sent
            finally:
                self._sending = False

    def hold_head(self) -> None:
        """Send the next answer's head with its body. gunicorn would make two packets of them."""
        self._head = b""

    def flush(self) -> None:
        head, self._head = self._head, None
        if head:
            self.sendall(head)

    def sendall(self, data: bytes | memoryview) -> None:
        if self._head == b"":
            self._head = bytes(data)
            return
        if self._head:
            data, self._head = self._head + data, None
        while (sent := self.send(data)) < len(data):
            data = memoryview(data)[sent:]

    def sendfile(self, file: BinaryIO, offset: int, count: int) -> None:
        file.seek(offset)
        while block := file.read(min(count, _FILE_BLOCK_BYTES)):
            self.sendall(block)
            count -= len(block)
