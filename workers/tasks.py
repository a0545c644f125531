"""The functions that RQ calls. Each may be called twice, or at once in two processes."""

from collections.abc import Callable
from functools import cache

from service.settings import Settings
from service.wiring import Service


@cache
def service() -> Service:
    return Service(Settings.from_env())


def deliver(webhook_id: str) -> None:
    _with_lease(service().webhook_sender.deliver, webhook_id)


def audit(audit_id: str) -> None:
    with service().pacer.background(audit_id):
        _with_lease(service().audits.run, audit_id)


def _with_lease(work: Callable[[str], None], work_id: str) -> None:
    """Do the work, unless another job is doing it."""
    with service().leases.running(work_id) as ours:
        if ours:
            work(work_id)
