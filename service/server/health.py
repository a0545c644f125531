"""The state of the whole service: its risks, and its Prometheus metrics."""

from collections.abc import Iterator
from contextlib import suppress
from typing import get_args

from prometheus_client import Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from service import clock
from service.books.reading import ReadModels
from service.store.connection import Client, StoreError
from service.store.coordination.membership import Membership
from service.store.coordination.queue_health import queue_faults
from service.store.durability import Durability
from service.store.events.deadlines import Deadlines
from service.store.events.feeds import Feeds
from service.store.events.follow_ups import FollowUps
from service.store.probing import fault_of
from service.store.risks import RedisRisk, RiskCode
from service.telemetry.metrics import Metrics

_OVERDUE_MILLIS = 1000


class Monitor(Collector):
    """Gathers the service's warnings for `/readyz`, and its metrics for `/metrics`."""

    def __init__(
        self,
        client: Client,
        durability: Durability,
        metrics: Metrics,
        read_models: ReadModels,
        feeds: Feeds,
        deadlines: Deadlines,
    ) -> None:
        self._client = client
        self._durability = durability
        self._metrics = metrics
        self._read_models = read_models
        self._feeds = feeds
        self._deadlines = deadlines
        self._follow_ups = FollowUps(client)
        self._memberships = {
            role: Membership(client, role) for role in ("projector", "timekeeper", "jobs")
        }

    def warnings(self) -> list[RedisRisk]:
        """Redis's risks, and any fault that stops the jobs processes from using their queue."""
        waiting = "Webhooks and audits wait for the queue (VINGTUN_QUEUE_URL)."
        faults = queue_faults(self._client)
        return [
            *self._durability.risks(),
            *(RedisRisk("queue_down", f"{waiting} {it}") for it in faults),
        ]

    def projector_lag(self) -> float:
        oldest = self._feeds.oldest_after(self._read_models.checkpoints())
        return max(clock.now() - oldest, 0) / 1000 if oldest else 0

    def exposition(self) -> bytes:
        return generate_latest(self)

    def collect(self) -> list[Metric]:
        # A full Redis refuses our counts, and that is when the gauges matter most.
        with suppress(StoreError):
            self._metrics.report()
        try:
            found = [] if fault_of(self._client) else [*self._metrics.totals(), *self._gauges()]
        except StoreError:
            found = []
        return [_gauge("redis_up", "Whether Redis can be used.", bool(found)), *found]

    def _gauges(self) -> Iterator[Metric]:
        now = clock.now()
        found = {risk.code for risk in self._durability.risks()}
        risks = GaugeMetricFamily("vingtun_redis_risks", "Warnings of /readyz.", labels=["code"])
        for code in get_args(RiskCode):
            if code != "queue_down":
                risks.add_metric([code], code in found)
        yield risks
        stopped = bool(self._durability.obstacle())
        yield _gauge("writes_stopped", "Whether writes are refused as unsafe.", stopped)
        faults = queue_faults(self._client)
        yield _gauge("queue_down", "Whether a jobs process cannot use its queue.", bool(faults))
        lag = self.projector_lag()
        yield _gauge("projector_lag_seconds", "Age of the oldest commit not yet projected.", lag)
        overdue = self._deadlines.count_until(now - _OVERDUE_MILLIS)
        yield _gauge("deadlines_overdue", "Tables whose turn is over a second late.", overdue)
        late = self._follow_ups.count_until(now - _OVERDUE_MILLIS)
        yield _gauge("follow_ups_overdue", "Cash-outs and the like, over a second late.", late)
        yield _gauge(
            "streams", "Open streams, sockets and long polls.", self._metrics.streams_everywhere()
        )
        workers = GaugeMetricFamily("vingtun_workers", "Workers that are alive.", labels=["role"])
        for role, membership in self._memberships.items():
            workers.add_metric([role], len(membership.heartbeat("")))
        yield workers


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"vingtun_{name}", meaning, value)
