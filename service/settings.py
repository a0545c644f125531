"""Settings, all from the environment. docs/running.md lists them."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

MOST_ARCHIVE_DAYS = 3650
# The size of a pool of connections to Redis for commands, where there is no cap.
MOST_CONNECTIONS = 48
# The jobs process keeps a connection waiting on each of its queues.
QUEUE_WAITS = 2

_NAME = re.compile(r"VINGTUN_\w+|AWS_\w+|REDIS_URL|PORT")
_NEXT_SETTING = re.compile(rf"[\s;,](?:{_NAME.pattern})=|[\r\n]\s*[A-Z]+_[A-Z_]+=")
_HOST = re.compile(r"[\w.:%-]{1,255}", re.ASCII)
_SHORTEST_SECRET = 16
_LONGEST_REDIS_OPTIONS = 8000
_LONGEST_ARCHIVE_URL = 900
_BUCKET_URL = re.compile(r"s3://([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])((?:/[\w.=-]+)*)/?", re.ASCII)
_SERVER = ("redis://", "rediss://", "unix://")
_SENTINEL = ("redis+sentinel://", "rediss+sentinel://")
_CLUSTER = ("redis+cluster://", "rediss+cluster://")


class SetupError(Exception):
    """Something that whoever runs the service must put right. It quotes no setting's value."""


class ArchivePlace(NamedTuple):
    """A prefix in a bucket, or with no bucket, a directory."""

    bucket: str | None
    path: str

    @property
    def url(self) -> str:
        return f"s3://{self.bucket}/{self.path}" if self.bucket else self.path


@dataclass(frozen=True)
class Settings:
    """Every setting of a process, checked. `from_env` reads them."""

    # These stay out of the repr, and so out of tracebacks and logs.
    redis_url: str | None = field(repr=False)
    queue_url: str | None = field(repr=False)
    metrics_token: str | None = field(repr=False)
    secret: str | None = field(repr=False)
    old_secrets: tuple[str, ...] = field(repr=False)
    host: str
    port: int
    web_workers: int
    data_dir: Path
    # Requests a minute for a seat's token. None turns all limits off.
    rate_limit: int | None
    # How many replicas a write waits for. None means one if a replica could be promoted, else none.
    wait_replicas: int | None
    accept_data_loss: bool
    # The size of each pool of connections for commands.
    connections: int
    archive: ArchivePlace | None
    # Whether to leave even the private Redis without an archive.
    archive_off: bool
    archive_after_days: int
    json_logs: bool
    access_log: bool
    web_client: bool
    webhook_allow_private: bool
    webhook_allow_redirects: bool

    @classmethod
    def from_env(cls, given: Mapping[str, str] | None = None) -> "Settings":
        env = _trimmed(os.environ if given is None else given)
        if given is None:
            # boto3 reads the AWS_* variables for itself.
            os.environ.update(env)
        web_workers = _number(env, "VINGTUN_WEB_WORKERS", 2, 256)
        archive_off = env.get("VINGTUN_ARCHIVE_URL", "").lower() == "off"
        return cls(
            redis_url=_with_options(
                _redis_url(env, "REDIS_URL", _SERVER + _SENTINEL + _CLUSTER), env
            ),
            queue_url=_redis_url(env, "VINGTUN_QUEUE_URL", _SERVER + _SENTINEL),
            metrics_token=_secret(env, "VINGTUN_METRICS_TOKEN"),
            secret=_secret(env, "VINGTUN_SECRET_KEY"),
            old_secrets=tuple(env.get("VINGTUN_OLD_SECRET_KEYS", "").split()),
            host=_host(env),
            port=_number(env, "PORT", 8000, 65_535),
            web_workers=web_workers,
            data_dir=Path(env.get("VINGTUN_DATA_DIR") or "~/.vingtun").expanduser().absolute(),
            rate_limit=_rate_limit(env),
            wait_replicas=_wait_replicas(env),
            accept_data_loss=_switch(env, "VINGTUN_ACCEPT_DATA_LOSS"),
            connections=_connections(env, web_workers),
            archive=None if archive_off else _archive(env),
            archive_off=archive_off,
            archive_after_days=_number(
                env, "VINGTUN_ARCHIVE_AFTER_DAYS", 30, MOST_ARCHIVE_DAYS, least=0
            ),
            json_logs=_json_logs(env),
            access_log=_switch(env, "VINGTUN_ACCESS_LOG", "on"),
            web_client=_switch(env, "VINGTUN_WEB_CLIENT", "on"),
            webhook_allow_private=_switch(env, "VINGTUN_WEBHOOK_ALLOW_PRIVATE"),
            webhook_allow_redirects=_switch(env, "VINGTUN_WEBHOOK_ALLOW_REDIRECTS"),
        )

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def require_redis_url(self) -> str:
        if self.redis_url is None:
            raise SetupError("Set REDIS_URL, or use `vingtun up`, which runs a Redis of its own.")
        return self.redis_url

    def require_queue_url(self) -> str:
        url = self.queue_url or self.require_redis_url()
        if url.startswith(_CLUSTER):
            raise SetupError(
                "RQ cannot run on Redis Cluster; set VINGTUN_QUEUE_URL to a Redis of its own."
            )
        return url

    def with_new_secret(self, secret: str) -> "Settings":
        """These settings, with the secret in use moved among the old ones."""
        old = (self.secret, *self.old_secrets) if self.secret else self.old_secrets
        return replace(self, secret=secret, old_secrets=old)

    def require_secrets(self) -> tuple[str, ...]:
        """The secret in use, then those that it replaced."""
        if self.secret is None:
            raise SetupError(
                "This store's secret is needed, so set VINGTUN_SECRET_KEY. For a new store, take "
                "the output of `openssl rand -hex 32`, and keep it."
            )
        return (self.secret, *self.old_secrets)


def _trimmed(env: Mapping[str, str]) -> dict[str, str]:
    """Our settings, without the spaces and line ends that a file of them may leave around each."""
    ours = {name: value.strip() for name, value in env.items() if _NAME.fullmatch(name)}
    for name, value in ours.items():
        # Errors quote hosts and folders, so one that ran on into a secret would leak it.
        if _NEXT_SETTING.search(value):
            raise SetupError(f"{name} runs on into another setting. Put each on a line of its own.")
    return ours


def _host(env: Mapping[str, str]) -> str:
    host = env.get("VINGTUN_HOST", "").strip("[]") or "127.0.0.1"
    if not _HOST.fullmatch(host):
        raise SetupError("VINGTUN_HOST must be an IP address or a host's name.")
    return host


def _wait_replicas(env: Mapping[str, str]) -> int | None:
    name = "VINGTUN_WAIT_REPLICAS"
    return _number(env, name, 0, 9, least=0) if env.get(name) else None


def _redis_url(env: Mapping[str, str], name: str, schemes: tuple[str, ...]) -> str | None:
    url = env.get(name, "")
    if url and not url.startswith(schemes):
        raise SetupError(f"{name} must begin with {', '.join(schemes[:-1])} or {schemes[-1]}.")
    return url or None


def _with_options(url: str | None, env: Mapping[str, str]) -> str | None:
    """REDIS_URL with more options. A platform that sets the URL leaves no way to add to it."""
    options = env.get("VINGTUN_REDIS_OPTIONS", "").lstrip("?")
    if len(options) > _LONGEST_REDIS_OPTIONS or (options and "=" not in options):
        raise SetupError(
            "VINGTUN_REDIS_OPTIONS must be a URL's query, such as `ssl_ca_certs=ca.pem`, of up to "
            f"{_LONGEST_REDIS_OPTIONS:,} characters."
        )
    return f"{url}{'&' if '?' in url else '?'}{options}" if url and options else url


def _connections(env: Mapping[str, str], web_workers: int) -> int:
    """The size of each pool. The cap is shared equally by one of each Procfile process."""
    name = "VINGTUN_REDIS_CONNECTIONS"
    if not env.get(name, ""):
        return MOST_CONNECTIONS
    if env.get("REDIS_URL", "").startswith(_CLUSTER):
        raise SetupError(f"{name} is not for a cluster; put `max_connections` in REDIS_URL.")
    # One in each web process and each worker, and one for the queue.
    pools = web_workers + 4
    # Outside the pools: blocking reads of the feeds and the queues, and two for a command.
    apart = web_workers + QUEUE_WAITS + 2
    cap, least = _number(env, name, 0, 1_000_000), apart + 2 * pools
    if cap < least:
        raise SetupError(f"{name} must be at least {least} with {web_workers} VINGTUN_WEB_WORKERS.")
    # One less than the most, which tells a pool that there is a cap.
    return min((cap - apart) // pools, MOST_CONNECTIONS - 1)


def _archive(env: Mapping[str, str]) -> ArchivePlace | None:
    url = env.get("VINGTUN_ARCHIVE_URL", "")
    if not url:
        return None
    path = unquote(url.removeprefix("file://")) if url.startswith("file://") else url
    if len(url) <= _LONGEST_ARCHIVE_URL:
        if bucket := _BUCKET_URL.fullmatch(url):
            return ArchivePlace(bucket[1], bucket[2].lstrip("/"))
        if path.startswith("/") and path.isprintable():
            return ArchivePlace(None, path)
    # The value is not quoted, as it may have a credential in it.
    raise SetupError(
        "VINGTUN_ARCHIVE_URL must be an absolute directory, file:///DIRECTORY or "
        f"s3://BUCKET/PREFIX, of up to {_LONGEST_ARCHIVE_URL} characters. A prefix may have "
        "letters, digits and `_.=-/`. Credentials and the endpoint go in the AWS_* variables."
    )


def _secret(env: Mapping[str, str], name: str) -> str | None:
    secret = env.get(name, "")
    if not secret:
        return None
    if len(secret) < _SHORTEST_SECRET or len(secret.split()) > 1:
        raise SetupError(f"{name} must be at least {_SHORTEST_SECRET} characters, with no spaces.")
    return secret


def _rate_limit(env: Mapping[str, str]) -> int | None:
    if env.get("VINGTUN_RATE_LIMIT", "").lower() == "off":
        return None
    return _number(env, "VINGTUN_RATE_LIMIT", 1200, 1_000_000)


def _json_logs(env: Mapping[str, str]) -> bool:
    text = env.get("VINGTUN_LOG_FORMAT", "").lower() or "json"
    if text not in ("json", "text"):
        raise SetupError("VINGTUN_LOG_FORMAT must be json or text.")
    return text == "json"


def _switch(env: Mapping[str, str], name: str, default: str = "off") -> bool:
    text = env.get(name, "").lower() or default
    if text not in ("on", "true", "1", "off", "false", "0"):
        raise SetupError(f"{name} must be on or off.")
    return text in ("on", "true", "1")


def _number(env: Mapping[str, str], name: str, default: int, most: int, least: int = 1) -> int:
    text = env.get(name, "") or str(default)
    if not (text.isdecimal() and len(text) < 10 and least <= int(text) <= most):
        raise SetupError(f"{name} must be a whole number from {least} to {most}.")
    return int(text)
