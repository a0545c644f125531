"""What load balancers and operators ask."""

from service.api.endpoints import Routes
from service.api.replies import Health
from service.rules.refusals import Refusal
from service.store.connection import answers
from service.wiring import Service

routes = Routes("operations", "Health checks, which need no credential.")


@routes.add("GET", "/healthz", reply=Health, public=True)
def get_health(service: Service) -> Health:
    """Is the process alive?

    Answers even when Redis is away, since a restart would not help.
    """
    return Health("ok")


@routes.add("GET", "/readyz", reply=Health, public=True, refusals=("unavailable",))
def get_readiness(service: Service) -> Health:
    """Can the process serve tables?

    503 while Redis does not answer.
    """
    if not answers(service.client):
        raise Refusal("unavailable", "Redis does not answer. Check that it is running.")
    return Health("ok")
