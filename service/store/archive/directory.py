"""Archives in a directory."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from service.store.archive.blob_store import BlobStoreAway, lacks_earlier_archives
from service.store.archive.permissions import create_private, make_private


class Directory:
    """The files of one directory, which only their owner can read."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def make_private(self) -> None:
        with _as_blob_store_away("its list of files"), suppress(FileNotFoundError):
            make_private(self._folder)

    def add(self, name: str, content: IO[bytes]) -> None:
        draft = self._folder / f".{name}.{secrets.token_hex(4)}.tmp"
        with _as_blob_store_away(name):
            # Not its parents: their absence suggests a volume that is not mounted.
            with suppress(FileExistsError):
                self._folder.mkdir(0o700)
                _sync(self._folder.parent)
            try:
                _write(draft, content)
                # Unlike a rename, a link never replaces a file.
                with suppress(FileExistsError):
                    os.link(draft, self._folder / name)
            finally:
                draft.unlink(missing_ok=True)
            _sync(self._folder)

    def read(self, name: str, offset: int, size: int) -> bytes | None:
        with _as_blob_store_away(name):
            with suppress(FileNotFoundError), (self._folder / name).open("rb") as file:
                file.seek(offset)
                return file.read(size)
            # This raises if the whole directory is missing. An empty one is a bare mount point.
            if not any(self._folder.iterdir()):
                raise lacks_earlier_archives(name)
            return None


def _write(path: Path, content: IO[bytes]) -> None:
    with create_private(path) as file:
        shutil.copyfileobj(content, file)
        file.flush()
        os.fsync(file.fileno())


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def _as_blob_store_away(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BlobStoreAway(f'its directory gives "{error.strerror}" for {name}') from None
