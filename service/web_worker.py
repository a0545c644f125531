"""gunicorn's gevent worker, taught to end its streams and to refuse bad HTTP as the API would."""

import gc
from contextlib import suppress
from typing import Any

import gevent
from gunicorn.http.errors import ParseException
from gunicorn.workers.ggevent import GeventWorker


class WebWorker(GeventWorker):  # type: ignore[misc]
    def run(self) -> None:
        # A collection stalls every stream. Young ones stay short by being frequent; a full one
        # walks all the streams, so it is made rare.
        gc.freeze()
        gc.set_threshold(300, 2, 2_000)
        if hub := self.wsgi.extensions.get("hub"):
            gevent.spawn(self._end_streams_on_stop, hub)
        super().run()

    def _end_streams_on_stop(self, hub: Any) -> None:
        """Otherwise they would hold the shutdown up, and then be cut off without a word."""
        while self.alive:
            gevent.sleep(0.1)
        hub.close()

    def handle_error(self, req: Any, client: Any, addr: Any, exc: BaseException) -> None:
        """gunicorn would answer in HTML, and log the request line with any token in it."""
        if not isinstance(exc, ParseException):
            super().handle_error(req, client, addr, exc)
            return
        # Not at the top: the master imports this module, and must not load Flask before gevent
        # has patched the worker.
        from service.api.problems import unreadable_request

        with suppress(OSError):
            client.sendall(unreadable_request(type(exc).__name__))
