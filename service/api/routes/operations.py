"""What load balancers and operators ask."""

import hmac
from contextlib import suppress

from flask import Response, request
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from service.api.calls import Call, bearer
from service.api.endpoints import Routes
from service.api.replies import Health, KeyDescription, Readiness
from service.rules.refusals import Refusal
from service.store.connection import StoreError
from service.store.probing import fault_of
from service.wiring import Service

routes = Routes("operations", "Health checks, metrics, and what a key is.")
_UNUSABLE = ("unavailable", "needs_newer_release")


@routes.add("GET", "/healthz", reply=Health, public=True)
def get_health(service: Service) -> Health:
    """Is the process alive?

    Answers even when Redis is away, since a restart would not help.
    """
    return Health("ok")


@routes.add("GET", "/readyz", reply=Readiness, public=True, refusals=_UNUSABLE)
def get_readiness(service: Service) -> Readiness:
    """Can the process serve tables?

    503, with the cause, while Redis does not answer or refuses us, while the store has another
    release's version, and while writes are stopped because Redis could lose them. A risk that stops
    nothing, such as a Redis that is nearly full or a dead queue, gets a 200 with `warnings`.
    """
    if fault := fault_of(service.client):
        raise Refusal("unavailable", fault)
    service.store_check.require()
    if obstacle := service.durability.obstacle():
        raise Refusal("unavailable", obstacle)
    warnings = service.monitor.warnings()
    return Readiness("at_risk" if warnings else "ok", warnings)


@routes.add(
    "GET",
    "/metrics",
    texts={"text/plain": "Prometheus's text format."},
    public=True,
    refusals=("unauthorized", *_UNUSABLE),
)
def get_metrics(service: Service) -> Response:
    """Read the metrics

    The bearer token is the server's `VINGTUN_METRICS_TOKEN`, and no app's key will do. Every
    process gives the totals of the whole service.
    """
    token = service.settings.metrics_token
    if not (token and hmac.compare_digest(token.encode(), bearer(request).encode())):
        detail = "Set VINGTUN_METRICS_TOKEN, and send it as `Authorization: Bearer ...`."
        raise Refusal("unauthorized", detail)
    # While Redis is away the metrics are still served, and say so.
    with suppress(StoreError):
        service.store_check.require()
    return Response(service.monitor.exposition(), content_type=CONTENT_TYPE_PLAIN_0_0_4)


@routes.add("GET", "/v1/keys/me", reply=KeyDescription)
def get_key(call: Call) -> KeyDescription:
    """Whose key is this?

    Needs a key, and gives its app and role.
    """
    key = call.key()
    return KeyDescription(key.id, key.app.name, key.role, key.app.sandbox)
