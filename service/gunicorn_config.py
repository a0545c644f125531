"""gunicorn's settings: `gunicorn --config python:service.gunicorn_config service.wsgi:app`."""

import logging
import re
import signal
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from gunicorn.errors import HaltServer

from service.server.open_files import allow_sockets
from service.settings import Settings
from service.telemetry.logs import Redacting, redact

# Fields of gunicorn's access log. A token can be spelled in ways that no pattern would find.
_NEVER_LOGGED = {"q", "{query_string}e", "{authorization}i", "{http_authorization}e"}
_QUERY = re.compile(r"\?\S*")

_settings = Settings.from_env()
_settings.require_redis_url()
_settings.require_secrets()

bind = _settings.address
workers = _settings.web_workers
# A request spends most of its time waiting for Redis to fsync, and a stream nearly all of it.
worker_class = "service.server.worker.WebWorker"
worker_connections = allow_sockets(_settings)
# Room for a request that waits out several Redis timeouts, within the 30 seconds that most
# platforms allow. A worker leaves as soon as its requests are answered.
graceful_timeout = 20
# A proxy must be the one to close an idle connection, or it may send a request down one that we are
# closing, and answer 502. Heroku's router keeps one for 90 seconds, and Google's balancers for 600.
keepalive = 620
loglevel = "warning"
# Every instance on the machine would use the same path for this socket.
control_socket_disable = True


def on_starting(server: Any) -> None:
    server.log.error_log.addFilter(_not_a_slow_client)
    # A buildpack may turn this log on unasked, through GUNICORN_CMD_ARGS.
    server.log.access_log.addFilter(_hide_credentials)
    for handler in server.log.error_log.handlers:
        handler.setFormatter(Redacting(_settings.json_logs))


# SIGHUP replaces the log's handlers.
on_reload = on_starting


def when_ready(server: Any) -> None:
    server.stop = partial(_stop_every_worker, server.stop)


def post_fork(server: Any, worker: Any) -> None:
    # gunicorn sets this later. Until then the master's handler would swallow a SIGTERM.
    signal.signal(signal.SIGTERM, worker.handle_exit)


def _stop_every_worker(stop: Callable[[bool], None], graceful: bool = True) -> None:
    """Run the master's `stop` to its end.

    Each worker that refuses to start raises `HaltServer` in the master. gunicorn catches only the
    first, and would die of the next with a traceback, leaving the other workers behind.
    """
    while True:
        with suppress(HaltServer):
            return stop(graceful)


def _not_a_slow_client(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], TimeoutError))


def _hide_credentials(record: logging.LogRecord) -> bool:
    """Take every query string, key and token out of a line of the access log."""
    fields = record.args
    if isinstance(fields, dict):
        for name, value in fields.items():
            if isinstance(value, str):
                fields[name] = "-" if name in _NEVER_LOGGED else redact(_QUERY.sub("", value))
    return True
