"""The headers that browsers need, on errors too."""

from flask import Flask, Response, request

# Any origin may call: a credential is sent only by code that has it, never by a cookie.
HEADERS = [
    ("Access-Control-Allow-Origin", "*"),
    ("Access-Control-Expose-Headers", "Retry-After, Content-Disposition, X-Request-Id"),
    ("X-Content-Type-Options", "nosniff"),
]
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, DELETE",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, Idempotency-Key, Last-Event-ID, "
    "X-Request-Id",
    "Access-Control-Max-Age": "86400",
}


def serve_browsers(app: Flask) -> None:
    app.before_request(_answer_preflight)
    app.after_request(_add_headers)


def _answer_preflight() -> Response | None:
    """For any path, so that a page can read the 404 of a wrong one."""
    return Response(status=204, headers=_PREFLIGHT) if request.method == "OPTIONS" else None


def _add_headers(response: Response) -> Response:
    # Answers hold tokens and face-down cards, which no cache may keep.
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers.extend(HEADERS)
    return response
