"""Pools of connections that can be small, and that follow a failover behind one address."""

import threading
import time
from contextlib import suppress
from queue import Empty, LifoQueue
from typing import Any

import redis

_ROLE_SECONDS = 1.0


class _FairQueue(LifoQueue[Any]):
    """Idle connections, given to callers in the order in which they asked.

    Otherwise a caller that returns a connection and asks again at once would always get it.
    """

    def __init__(self, maxsize: int) -> None:
        super().__init__(maxsize)
        self._first_in_line = threading.Lock()

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        began = time.monotonic()
        if not self._first_in_line.acquire(timeout=-1 if timeout is None else timeout):
            raise Empty
        try:
            waited = time.monotonic() - began
            return super().get(block, None if timeout is None else max(timeout - waited, 0))
        finally:
            self._first_in_line.release()


class FairPool(redis.BlockingConnectionPool):
    """A pool that waits when all its connections are in use, and serves its callers in turn."""

    def __init__(self, **options: Any) -> None:
        pool: Any = super()
        pool.__init__(queue_class=_FairQueue, **options)
        # A caller that holds a connection for WATCH needs a second one, so only half may be held.
        self.watchers = threading.Semaphore(self.max_connections // 2)


class ServerPool(FairPool):
    """A pool for one address, which a managed Redis moves to the new master after a failover.

    The old master becomes a replica, and our connections stay open to it. Reads get no error from
    it, so each connection asks for the server's role, at most once a second.
    """

    def ensure_connection(self, connection: Any) -> None:
        now = time.monotonic()
        if not connection.is_connected:
            connection.role_asked_at = now
        elif now - connection.role_asked_at >= _ROLE_SECONDS:
            connection.role_asked_at = now
            if _is_replica(connection):
                connection.disconnect()
        super().ensure_connection(connection)


def _is_replica(connection: Any) -> bool:
    # ROLE and INFO are often denied, and HELLO cannot be. A proxy may not know it, though.
    with suppress(redis.ResponseError, redis.ConnectionError):
        connection.send_command("HELLO")
        reply = connection.read_response()
        return not {b"replica", "replica"}.isdisjoint(_texts(reply))
    return False


def _texts(reply: Any) -> list[Any]:
    values = reply.values() if isinstance(reply, dict) else reply
    return [it for it in values if isinstance(it, bytes | str)]
