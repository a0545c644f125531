"""Long reads take turns, so that they hold up neither moves nor each other.

Code that reads a log or an index knows nothing of this. The store reports its progress to
`Pacer.count`: Redis's client after each page, and a log before each commit that it hands out. That
is where a long read waits. Only `GET`s, audits and archiving are reads, so a move never waits here.

A turn is not a lock. It only lets a read start its next slice of work, so a read that then waits
for its client, or for S3, keeps nobody else waiting.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import count

from service.rules.refusals import Refusal

# A read is long once it has fetched more rows than this: commits, entries or index members.
SHORT_ROWS = 300
# In one process. An app's credentials divide `MOST_READS` between them, and each may have one.
MOST_FOR_ONE_CREDENTIAL = 20
MOST_READS = 100

# After its turn, a read works for this long, and then stops at its next page or commit.
_SLICE_SECONDS = 0.0015
# Reads that compete rest this many times as long as they work, and longer while this process has
# moves to make. They rest even with no moves, since Redis and other processes may share the cores.
_REST_RATIO = 1
_REST_RATIO_IN_PLAY = 4
_PLAY_LASTS_SECONDS = 1
_LONGEST_REST_SECONDS = 0.05
# A sleep of 0 would run other greenlets, but not look at the sockets.
_SHORTEST_REST_SECONDS = 1e-6

_current: ContextVar["Read | None"] = ContextVar("read", default=None)


@dataclass
class _Credential:
    """How many long reads a credential has, and when one of them last had a turn."""

    last_turn: int
    reads: int = 0


@dataclass
class _App:
    """An app's credentials that have long reads, and when one of them last had a turn."""

    last_turn: int = 0
    credentials: dict[Hashable, _Credential] = field(default_factory=dict)

    def refuse_if_full(self, credential: Hashable) -> None:
        if own := self.credentials.get(credential):
            if own.reads >= min(MOST_READS // len(self.credentials), MOST_FOR_ONE_CREDENTIAL):
                detail = f"This credential has {own.reads} long reads going. Let one end first."
                raise Refusal("rate_limited", detail, retry_after=5)
        elif len(self.credentials) >= MOST_READS:
            detail = "The app has too many long reads going. Try again."
            raise Refusal("unavailable", detail, retry_after=5)


@dataclass(eq=False, slots=True)
class _Waiter:
    """A long read in the queue."""

    app: _App
    credential: _Credential
    is_next: threading.Event = field(default_factory=threading.Event)


class _Queue:
    """The long reads of one process, and the order in which they get turns.

    The next turn goes to the app that has gone longest without one, within that app to the
    credential that has, and then to the read that came first.
    """

    def __init__(self) -> None:
        self.in_play_until = 0.0
        self._lock = threading.Lock()
        self._apps: dict[str, _App] = defaultdict(_App)
        self._waiting: list[_Waiter] = []
        self._turns = count(1)
        self._slice_began = 0.0

    def join(self, app: str, credential: Hashable, refusable: bool) -> None:
        with self._lock:
            if refusable:
                self._apps[app].refuse_if_full(credential)
            # At the back, or a flow of new credentials would starve the others.
            newcomer = _Credential(next(self._turns))
            self._apps[app].credentials.setdefault(credential, newcomer).reads += 1

    def leave(self, app: str, credential: Hashable) -> None:
        with self._lock:
            credentials = self._apps[app].credentials
            credentials[credential].reads -= 1
            if not credentials[credential].reads:
                del credentials[credential]

    def wait_for_turn(self, app: str, credential: Hashable) -> None:
        arrived, own_app = time.monotonic(), self._apps[app]
        waiter = _Waiter(own_app, own_app.credentials[credential])
        with self._lock:
            if not self._waiting:
                waiter.is_next.set()
            self._waiting.append(waiter)
        try:
            waiter.is_next.wait()
            self._rest(arrived)
        finally:
            with self._lock:
                self._waiting.remove(waiter)
                # Not set if its greenlet was killed further back in the queue.
                if waiter.is_next.is_set():
                    waiter.app.last_turn = waiter.credential.last_turn = next(self._turns)
                    self._wake_next()

    def _rest(self, arrived: float) -> None:
        """Sleep in proportion to the slice that we waited for. A lone read waited for none."""
        now = time.monotonic()
        worked = now - max(arrived, self._slice_began)
        ratio = _REST_RATIO_IN_PLAY if now < self.in_play_until else _REST_RATIO
        time.sleep(min(worked * ratio, _LONGEST_REST_SECONDS) + _SHORTEST_REST_SECONDS)
        self._slice_began = time.monotonic()

    def _wake_next(self) -> None:
        if self._waiting:
            first = min(self._waiting, key=lambda it: (it.app.last_turn, it.credential.last_turn))
            first.is_next.set()


class Read:
    """One request's or one job's reading. It is short at first, and may become long."""

    def __init__(self, queue: _Queue, app: str, credential: Hashable, refusable: bool) -> None:
        self.refusable = refusable
        self._queue, self._owner = queue, (app, credential)
        self._rows = 0
        self._long = False
        self._slice_ends = 0.0

    @contextmanager
    def active(self) -> Iterator[None]:
        """Make this the read that the `Pacer`'s methods apply to, in this greenlet."""
        outer = _current.set(self)
        try:
            yield
        finally:
            _current.reset(outer)

    def count(self, rows: int) -> None:
        self._rows += rows
        if self._rows > SHORT_ROWS and not self._long:
            self._queue.join(*self._owner, self.refusable)
            self._long = True
        if self._long and time.monotonic() >= self._slice_ends:
            self._queue.wait_for_turn(*self._owner)
            self._slice_ends = time.monotonic() + _SLICE_SECONDS

    def stream(self, body: Iterable[bytes]) -> Iterator[bytes]:
        """A body that is read as it is sent. It is never refused, since its status has gone."""
        self.refusable, chunks = False, iter(body)
        while True:
            with self.active():
                chunk = next(chunks, None)
            if chunk is None:
                self.close()
                return
            yield chunk

    def close(self) -> None:
        """Stop counting toward the limits. If it reads on, it starts as a short read again."""
        if self._long:
            self._queue.leave(*self._owner)
        self._rows, self._long, self._slice_ends = 0, False, 0.0


class Pacer:
    """Paces the reads of one process. Outside a `Read`, nothing here waits or refuses."""

    def __init__(self) -> None:
        self._queue = _Queue()

    def request(self, app: str, credential: Hashable) -> Read:
        """A request's read, which is refused if it becomes long when its caller is at a limit."""
        return Read(self._queue, app, credential, refusable=True)

    @contextmanager
    def background(self, work_id: str) -> Iterator[None]:
        """Pace a job's reading. It is never refused."""
        with closing(Read(self._queue, "", work_id, refusable=False)) as read, read.active():
            yield

    def note_play(self) -> None:
        """Make long reads rest more for a while, since there are moves to make."""
        self._queue.in_play_until = time.monotonic() + _PLAY_LASTS_SECONDS

    def count(self, rows: int) -> None:
        """Count fetched rows against the active read. This may wait, or raise a `Refusal`."""
        if read := _current.get():
            read.count(rows)

    def expect(self, events: int) -> None:
        """Say how much the active read will fetch, so that a long one waits before it starts."""
        if events > SHORT_ROWS:
            self.expect_long()

    def expect_long(self) -> None:
        """Make the active read long now. This may wait, or raise a `Refusal`."""
        self.count(SHORT_ROWS + 1)

    def never_refuse(self) -> None:
        """Let the active read wait for its turns even if its caller is at a limit."""
        if read := _current.get():
            read.refusable = False

    def caught_up(self) -> None:
        """Make the active read short again, since it is about to wait for new events."""
        if read := _current.get():
            read.close()
