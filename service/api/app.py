"""The Flask application."""

import re
from contextlib import ExitStack
from functools import partial
from http import HTTPStatus
from typing import Any

import msgspec
from flask import Flask, Response, request
from werkzeug.routing import BaseConverter

from service.api.bodies import read_body
from service.api.browsers import for_browsers
from service.api.calls import Call, answer_type, read_query
from service.api.endpoints import Endpoint
from service.api.fields import load
from service.api.observing import Observed
from service.api.openapi import serve_reference
from service.api.problems import handle_failures
from service.api.routes import ENDPOINTS, PATH_PARTS
from service.api.schemas import Nothing
from service.api.web_client import serve_library, serve_web_client
from service.api.wrong_paths import show_browsers_a_page, why_no_route
from service.auth.credentials import NarrowCredential, too_narrow
from service.store.coordination.cohorts import end_step
from service.wiring import Service

_encode = msgspec.json.Encoder().encode
_NOTHING = Nothing()


def create_app(service: Service) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.url_map.merge_slashes = False
    for name, (pattern, _) in PATH_PARTS.items():
        app.url_map.converters[name] = type(name, (BaseConverter,), {"regex": pattern})
    for endpoint in ENDPOINTS:
        rule = re.sub(r"\{(\w+)\}", r"<\1:\1>", endpoint.path)
        view = partial(_serve, service, endpoint)
        options: dict[str, Any] = {"methods": [endpoint.method], "strict_slashes": False}
        app.add_url_rule(rule, endpoint.handler.__name__, view, **options)
        if endpoint.status == HTTPStatus.SWITCHING_PROTOCOLS:
            # Werkzeug routes an upgrade apart from a plain request, which is told what it lacks.
            app.add_url_rule(rule, endpoint.handler.__name__, view, websocket=True, **options)
    serve_reference(app)
    serve_library(app)
    handle_failures(app, why_no_route)
    if service.settings.web_client:
        serve_web_client(app)
        show_browsers_a_page(app)
    observed = Observed(for_browsers(app.wsgi_app), service.request_log)
    app.wsgi_app = observed  # type: ignore[method-assign]
    app.extensions["hub"] = service.hub
    return app


def _serve(service: Service, endpoint: Endpoint, **path: str) -> Response:
    if endpoint.negotiated:
        # Before the handler, so that a request which is refused changes nothing.
        answer_type(request, endpoint.negotiated)
    if endpoint.public:
        return _response(endpoint, endpoint.handler(service, **path))
    call = _read_call(service, endpoint, path)
    if endpoint.method == "GET":
        return _paced(call, endpoint, path)
    service.pacer.note_play()
    response = _response(endpoint, endpoint.handler(call, **path))
    end_step()
    return response


def _paced(call: Call, endpoint: Endpoint, path: dict[str, str]) -> Response:
    """Answer a read, which takes turns with the others if it proves to be long."""
    pacer = call.service.pacer
    read = pacer.request(call.callers_app(), call.caller)
    with ExitStack() as ending, read.active():
        ending.callback(read.close)
        if endpoint.always_long:
            pacer.expect_long()
        response = _response(endpoint, endpoint.handler(call, **path))
        if response.is_streamed:
            response.response = read.stream(response.iter_encoded())
            response.call_on_close(ending.pop_all().close)
        return response


def _response(endpoint: Endpoint, reply: Any) -> Response:
    if isinstance(reply, Response):
        return reply
    if reply is None:
        return Response(status=endpoint.status)
    body, status = reply if isinstance(reply, tuple) else (reply, endpoint.status)
    return Response(_encode(body), status, content_type="application/json")


def _read_call(service: Service, endpoint: Endpoint, path: dict[str, Any]) -> Call:
    # The request itself: Flask's `request` proxy would look it up again for every attribute.
    current = request.environ["werkzeug.request"]
    call = Call(service, current, token_in_query="token" in endpoint.query.fields)
    if isinstance(call.caller, NarrowCredential) and not isinstance(call.caller, endpoint.admits):
        raise too_narrow(call.caller)
    if endpoint.path.startswith("/v1/tables/"):
        call.check_table(path["table_id"])
    call.query = read_query(call.request, endpoint.query)
    if endpoint.takes_body:
        call.body = read_body(call.request)
        if not isinstance(endpoint.body, str):
            call.body = load(endpoint.body or _NOTHING, call.body)
    return call
