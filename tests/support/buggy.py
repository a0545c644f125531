"""The web worker, with a bug that strikes when a socket is to be sent one unlucky buy-in."""

from service.server import worker

SETTINGS = {"GUNICORN_CMD_ARGS": "--worker-class tests.support.buggy.WebWorker"}
UNLUCKY = 1313


class WebWorker(worker.WebWorker):
    def load_wsgi(self):
        super().load_wsgi()
        # Not at the top: the master imports this module before gevent has patched anything.
        from service.api import replies, table_socket

        def as_json(lines):
            if any(b'"amount":%d' % UNLUCKY in line.json for line in lines):
                raise ZeroDivisionError
            return replies.as_json(lines)

        table_socket.as_json = as_json
