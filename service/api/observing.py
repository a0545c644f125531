"""Each request's id, its line in the log, and its place in the metrics."""

import re
import secrets
import time
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Request

from service.telemetry import logs
from service.telemetry.requests import RequestLog

# A client's own id is kept if it matches. A UUID or nginx's $request_id does, and no key or token.
_REQUEST_ID = re.compile("[A-Za-z0-9-]{1,64}")


class Observed:
    """WSGI middleware that gives each request an id, logs it and counts it."""

    def __init__(self, app: WSGIApplication, log: RequestLog) -> None:
        self._app = app
        self._log = log

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        began, given = time.perf_counter(), environ.get("HTTP_X_REQUEST_ID", "")
        request_id = given if _REQUEST_ID.fullmatch(given) else secrets.token_hex(16)
        logs.request_id.set(request_id)

        def start(status: str, headers: list[tuple[str, str]], *failure: Any) -> Any:
            seconds = time.perf_counter() - began
            self._record(environ.get("werkzeug.request"), int(status[:3]), seconds)
            headers.append(("X-Request-Id", request_id))
            return start_response(status, headers, *failure)

        return self._app(environ, start)

    def _record(self, request: object, status: int, seconds: float) -> None:
        operation, table_id = "none", None
        if isinstance(request, Request) and request.endpoint:
            operation, table_id = request.endpoint, (request.view_args or {}).get("table_id")
        self._log.add(operation, status, seconds, table_id)
