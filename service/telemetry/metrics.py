"""What a process counts, and adding that to the whole service's totals every two seconds."""

import atexit
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import msgspec
from prometheus_client import CollectorRegistry, Counter, Histogram, Metric

from service.rules.refusals import Refusal
from service.settings import SetupError
from service.store.connection import StoreError
from service.store.coordination.locks import in_turn
from service.store.coordination.membership import BEAT_SECONDS, Membership
from service.store.coordination.totals import Totals

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 3, 10)
# A count of streams is sent when it changes, and otherwise this often. It lasts twice as long.
_STREAMS_SECONDS = 10


class Metrics:
    """One process's counters and histograms, and the whole service's totals of them."""

    def __init__(
        self, totals: Totals, membership: Membership, open_streams: Callable[[], int]
    ) -> None:
        self._totals = totals
        self._membership = membership
        self._open_streams = open_streams
        self._id = secrets.token_hex(6)
        self._reporting = threading.Lock()
        self._reported_streams = 0
        self._renew_streams_at = 0.0
        self._registry = CollectorRegistry()
        self.requests = self._counter("requests", "Requests answered.", "operation", "status")
        self.request_seconds = self._histogram(
            "request_seconds", "Time until an answer begins.", "operation"
        )
        self.appends = self._counter("appends", "Commands written to logs.")
        self.events = self._counter("events", "Events written to logs.")
        self.conflicts = self._counter("conflicts", "Commands decided again on a newer table.")
        self.exposed_packs = self._counter(
            "exposed_packs", "Packs retired because Redis may have lost writes."
        )
        self.deadline_lateness = self._histogram(
            "deadline_lateness_seconds", "How long after its time the timekeeper took a turn."
        )
        self.deliveries = self._counter("webhook_deliveries", "Attempts to deliver.", "outcome")
        self.wallet_entries = self._counter("wallet_entries", "Entries of wallets.", "reason")
        self.room_seatings = self._counter("room_seatings", "Seats taken by joining a room.")
        self.follow_up_failures = self._counter("follow_up_failures", "Follow-ups put off.")
        # Prometheus sees no increase in a series that begins at 1.
        for outcome in ("delivered", "will_retry", "given_up"):
            self.deliveries.labels(outcome)

    def start(self, require_store: Callable[[], None]) -> None:
        """Report from now on, except while `require_store` refuses the store."""
        threading.Thread(target=self._keep_reporting, args=[require_store], daemon=True).start()
        atexit.register(self._try_report, require_store)

    def report(self, require_store: Callable[[], None] = lambda: None) -> None:
        """Send Redis what it lacks. With nothing to send, even the store's check is skipped."""
        with in_turn(self._reporting):
            if not self._totals.has_all(counts := self._counts()):
                require_store()
                self._totals.report(counts)
            streams, stale = self._open_streams(), time.monotonic() >= self._renew_streams_at
            if streams != self._reported_streams or (streams and stale):
                require_store()
                self._heartbeat(streams)

    def streams_everywhere(self) -> int:
        return sum(int(entry.split()[1]) for entry in self._heartbeat(self._open_streams()))

    def totals(self) -> Iterator[Metric]:
        """Each of this process's metrics, with the samples of all processes."""
        families = {it.name: Metric(it.name, it.documentation, it.type) for it in self._collect()}
        samples = [(msgspec.json.decode(name), n) for name, n in self._totals.read().items()]
        for (family, name, labels), value in sorted(samples, key=_exposition_order):
            families[family].add_sample(name, labels, value)
        return iter(families.values())

    def _keep_reporting(self, require_store: Callable[[], None]) -> None:
        while True:
            time.sleep(BEAT_SECONDS)
            self._try_report(require_store)

    def _try_report(self, require_store: Callable[[], None]) -> None:
        # The counts are kept until Redis can take them.
        with suppress(StoreError, SetupError, Refusal):
            self.report(require_store)

    def _heartbeat(self, streams: int) -> list[str]:
        entry = f"{self._id} {streams}" if streams else ""
        entries = self._membership.heartbeat(entry, 2 * _STREAMS_SECONDS)
        self._renew_streams_at = time.monotonic() + _STREAMS_SECONDS
        self._reported_streams = streams
        return entries

    def _counts(self) -> dict[str, float]:
        return {
            msgspec.json.encode((family.name, sample.name, sample.labels)).decode(): sample.value
            for family in self._collect()
            for sample in family.samples
            if not sample.name.endswith("_created")
        }

    def _collect(self) -> list[Metric]:
        return list(self._registry.collect())

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, "vingtun", registry=self._registry)

    def _histogram(self, name: str, meaning: str, *labels: str) -> Histogram:
        return Histogram(
            name, meaning, labels, "vingtun", registry=self._registry, buckets=_SECONDS
        )


def _exposition_order(sample: tuple[Any, float]) -> tuple[list[str], str, float]:
    """The sort key of a sample: a histogram's buckets stand together, smallest first."""
    _, name, labels = sample[0]
    series = [value for label, value in labels.items() if label != "le"]
    return series, name, float(labels.get("le", 0))
