"""The durable Redis that Vingtun runs for itself when there is no REDIS_URL."""

import fcntl
import glob
import os
import re
import secrets
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import quote

from service import clock
from service.auth.signing_keys import SigningKeys
from service.cli.children import Child
from service.settings import ArchivePlace, Settings, SetupError
from service.store.connection import Client, StoreError, answers, connect
from service.store.disk import require_room
from service.store.durability import Durability
from service.store.losses import Losses
from service.store.risks import OLDEST_VERSION
from service.store.version import VERSION, StoreVersion

# The kernel's limit on a socket's path, on macOS; Linux allows four bytes more.
_LONGEST_SOCKET_PATH = 103
_DURABLE = ("--appendonly", "yes", "--appendfsync", "always", "--maxmemory-policy", "noeviction")


def has_private_store(settings: Settings) -> bool:
    return (settings.data_dir / "redis").exists()


def running_private_redis(settings: Settings) -> Settings | None:
    """Settings for the private Redis, if it is up."""
    address = settings.data_dir / "redis" / "url"
    if address.exists() and answers(client := connect(address.read_text())):
        # In a copy of the folder, that file still has the address of the original's Redis.
        serves = Path(client.config_get("dir")["dir"])
        if serves == address.parent.resolve():
            return _private(settings, address.read_text())
    return None


@contextmanager
def private_redis(settings: Settings) -> Iterator[tuple[Settings, Child]]:
    program, folder = _find_server(), settings.data_dir / "redis"
    _refuse_misnamed_folder(settings)
    with ExitStack() as cleanup:
        lock = _lock(folder, cleanup)
        socket = folder / "socket"
        if len(os.fsencode(socket)) > _LONGEST_SOCKET_PATH:
            socket = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))) / "socket"
        url, log = f"unix://{quote(str(socket))}", folder / "redis.log"
        listen = ("--port", "0", "--unixsocket", str(socket), "--unixsocketperm", "600")
        files = ("--dir", str(folder), "--logfile", str(log), "--save", "")
        command, obstacle = (program, *listen, *files, *_DURABLE), partial(_lack_of_room, folder)
        # Redis holds the lock too, so a second one can never be started on the same files.
        child = Child("private Redis", command, pass_fds=[lock], obstacle=obstacle, log=log)
        cleanup.callback(child.stop)
        client = connect(url)
        child.wait_until(lambda: answers(client), f"see {log}")
        Durability(client).require_at_start()
        _record_any_restore(folder, client)
        cleanup.callback(_record_last_state, client)
        (folder / "url").write_text(url)
        yield _private(settings, url), child


def _record_any_restore(folder: Path, client: Client) -> None:
    """Count a loss if the folder is a copy, since cards may have been seen after it was taken.

    Redis takes a copy of its files for the original. But no copy keeps a file's ctime, and moving
    the folder leaves that as it is, so one file's ctime is noted in another. Both are new at each
    start, so that a restore which skips unchanged files is noticed too.
    """
    if (StoreVersion(client).read() or VERSION) > VERSION:
        return
    marker, note = folder / "marker", folder / "marker-ctime"
    # The note is empty if the machine stopped while it was being written.
    noted = note.read_text() if note.exists() else ""
    if noted and not (marker.exists() and noted == str(marker.stat().st_ctime_ns)):
        Losses(client).check(0, missing_since=clock.now())
    note.write_text("")
    marker.touch()
    note.write_text(str(marker.stat().st_ctime_ns))
    for path in (marker, note):
        with path.open() as file:
            os.fsync(file.fileno())


def _record_last_state(client: Client) -> None:
    """Write the record of the server again, just before Redis stops.

    If Redis had rewritten its file since the last time, its next start would look like a restore.
    """
    with suppress(StoreError):
        if StoreVersion(client).read() == VERSION:
            Losses(client).check(0)


def _refuse_misnamed_folder(settings: Settings) -> None:
    """Refuse to make a new store beside one whose folder's name has stray whitespace at its end."""
    wanted = settings.data_dir
    for found in wanted.parent.glob(f"{glob.escape(wanted.name)}[ \t\r]*/redis"):
        if found.parent.name.rstrip() == wanted.name and not has_private_store(settings):
            name = shlex.quote(str(wanted))
            raise SetupError(
                "The store is in a folder whose name ends in a space or a carriage return. "
                f"Rename it: mv {name}${found.parent.name.removeprefix(wanted.name)!r} {name}"
            )


def _find_server() -> str:
    # `make run` puts a conda-forge build beside this program.
    places = (os.environ.get("PATH", ""), os.path.dirname(sys.argv[0]))
    found = [program for it in places if (program := shutil.which("redis-server", path=it))]
    if not found:
        raise SetupError(
            "There is no redis-server on PATH; install it (`apt install redis-server` or "
            "`brew install redis`), or set REDIS_URL."
        )
    return os.path.abspath(next(filter(_is_new_enough, found), found[0]))


def _is_new_enough(program: str) -> bool:
    told = subprocess.run((program, "--version"), capture_output=True, text=True).stdout
    version = re.search(r" v=(\d+)", told)
    return version is not None and int(version[1]) >= OLDEST_VERSION


def _lock(folder: Path, cleanup: ExitStack) -> int:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = cleanup.enter_context((folder / "lock").open("w"))
        require_room(folder)
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise SetupError(
            f"Another Vingtun is using {folder.parent}; stop it, or set VINGTUN_DATA_DIR."
        ) from None
    except OSError as error:
        raise SetupError(
            f"Cannot keep data in {folder.parent} ({error.strerror}); put that right, or set "
            "VINGTUN_DATA_DIR."
        ) from None
    return file.fileno()


def _lack_of_room(folder: Path) -> str | None:
    """Why Redis must not be started, if its disk is full. It would seem ready until a write."""
    try:
        require_room(folder)
    except OSError as error:
        return f"Cannot keep data in {folder.parent} ({error.strerror}). Play waits for room."
    return None


def keep_secrets(data_dir: Path, kept: Sequence[str]) -> None:
    """Replace the file of secrets in one step. The first of them is the one in use."""
    with tempfile.NamedTemporaryFile("w", dir=data_dir, delete=False) as file:
        file.write(" ".join(kept))
        file.flush()
        os.fsync(file.fileno())
    os.replace(file.name, data_dir / "secret")


def _private(settings: Settings, url: str) -> Settings:
    """Settings for the private Redis, with its secret and its archive in the same folder.

    A secret from the environment takes over from the kept one, which still opens old packs.
    """
    path, client = settings.data_dir / "secret", connect(url)
    has_secret = SigningKeys(client).newest_first() or StoreVersion(client).is_older()
    # A store that has a secret would refuse a new one, unless that comes with the old.
    may_make = settings.old_secrets or not has_secret
    if may_make and not (settings.secret or path.exists()):
        keep_secrets(settings.data_dir, [secrets.token_hex(32)])
    kept = path.read_text().split() if path.exists() else []
    own_archive = ArchivePlace(None, str(settings.data_dir / "archive"))
    return replace(
        settings,
        redis_url=url,
        secret=settings.secret or next(iter(kept), None),
        old_secrets=(*settings.old_secrets, *kept),
        archive=None if settings.archive_off else settings.archive or own_archive,
    )
