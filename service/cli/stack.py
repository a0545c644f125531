"""The whole service on one machine: Redis if need be, the API and the workers."""

import errno
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import NamedTuple

import requests

from service.cli.children import Child
from service.cli.migrate import migrate_store
from service.cli.private_redis import private_redis
from service.cli.stores import require_usable
from service.migrations.migration import Overrides
from service.server.startup import StoreCheck
from service.settings import Settings, SetupError

WORKERS = ("projector", "timekeeper", "jobs")
_GUNICORN = ("-m", "gunicorn", "--config", "python:service.gunicorn_config", "service.wsgi:app")


class Stack(NamedTuple):
    """A running service: its settings, with the real port and Redis, and its processes."""

    settings: Settings
    children: list[Child]


def local_url(settings: Settings) -> str:
    everywhere = {"0.0.0.0": "127.0.0.1", "::": "::1"}
    return f"http://{replace(settings, host=everywhere.get(settings.host, settings.host)).address}"


def http_session() -> requests.Session:
    session = requests.Session()
    # A proxy from the environment must not come between us and our own service.
    session.trust_env = False
    return session


def is_ready(settings: Settings, path: str = "/readyz") -> bool:
    try:
        with http_session() as session:
            return session.get(f"{local_url(settings)}{path}", timeout=1).ok
    except requests.RequestException:
        return False


@contextmanager
def running_stack(settings: Settings) -> Iterator[Stack]:
    """Run Redis, the API and the workers for the length of a block. Port 0 takes any free port."""
    with ExitStack() as cleanup:
        listener = cleanup.enter_context(_listen(settings))
        settings, children = replace(settings, port=listener.getsockname()[1]), []
        if settings.redis_url:
            settings.require_secrets()
        else:
            settings, redis = cleanup.enter_context(private_redis(settings))
            children.append(redis)
        client = require_usable(settings)
        migrate_store(settings, Overrides())
        StoreCheck(client, settings.require_secrets()).require()
        ours: list[Child] = []
        cleanup.callback(_stop_together, ours)
        env, fd = environment(settings), listener.fileno()
        ours.append(Child("API", (sys.executable, *_GUNICORN, f"--bind=fd://{fd}"), env, [fd]))
        ours.extend(Child(name, (sys.executable, "-m", "workers", name), env) for name in WORKERS)
        ours[0].wait_until(lambda: _has_started(settings, children), "its own message is above")
        yield Stack(settings, children + ours)


def _has_started(settings: Settings, needed: list[Child]) -> bool:
    for child in needed:
        if not child.alive:
            raise SetupError(f"The {child.name} stopped while starting ({child.ending}).")
    # Not /readyz, which also waits for a replica that may be away for long.
    return is_ready(settings, "/healthz")


def _listen(settings: Settings) -> socket.socket:
    """The API's socket. It is bound here, so that a busy port is found before anything starts."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    # `::` takes IPv4 too, as it does when gunicorn binds it.
    both = settings.host == "::" and socket.has_dualstack_ipv6()
    try:
        address = (settings.host, settings.port)
        return socket.create_server(address, family=family, backlog=2048, dualstack_ipv6=both)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(
                f"Port {settings.port} is in use; stop what is on it, or set PORT to another."
            ) from None
        raise SetupError(
            f"Cannot listen on {settings.address} ({error.strerror}); check VINGTUN_HOST and PORT."
        ) from None


def environment(settings: Settings) -> dict[str, str]:
    for_a_terminal = {"VINGTUN_LOG_FORMAT": "text", "VINGTUN_ACCESS_LOG": "off"}
    return (
        for_a_terminal
        | os.environ
        | {
            "VINGTUN_WEB_WORKERS": str(settings.web_workers),
            "VINGTUN_RATE_LIMIT": str(settings.rate_limit or "off"),
            "REDIS_URL": settings.require_redis_url(),
            # The options are in that URL already, or were not meant for the private Redis.
            "VINGTUN_REDIS_OPTIONS": "",
            "VINGTUN_QUEUE_URL": settings.queue_url or "",
            "VINGTUN_WAIT_REPLICAS": ""
            if settings.wait_replicas is None
            else str(settings.wait_replicas),
            "VINGTUN_ACCEPT_DATA_LOSS": "on" if settings.accept_data_loss else "off",
            "VINGTUN_ARCHIVE_URL": settings.archive.url if settings.archive else "",
            "VINGTUN_SECRET_KEY": settings.require_secrets()[0],
            "VINGTUN_OLD_SECRET_KEYS": " ".join(settings.old_secrets),
        }
    )


def _stop_together(children: list[Child]) -> None:
    for child in children:
        child.ask_to_stop()
    for child in children:
        child.wait_for_stop()
