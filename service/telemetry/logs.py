"""Logging for every process: one line for each record, on standard error."""

import logging
import re
import time
from contextvars import ContextVar
from typing import Any

import msgspec

from service.rules.instants import to_instant
from service.settings import Settings

# The id of the request that this greenlet is serving.
request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_CREDENTIAL = re.compile(r"vp?[kt](?:_|%5[Ff])[\w.%-]+")


def json_line(level: str, logger: str, message: str, fields: dict[str, Any]) -> str:
    head = {"at": _now(), "level": level, "logger": logger, "message": message}
    return msgspec.json.encode(head | fields).decode()


def text_line(level: str, logger: str, message: str, fields: dict[str, Any]) -> str:
    rest = (f"\n{it}" if name == "traceback" else f" {name}={it}" for name, it in fields.items())
    return f"{_now()} {level.upper()} {logger}: {message}{''.join(rest)}"


def _now() -> str:
    return to_instant(time.time_ns() // 1_000_000)


class Redacting(logging.Formatter):
    """A formatter that hides credentials. A library may quote a URL with a token in it."""

    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._line = json_line if as_json else text_line

    def format(self, record: logging.LogRecord) -> str:
        fields: dict[str, Any] = {}
        if served := request_id.get():
            fields["request_id"] = served
        if record.exc_info:
            fields["traceback"] = self.formatException(record.exc_info)
        text = self._line(record.levelname.lower(), record.name, record.getMessage(), fields)
        return redact(text)


def redact(text: str) -> str:
    return _CREDENTIAL.sub("[credential]", text)


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Redacting(settings.json_logs))
    logging.basicConfig(level=logging.INFO, handlers=[handler])
