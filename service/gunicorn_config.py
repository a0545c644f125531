"""gunicorn's settings: `gunicorn --config python:service.gunicorn_config service.wsgi:app`."""

from typing import Any

from service.logs import Redacting
from service.settings import Settings

_settings = Settings.from_env()
_settings.require_redis_url()
_settings.require_secrets()

bind = _settings.address
workers = _settings.web_workers
# A request spends most of its time waiting for Redis to fsync.
worker_class = "gevent"
worker_connections = 10_000
# Idle keep-alive connections hold a shutdown for all of this time.
graceful_timeout = 3
keepalive = 75
loglevel = "warning"
# It would be at one path for every instance on the machine.
control_socket_disable = True


def on_starting(server: Any) -> None:
    for handler in server.log.error_log.handlers:
        handler.setFormatter(Redacting())
