"""Every failure as RFC 9457 problem+json, with a stable code."""

import logging
from collections.abc import Callable
from http import HTTPStatus
from typing import Annotated, Any

import msgspec
from flask import Flask, Response, request
from msgspec import UNSET, Meta, UnsetType
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from service.api.browsers import HEADERS
from service.rules.refusals import FieldError, Refusal
from service.rules.seeds import MissingSeed
from service.rules.terms import Instant
from service.rules.views import PromptView
from service.settings import SetupError
from service.store.archive.blob_store import ArchiveError
from service.store.connection import StoreError
from service.store.durability import UnsafeToWrite

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
STATUS = {
    "bad_request": 400,
    "invalid_json": 400,
    "unauthorized": 401,
    "token_revoked": 401,
    "forbidden": 403,
    "player_blocked": 403,
    "not_found": 404,
    "player_not_seated": 404,
    "method_not_allowed": 405,
    "not_acceptable": 406,
    "not_your_turn": 409,
    "stale_prompt": 409,
    "illegal_action": 409,
    "table_full": 409,
    "seat_taken": 409,
    "already_seated": 409,
    "table_closed": 409,
    "room_closed": 409,
    "seat_leaving": 409,
    "duplicate_reference": 409,
    "reference_conflict": 409,
    "insufficient_funds": 409,
    "loss_limit_reached": 409,
    "player_in_use": 409,
    "log_diverged": 409,
    "limit_reached": 409,
    "seed_sealed": 409,
    "cursor_expired": 410,
    "body_too_large": 413,
    "unsupported_media_type": 415,
    "invalid_request": 422,
    "idempotency_key_reused": 422,
    "rate_limited": 429,
    "internal_error": 500,
    "unavailable": 503,
    "projection_behind": 503,
    "log_damaged": 503,
    "needs_newer_release": 503,
}
_STORE_AWAY = (
    "Redis is not available, so this request may or may not have taken effect. "
    "Send it again with the same Idempotency-Key."
)
_SEED_MISSING = (
    "This table's pack was sealed under a secret that the server does not have. "
    "The operator must add that secret to VINGTUN_OLD_SECRET_KEYS."
)


class Problem(msgspec.Struct):
    """A failure. Branch on `code`; `detail` is for people."""

    type: str
    title: str
    status: int
    code: Annotated[str, Meta(extra_json_schema={"enum": list(STATUS)})]
    detail: str
    errors: Annotated[list[FieldError], Meta(description="With `invalid_request`.")] | UnsetType = (
        UNSET
    )
    prompt: PromptView | UnsetType | None = UNSET
    seq: Annotated[int, Meta(description="The event that first used a reference.")] | UnsetType = (
        UNSET
    )
    next_cursor: Annotated[str, Meta(description="With the feed's `log_diverged`.")] | UnsetType = (
        UNSET
    )
    retry_at: (
        Annotated[Instant, Meta(description="With a block or a limit that has an end: when.")]
        | UnsetType
    ) = UNSET


def handle_failures(app: Flask, why_no_route: Callable[[str], str]) -> None:
    app.register_error_handler(
        NotFound, lambda _: problem(Refusal("not_found", why_no_route(request.path)))
    )
    app.register_error_handler(HTTPException, _from_flask)
    app.register_error_handler(Exception, lambda it: problem(refusal_for(it, request.endpoint)))


def refusal_for(error: Exception, operation: str | None) -> Refusal:
    """What a client is told of an error. One that the operator should know of is logged."""
    match error:
        case Refusal():
            return error
        case SetupError() | UnsafeToWrite():
            return Refusal("unavailable", str(error))
        case StoreError():
            log.warning("Redis failed during %s: %s", operation, error)
            return Refusal("unavailable", _STORE_AWAY)
        case ArchiveError():
            log.error("An archive failed during %s: %s", operation, error)
            detail = f"This needs the log of an archived table. {error}"
            return Refusal(
                "unavailable", f"{detail} If this lasts, tell the operator.", retry_after=10
            )
        case MissingSeed():
            log.error("%s %s", error, _SEED_MISSING)
            return Refusal("unavailable", _SEED_MISSING)
    log.error("Unhandled error in %s", operation, exc_info=error)
    return Refusal("internal_error", "The server hit a bug, and has logged it.")


def body_of(refusal: Refusal) -> Problem:
    status = HTTPStatus(STATUS[refusal.code])
    facts: dict[str, Any] = dict(refusal.facts)
    return Problem(
        "about:blank", status.phrase, status.value, refusal.code, refusal.detail, **facts
    )


def retry_after_of(refusal: Refusal) -> int | None:
    """The seconds to wait before trying again, if waiting can help."""
    return refusal.retry_after if STATUS[refusal.code] in (429, 503) else None


def problem(refusal: Refusal) -> Response:
    body = body_of(refusal)
    response = Response(msgspec.json.encode(body), body.status, content_type=MEDIA_TYPE)
    if body.status == HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    if wait := retry_after_of(refusal):
        response.headers["Retry-After"] = str(wait)
    return response


def unreadable_request(fault: str) -> bytes:
    """The whole answer to a request that is too malformed to reach Flask."""
    detail = (
        f"The request is not valid HTTP ({fault}). Its first line may be up to 4,094 bytes, "
        "and it may have 100 headers of up to 8,190."
    )
    response = problem(Refusal("bad_request", detail))
    fields = (*response.headers, *HEADERS, ("Connection", "close"))
    head = "".join(f"{name}: {value}\r\n" for name, value in fields)
    return f"HTTP/1.1 {response.status}\r\n{head}\r\n".encode() + response.get_data()


def _from_flask(error: HTTPException) -> Response:
    if isinstance(error, MethodNotAllowed):
        allowed = ", ".join(sorted(error.valid_methods or ()))
        response = problem(Refusal("method_not_allowed", f"This path takes {allowed}."))
        response.headers["Allow"] = allowed
        return response
    return problem(Refusal("bad_request", "The request could not be read. Send it again."))
