"""Requests to the service, repeated until they are answered."""

import random
import time
import uuid
from collections.abc import Mapping
from itertools import count
from typing import Any

import httpx2

from vingtun_client.errors import VingtunError, own_error

_ANSWER_SECONDS = 10
_LONGEST_PAUSE = 5


class Connection:
    """One service, and how long to keep asking it."""

    def __init__(self, url: str, http: httpx2.Client | None, patience: float) -> None:
        self.url, self.http, self._patience = url, http or httpx2.Client(), patience
        # A socket would go round the proxy or the transport of a caller's own client.
        self.has_socket = http is None

    def request(
        self,
        method: str,
        path: str,
        token: str | None = None,
        body: Mapping[str, Any] | None = None,
        query: Mapping[str, Any] | None = None,
        idempotency_key: str | None = None,
    ) -> Any:
        """The answer's JSON, or its text if it is of another type, or None if it has none."""
        if not path.startswith("/"):
            raise ValueError(f"A path begins with a slash, as in /v1/rooms, and {path!r} does not.")
        headers = bearer(token)
        if method.upper() == "POST":
            headers["Idempotency-Key"] = idempotency_key or str(uuid.uuid4())
        given = {name: value for name, value in (query or {}).items() if value is not None}
        url = httpx2.URL(self.url + path).copy_merge_params(given)
        timeout = _ANSWER_SECONDS + float(url.params.get("wait", 0))
        request = self.http.build_request(method, url, headers=headers, json=body, timeout=timeout)
        give_up = time.monotonic() + self._patience
        for attempt in count():
            pause = backoff(attempt)
            try:
                reply = self.http.send(request)
                if reply.is_success:
                    return _content_of(reply)
                failure, pause = _failure_of(reply), retry_after(reply) or pause
                if not is_passing(reply.status_code, failure.code):
                    break
            except (httpx2.RequestError, ValueError) as error:
                failure = own_error("unreachable", f"{self.url} did not answer: {_kind(error)}.")
            if time.monotonic() + pause > give_up:
                break
            time.sleep(pause)
        raise failure


def bearer(token: str | None) -> dict[str, str]:
    """The header for a credential, which may have come from a file with its line's end."""
    return {"Authorization": f"Bearer {token.strip()}"} if token else {}


def is_passing(status: int, code: str) -> bool:
    return (status == 429 or status >= 500) and code != "log_damaged"


def backoff(attempt: int) -> float:
    """Seconds to wait. They vary, so that clients who were cut off together return apart."""
    return min(0.1 * 2.0 ** min(attempt, 10), _LONGEST_PAUSE) * random.uniform(0.5, 1)


def retry_after(reply: httpx2.Response) -> int:
    seconds = reply.headers.get("Retry-After", "")
    return int(seconds) if seconds.isdecimal() else 0


def _content_of(reply: httpx2.Response) -> Any:
    if reply.headers.get("Content-Type", "").startswith("application/json"):
        return reply.json()
    return reply.text or None


def _failure_of(reply: httpx2.Response) -> VingtunError:
    if reply.headers.get("Content-Type", "").startswith("application/problem+json"):
        return VingtunError(reply.json())
    detail = f"Something other than Vingtun answered {reply.status_code}."
    return own_error("unreachable", detail, status=reply.status_code)


def _kind(error: Exception) -> str:
    # An error about a header would quote the credential.
    return str(error) if isinstance(error, httpx2.NetworkError) else type(error).__name__
