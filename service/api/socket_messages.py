"""The messages of a table's socket. The docstrings go into openapi.yaml."""

from typing import Annotated, Any

from marshmallow import Schema, fields, validate
from msgspec import UNSET, Meta, Struct, UnsetType

from service.api.bodies import MAX_BODY_BYTES, parse_object
from service.api.fields import Matches, load
from service.api.idempotency import IDEMPOTENCY_KEY, KEY_RULE
from service.api.problems import Problem
from service.api.query_strings import STREAM_CURSOR
from service.api.replies import EventJson
from service.live.following import EndReason
from service.rules.refusals import Refusal
from service.rules.views import TableView

# Up to here a message that is too large can still be read, and so refused by its `id`.
MAX_READ_BYTES = 2 * MAX_BODY_BYTES


def _type(name: str, when: str) -> fields.String:
    return fields.String(required=True, validate=validate.OneOf([name], error=when))


class SocketHello(Schema):
    """A socket's first message, which must come within 10 seconds."""

    type = _type("hello", "The first message must be a `hello`.")
    token = fields.String(
        required=True, metadata={"description": "Any key or token that may read the table."}
    )
    after = fields.String(
        allow_none=True,
        validate=STREAM_CURSOR,
        metadata={"description": "Resume after this `SEQ:HASH` or bare seq; by default the head."},
    )


class SocketAct(Schema):
    """An action, which is answered by an `update` or a `problem` with the same `id`."""

    type = _type("act", "After the `hello`, every message must be an `act`.")
    id = fields.String(
        required=True,
        validate=Matches(IDEMPOTENCY_KEY.pattern, KEY_RULE),
        metadata={"description": "Its `Idempotency-Key`, which it shares with `POST .../actions`."},
    )
    action = fields.Dict(required=True)


class SocketUpdate(Struct, tag="update"):
    """The events that you have not yet been sent, and the table after them. `table` is null in all
    but the last page of a long catch-up. With `id`, that act is durable, and its events are here or
    were sent before."""

    events: list[EventJson]
    table: TableView | None
    id: str | UnsetType = UNSET


class SocketProblem(Struct, tag="problem"):
    """A message was refused. The socket stays open, unless that was its `hello`. `id` is null if
    the message had none that could be read."""

    id: str | None
    problem: Problem
    retry_after: (
        Annotated[int, Meta(description="Seconds to wait, with the statuses 429 and 503.")]
        | UnsetType
    ) = UNSET


class SocketEnd(Struct, tag="end"):
    """A socket's last message. Reconnect after `shutdown` and `unavailable`. An act that has no
    answer may have been made, so send it again with the same `id`."""

    reason: EndReason


FROM_CLIENT = {"hello": SocketHello(), "act": SocketAct()}
FROM_SERVER = {"update": SocketUpdate, "problem": SocketProblem, "end": SocketEnd}


def parse_message(message: str | bytes) -> tuple[str | None, dict[str, Any] | Refusal]:
    """A message's `id` if one can be read, and its fields or else why it cannot be taken."""
    if isinstance(message, bytes):
        return None, Refusal("unsupported_media_type", "Send each message as text, not as binary.")
    parsed: dict[str, Any] | Refusal
    try:
        parsed = parse_object(message)
        given = parsed.get("id")
    except Refusal as refusal:
        parsed, given = refusal, None
    if len(message.encode()) > MAX_BODY_BYTES:
        parsed = Refusal("body_too_large", f"A message may be at most {MAX_BODY_BYTES:,} bytes.")
    return given if isinstance(given, str) and IDEMPOTENCY_KEY.fullmatch(given) else None, parsed


def load_message(kind: str, parsed: dict[str, Any] | Refusal) -> dict[str, Any]:
    if isinstance(parsed, Refusal):
        raise parsed
    return load(FROM_CLIENT[kind], parsed)


def load_act(act_id: str | None, parsed: dict[str, Any] | Refusal) -> tuple[str, dict[str, Any]]:
    """An act's id and action. The schema is slow, so it is asked only to word a refusal."""
    match parsed:
        case {"type": "act", "id": _, "action": dict(action), **others} if act_id and not others:
            return act_id, action
    act = load_message("act", parsed)
    return act["id"], act["action"]
