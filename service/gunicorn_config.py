"""gunicorn's settings: `gunicorn --config python:service.gunicorn_config service.wsgi:app`."""

import logging
from typing import Any

from service.logs import Redacting
from service.settings import Settings

_settings = Settings.from_env()
_settings.require_redis_url()
_settings.require_secrets()

bind = _settings.address
workers = _settings.web_workers
# A request spends most of its time waiting for Redis to fsync, and a stream nearly all of it.
worker_class = "service.web_worker.WebWorker"
worker_connections = 15_000
# Idle keep-alive connections hold a shutdown for all of this time.
graceful_timeout = 3
keepalive = 75
loglevel = "warning"
# It would be at one path for every instance on the machine.
control_socket_disable = True


def on_starting(server: Any) -> None:
    server.log.error_log.addFilter(_not_a_dropped_reader)
    for handler in server.log.error_log.handlers:
        handler.setFormatter(Redacting(_settings.json_logs))


def _not_a_dropped_reader(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], TimeoutError))
