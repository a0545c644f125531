"""How many tables a player token's joins may open in an hour, in all rooms together."""

from service import clock
from service.players.wallet_state import Owner
from service.rules.refusals import Refusal
from service.store import keys
from service.store.connection import Client

_HOUR_SECONDS = 3600
_FEWEST_TABLES = 10


def this_hours_key(owner: Owner) -> str:
    return keys.tables_opened(*owner, clock.now() // 1000 // _HOUR_SECONDS)


class TableLimit:
    """Each player's count for the hour of the clock. A table uses memory even if nobody plays."""

    def __init__(self, client: Client, seat_limit: int | None) -> None:
        self._client = client
        self._limit = None if seat_limit is None else max(seat_limit // 20, _FEWEST_TABLES)

    def refusal(self, opened: int) -> Refusal | None:
        """Why a player who has opened this many tables in this hour may not open another."""
        if self._limit is None or opened < self._limit:
            return None
        wait = _HOUR_SECONDS - clock.now() // 1000 % _HOUR_SECONDS
        detail = (
            f"A player may open {self._limit:,} tables an hour, and this join would open another. "
            f"Wait {wait} s, or join a table that is open."
        )
        return Refusal("rate_limited", detail, retry_after=wait)

    def count(self, owner: Owner) -> None:
        if self._limit is not None:
            key = this_hours_key(owner)
            self._client.pipeline(transaction=False).incr(key).expire(key, _HOUR_SECONDS).execute()
