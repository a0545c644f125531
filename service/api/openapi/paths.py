"""The operations of openapi.yaml."""

import inspect
import re
from http import HTTPStatus
from itertools import groupby

from service.api.calls import IDEMPOTENCY_KEY
from service.api.endpoints import Endpoint
from service.api.openapi.components import Components, Json, ref
from service.api.openapi.examples import TABLE_ID
from service.api.problems import MEDIA_TYPE, STATUS
from service.api.routes import ENDPOINTS, PATH_PATTERNS

_ANY_CALL = ("unauthorized", "token_revoked", "forbidden", "invalid_request", "unavailable")
_ANY_POST = (
    "bad_request",
    "invalid_json",
    "body_too_large",
    "unsupported_media_type",
    "idempotency_key_reused",
)
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "For 24 hours, a repeat of a success changes nothing and gets the same result. "
    "With an invite token it must be a UUID.",
    "schema": {"type": "string", "pattern": IDEMPOTENCY_KEY.pattern},
}
_RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}


def describe_paths(components: Components) -> Json:
    paths: Json = {}
    for endpoint in ENDPOINTS:
        operation = _operation(endpoint, components)
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = operation
    return paths


def _operation(endpoint: Endpoint, components: Components) -> Json:
    summary, _, description = (inspect.getdoc(endpoint.handler) or "").partition("\n\n")
    parameters = [*_path_parameters(endpoint), *components.query_parameters(endpoint.query)]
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
    if endpoint.public:
        operation["security"] = []
    return operation | {"responses": _success(endpoint) | _failures(endpoint)}


def _path_parameters(endpoint: Endpoint) -> list[Json]:
    return [
        {
            "name": name,
            "in": "path",
            "required": True,
            "schema": {"type": "string", "pattern": f"^{PATH_PATTERNS[name]}$"},
        }
        | ({"example": TABLE_ID} if name == "table_id" else {})
        for name in re.findall(r"\{(\w+)\}", endpoint.path)
    ]


def _success(endpoint: Endpoint) -> Json:
    content = {}
    if endpoint.reply:
        content["application/json"] = {"schema": ref(endpoint.reply.__name__)}
    for media_type, description in endpoint.texts.items():
        content[media_type] = {"schema": {"type": "string", "description": description}}
    response = {"description": HTTPStatus(endpoint.status).phrase}
    return {str(endpoint.status): response | ({"content": content} if content else {})}


def _failures(endpoint: Endpoint) -> Json:
    codes = set(endpoint.refusals)
    if not endpoint.public:
        codes.update(_ANY_CALL, _ANY_POST if endpoint.method == "POST" else ())
    if "{" in endpoint.path:
        codes.add("not_found")
    failures: Json = {}
    for status, group in groupby((code for code in STATUS if code in codes), STATUS.get):
        failures[str(status)] = {
            "description": ", ".join(f"`{code}`" for code in group),
            "content": {MEDIA_TYPE: {"schema": ref("Problem")}},
        } | ({"headers": _RETRY_AFTER} if status in (429, 503) else {})
    return failures
