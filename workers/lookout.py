"""Watching for news on behalf of all of a process's steps, so that idle ones need not ask."""

from collections.abc import Callable

import gevent

from service.store import keys
from service.store.connection import Client, StoreError, pool_size, topology_of
from service.store.events.stream_ends import await_growth, last_ids, moved

_STREAMS = (*map(keys.feed, keys.PARTITIONS), keys.NUDGES)
# So that a busy service wakes nobody for each commit. Nothing falls due this soon after it is set.
_REST_SECONDS = 0.2
# One to block on, and the two that a transaction needs.
_CONNECTIONS_TO_BLOCK = 3


class Lookout:
    """Calls `on_news` after any commit, nudge or loss of writes, and while it cannot tell."""

    def __init__(self, client: Client, on_news: Callable[[], None]) -> None:
        self._client = client
        self._on_news = on_news
        self._blocks = (
            topology_of(client) != "cluster" and pool_size(client) >= _CONNECTIONS_TO_BLOCK
        )
        self._ends: dict[str, str] = {}

    def run(self) -> None:
        while True:
            gevent.sleep(self.step())

    def step(self) -> float:
        """Look once, waiting for news if it can. Returns the seconds to rest."""
        client = self._client
        try:
            if self._ends and not moved(client, self._ends):
                if not self._blocks:
                    return _REST_SECONDS
                if not (grown := await_growth(client, self._ends)):
                    return 0
                self._ends |= grown
            else:
                self._ends = dict(zip(_STREAMS, last_ids(client, _STREAMS), strict=True))
        except StoreError:
            # The steps log it. On a cluster, they may still be able to do some of their work.
            self._ends = {}
        self._on_news()
        return _REST_SECONDS
