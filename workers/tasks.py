"""The functions that RQ calls. Each may be called twice, or at once in two processes."""

from collections.abc import Callable
from functools import cache

from service.settings import Settings
from service.wiring import Service


@cache
def service() -> Service:
    return Service(Settings.from_env())


def deliver(webhook_id: str) -> None:
    _alone(service().webhook_sender.deliver, webhook_id)


def audit(audit_id: str) -> None:
    with service().pacer.background(audit_id):
        _alone(service().audits.run, audit_id)


def _alone(work: Callable[[str], None], work_id: str) -> None:
    with service().leases.running(work_id) as ours:
        if ours:
            work(work_id)
