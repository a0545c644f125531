"""A table's events as Server-Sent Events."""

from collections.abc import Iterator
from contextlib import AbstractContextManager

import msgspec

from service import clock
from service.live.following import Batch, EndReason, Following, Heartbeat
from service.rules.instants import to_instant
from service.rules.terms import Instant


class HeartbeatMessage(msgspec.Struct):
    """The stream's `heartbeat` message. `seq` is the last event that it has sent."""

    now: Instant
    seq: int


class EndMessage(msgspec.Struct):
    """The stream's `end` message. Reconnect after `shutdown` and `unavailable`."""

    reason: EndReason


def messages(follow: AbstractContextManager[Following]) -> Iterator[bytes]:
    yield b"retry: 1000\n\n"
    with follow as following:
        for update in following.updates():
            if isinstance(update, Batch):
                yield _batch(update)
            elif isinstance(update, Heartbeat):
                yield _named(b"heartbeat", HeartbeatMessage(to_instant(clock.now()), update.seq))
            else:
                yield _named(b"end", EndMessage(update.reason))


def _batch(batch: Batch) -> bytes:
    text = b"".join(
        b"id: %d:%s\ndata: %s\n\n" % (line.seq, line.hash.encode(), line.json)
        for line in batch.lines
    )
    return text + _named(b"view", batch.view) if batch.view else text


def _named(name: bytes, data: msgspec.Struct) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (name, msgspec.json.encode(data))
