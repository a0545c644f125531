"""How full Redis is."""

from typing import Any

from redis import ResponseError

from service.store.connection import Client


def fullness(master: Client) -> float:
    """Ask one server for its `share_used`. It is 0 if the server refuses to say."""
    try:
        return share_used(master.info("memory"))
    except ResponseError:
        return 0.0


def share_used(info: dict[str, Any]) -> float:
    """The share of its memory that a server has used, from its reply to INFO.

    At 1 it has reached `maxmemory`, and refuses writes. With no `maxmemory`, the limit is taken as
    half of its machine's memory, since rewriting its file can take as much again.
    """
    limit = info.get("maxmemory") or info.get("total_system_memory", 0) / 2
    # Redis does not count the buffers of its replicas and its file toward the limit.
    used = info.get("used_memory", 0) - info.get("mem_not_counted_for_evict", 0)
    return float(used / limit) if limit else 0.0
