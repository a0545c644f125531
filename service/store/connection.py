"""The Redis client for a URL: one server, a master behind Sentinel, or a cluster."""

import os
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias
from urllib.parse import unquote, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.commands.core import Script
from redis.exceptions import ClusterError, RedisClusterException
from redis.retry import Retry

from service.settings import MOST_CONNECTIONS, QUEUE_WAITS, SetupError
from service.store import keys
from service.store.pools import FairPool, ServerPool
from service.store.progress import OnProgress, report_pages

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
_PORTS = {"cluster": 6379, "sentinel": 26379}
# redis-py has more, but they change the form of its replies, or cannot be given as text.
_OPTIONS = {
    *("db", "username", "password", "connection_class", "client_name", "protocol"),
    *("max_connections", "timeout", "health_check_interval", "retry_on_timeout"),
    *("socket_timeout", "socket_connect_timeout", "socket_read_size"),
    *("ssl_ca_certs", "ssl_ca_path", "ssl_ca_data", "ssl_certfile", "ssl_keyfile", "ssl_password"),
    *("ssl_cert_reqs", "ssl_check_hostname", "ssl_min_version", "ssl_ciphers"),
    *("ssl_include_verify_flags", "ssl_exclude_verify_flags"),
}
_OPTIONS_OF = {
    "unix": {"path"},
    "tcp": {"host", "port", "socket_keepalive"},
    "sentinel": {"socket_keepalive", "sentinel_username", "sentinel_password"},
    "cluster": {"socket_keepalive"},
}
# A wait for replicas takes up to 2 seconds, and one for events 1.
_LEAST = {"socket_timeout": 3, "socket_connect_timeout": 0.1, "timeout": 0.1, "socket_read_size": 1}
_UNIX = redis.UnixDomainSocketConnection
# CLIENT LIST shows this, which is how a migration tells its own connections from an old process's.
_DRIVER = redis.DriverInfo(name="redis-py(vingtun)")
_FILE_OPTIONS = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")


class _Address(NamedTuple):
    topology: str
    hosts: list[tuple[str, int]]
    master_name: str
    options: dict[str, Any]

    @property
    def transport(self) -> str:
        return "unix" if self.options.get("connection_class") is _UNIX else "tcp"


def connect(
    url: str, connections: int = MOST_CONNECTIONS, on_progress: OnProgress | None = None
) -> Client:
    """A client with up to so many connections to each server, unless the URL gives a number.

    Nothing is opened before it is needed, so a process can start while Redis is away. `on_progress`
    is told the size of each page that it reads: see `report_pages`.
    """
    address = _parse(url)
    size = _size(address, connections)
    return _client(address, size, on_progress, timeout=TIMEOUT_SECONDS, retry=_resend())


def connect_for_feeds(url: str) -> Client:
    """A client for blocking reads of the feeds. Only a cluster needs one for each partition."""
    address = _parse(url)
    size = len(keys.PARTITIONS) if address.topology == "cluster" else 1
    return _client(address, size, timeout=TIMEOUT_SECONDS, retry=_resend())


def connect_for_queue(url: str, connections: int) -> Client:
    """A client for RQ, which blocks while it waits for a job, and sets the timeout to suit."""
    address = _parse(url)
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


def describe(url: str) -> str:
    """A URL with no login, and no option but the database."""
    address, scheme = _parse(url), urlsplit(url).scheme
    options, db = address.options, address.options.get("db", 0)
    if scheme == "unix":
        return f"unix://{options.get('path', '')}" + f"?db={db}" * bool(db)
    hosts = address.hosts or [(options.get("host", "localhost"), options.get("port", 6379))]
    listed = ",".join(
        f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host, port in hosts
    )
    return f"{scheme}://{listed}" + f"/{address.master_name}" * bool(address.master_name) + f"/{db}"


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


def _size(address: _Address, connections: int) -> int:
    """The size of a pool for commands: at least two, and within its share of any cap."""
    asked = max(int(address.options.get("max_connections") or connections), 2)
    return min(asked, connections) if connections < MOST_CONNECTIONS else asked


def _client(
    address: _Address, size: int, on_progress: OnProgress | None = None, **defaults: Any
) -> Client:
    _check_options(address)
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


def _check_options(address: _Address) -> None:
    options = address.options
    for name in options.keys() - _OPTIONS - _OPTIONS_OF[address.topology or address.transport]:
        raise SetupError(f"This kind of Redis URL has no option {name[:40]!a} that works here.")
    if options.get("protocol", 2) != 2:
        raise SetupError("Vingtun speaks only Redis's protocol 2. Take `protocol` out of the URL.")
    for name, least in _LEAST.items():
        if not options.get(name, least) >= least:
            raise SetupError(f"A Redis URL's {name} must be at least {least}.")
    if isinstance(options.get("connection_class"), str):
        raise SetupError("A Redis URL's scheme sets its connection_class.")
    if address.topology == "cluster" and options.pop("db", 0):
        raise SetupError("A cluster has only database 0. Take the number out of the URL.")
    tls = options.get("connection_class") is redis.SSLConnection
    for name in (name for name in options if name.startswith("ssl_")):
        if not tls:
            raise SetupError(f"The option {name} needs a Redis URL that begins with rediss.")
        if name in _FILE_OPTIONS and not os.access(options[name], os.R_OK):
            raise SetupError(f"The file that a Redis URL gives as {name} cannot be read.")


def _parse(url: str) -> _Address:
    """A URL's parts. redis-py reads all of it but the list of hosts and the master's name."""
    try:
        parts = urlsplit(url)
        scheme, _, topology = parts.scheme.partition("+")
        if not topology:
            return _Address("", [], "", _redis.connection.parse_url(url))
        login, at, listed = parts.netloc.rpartition("@")
        name, _, db = parts.path.strip("/").partition("/")
        options = _redis.connection.parse_url(f"{scheme}://{login}{at}/{db}?{parts.query}")
        each = [urlsplit(f"//{host}") for host in listed.split(",")]
        hosts = [(it.hostname or "localhost", it.port or _PORTS[topology]) for it in each]
    except ValueError:
        # Its message may quote a piece of the password.
        raise SetupError(
            "The Redis URL is malformed. Check its ports and options, and percent-encode "
            "any punctuation in its password."
        ) from None
    if topology == "sentinel" and not name:
        raise SetupError("A Sentinel URL ends in the master's name: redis+sentinel://HOSTS/NAME.")
    return _Address(topology, hosts, unquote(name), options)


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


def _behind_sentinel(address: _Address, options: dict[str, Any]) -> Client:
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
