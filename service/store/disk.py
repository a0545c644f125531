"""Whether a Redis on this machine has room for its files."""

import errno
import os
import resource
import shutil
import tempfile
from pathlib import Path

# Several times the largest command. With less, Redis would start only to stop again.
ROOM_BYTES = 128 * 1024


def require_room(folder: Path) -> None:
    """Raise the OSError that Redis would soon meet. Only a write finds a quota, or a bad disk."""
    limit, _ = resource.getrlimit(resource.RLIMIT_FSIZE)
    if limit >= 0 and any(it.stat().st_size + ROOM_BYTES > limit for it in folder.rglob("*")):
        raise OSError(errno.EFBIG, "File too large for `ulimit -f`")
    with tempfile.TemporaryFile(dir=folder) as file:
        file.write(os.urandom(ROOM_BYTES))
        file.flush()
        os.fsync(file.fileno())


def is_full(folder: Path) -> bool:
    """Whether the disk seems full, judged by its free space and without writing."""
    try:
        return shutil.disk_usage(folder).free < ROOM_BYTES
    except OSError:
        return False
