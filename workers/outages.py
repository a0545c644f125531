"""Noticing that players have been unable to answer, so that the timekeeper can wait for them.

The rules extend a deadline only if it is found over three seconds late, and only once. But they
accept a late answer until the timekeeper acts, so postponing the timekeeper needs no rule.
"""

from collections.abc import Sequence

from service import clock
from service.store import keys
from service.store.durability import Durability
from service.store.events.deadlines import Deadlines
from service.store.keys import PARTITIONS

_PROBE_SECONDS = 0.2
# A gap this long between successful probes is an outage. A worker rests at least this long after an
# error, so every error counts as one.
_SILENCE_MILLIS = 500
# A 503's `Retry-After`.
_RETRY_MILLIS = 1_000
_LONGEST_HOLD_MILLIS = 5_000
# Time for a stream's next heartbeat, or for a client to give up on a silent one and open another.
_NEXT_SIGN_MILLIS = 45_000


class Outages:
    """The times when Redis took no writes, or this process was not there to see that it did."""

    def __init__(self, deadlines: Deadlines, durability: Durability) -> None:
        self._durability = durability
        self._deadlines = deadlines
        # The time of the last successful probe. It starts at 0, since the whole service may have
        # been down until now.
        self._heard_at = 0
        self._ended_at = 0
        self._held_until = 0
        # The end and the length of each outage that is longer than all since.
        self._longest: list[tuple[int, int]] = []

    def step(self, partitions: Sequence[int] = PARTITIONS) -> float:
        self._durability.require(*map(keys.deadlines, partitions))
        self._deadlines.probe(partitions)
        now = clock.now()
        if (silence := now - self._heard_at) >= _SILENCE_MILLIS:
            hold = min(silence + _RETRY_MILLIS, _LONGEST_HOLD_MILLIS)
            self._ended_at, self._held_until = now, max(self._held_until, now + hold)
            self._longest = [*(it for it in self._longest if it[1] > silence), (now, silence)]
        self._heard_at = now
        return _PROBE_SECONDS

    def signs_awaited_until(self, patience: int) -> int:
        """Until when an outage may be why a player has given no sign for `patience` milliseconds.

        After a long outage they get all that time again. After a short one they get less, or a
        Redis that stalls every minute or two would keep every seat for ever.
        """
        now, outages = clock.now(), self._longest
        if (silence := now - self._heard_at) >= _SILENCE_MILLIS:
            outages = [*outages, (now, silence)]
        return max(end + min(length + _NEXT_SIGN_MILLIS, patience) for end, length in outages)

    def excused_until(self) -> int | None:
        """While timeouts are postponed, the time up to which players may have been cut off."""
        now = clock.now()
        if now - self._heard_at >= _SILENCE_MILLIS:
            return now
        return self._ended_at if now < self._held_until else None
