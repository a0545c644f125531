"""One client's socket to a table: its hello, its acts, and the updates that it is sent.

One greenlet sends updates as the table changes, and another reads acts and answers them in order.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import copy_context
from typing import NamedTuple

import gevent
import msgspec
from websockets.frames import CloseCode

from service.api.callers import admit_caller, at_table
from service.api.moves import make_move
from service.api.problems import body_of, refusal_for, retry_after_of
from service.api.query_strings import read_cursor
from service.api.replies import as_json
from service.api.socket_messages import (
    MAX_READ_BYTES,
    SocketEnd,
    SocketProblem,
    SocketUpdate,
    load_act,
    load_message,
    parse_message,
)
from service.auth.credentials import Credential
from service.live.following import Batch, Following, Heartbeat
from service.log.commits import Head
from service.rules.refusals import Refusal
from service.server.connections import Connection
from service.server.websocket import WebSocket
from service.wiring import Service

log = logging.getLogger(__name__)

HELLO_SECONDS = 10.0
# A client that has been sent pings, and has said nothing for this long, is gone.
SILENCE_SECONDS = 40.0
# At a closed table, acts are awaited this long. A client that has reconnected sends again those
# that had no answer, and the end must not overtake them.
_LINGER_SECONDS = 1.0
_NO_HELLO = Refusal("bad_request", "No `hello` came in time. Send it as soon as the socket opens.")

_encode = msgspec.json.Encoder().encode


def serve_socket(service: Service, table_id: str, connection: Connection, received: bytes) -> None:
    """Serve one socket, from its handshake until it closes."""
    with suppress(OSError):
        connection.drop_if_slow()
        socket = WebSocket(connection, received, MAX_READ_BYTES)
        session = _Session(service, table_id, socket)
        with session.noting_bugs():
            if greeted := session.greet():
                connection.allow_silence()
                session.follow(*greeted)
            else:
                session.close_code = CloseCode.POLICY_VIOLATION
        socket.close(session.close_code)


class _Greeted(NamedTuple):
    who: Credential
    app: str
    cursor: Head


class _Session:
    _credential: str

    def __init__(self, service: Service, table_id: str, socket: WebSocket) -> None:
        self._service = service
        self._table_id = table_id
        self._socket = socket
        self._pinged_at: float | None = None
        self.close_code = CloseCode.NORMAL_CLOSURE

    @contextmanager
    def noting_bugs(self) -> Iterator[None]:
        """Make a bug close the socket with 1011. gunicorn would write an HTTP 500 into it."""
        try:
            yield
        except OSError:
            raise
        except Exception:
            self.close_code = CloseCode.INTERNAL_ERROR
            log.exception("Unhandled error in a socket of table %s", self._table_id)

    def greet(self) -> _Greeted | None:
        """Take the hello. None if the client was refused, or has gone."""
        try:
            with gevent.Timeout(HELLO_SECONDS, TimeoutError):
                message = self._socket.receive()
        except TimeoutError:
            self._refuse("socket_hello", time.perf_counter(), None, _NO_HELLO)
            return None
        if message is None:
            return None
        began = time.perf_counter()
        try:
            greeted = self._admit(message)
        except Exception as error:
            self._refuse("socket_hello", began, None, error)
            return None
        self._count("socket_hello", began, 200)
        return greeted

    def _admit(self, message: str | bytes) -> _Greeted:
        service, (_, parsed) = self._service, parse_message(message)
        hello = load_message("hello", parsed)
        self._credential = hello["token"].strip()
        who = self._caller()
        service.presence.note(who)
        loaded = service.reader.viewer(who, self._table_id).loaded
        after = read_cursor(hello["after"]) if hello.get("after") else loaded.head
        cursor = service.follower.locate(loaded, *after)
        service.hub.limits.check(who)
        return _Greeted(who, loaded.app, cursor)

    def _caller(self) -> Credential:
        service = self._service
        return at_table(service, admit_caller(service, self._credential), self._table_id)

    def follow(self, who: Credential, app: str, cursor: Head) -> None:
        service = self._service
        with service.follower.follow(who, self._table_id, cursor, views=True) as following:
            acting = gevent.Greenlet(self._answer_acts, following)
            # So that its log lines have the request's id.
            acting.gr_context = copy_context()
            acting.start()
            try:
                read = service.pacer.request(app, who)
                with closing(read), read.active():
                    service.pacer.never_refuse()
                    self._send_updates(following)
            finally:
                following.stop()
                # A move that has begun is not cut short.
                with following.own_move():
                    acting.kill()

    def _send_updates(self, following: Following) -> None:
        with closing(following.updates(_LINGER_SECONDS)) as updates:
            for update in updates:
                if self.close_code is CloseCode.INTERNAL_ERROR:
                    # An answer failed, and its events may be missing.
                    return
                if isinstance(update, Batch):
                    self._socket.send(_encode(SocketUpdate(as_json(update.lines), update.view)))
                elif isinstance(update, Heartbeat):
                    self._ping()
                elif self._socket.is_open:
                    self._socket.send(_encode(SocketEnd(update.reason)))

    def _ping(self) -> None:
        now = time.monotonic()
        if self._pinged_at is None or self._socket.heard_at >= self._pinged_at:
            self._pinged_at = now
        elif now - self._pinged_at > SILENCE_SECONDS:
            raise TimeoutError
        self._socket.ping()

    def _answer_acts(self, following: Following) -> None:
        try:
            with suppress(OSError), self.noting_bugs():
                while (message := self._socket.receive()) is not None:
                    with following.own_move():
                        if following.takes_moves:
                            self._answer(following, message)
                    # Updates would otherwise get no turn while the client has more acts waiting.
                    time.sleep(0)
        finally:
            following.stop()

    def _answer(self, following: Following, message: str | bytes) -> None:
        began = time.perf_counter()
        act_id, parsed = parse_message(message)
        try:
            who = self._caller()
            key, action = load_act(act_id, parsed)
            self._service.pacer.note_play()
            # As HTTP trims a header, so that a retry by POST has the same key.
            done = make_move(self._service, who, self._table_id, action, key.strip())
        except Exception as error:
            self._refuse("socket_act", began, act_id, error)
            return
        self._count("socket_act", began, 200)
        for lines, view in following.answer(done.loaded):
            update = SocketUpdate(as_json(lines), view, key if view else msgspec.UNSET)
            self._socket.send(_encode(update))

    def _refuse(self, operation: str, began: float, act_id: str | None, error: Exception) -> None:
        refusal = refusal_for(error, operation)
        problem, wait = body_of(refusal), retry_after_of(refusal)
        self._count(operation, began, problem.status)
        self._socket.send(_encode(SocketProblem(act_id, problem, wait or msgspec.UNSET)))

    def _count(self, operation: str, began: float, status: int) -> None:
        seconds = time.perf_counter() - began
        self._service.request_log.add(operation, status, seconds, self._table_id)
