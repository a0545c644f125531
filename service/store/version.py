"""The version of the store. This release reads and writes one, and refuses every other."""

from service.rules.refusals import NeedsNewerRelease
from service.settings import SetupError
from service.store import keys
from service.store.connection import Client

VERSION = 3


class LaterStore(NeedsNewerRelease, SetupError):
    """A later release has migrated the store. A web process answers 503, and any other stops."""


class StoreVersion:
    """The version that one Redis's data has."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def read(self) -> int | None:
        """The version, or None if Redis holds no store. Data that has no version is version 1."""
        if stored := self._client.get(keys.STORE_VERSION):
            return int(stored)
        if not self._has_data():
            return None
        # Another process may have begun a new store just now. It set the version before any data.
        return int(self._client.get(keys.STORE_VERSION) or 1)

    def is_older(self) -> bool:
        return (self.read() or VERSION) < VERSION

    def require(self) -> None:
        """Refuse a store of another version, and give an empty Redis this one."""
        version = self.read()
        if version is None:
            set_meanwhile = self._client.set(keys.STORE_VERSION, VERSION, nx=True, get=True)
            version = int(set_meanwhile or VERSION)
        if version > VERSION:
            raise LaterStore(f"The store has version {version}")
        if version < VERSION:
            raise SetupError(
                f"The store has version {version}, and this release needs version {VERSION}. Stop "
                "every process of the service, take a backup, and run `vingtun migrate`."
            )

    def mark_migrated(self) -> None:
        self._client.set(keys.STORE_VERSION, VERSION)

    def _has_data(self) -> bool:
        # Each partition is asked too: on a cluster, the master that had the apps may be a new one.
        pipe = self._client.pipeline(transaction=False)
        for key in (keys.APPS, *map(keys.heads, keys.PARTITIONS)):
            pipe.exists(key)
        return any(pipe.execute())
