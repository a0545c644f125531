"""The web worker, with limits that a test can wait out."""

from service.server import worker
from service.server.connections import Timeouts

SETTINGS = {"GUNICORN_CMD_ARGS": "--worker-class tests.support.impatient.WebWorker"}


class WebWorker(worker.WebWorker):
    def timeouts(self):
        return Timeouts(to_begin=4, to_send=1, to_read=2)
