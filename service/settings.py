"""Settings, all from the environment. docs/running.md lists them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

_SHORTEST_SECRET = 16


class SetupError(Exception):
    """Something that whoever runs the service must put right, said in one sentence."""


@dataclass(frozen=True)
class Settings:
    # These three stay out of the repr, and so out of tracebacks and logs.
    redis_url: str | None = field(repr=False)
    secret: str | None = field(repr=False)
    old_secrets: tuple[str, ...] = field(repr=False)
    host: str
    port: int
    web_workers: int
    data_dir: Path
    # Requests a minute for a seat's token. None turns all limits off.
    rate_limit: int | None
    web_client: bool
    webhook_allow_private: bool
    webhook_allow_redirects: bool

    @classmethod
    def from_env(cls, env: Mapping[str, str] = os.environ) -> "Settings":
        return cls(
            redis_url=_redis_url(env),
            secret=_secret(env),
            old_secrets=tuple(env.get("VINGTUN_OLD_SECRET_KEYS", "").split()),
            host=env.get("VINGTUN_HOST") or "127.0.0.1",
            port=_number(env, "PORT", 8000, 65_535),
            web_workers=_number(env, "VINGTUN_WEB_WORKERS", 2, 256),
            data_dir=Path(env.get("VINGTUN_DATA_DIR") or "~/.vingtun").expanduser().absolute(),
            rate_limit=_rate_limit(env),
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

    def require_secrets(self) -> tuple[str, ...]:
        """The secret in use, then those that it replaced."""
        if self.secret is None:
            raise SetupError(
                "With REDIS_URL, set VINGTUN_SECRET_KEY too, for example to the output of "
                "`openssl rand -hex 32`, and keep it."
            )
        return (self.secret, *self.old_secrets)


def _redis_url(env: Mapping[str, str]) -> str | None:
    url = env.get("REDIS_URL")
    if url and not url.startswith(("redis://", "rediss://", "unix://")):
        raise SetupError("REDIS_URL must begin with redis://, rediss:// or unix://.")
    return url or None


def _secret(env: Mapping[str, str]) -> str | None:
    secret = env.get("VINGTUN_SECRET_KEY", "").strip()
    if not secret:
        return None
    if len(secret) < _SHORTEST_SECRET or len(secret.split()) > 1:
        raise SetupError(
            f"VINGTUN_SECRET_KEY must be at least {_SHORTEST_SECRET} characters, with no spaces."
        )
    return secret


def _rate_limit(env: Mapping[str, str]) -> int | None:
    if env.get("VINGTUN_RATE_LIMIT", "").strip().lower() == "off":
        return None
    return _number(env, "VINGTUN_RATE_LIMIT", 1200, 1_000_000)


def _switch(env: Mapping[str, str], name: str, default: str = "off") -> bool:
    text = env.get(name, "").strip().lower() or default
    if text not in ("on", "true", "1", "off", "false", "0"):
        raise SetupError(f"{name} must be on or off, not {text!r}.")
    return text in ("on", "true", "1")


def _number(env: Mapping[str, str], name: str, default: int, most: int) -> int:
    text = env.get(name, "").strip() or str(default)
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most):
        raise SetupError(f"{name} must be a whole number from 1 to {most}, not {text!r}.")
    return int(text)
