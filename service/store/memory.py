"""How full Redis is."""

from redis import ResponseError

from service.store.connection import Client


def fullness(master: Client) -> float:
    """The share of its memory that one server has used, or 0 if it does not say.

    It refuses writes above 1. With no `maxmemory`, the limit is taken as half of its machine's
    memory, since rewriting its file can take as much again.
    """
    try:
        info = master.info("memory")
    except ResponseError:
        return 0.0
    limit = info.get("maxmemory") or info.get("total_system_memory", 0) / 2
    # Redis does not hold the buffers of its replicas and its file against the limit.
    used = info.get("used_memory", 0) - info.get("mem_not_counted_for_evict", 0)
    return float(used / limit) if limit else 0.0
