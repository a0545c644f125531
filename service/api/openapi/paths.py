"""The operations of openapi.yaml."""

import inspect
import re
from http import HTTPStatus
from itertools import groupby

from service.api.endpoints import Endpoint
from service.api.idempotency import IDEMPOTENCY_KEY
from service.api.openapi.components import Components, Json, ref
from service.api.openapi.examples import IN_PATHS
from service.api.problems import MEDIA_TYPE, STATUS
from service.api.routes import ENDPOINTS, PATH_PARTS

_ANY_CALL = (
    "bad_request",
    "unauthorized",
    "token_revoked",
    "forbidden",
    "invalid_request",
    "rate_limited",
    "unavailable",
    "needs_newer_release",
)
_ANY_BODY = ("invalid_json", "body_too_large", "unsupported_media_type")
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "For 24 hours, a repeat of a success changes nothing and gets the same result. "
    "With an invite token or a public key it must be a random UUID.",
    "schema": {"type": "string", "pattern": IDEMPOTENCY_KEY.pattern},
}
_RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}


def describe_paths(components: Components) -> Json:
    paths: Json = {}
    for endpoint in ENDPOINTS:
        operation = _operation(endpoint, components)
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = operation
    # Not under the top-level `webhooks`, which OpenAPI Generator writes over the routes' code.
    callback = {"{$request.body#/url}": {"post": _delivery()}}
    paths["/v1/webhooks"]["post"]["callbacks"] = {"event": callback}
    return paths


def _operation(endpoint: Endpoint, components: Components) -> Json:
    summary, _, description = (inspect.getdoc(endpoint.handler) or "").partition("\n\n")
    query = {each["name"]: each for each in components.query_parameters(endpoint.query)}
    headers = dict(endpoint.headers)
    # As a parameter it would get the header's name in generated code, and displace it.
    if query.pop("lastEventId", None):
        headers["Last-Event-ID"] += " Polyfills of EventSource may send it as `?lastEventId=`."
    parameters = [*_path_parameters(endpoint), *query.values()]
    parameters += [_header(name, text) for name, text in headers.items()]
    if endpoint.method == "POST":
        parameters.append(_IDEMPOTENCY_KEY)
    operation: Json = {
        "operationId": endpoint.handler.__name__,
        "tags": [endpoint.tag],
        "summary": summary,
        "description": description,
        "parameters": parameters,
    }
    if body := endpoint.body:
        schema = ref(body if isinstance(body, str) else type(body).__name__)
        content = {"application/json": {"schema": schema}}
        operation["requestBody"] = {"required": True, "content": content}
    if endpoint.public and "unauthorized" not in endpoint.refusals:
        operation["security"] = []
    if "token" in endpoint.query.fields:
        operation["security"] = [{"bearer": []}, {}]
    empty = {"204": {"description": endpoint.empty}} if endpoint.empty else {}
    return operation | {"responses": _success(endpoint) | empty | _failures(endpoint)}


def _delivery() -> Json:
    headers = {
        "webhook-id": "`{table_id}_{seq}_` and 16 digits of `hash`, the same on every attempt.",
        "webhook-timestamp": "When this attempt was sent, in seconds since 1970.",
        "webhook-signature": "As Standard Webhooks specifies it.",
    }
    return {
        "operationId": "receive_event",
        "summary": "An event, posted to your receiver at least once",
        "security": [],
        "parameters": [_header(*each) | {"required": True} for each in headers.items()],
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": ref("Event")}},
        },
        "responses": {
            "2XX": {"description": "Received. Anything else but 410 is retried for three days."},
            "410": {"description": "Disables the webhook."},
        },
    }


def _header(name: str, description: str) -> Json:
    return {"name": name, "in": "header", "description": description, "schema": {"type": "string"}}


def _path_parameters(endpoint: Endpoint) -> list[Json]:
    return [
        {
            "name": name,
            "in": "path",
            "required": True,
            "schema": {"type": "integer", "minimum": 1}
            if name in ("round", "seq")
            else {"type": "string", "pattern": f"^{PATH_PARTS[name].pattern}$"},
            "example": IN_PATHS[name],
        }
        for name in re.findall(r"\{(\w+)\}", endpoint.path)
    ]


def _success(endpoint: Endpoint) -> Json:
    content = {}
    if endpoint.reply:
        content["application/json"] = {"schema": ref(endpoint.reply.__name__)}
    for media_type, description in endpoint.texts.items():
        # Tools take a stream's schema for that of each message, or for that of the whole body.
        kind = {} if media_type == "text/event-stream" else {"type": "string"}
        content[media_type] = {"schema": kind | {"description": description}}
    statuses = {"200": endpoint.unchanged} if endpoint.unchanged else {}
    statuses[str(endpoint.status)] = HTTPStatus(endpoint.status).phrase
    body = {"content": content} if content else {}
    return {status: {"description": when, **body} for status, when in statuses.items()}


def _failures(endpoint: Endpoint) -> Json:
    codes = set(endpoint.refusals)
    if not endpoint.public:
        codes.update(_ANY_CALL, _ANY_BODY if endpoint.takes_body else ())
    if endpoint.method == "POST":
        codes.add("idempotency_key_reused")
    if endpoint.negotiated:
        codes.add("not_acceptable")
    if "{" in endpoint.path:
        codes.add("not_found")
    failures: Json = {}
    for status, group in groupby((code for code in STATUS if code in codes), STATUS.get):
        failures[str(status)] = {
            "description": ", ".join(f"`{code}`" for code in group),
            "content": {MEDIA_TYPE: {"schema": ref("Problem")}},
        } | ({"headers": _RETRY_AFTER} if status in (429, 503) else {})
    return failures
