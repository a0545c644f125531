"""The Redis client for a URL: one server, a master behind Sentinel, or a cluster."""

import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, Literal, TypeAlias

import redis
from redis.backoff import NoBackoff
from redis.commands.core import Script
from redis.exceptions import ClusterError, RedisClusterException
from redis.retry import Retry

from service.settings import MOST_CONNECTIONS, QUEUE_WAITS
from service.store import keys
from service.store.pools import FairPool, ServerPool
from service.store.progress import OnProgress, report_pages
from service.store.urls import Address, check_options, parse

# redis-py types each reply as a union of its sync, async, RESP2 and RESP3 forms.
Client: TypeAlias = Any
_redis: Any = redis

# Redis is unreachable, loading, full, read-only or resharding. The same request may work later.
StoreError = redis.RedisError
WatchError = redis.WatchError
CommandRefused = redis.ResponseError
OutOfMemory = redis.OutOfMemoryError

TIMEOUT_SECONDS = 4
_SENTINEL_SECONDS = 1
_FOLLOW_SECONDS = 0.25
# CLIENT LIST shows this, which is how a migration tells its own connections from an old process's.
_DRIVER = redis.DriverInfo(name="redis-py(vingtun)")


def connect(
    url: str, connections: int = MOST_CONNECTIONS, on_progress: OnProgress | None = None
) -> Client:
    """A client with up to so many connections to each server, unless the URL gives a number.

    Nothing is opened before it is needed, so a process can start while Redis is away. `on_progress`
    is told the size of each page that it reads: see `report_pages`.
    """
    address = parse(url)
    size = _size(address, connections)
    return _client(address, size, on_progress, timeout=TIMEOUT_SECONDS, retry=_resend())


def connect_for_feeds(url: str) -> Client:
    """A client for blocking reads of the feeds. Only a cluster needs one for each partition."""
    address = parse(url)
    size = len(keys.PARTITIONS) if address.topology == "cluster" else 1
    return _client(address, size, timeout=TIMEOUT_SECONDS, retry=_resend())


def connect_for_queue(url: str, connections: int) -> Client:
    """A client for RQ, which blocks while it waits for a job, and sets the timeout to suit."""
    address = parse(url)
    return _client(address, _size(address, connections) + QUEUE_WAITS)


def pool_size(client: Client) -> int:
    """The most connections that a client opens to each server."""
    return int(
        client.size if isinstance(client, _Cluster) else client.connection_pool.max_connections
    )


def topology_of(client: Client) -> Literal["server", "sentinel", "cluster"]:
    if isinstance(client, _Cluster):
        return "cluster"
    return "sentinel" if isinstance(client.connection_pool, _SentinelPool) else "server"


def address_of(client: Client, master: Client) -> str:
    """A master's address, from Sentinel or a cluster. Empty for one server: it never changes."""
    pool = master.connection_pool
    match topology_of(client):
        case "sentinel":
            return "{}:{}".format(*pool.get_master_address())
        case "cluster":
            return "{host}:{port}".format(**pool.connection_kwargs)
    return ""


def socket_path(client: Client) -> str | None:
    """The Unix socket that a client connects to, if it does."""
    options = {} if isinstance(client, _Cluster) else client.connection_pool.connection_kwargs
    return options.get("path")


def master_of(client: Client, key: str) -> Client:
    """The one server that holds a key, for commands that must share a connection.

    On a cluster, a command for a slot that has moved fails, until any command through `client`
    refreshes the map of slots.
    """
    return client.master_of(key) if isinstance(client, _Cluster) else client


@contextmanager
def watching(client: Client, *watched: str) -> Iterator[Client]:
    """A transaction that has WATCH on some keys of one slot. `client` stays free to read with."""
    master = master_of(client, watched[0])
    with master.connection_pool.watchers, master.pipeline() as transaction:
        transaction.watch(*watched)
        yield transaction


def masters(client: Client, held: Sequence[str]) -> list[Client]:
    """The servers that hold these keys now, each once."""
    if not isinstance(client, _Cluster):
        return [client]
    # Only an ordinary command refreshes the map of slots, and an unready process runs no others.
    pipe = client.pipeline(transaction=False)
    for key in held:
        pipe.exists(key)
    pipe.execute()
    return list(dict.fromkeys(map(client.master_of, held)))


def answers(client: Client) -> bool:
    try:
        # A command with a key, since a cluster that is down still answers PING.
        client.exists(keys.PROBE)
    except StoreError:
        return False
    return True


def _resend() -> Retry:
    """One resend, which gets past a connection that died in the pool.

    Every write here is safe to send twice. A timeout is not resent, except on a cluster, where it
    may go elsewhere.
    """
    return Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,))


def _size(address: Address, connections: int) -> int:
    """The size of a pool for commands: at least two, and within its share of any cap."""
    asked = max(int(address.options.get("max_connections") or connections), 2)
    return min(asked, connections) if connections < MOST_CONNECTIONS else asked


def _client(
    address: Address, size: int, on_progress: OnProgress | None = None, **defaults: Any
) -> Client:
    check_options(address)
    timeouts = {"socket_timeout": TIMEOUT_SECONDS, "socket_connect_timeout": TIMEOUT_SECONDS}
    options = {"protocol": 2, **timeouts, **defaults, **address.options}
    options |= {"max_connections": size, "driver_info": _DRIVER}
    if address.topology == "cluster":
        return _Cluster(address.hosts, options, on_progress)
    if address.topology == "sentinel":
        client = _behind_sentinel(address, options)
    else:
        client = redis.Redis.from_pool(ServerPool(**options))
    if on_progress:
        report_pages(client, on_progress)
    return client


class _SentinelPool(_redis.SentinelConnectionPool, FairPool):  # type: ignore[misc]
    """A Sentinel pool that waits when all its connections are in use. redis-py's would raise."""

    _following = False

    def get_connection(self, *args: Any, **options: Any) -> Any:
        if not self._following:
            self._following = True
            threading.Thread(target=_follow_master, args=(weakref.ref(self),), daemon=True).start()
        pool: Any = super()
        return pool.get_connection(*args, **options)


def _follow_master(pool_ref: "weakref.ref[_SentinelPool]") -> None:
    """Keep asking Sentinel for the master.

    redis-py asks only when it connects, and a replaced master takes writes for ten seconds.
    """
    while pool := pool_ref():
        with suppress(StoreError):
            # If it has changed, this drops the connections to the old one.
            pool.get_master_address()
        del pool
        time.sleep(_FOLLOW_SECONDS)


def _behind_sentinel(address: Address, options: dict[str, Any]) -> Client:
    tls = options.pop("connection_class", None) is not None
    asking = {name: value for name, value in options.items() if name.startswith("ssl_")} | {
        "ssl": tls,
        "protocol": 2,
        "username": options.pop("sentinel_username", None),
        "password": options.pop("sentinel_password", None),
        "socket_timeout": _SENTINEL_SECONDS,
        "socket_connect_timeout": _SENTINEL_SECONDS,
    }
    sentinels = _redis.Sentinel(address.hosts, sentinel_kwargs=asking)
    where = {"service_name": address.master_name, "sentinel_manager": sentinels}
    return redis.Redis.from_pool(_SentinelPool(**where, ssl=tls, **options))


@contextmanager
def _as_store_error() -> Iterator[None]:
    """Turn an unreachable cluster's error, which is no RedisError, into one."""
    try:
        yield
    except RedisClusterException as error:
        raise ClusterError(str(error)) from None


class _Cluster:
    """A RedisCluster, made on first use, as it asks for the map of slots at once."""

    def __init__(
        self, hosts: list[tuple[str, int]], options: dict[str, Any], on_progress: OnProgress | None
    ) -> None:
        self._hosts = hosts
        self._on_progress = on_progress
        self._options = options
        self.size = options["max_connections"]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._nodes, name)

    @cached_property
    def _nodes(self) -> Client:
        with _as_store_error():
            nodes = _redis.RedisCluster(
                startup_nodes=[_redis.cluster.ClusterNode(*host) for host in self._hosts],
                # The URL's hosts may be names that outlive the addresses of today's nodes.
                dynamic_startup_nodes=False,
                connection_pool_class=FairPool,
                **self._options,
            )
        nodes.execute_command = _as_store_error()(nodes.execute_command)
        if self._on_progress:
            report_pages(nodes, self._on_progress)
        return nodes

    def register_script(self, script: bytes) -> Script:
        client: Client = self
        return Script(client, script)

    def pipeline(self, transaction: bool = True) -> Client:
        assert not transaction, "A transaction goes through master_of."
        pipe = self._nodes.pipeline()
        pipe.execute = _as_store_error()(pipe.execute)
        return pipe

    def master_of(self, key: str) -> Client:
        with _as_store_error():
            return self._nodes.get_redis_connection(self._nodes.get_node_from_key(key))
