"""Batching: calls of a script that come while an earlier batch is in flight share a round trip.

A round trip costs a process as much as deciding a move does, so sharing one is the main saving
under load. With no batch in flight, a call is sent at once, with any others that are ready.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import redis

from service.store.connection import Client, StoreError, master_of
from service.store.round_trips import pack_command, round_trip

# The batch in flight should take one fsync. If it takes much longer, the next is sent anyway.
_LONGEST_WAIT_SECONDS = 0.05
# The reply is wrapped in a list, since a reply of None would be taken for a failed call.
_ONE_COMMAND = b"return {redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2))}"


class _Call:
    __slots__ = ("command", "reply", "sent")

    def __init__(self, arguments: tuple[Any, ...]) -> None:
        self.command = pack_command(arguments)
        self.reply: Any = None
        self.sent = threading.Lock()
        self.sent.acquire()


class BatchedScript:
    """A script whose calls share round trips. It must be safe to run twice, and give a reply."""

    def __init__(self, client: Client, source: bytes) -> None:
        self._client = client
        self._alone = client.register_script(source)
        self._lock = threading.Lock()
        self._gathering: dict[Client, list[_Call]] = defaultdict(list)
        self._under_way: dict[Client, threading.Lock] = defaultdict(threading.Lock)

    def __call__(self, keys: Sequence[str], values: Sequence[Any]) -> Any:
        call = _Call(("EVALSHA", self._alone.sha, len(keys), *keys, *values))
        # A batch for each master, so that one that is slow holds up no other's tables.
        master = master_of(self._client, keys[0])
        with self._lock:
            batch = self._gathering[master]
            batch.append(call)
        if batch[0] is call:
            with self._sending(master, batch):
                if len(batch) == 1:
                    return self._alone(keys, values)
                _pipeline(master, batch)
        call.sent.acquire()
        if isinstance(call.reply, redis.TimeoutError):
            raise call.reply
        # A call that failed in the batch is retried by itself. That loads the script, follows a
        # redirection, or raises the right error.
        return self._alone(keys, values) if call.reply is None else call.reply

    @contextmanager
    def _sending(self, master: Client, batch: list[_Call]) -> Iterator[None]:
        """Wait for the batch in flight, and close this one. Wake its callers at the end, always."""
        under_way, held = self._under_way[master], False
        try:
            try:
                held = under_way.acquire(timeout=_LONGEST_WAIT_SECONDS)
                # Under gevent, this lets every request that is ready join the batch.
                time.sleep(0)
            finally:
                with self._lock:
                    del self._gathering[master]
            yield
        finally:
            if held:
                under_way.release()
            for call in batch:
                call.sent.release()


class BatchedCommands:
    """Commands of one key that share round trips. Each must be safe to run twice."""

    def __init__(self, client: Client) -> None:
        self._script = BatchedScript(client, _ONE_COMMAND)

    def __call__(self, command: str, key: str, *arguments: Any) -> Any:
        [reply] = self._script([key], (command, *arguments))
        return reply


def _pipeline(master: Client, batch: list[_Call]) -> None:
    try:
        replies = round_trip(master, [call.command for call in batch])
    except redis.TimeoutError as error:
        # Do not retry each call by itself: it would time out too.
        replies = [redis.TimeoutError(str(error)) for _ in batch]
    except StoreError:
        return
    for call, reply in zip(batch, replies, strict=True):
        call.reply = None if isinstance(reply, redis.ResponseError) else reply
