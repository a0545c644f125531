"""Making a directory of archives readable by its owner only."""

import logging
import os
import re
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from service.store.keys import TABLE_ID_PATTERN

log = logging.getLogger(__name__)

_ROOT = 0
_FILES_BETWEEN_PAUSES = 500
_GROUP_AND_OTHERS = 0o077
# An archive, or the draft of one.
_OUR_FILE = re.compile(rf"\.?{TABLE_ID_PATTERN}\.ndjson\.gz(\.[0-9a-f]+\.tmp)?")
# A volume's top directory has this from the start.
_OF_THE_FILE_SYSTEM = "lost+found"


@contextmanager
def create_private(path: Path) -> Iterator[IO[bytes]]:
    """A new file that nobody else can open at any moment."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        _keep_for(path.parent.stat().st_uid, file.fileno())
        yield file


def make_private(folder: Path) -> None:
    """Make our archives readable by their owner only, and the directory if it has nothing else."""
    about, shared = folder.stat(), False
    owner = about.st_uid
    with os.scandir(folder) as entries:
        for number, entry in enumerate(entries, 1):
            if number % _FILES_BETWEEN_PAUSES == 0:
                # Calls to the file system never yield to other greenlets, such as deliveries.
                time.sleep(0.001)
            if not (_OUR_FILE.fullmatch(entry.name) and entry.is_file(follow_symlinks=False)):
                shared |= entry.name != _OF_THE_FILE_SYSTEM
                continue
            # Another archiver's draft may go at any moment.
            with suppress(FileNotFoundError):
                file = entry.stat(follow_symlinks=False)
                shared |= file.st_uid not in (owner, _ROOT)
                if file.st_uid == os.geteuid() and file.st_mode & _GROUP_AND_OTHERS:
                    _make_file_private(entry.path, owner)
    ours = owner == os.geteuid() and not shared and not about.st_mode & stat.S_ISVTX
    if ours and about.st_mode & _GROUP_AND_OTHERS:
        with _or_warn(folder):
            folder.chmod(stat.S_IMODE(about.st_mode) & ~_GROUP_AND_OTHERS)


def _make_file_private(path: str, owner: int) -> None:
    with _or_warn(path):
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
        try:
            _keep_for(owner, descriptor)
        finally:
            os.close(descriptor)


def _keep_for(owner: int, descriptor: int) -> None:
    # After `sudo vingtun archive`, the service could not read a file that was root's alone.
    if os.fstat(descriptor).st_uid == os.geteuid() == _ROOT != owner:
        os.fchown(descriptor, owner, -1)
    os.fchmod(descriptor, 0o600)


@contextmanager
def _or_warn(path: Path | str) -> Iterator[None]:
    """Go on if the change is refused, as for an immutable file. Stopping would let Redis fill."""
    try:
        yield
    except PermissionError:
        log.warning("Others can read %s, and its mode cannot be changed.", path)
