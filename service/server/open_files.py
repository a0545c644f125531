"""The limit on open files. Each stream and delivery holds a socket, and 1,024 are too few."""

import resource

from service.settings import Settings
from service.store.keys import PARTITIONS

_MOST_SOCKETS = 15_000
# For blocking reads of the feeds, Sentinels, an archive, the web client's files, and Python itself.
_OTHER_FILES = 64


def allow_open_files(wanted: int) -> int:
    """Raise this process's limit as far toward `wanted` as it may, and say how far that was."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard < 0 else min(wanted, hard)
    if 0 <= soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed


def allow_sockets(settings: Settings) -> int:
    """Raise the limit, and say how many sockets are left after those for Redis."""
    cluster = "+cluster" in settings.require_redis_url().partition(":")[0]
    kept = _OTHER_FILES + settings.connections * (len(PARTITIONS) if cluster else 1)
    allowed = allow_open_files(_MOST_SOCKETS + kept)
    return max(allowed - kept, allowed // 2)
