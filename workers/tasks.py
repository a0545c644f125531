"""The functions that RQ calls. Each may be called twice, or at once in two processes."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from service.settings import Settings
from service.store.pacing import Caller, Pacer, Read
from service.wiring import Service


@cache
def service() -> Service:
    return Service(Settings.from_env())


def deliver(webhook_id: str) -> None:
    _alone(service().webhook_sender.deliver, webhook_id)


def audit(audit_id: str) -> None:
    with giving_way(service().pacer, audit_id):
        _alone(service().audits.run, audit_id)


@contextmanager
def giving_way(pacer: Pacer, work_id: str) -> Iterator[None]:
    """Do long work in slices, between which the process's deliveries go on."""
    with ExitStack() as ending, Read(pacer, Caller("", work_id)) as read:
        ending.callback(read.end)
        yield


def _alone(work: Callable[[str], None], work_id: str) -> None:
    with service().leases.running(work_id) as ours:
        if ours:
            work(work_id)
