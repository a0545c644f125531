"""Whether the jobs processes can use RQ's Redis. Only they use it, so they report its faults."""

import logging
import secrets

from service.store.connection import Client
from service.store.coordination.membership import BEAT_SECONDS, Membership
from service.store.probing import fault_of

log = logging.getLogger(__name__)

_FAULTS = "queue_faults"


class QueueWatch:
    """Probes the queue's Redis, and reports any fault to the main one.

    Run `probe` and `report` in separate loops, so that reports go on while a probe hangs.
    """

    def __init__(self, client: Client, queue_client: Client) -> None:
        self._reports = Membership(client, _FAULTS)
        self._queue_client = queue_client
        self._id = secrets.token_hex(6)
        self._fault: str | None = None
        self._reported: str | None = None

    def probe(self) -> float:
        fault = fault_of(self._queue_client, "rq:probe")
        if fault and fault != self._fault:
            log.warning("The queue cannot be used, so jobs wait. %s", fault)
        elif self._fault and not fault:
            log.info("The queue can be used again.")
        self._fault = fault
        return BEAT_SECONDS

    def report(self) -> float:
        if (fault := self._fault) or self._reported:
            self._reports.heartbeat(f"{self._id} {fault}" if fault else "")
            self._reported = fault
        return BEAT_SECONDS / 2


def queue_faults(client: Client) -> list[str]:
    """What the living jobs processes find wrong with the queue, each fault once."""
    reports = Membership(client, _FAULTS).heartbeat("")
    return sorted({report.partition(" ")[2] for report in reports})
