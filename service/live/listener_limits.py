"""How many streams and long polls a process holds, in all and for each credential."""

from collections import Counter

from service.auth.credentials import Credential, PlayerAtTable
from service.auth.tokens import SeatToken
from service.rules.refusals import Refusal

_FOR_A_SEAT = 100


class ListenerLimits:
    """Counts a process's streams and long polls, and refuses those beyond its limits."""

    def __init__(self, connections: int, per_caller: bool) -> None:
        self.set_capacity(connections)
        self._per_caller = per_caller
        self._held: Counter[Credential] = Counter()
        self._total = 0

    def set_capacity(self, connections: int) -> None:
        """Keep a third of the process's connections for commands."""
        self._capacity = connections * 2 // 3

    def full(self) -> bool:
        return self._total >= self._capacity

    def check(self, who: Credential) -> None:
        """Refuse a listener for whom there is no room.

        Listeners may not take the connections that commands need, nor one caller all of them.
        """
        if self.full():
            raise Refusal("unavailable", "This process holds all the streams it can. Try again.")
        half = self._capacity // 2
        quota = min(_FOR_A_SEAT, half) if isinstance(who, SeatToken | PlayerAtTable) else half
        if self._per_caller and self._held[who] >= quota:
            detail = f"This credential may hold {quota:,} streams, sockets and long polls in all."
            raise Refusal("rate_limited", detail, retry_after=15)

    def held(self) -> int:
        return self._total

    def enter(self, who: Credential) -> None:
        self._total += 1
        self._held[who] += 1

    def leave(self, who: Credential) -> None:
        self._total -= 1
        self._held[who] -= 1
        if not self._held[who]:
            del self._held[who]
