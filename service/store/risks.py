"""What a Redis server says of itself: how it could lose data, and which replicas it has."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from redis import ResponseError

from service.store.connection import Client
from service.store.memory import share_used

OLDEST_VERSION = 7
# A replica reports to its master every second. One that is silent for longer is cut off.
_MOST_LAG_SECONDS = 3
_NEARLY_FULL_SHARE = 0.8

RiskCode = Literal[
    "not_durable", "may_evict", "nearly_full", "too_old", "cannot_tell", "queue_down"
]


class RedisRisk(Struct, frozen=True):
    """A way in which Redis could lose events, refuse them or hold up jobs, and what to do."""

    code: RiskCode
    detail: str


NO_FILE = RedisRisk("not_durable", "Redis keeps no append-only file. Set `appendonly yes`.")
LATE = RedisRisk("not_durable", "Redis answers before it has synced. Set `appendfsync always`.")
LAPSES = RedisRisk(
    "not_durable",
    "Redis stops syncing while it rewrites its file. Set `no-appendfsync-on-rewrite no`.",
)
EVICTS = RedisRisk("may_evict", "Redis deletes keys when full. Set `maxmemory-policy noeviction`.")
TOO_OLD = RedisRisk(
    "too_old",
    f"Redis is too old, and can fail in mid-write. Use {OLDEST_VERSION}.0 or later.",
)
_FAILING = RedisRisk("not_durable", "Redis cannot write its append-only file. Check its disk.")
_NEARLY_FULL = RedisRisk(
    "nearly_full",
    f"Redis has used over {_NEARLY_FULL_SHARE:.0%} of `maxmemory`, or with none set, of half its "
    "machine's memory. Play stops when it runs out. Archive, or give it more.",
)
_NO_CONFIG = RedisRisk(
    "cannot_tell",
    "Redis refuses CONFIG GET, so it may not be durable. Make sure of `appendfsync always`.",
)
_NO_INFO = RedisRisk(
    "cannot_tell",
    "Redis does not say whether it is durable, may evict or has failed over. Allow INFO, or make "
    "sure of `appendonly yes`, `appendfsync always` and `maxmemory-policy noeviction`.",
)


class ServerReport(NamedTuple):
    """One master's state, as INFO and CONFIG GET give it."""

    risks: list[RedisRisk]
    # How many replicas are attached, and how many of them are keeping up. None if it does not say.
    replicas: int | None = None
    live_replicas: int | None = None
    # These change when it restarts or is promoted, and when it begins to rewrite its file.
    generation: tuple[object, ...] = ()

    @property
    def unsynced(self) -> bool:
        """Whether it is known to answer a write before that is on its disk."""
        return any(risk in self.risks for risk in (NO_FILE, LATE, LAPSES))


def report_of(master: Client) -> ServerReport:
    try:
        info = master.info()
        risks = list(_risks(master, info))
    except (ResponseError, KeyError):
        return ServerReport([_NO_INFO])
    generation = (info.get("master_replid"), info.get("aof_rewrites"))
    if "connected_slaves" not in info:
        return ServerReport(risks, generation=generation)
    listed = [info.get(f"slave{number}", {}) for number in range(info["connected_slaves"])]
    # A backup, such as `redis-cli --rdb`, is listed too, but listens on no port.
    replicas = [it for it in listed if it.get("port") and it.get("state") == "online"]
    live = sum(it.get("lag", 0) <= _MOST_LAG_SECONDS for it in replicas)
    return ServerReport(risks, len(replicas), live, generation)


def has_cluster_replica(master: Client) -> bool:
    """Whether the cluster lists a replica of this master, even one that is down."""
    nodes = [line.split() for line in master.execute_command("CLUSTER", "NODES").splitlines()]
    own_id = next(node[0] for node in nodes if b"myself" in node[2])
    return any(node[3] == own_id for node in nodes)


def _risks(master: Client, info: dict[str, Any]) -> Iterator[RedisRisk]:
    if int(str(info["redis_version"]).partition(".")[0]) < OLDEST_VERSION:
        yield TOO_OLD
    if info["maxmemory_policy"] != "noeviction":
        yield EVICTS
    if share_used(info) > _NEARLY_FULL_SHARE:
        yield _NEARLY_FULL
    if not info["aof_enabled"]:
        yield NO_FILE
    elif info.get("aof_last_write_status") == "err":
        yield _FAILING
    else:
        yield from _syncing(master)


def _syncing(master: Client) -> Iterator[RedisRisk]:
    """The risks in when Redis syncs. INFO leaves this out, and managed services block CONFIG."""
    try:
        config = master.config_get("*appendfsync*")
        if config["appendfsync"] != "always":
            yield LATE
        elif config["no-appendfsync-on-rewrite"] == "yes":
            yield LAPSES
    except (ResponseError, KeyError):
        yield _NO_CONFIG
