"""Counters summed over every process that has ever run, on any machine."""

import secrets
from importlib.resources import files

from service.store import keys
from service.store.connection import Client

_ADD = files(__package__).joinpath("totals.lua").read_bytes()


class Totals:
    """The service's counters in Redis, to which each process adds its own."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._add = client.register_script(_ADD)
        self._keys = (keys.TOTALS, keys.last_batch(secrets.token_hex(6)))
        self._batches = 0
        self._added: dict[str, float] = {}
        self._unconfirmed: dict[str, float] | None = None

    def has_all(self, counts: dict[str, float]) -> bool:
        """Whether these counts of this process's own have been added already."""
        return self._unconfirmed is None and counts == self._added

    def report(self, counts: dict[str, float]) -> None:
        """Add what this process's own counts have grown by."""
        if self._unconfirmed is not None:
            # Redis may already have this batch. Sent again unchanged, it is counted only once.
            self._send(self._unconfirmed)
        if counts != self._added:
            self._batches += 1
            self._send(counts)

    def read(self) -> dict[str, float]:
        return {name.decode(): float(n) for name, n in self._client.hgetall(keys.TOTALS).items()}

    def _send(self, counts: dict[str, float]) -> None:
        self._unconfirmed = counts
        arguments: list[str | float] = [self._batches]
        for name, count in counts.items():
            if count != self._added.get(name):
                arguments += name, count - self._added.get(name, 0)
        self._add(self._keys, arguments)
        self._added, self._unconfirmed = counts, None
