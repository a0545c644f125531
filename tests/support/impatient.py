"""The web worker, with limits that a test can wait out."""

import gc
import json
import os

from greenlet import greenlet

from service.server import connections, worker
from service.server.connections import Timeouts

SETTINGS = {"GUNICORN_CMD_ARGS": "--worker-class tests.support.impatient.WebWorker"}
SOCKET_SETTINGS = {"GUNICORN_CMD_ARGS": "--worker-class tests.support.impatient.SocketWorker"}
COUNTING_SETTINGS = {"GUNICORN_CMD_ARGS": "--worker-class tests.support.impatient.CountingWorker"}


class WebWorker(worker.WebWorker):
    def timeouts(self):
        return Timeouts(to_begin=4, to_send=1, to_read=2)


class CountingWorker(worker.WebWorker):
    """It has the usual limits, and says at /census what it holds."""

    def load_wsgi(self):
        super().load_wsgi()
        self.wsgi.add_url_rule("/census", view_func=self._census)

    def _census(self):
        alive = [it for it in gc.get_objects() if isinstance(it, greenlet) and it]
        return json.dumps(
            {
                "greenlets": len(alive),
                "listeners": self.wsgi.extensions["hub"].limits.held(),
                "connections": len(self._connections.pool),
                "descriptors": len(os.listdir("/dev/fd")),
            }
        )


class SocketWorker(CountingWorker):
    def load_wsgi(self):
        super().load_wsgi()
        # Not at the top: the master imports this module before gevent has patched anything.
        from service.api import table_socket
        from service.live import following

        table_socket.HELLO_SECONDS = 1
        table_socket.SILENCE_SECONDS = 2
        following.HEARTBEAT_SECONDS = 0.2
        connections.SLOW_READER_SECONDS = 2
