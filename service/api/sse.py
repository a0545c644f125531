"""A table's events as Server-Sent Events."""

import socket
from collections.abc import Callable, Iterator
from typing import Literal

import msgspec

from service import clock
from service.live.following import Batch, Heartbeat
from service.rules.instants import to_instant
from service.rules.refusals import NeedsNewerRelease, Refusal
from service.rules.seeds import MissingSeed
from service.rules.terms import Instant
from service.rules.views import TableView
from service.store.archive.blob_store import ArchiveError
from service.store.connection import StoreError
from service.tables.viewer import Viewer

SLOW_READER_SECONDS = 10.0
_SEND_BUFFER_BYTES = 64 * 1024

_ViewOf = Callable[[Viewer], TableView]


class HeartbeatMessage(msgspec.Struct):
    """The stream's `heartbeat` message. `seq` is the last event that it has sent."""

    now: Instant
    seq: int


class EndMessage(msgspec.Struct):
    """The stream's `end` message. Reconnect after `shutdown` and `unavailable`."""

    reason: Literal["table_closed", "token_revoked", "log_diverged", "shutdown", "unavailable"]


def drop_if_slow(connection: socket.socket) -> None:
    """Set a socket to fail when its reader falls behind.

    Only the kernel's buffer holds a reader's unsent messages. If it stays full, the send fails.
    """
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
    connection.settimeout(SLOW_READER_SECONDS)


def messages(
    updates: Iterator[Batch | Heartbeat], view_of: _ViewOf | None, still_valid: Callable[[], bool]
) -> Iterator[bytes]:
    yield b"retry: 1000\n\n"
    end = EndMessage("shutdown")
    try:
        for update in updates:
            if isinstance(update, Batch):
                yield _batch(update, view_of)
                if update.viewer and update.viewer.loaded.table.closed:
                    end.reason = "table_closed"
            elif still_valid():
                yield _named(b"heartbeat", HeartbeatMessage(to_instant(clock.now()), update.seq))
            else:
                end.reason = "token_revoked"
                break
    except (StoreError, MissingSeed, ArchiveError, NeedsNewerRelease):
        end.reason = "unavailable"
    except Refusal as refusal:
        end.reason = "token_revoked" if refusal.code == "token_revoked" else "log_diverged"
    yield _named(b"end", end)


def _batch(batch: Batch, view_of: _ViewOf | None) -> bytes:
    text = b"".join(
        b"id: %d:%s\ndata: %s\n\n" % (line.seq, line.hash.encode(), line.json)
        for line in batch.lines
    )
    return text + _named(b"view", view_of(batch.viewer)) if view_of and batch.viewer else text


def _named(name: bytes, data: msgspec.Struct) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (name, msgspec.json.encode(data))
