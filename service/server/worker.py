"""gunicorn's gevent worker, changed to stop without dropping a request, to keep room for new
connections, and to refuse bad HTTP as the API would."""

import gc
import time
from contextlib import nullcontext, suppress
from functools import partial
from types import SimpleNamespace
from typing import Any

import gevent
from gevent.pool import Pool
from gevent.server import StreamServer
from gunicorn.http.errors import ParseException
from gunicorn.sock import ssl_context
from gunicorn.workers.ggevent import GeventWorker

from service.server.connections import Connection, Connections, Timeouts

_TICK_SECONDS = 0.1
_SWEEP_SECONDS = 1
# Long enough for another process to wake, and take a connection first.
_ACCEPT_DELAY_SECONDS = 0.01
_UNREAD_BLOCK_BYTES = 64 * 1024
# In place of gunicorn's `timeout_ctx`, which would start a timer for each request.
_NO_TIMER = nullcontext()
# How long idle connections stay open at shutdown. Closing one would lose a request that the client
# has just sent, so a request in this time is answered, with `Connection: close`.
_LINGER_SECONDS = 3
# The master kills us at `graceful_timeout`, and the last counts have to be reported before that.
_EXIT_SECONDS = 2


class WebWorker(GeventWorker):  # type: ignore[misc]
    """The gunicorn worker that runs each web process."""

    alive: bool
    _told_to_stop = False
    _in_flight = 0

    def run(self) -> None:
        # Garbage collection stalls every stream. At this threshold a young collection is short, and
        # requests in flight do not trigger one. A full collection is slow, so it is made rare.
        gc.freeze()
        gc.set_threshold(5_000, 2, 120)
        # gunicorn looks up a dozen settings for each request, each through two Python calls.
        self.cfg.__dict__.update({name: it.get() for name, it in self.cfg.settings.items()})
        self._connections = Connections(self.worker_connections, self.timeouts())
        hub, connections = self.wsgi.extensions.get("hub"), self._connections.pool
        if hub:
            hub.limits.set_capacity(self.worker_connections)
        servers = [self._serve(listener, connections) for listener in self.sockets]
        gevent.spawn(self._sweep)
        while self.alive and not self._told_to_stop:
            if hub and hub.limits.full() and self.cfg.workers > 1:
                _accept_leftovers(servers, connections)
            else:
                for server in servers:
                    server.start_accepting()
                gevent.sleep(_TICK_SECONDS)
            self.notify()
            self._connections.make_room()
        for server in servers:
            _accept_queued(server, connections)
            # The kernel resets the connections that are still in a port's queue when it closes.
            server.close()
        # gunicorn now answers with `Connection: close`. Any sooner, and clients would connect again
        # just as the port closes.
        self.alive = False
        if hub:
            hub.close()
        self._drain(connections)

    def timeouts(self) -> Timeouts:
        return Timeouts(to_begin=self.cfg.keepalive or _LINGER_SECONDS)

    def timeout_ctx(self) -> nullcontext[None]:
        return _NO_TIMER

    def handle_exit(self, sig: int, frame: Any) -> None:
        self._told_to_stop = True

    def handle(self, listener: Any, client: Any, addr: Any) -> None:
        super().handle(listener, Connection(client, self._connections), addr)

    def handle_request(self, listener_name: Any, req: Any, client: Connection, addr: Any) -> None:
        client.await_rest()
        if self._connections.crowded():
            req.force_close()
        self._in_flight += 1
        client.hold_head()
        try:
            try:
                super().handle_request(listener_name, req, client, addr)
            finally:
                client.flush()
                # Also if gunicorn means to close the connection, as it does when we are crowded.
                if client.upgrade:
                    client.upgrade(req.unreader.take_buffered())
                    raise StopIteration
        finally:
            self._in_flight -= 1
        _discard_unread(req.body)
        client.await_request()

    def handle_error(self, req: Any, client: Any, addr: Any, exc: BaseException) -> None:
        """Answer malformed HTTP as the API would.

        gunicorn would answer in HTML, and log the request line with any token in it.
        """
        if isinstance(exc, gevent.GreenletExit):
            # We are closing an idle connection, whose client would take a 500 for its next answer.
            return
        if not isinstance(exc, ParseException):
            super().handle_error(req, client, addr, exc)
            return
        # Not at the top: the master imports this module, and must not load Flask before gevent
        # has patched the worker.
        from service.api.problems import unreadable_request

        with suppress(OSError):
            client.sendall(unreadable_request(type(exc).__name__))

    def _serve(self, listener: Any, connections: Pool) -> StreamServer:
        # gunicorn asks the listener its name for each connection, and a closed one cannot say.
        name = listener.getsockname()
        handle = partial(self.handle, SimpleNamespace(getsockname=lambda: name))
        tls: dict[str, Any] = {}
        if self.cfg.is_ssl:
            # The handshake is then part of the first read, which has a time limit.
            tls = {"ssl_context": ssl_context(self.cfg), "do_handshake_on_connect": False}
        listener.setblocking(True)
        server = StreamServer(listener, handle, spawn=connections, **tls)
        if self.cfg.workers > 1:
            # Otherwise one worker would take a whole burst of connections.
            server.max_accept = 1
        server.start()
        return server

    def _sweep(self) -> None:
        while True:
            gevent.sleep(_SWEEP_SECONDS)
            self._connections.end_overdue()

    def _drain(self, connections: Pool) -> None:
        """Wait for the connections to fall quiet.

        Quiet time is counted in ticks, so that a stall of this process does not count as quiet.
        """
        deadline = time.monotonic() + self.cfg.graceful_timeout - _EXIT_SECONDS
        quiet = 0
        while connections and quiet * _TICK_SECONDS < _LINGER_SECONDS:
            if time.monotonic() > deadline:
                self.log.warning("Stopping with %d requests unanswered.", self._in_flight)
                break
            begun, busy = self.nr, self._in_flight
            self.notify()
            gevent.sleep(_TICK_SECONDS)
            quiet = 0 if busy or self.nr != begun else quiet + 1
        connections.kill(timeout=_TICK_SECONDS)


def _discard_unread(body: Any) -> None:
    """Read to a body's end. gunicorn would too, but with an idle connection's long timeout."""
    try:
        while not body.failed and body.read(_UNREAD_BLOCK_BYTES):
            pass
    except (OSError, ParseException):
        # This is how gunicorn is told to close the connection.
        raise StopIteration from None


def _accept_leftovers(servers: list[StreamServer], connections: Pool) -> None:
    """Accept only the connections that other processes leave, as they may have room for streams."""
    for server in servers:
        server.stop_accepting()
    gevent.sleep(_ACCEPT_DELAY_SECONDS)
    for server in servers:
        _accept_queued(server, connections)


def _accept_queued(server: StreamServer, connections: Pool) -> None:
    with suppress(OSError):
        while not connections.full() and (accepted := server.do_read()):
            server.do_handle(*accepted)
