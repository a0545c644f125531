"""Finding the running processes of an earlier release. None of them checks the store's version.

A worker renews its entry in a roster, and a web process writes its metrics after each request.
An idle web process shows only as a connection.
"""

import time
from collections.abc import Iterator

from service.migrations.progress import Say
from service.migrations.scanning import every_master, keys_starting_with
from service.settings import SetupError
from service.store import keys
from service.store.connection import Client, CommandRefused, master_of

_ROSTERS = {
    "projector": "a projector",
    "timekeeper": "a timekeeper",
    "jobs": "a jobs process",
    "streams": "a web process with open streams",
}
_RQ_WORKERS = "rq:workers:vingtun-webhooks"
# Each write starts these lifetimes again, so a key's TTL tells its age by Redis's own clock.
_RQ_WORKER_LIFETIME = 77
_BATCH_LIFETIME = 3600
# An idle RQ worker writes every two seconds.
_RQ_QUIET_SECONDS = 4
_BATCH_QUIET_SECONDS = 2
# With no list of connections, long enough for a health check to reach an idle web process.
_BATCH_QUIET_SECONDS_UNLISTED = 11
# The time that is given to a process which is stopping, on top of that for its traces to lapse.
_STOPPING_SECONDS = 3
_LOOK_SECONDS = 0.25
# This release adds its own name to the library's, and the earlier ones did not.
_OLD_LIBRARY_NAME = "redis-py"
_CONNECTIONS_NAMED = 3


class OldProcesses:
    """The traces that running processes of a4b52b7 and 83e4400 leave in Redis."""

    def __init__(self, client: Client, queue: Client, say: Say, ignore_connections: bool) -> None:
        self._client = client
        self._queue = queue
        self._say = say
        self._lists_connections = not ignore_connections and self._can_list_connections()
        if not self._lists_connections:
            say("Redis's connections are not listed, so an idle web process would not be seen.")
        self._batch_quiet_seconds = (
            _BATCH_QUIET_SECONDS if self._lists_connections else _BATCH_QUIET_SECONDS_UNLISTED
        )

    def require_none(self) -> None:
        """Refuse if one is running, after waiting for the traces of any that has just stopped."""
        patience = max(self._batch_quiet_seconds, _RQ_QUIET_SECONDS) + _STOPPING_SECONDS
        give_up_at = time.monotonic() + patience
        if seen := self._seen():
            self._say(f"Waiting up to {patience} seconds for other processes to be gone.")
        while seen and time.monotonic() < give_up_at:
            time.sleep(_LOOK_SECONDS)
            seen = self._seen()
        if seen:
            raise SetupError(
                f"The store cannot be migrated while it is in use by {'; '.join(seen)}. Stop every "
                "process of the earlier release, and run `vingtun migrate`."
            )

    def _seen(self) -> list[str]:
        seen = [*self._in_rosters(), *self._rq_workers(), *self._reporting(), *self._connected()]
        return list(dict.fromkeys(seen))

    def _in_rosters(self) -> Iterator[str]:
        for name, process in _ROSTERS.items():
            roster = keys.membership(name)
            now, _ = master_of(self._client, roster).time()
            if self._client.zcount(roster, f"({now}", "+inf"):
                yield process

    def _rq_workers(self) -> Iterator[str]:
        for worker in self._queue.smembers(_RQ_WORKERS):
            if self._queue.ttl(worker) > _RQ_WORKER_LIFETIME - _RQ_QUIET_SECONDS:
                yield _ROSTERS["jobs"]

    def _reporting(self) -> Iterator[str]:
        for batch in keys_starting_with(self._client, keys.last_batch("")):
            if self._client.ttl(batch) > _BATCH_LIFETIME - self._batch_quiet_seconds:
                yield "a process that is counting requests or moves"

    def _connected(self) -> Iterator[str]:
        if not self._lists_connections:
            return
        addresses = [
            it["addr"]
            for master in every_master(self._client)
            for it in master.client_list("normal")
            if it["lib-name"] == _OLD_LIBRARY_NAME
            and int(it["db"]) == master.connection_pool.connection_kwargs.get("db", 0)
        ]
        if addresses:
            named = ", ".join(list(dict.fromkeys(addresses))[:_CONNECTIONS_NAMED])
            yield (
                f"a Python program connected from {named} "
                "(if that is not Vingtun, give `--ignore-connections`)"
            )

    def _can_list_connections(self) -> bool:
        """An ACL or a host may deny CLIENT LIST, and it names no library before Redis 7.2."""
        try:
            listed = [it for master in every_master(self._client) for it in master.client_list()]
        except CommandRefused:
            return False
        # If our own connections are not told apart, nobody's are.
        return all("lib-name" in it for it in listed) and any(it["lib-name"] for it in listed)
