"""A limit on each credential's requests a minute, across all processes."""

import threading

from service import clock
from service.auth.apps import KeyRecord, PublicKey
from service.auth.credentials import Caller, PlayerToken
from service.auth.tokens import InviteToken, SeatToken
from service.rules.refusals import Refusal
from service.store.coordination.locks import in_turn
from service.store.coordination.rates import Rates

# A process takes a credential's allowance from Redis a fiftieth at a time. It spends each minute's
# first fiftieth without asking, and counts it with the next, so most callers cost no round trip.
# The limit is off by at most a fiftieth for each process.
_DRAWS = 50
_SPENT = -1


class RateLimits:
    """Counts each credential's requests, and refuses those over its limit for the minute."""

    def __init__(self, rates: Rates, seat_limit: int | None) -> None:
        self._rates = rates
        self._seat_limit = seat_limit
        self._minute = 0
        self._allowances: dict[Caller, _Allowance] = {}

    def admit(self, who: Caller) -> None:
        if self._seat_limit is None:
            return
        minute, elapsed = divmod(clock.now(), 60_000)
        if minute != self._minute:
            self._minute, self._allowances = minute, {}
        allowance = self._allowances.get(who)
        if allowance is None:
            credit = _terms(who, self._seat_limit)[1] // _DRAWS
            allowance = self._allowances.setdefault(who, _Allowance(credit))
        if allowance.left > 0:
            allowance.left -= 1
            return
        caller, limit = _terms(who, self._seat_limit)
        with in_turn(allowance.lock):
            if allowance.left == 0:
                draw = max(limit // _DRAWS, 1)
                before = self._rates.count(caller, minute, allowance.owed + draw) - draw
                allowance.owed = 0
                allowance.left = min(draw, limit - before) if before < limit else _SPENT
            if allowance.left != _SPENT:
                allowance.left -= 1
                return
        raise _limited(f"make {limit:,} requests", elapsed)

    def admit_guest(self, key: PublicKey) -> None:
        """Count a new guest. Each uses memory in Redis for good, so they have a lower limit."""
        if self._seat_limit is None:
            return
        (minute, elapsed), limit = divmod(clock.now(), 60_000), max(self._seat_limit // 10, 1)
        if self._rates.count(f"{key.id}:guests", minute, 1) > limit:
            raise _limited(f"make {limit:,} guests", elapsed)


def _limited(allowed: str, elapsed: int) -> Refusal:
    wait = 60 - elapsed // 1000
    detail = f"This credential may {allowed} a minute. Wait {wait} s."
    return Refusal("rate_limited", detail, retry_after=wait)


class _Allowance:
    __slots__ = ("left", "lock", "owed")

    def __init__(self, credit: int) -> None:
        self.left = self.owed = credit
        # Without it, every request of a burst would ask Redis for more at the same time.
        self.lock = threading.Lock()


def _terms(who: Caller, seat_limit: int) -> tuple[str, int]:
    """A caller's name and limit. A credential that many people share has a higher limit."""
    if isinstance(who, KeyRecord):
        return who.id, seat_limit * 100
    if isinstance(who, PublicKey):
        return who.id, seat_limit * 10
    if isinstance(who, PlayerToken):
        return f"player:{who.app}:{who.player_id}", seat_limit
    if isinstance(who, SeatToken):
        return f"{who.table_id}:{who.seq}", seat_limit
    return f"{who.table_id}:{who.seq if isinstance(who, InviteToken) else 0}", seat_limit * 10
