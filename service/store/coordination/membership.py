"""Which processes of one kind are alive, and the partitions that fall to each."""

import secrets
import time
from collections.abc import Sequence
from importlib.resources import files

from service.store import keys
from service.store.connection import Client

_HEARTBEAT = files(__package__).joinpath("heartbeat.lua").read_bytes()
BEAT_SECONDS = 2.0
# Workers that share partitions beat more often, since that is how they learn that one has gone.
_SHARING_BEAT_SECONDS = 1.0
_GONE_SECONDS = 4


class Membership:
    """A named set in Redis of the processes that have sent a heartbeat lately."""

    def __init__(self, client: Client, name: str) -> None:
        self._key = keys.membership(name)
        self._script = client.register_script(_HEARTBEAT)
        self._member = ""

    def heartbeat(self, member: str, seconds: int = _GONE_SECONDS) -> list[str]:
        """Replaces this process's entry, or removes it if empty. Gives all of them, in order."""
        present = self._script([self._key], [self._member, member, seconds])
        self._member = member
        return sorted(each.decode() for each in present)


class Assignment:
    """A worker's part of the partitions. Working on one twice is harmless, so none is locked."""

    def __init__(self, client: Client, role: str) -> None:
        self._membership = Membership(client, role)
        self._id = secrets.token_hex(6)
        self._partitions: Sequence[int] = ()
        self._next_beat = 0.0

    def partitions(self) -> Sequence[int]:
        """The partitions that fall to this worker now.

        A worker that stops asking is taken to be dead, and the others take its part.
        """
        if time.monotonic() >= self._next_beat:
            if self._partitions:
                # So that the worker's other loops do not all send one while this is under way.
                self._next_beat = time.monotonic() + _SHARING_BEAT_SECONDS
            members = self._membership.heartbeat(self._id)
            self._partitions = keys.PARTITIONS[members.index(self._id) :: len(members)]
            pause = _SHARING_BEAT_SECONDS if len(members) > 1 else BEAT_SECONDS
            self._next_beat = time.monotonic() + pause
        return self._partitions

    def seconds_to_beat(self) -> float:
        """How soon a worker must ask for its partitions again."""
        return self._next_beat - time.monotonic()

    def give_up(self) -> None:
        self._membership.heartbeat("")
