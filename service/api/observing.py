"""Each request's id, its line in the log, and its place in the metrics."""

import re
import secrets
import sys
import time
from collections.abc import Iterable
from functools import cache
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Request

from service.settings import Settings
from service.telemetry import logs
from service.telemetry.metrics import Metrics

# A client's own id is kept if it matches. A UUID or nginx's $request_id does, and no key or token.
_REQUEST_ID = re.compile("[A-Za-z0-9-]{1,64}")


class Observed:
    """WSGI middleware that gives each request an id, logs it and counts it."""

    def __init__(self, app: WSGIApplication, metrics: Metrics, settings: Settings) -> None:
        self._app = app
        self._requests = cache(metrics.requests.labels)
        self._request_seconds = cache(metrics.request_seconds.labels)
        self._access_log = settings.access_log
        self._line = logs.json_line if settings.json_logs else logs.text_line

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        began, given = time.perf_counter(), environ.get("HTTP_X_REQUEST_ID", "")
        request_id = given if _REQUEST_ID.fullmatch(given) else secrets.token_hex(16)
        logs.request_id.set(request_id)

        def start(status: str, headers: list[tuple[str, str]], *failure: Any) -> Any:
            seconds = time.perf_counter() - began
            self._record(environ.get("werkzeug.request"), request_id, status[:3], seconds)
            headers.append(("X-Request-Id", request_id))
            return start_response(status, headers, *failure)

        return self._app(environ, start)

    def _record(self, request: object, request_id: str, status: str, seconds: float) -> None:
        # Never the path or the query: they may hold a token, or a player's id.
        operation, path = "none", None
        if isinstance(request, Request) and request.endpoint:
            operation, path = request.endpoint, request.view_args
        self._requests(operation, status).inc()
        self._request_seconds(operation).observe(seconds)
        if self._access_log:
            fields = {"request_id": request_id, "status": int(status), "ms": round(seconds * 1000)}
            if path and "table_id" in path:
                fields["table_id"] = path["table_id"]
            # Bypass `logging`, whose record would cost several times as much as the line.
            sys.stderr.write(self._line("info", "request", operation, fields) + "\n")
