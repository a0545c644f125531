"""Where the library keeps what must outlast a process."""

import os
import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Protocol

from platformdirs import user_state_path

_LOCK_SECONDS = 30
_CREATING = threading.Lock()


class Store(Protocol):
    """Texts by name. They hold tokens and private keys, so keep them secret."""

    def update(self, name: str, change: Callable[[str | None], str]) -> None:
        """Replaces a text, or None if there is none, with what `change` makes of it.

        This must be atomic among all who share the store, and durable when it returns.
        It may call `change` again after a conflict.
        """


class MemoryStore:
    """A store that lasts as long as the process. A guest's wallet is lost with it."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self._lock = threading.Lock()

    def update(self, name: str, change: Callable[[str | None], str]) -> None:
        with self._lock:
            self.texts[name] = change(self.texts.get(name))


class FileStore:
    """An SQLite file that only its owner can read, by default in the user's state directory."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = Path(path or user_state_path("vingtun", appauthor=False) / "client.sqlite3")

    def update(self, name: str, change: Callable[[str | None], str]) -> None:
        self._create()
        with closing(sqlite3.connect(self.path, timeout=_LOCK_SECONDS)) as file, file:
            file.execute("BEGIN IMMEDIATE")
            file.execute("CREATE TABLE IF NOT EXISTS texts (name TEXT PRIMARY KEY, text TEXT)")
            row = file.execute("SELECT text FROM texts WHERE name = ?", (name,)).fetchone()
            old = row[0] if row else None
            if (new := change(old)) != old:
                file.execute("REPLACE INTO texts VALUES (?, ?)", (name, new))

    def _create(self) -> None:
        # Closing any descriptor of a file drops the process's locks on it, so none is opened
        # on a file that another thread may be using.
        with _CREATING:
            if not self.path.exists():
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.path.touch(mode=0o600)
