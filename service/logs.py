"""Logging for every process."""

import logging
import re

_CREDENTIAL = re.compile(r"v[kt](?:_|%5[Ff])[\w.%-]+")


class Redacting(logging.Formatter):
    """We log no credential ourselves, but a library may quote a URL with a token in it."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return _CREDENTIAL.sub("[credential]", super().format(record))


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Redacting())
    logging.basicConfig(level=logging.INFO, handlers=[handler])
