"""Enqueues an RQ job for whatever our own keys say is to be done, and again if that job is lost."""

from collections.abc import Callable

from rq import Queue
from rq.serializers import JSONSerializer

from service import clock
from service.store.connection import Client
from service.wiring import Service
from workers import tasks

WEBHOOKS = "vingtun-webhooks"
AUDITS = "vingtun-audits"

_REST_SECONDS = 0.2
# An app is checked when it has new events. All are checked this often, in case one was missed.
_SWEEP_MILLIS = 60_000


class Dispatcher:
    """Watches the apps for deliveries and audits that are due."""

    def __init__(self, service: Service, queue_client: Client) -> None:
        self._service = service
        self._queue_client = queue_client
        self._positions: list[str] = []
        self._busy_apps: set[str] = set()
        self._next_sweep = 0
        self._behind = False

    def step(self) -> float:
        self._note_news()
        self._busy_apps = {app for app in self._busy_apps if self._dispatch(app)}
        return _REST_SECONDS

    def next_due(self) -> int:
        return clock.now() if self._busy_apps or self._behind else self._next_sweep

    def _note_news(self) -> None:
        service = self._service
        self._positions = self._positions or service.feeds.ends()
        changed = service.feeds.since(self._positions)
        self._behind = any(changes.more for changes in changed.values())
        for partition, changes in changed.items():
            self._positions[partition] = changes.position
            self._busy_apps.update(changes.tables.values())
            if changes.gap:
                self._next_sweep = 0
        self._busy_apps.update(service.apps.take_nudged())
        if clock.now() >= self._next_sweep:
            self._busy_apps.update(service.apps.names())
            self._next_sweep = clock.now() + _SWEEP_MILLIS

    def _dispatch(self, app: str) -> bool:
        """Queue the app's jobs that are due. Returns whether it has work, now or later."""
        busy = False
        for audit_id in self._service.audits.due(app):
            self._enqueue(AUDITS, tasks.audit, audit_id)
            busy = True
        for webhook in self._service.webhooks.of_app(app):
            due = self._service.webhook_sender.next_job(webhook)
            busy |= due is not None
            if due is not None and due <= clock.now():
                self._enqueue(WEBHOOKS, tasks.deliver, webhook.id)
        return busy

    def _enqueue(self, queue_name: str, task: Callable[[str], None], work_id: str) -> None:
        if self._service.leases.should_enqueue(work_id):
            queue = Queue(queue_name, self._queue_client, serializer=JSONSerializer)
            # The work is recorded in our own keys, so neither the job nor its result is kept.
            queue.enqueue(task, work_id, job_timeout=-1, ttl=60, result_ttl=0, failure_ttl=600)
