"""The Redis client, and what it means when Redis fails."""

from typing import Any, TypeAlias

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

# redis-py types each reply as a union of its sync, async, RESP2 and RESP3 forms.
Client: TypeAlias = Any

# Away, loading, full or read-only: in each case the same request may work later.
StoreError = redis.RedisError

TIMEOUT_SECONDS = 4
_CONNECTIONS = 48


def connect(url: str) -> Client:
    pool = redis.BlockingConnectionPool.from_url(
        url,
        max_connections=_CONNECTIONS,
        timeout=TIMEOUT_SECONDS,
        socket_timeout=TIMEOUT_SECONDS,
        socket_connect_timeout=TIMEOUT_SECONDS,
        protocol=2,
        # One resend gets past a connection that died in the pool. Every write here is safe to
        # send twice. A timeout is not resent: the caller has waited long enough.
        retry=Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,)),
    )
    return redis.Redis.from_pool(pool)


def connect_for_queue(url: str) -> Client:
    """RQ blocks for minutes at a time, and sets the timeout to suit."""
    return redis.Redis.from_pool(redis.BlockingConnectionPool.from_url(url, protocol=2))


def answers(client: Client) -> bool:
    try:
        return bool(client.ping())
    except StoreError:
        return False
