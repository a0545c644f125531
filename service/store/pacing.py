"""Long reads take turns in short slices, so that they hold up neither moves nor each other.

Code that reads a log or an index calls `spend` as it goes. That does nothing outside a `Read`, so
a move never waits here. Nobody holds a turn: one is only leave to start a slice. So a read that
waits for its client, or for an archive, keeps nobody else waiting.
"""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from service.rules.refusals import Refusal

# A read is long after this many events, or after a few if its caller has a long one already.
SHORT_EVENTS = 300
FEW_EVENTS = 25
# In one process. An app's callers divide `MOST_READS` between them, and each may have at least one.
MOST_FOR_ONE_CALLER = 20
MOST_READS = 100
_SLICE_SECONDS = 0.0015
# Reads that compete rest this many times as long as they work, and longer while this process has
# moves to make. They rest even without, since Redis and other processes may share the cores.
_REST_RATIO = 1
_REST_RATIO_IN_PLAY = 4
_LONGEST_REST_SECONDS = 0.05
_PLAY_LASTS_SECONDS = 1
# A sleep of 0 would run other greenlets, but not look at the sockets.
_INSTANT = 1e-6

_T = TypeVar("_T")
_current: ContextVar["Read | None"] = ContextVar("read", default=None)


def spend(events: int) -> None:
    """Count work, in events or their like, against the read in hand. May wait, or refuse."""
    if read := _current.get():
        read.spend(events)


def expect_long() -> None:
    """Say that the read in hand is costly before it has read anything."""
    spend(SHORT_EVENTS + 1)


def never_refuse() -> None:
    """Say that the read in hand will wait however many are ahead of it."""
    if read := _current.get():
        read.refusable = False


def start_afresh() -> None:
    """Say that the read in hand has caught up, and will now wait for news."""
    if read := _current.get():
        read.end()


class _Queue:
    """First come, first served. A lock would let the one who just left go straight back in."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: deque[threading.Event] = deque()

    @contextmanager
    def at_the_front(self) -> Iterator[None]:
        ours = threading.Event()
        with self._lock:
            self._waiting.append(ours)
            self._waiting[0].set()
        try:
            ours.wait()
            yield
        finally:
            with self._lock:
                self._waiting.remove(ours)
                if self._waiting:
                    self._waiting[0].set()


class Caller(NamedTuple):
    app: str
    credential: Hashable


@dataclass
class _Share:
    """One caller's long reads. One at a time is in its app's queue."""

    reads: int = 0
    queue: _Queue = field(default_factory=_Queue)


@dataclass
class _App:
    """An app's callers with long reads. One at a time is in the process's queue."""

    shares: dict[Caller, _Share] = field(default_factory=dict)
    queue: _Queue = field(default_factory=_Queue)

    def refuse_if_full(self, caller: Caller) -> None:
        if share := self.shares.get(caller):
            if share.reads >= min(MOST_READS // len(self.shares), MOST_FOR_ONE_CALLER):
                detail = f"This credential has {share.reads} long reads going. Let one end first."
                raise Refusal("rate_limited", detail, retry_after=5)
        elif len(self.shares) >= MOST_READS:
            detail = "The app has too many long reads going. Try again."
            raise Refusal("unavailable", detail, retry_after=5)


class Pacer:
    """The long reads of one process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._apps: dict[str, _App] = defaultdict(_App)
        self._queue = _Queue()
        self._last_turn = 0.0
        self._play_until = 0.0

    def note_play(self) -> None:
        self._play_until = time.monotonic() + _PLAY_LASTS_SECONDS

    def allowance(self, caller: Caller) -> int:
        return FEW_EVENTS if caller in self._apps[caller.app].shares else SHORT_EVENTS

    def enter(self, caller: Caller, refusable: bool) -> None:
        with self._lock:
            app = self._apps[caller.app]
            if refusable:
                app.refuse_if_full(caller)
            app.shares.setdefault(caller, _Share()).reads += 1

    def leave(self, caller: Caller) -> None:
        with self._lock:
            shares = self._apps[caller.app].shares
            shares[caller].reads -= 1
            if not shares[caller].reads:
                del shares[caller]

    def await_turn(self, caller: Caller) -> None:
        arrived, app = time.monotonic(), self._apps[caller.app]
        own = app.shares[caller].queue
        with own.at_the_front(), app.queue.at_the_front(), self._queue.at_the_front():
            now = time.monotonic()
            # We could not run until the slice before ours stopped. A lone read finds this nil.
            worked = now - max(arrived, self._last_turn)
            ratio = _REST_RATIO_IN_PLAY if now < self._play_until else _REST_RATIO
            time.sleep(min(worked * ratio, _LONGEST_REST_SECONDS) + _INSTANT)
            self._last_turn = time.monotonic()


class Read:
    """One request's or one job's reading. `spend` counts against it inside a `with`."""

    def __init__(self, pacer: Pacer, caller: Caller, refusable: bool = False) -> None:
        self._pacer, self._caller, self.refusable = pacer, caller, refusable
        self._events = 0
        # None while it is short.
        self._slice_ends: float | None = None

    def __enter__(self) -> "Read":
        self._outer = _current.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _current.reset(self._outer)

    def spend(self, events: int) -> None:
        if self._slice_ends is None:
            self._events += events
            if self._events <= self._pacer.allowance(self._caller):
                return
            self._pacer.enter(self._caller, self.refusable)
            self._slice_ends = 0
        if time.monotonic() >= self._slice_ends:
            self._pacer.await_turn(self._caller)
            self._slice_ends = time.monotonic() + _SLICE_SECONDS

    def go_on_with(self, body: Iterable[_T]) -> Iterator[_T]:
        """A body that is read as it is sent. Its status has gone, so it is never refused."""
        self.refusable, chunks = False, iter(body)
        while True:
            with self:
                chunk = next(chunks, None)
            if chunk is None:
                self.end()
                return
            yield chunk

    def end(self) -> None:
        """Give up its place. If it reads on, it is short again to begin with."""
        if self._slice_ends is not None:
            self._pacer.leave(self._caller)
        self._events, self._slice_ends = 0, None
