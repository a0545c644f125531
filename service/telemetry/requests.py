"""Each answered request's line in the log, and its place in the metrics."""

import sys
from functools import cache

from service.settings import Settings
from service.telemetry import logs
from service.telemetry.metrics import Metrics


class RequestLog:
    """Records requests, by any transport. It is never told a path, which may hold a token."""

    def __init__(self, metrics: Metrics, settings: Settings) -> None:
        self._requests = cache(metrics.requests.labels)
        self._request_seconds = cache(metrics.request_seconds.labels)
        self._access_log = settings.access_log
        self._line = logs.json_line if settings.json_logs else logs.text_line

    def add(self, operation: str, status: int, seconds: float, table_id: str | None) -> None:
        self._requests(operation, status).inc()
        self._request_seconds(operation).observe(seconds)
        if self._access_log:
            request_id = logs.request_id.get()
            fields = {"request_id": request_id, "status": status, "ms": round(seconds * 1000)}
            if table_id:
                fields["table_id"] = table_id
            # Bypass `logging`, whose record would cost several times as much as the line.
            sys.stderr.write(self._line("info", "request", operation, fields) + "\n")
