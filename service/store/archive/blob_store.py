"""What a place for archives must do, and how it fails."""

from typing import IO, Protocol


class ArchiveError(Exception):
    """An archive cannot be read or written.

    Clients are shown its message, so it must name no path, address or credential.
    """


class BlobStoreAway(ArchiveError):
    """The store cannot be reached. Nothing is known to be wrong with any archive."""

    def __init__(self, why: str) -> None:
        super().__init__(f"The archive store cannot be used: {why}.")


def lacks_earlier_archives(name: str) -> BlobStoreAway:
    return BlobStoreAway(
        f"it lacks the earlier archives, such as {name}; check VINGTUN_ARCHIVE_URL, "
        "and that its volume is mounted"
    )


class BlobStore(Protocol):
    """A place for files that never change."""

    def make_private(self) -> None:
        """Let only their owner read the files that are there already."""

    def add(self, name: str, content: IO[bytes]) -> None:
        """Store a file.

        Durable on return, and whole or absent at any time. A file already there is kept, as it may
        be the only copy of a log.
        """

    def read(self, name: str, offset: int, size: int) -> bytes | None:
        """Part of a file: fewer bytes if it ends sooner, and None if there is no such file."""
