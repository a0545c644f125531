"""Whether the only player at a room's table is still there.

The rules unseat only a seat that is out of play, and one that waits for an opponent is in play. So
the service stores each seat's last sign of life, which is any request with its token, in the
table's metadata. It removes a lone seat that has given no sign for `unseat_after_seconds`.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from service import clock
from service.auth.credentials import Credential
from service.auth.tokens import SeatToken
from service.rules.state import Seat, Table
from service.store.connection import StoreError
from service.store.events.streams import Streams
from service.tables.access import held_seat, token_seq
from service.tables.cache import Loaded, TableCache
from service.tables.signs import Signs, present_until_field

# To save writes, a process stores at most one sign for a seat in each tenth of
# `unseat_after_seconds`. A stored sign lasts a tenth longer, to cover those that were skipped.
_STORED_SIGNS = 10
_THROTTLED_TOKENS = 20_000


def lone_seat(table: Table) -> Seat | None:
    """The only person in play, or else the only person at the table. Bots do not count."""
    people = [seat for seat in table.seats.values() if not (seat.bot or seat.leaving)]
    found = [seat for seat in people if table.seat_status(seat) == "in_play"] or people
    return found[0] if len(found) == 1 and table.options.unseat_after_seconds else None


def idle_lone_seat(table: Table) -> Seat | None:
    """The lone seat, if it may be cashed out now. No round or decision is cut short."""
    seat = lone_seat(table)
    if seat is None or seat.number in table.round_seats or seat.number in table.prompts:
        return None
    return seat


def patience(table: Table) -> int:
    """How long a lone seat is kept with no sign, in milliseconds."""
    return (table.options.unseat_after_seconds or 0) * 1000


def sign_of_move(table: Table, seat: Seat) -> dict[str, str]:
    """The metadata that stores a sign of life in the same append as a seat's move."""
    return {present_until_field(token_seq(table, seat)): str(_present_until(table, clock.now()))}


@dataclass(slots=True)
class _Throttle:
    until: int = 0


class Presence:
    """Stores signs of life at rooms' tables, and says when a seat has given none for too long."""

    def __init__(self, signs: Signs, streams: Streams, cache: TableCache) -> None:
        self._signs = signs
        self._streams = streams
        self._cache = cache
        self._throttle = lru_cache(_THROTTLED_TOKENS)(lambda token: _Throttle())

    def note(self, who: Credential) -> None:
        """Store a sign of life, if the caller holds a seat at a room's table."""
        if not isinstance(who, SeatToken):
            return
        throttle, now = self._throttle(who), clock.now()
        if now < throttle.until:
            return
        # A read must succeed even if Redis is full. The timekeeper sees that outage too, and allows
        # time for another sign.
        with suppress(StoreError):
            loaded = self._cache.cached(who.table_id)
            if _keeps_a_seat(who, loaded):
                self._signs.put(who.table_id, who.seq, _present_until(loaded.table, now))
                throttle.until = now + patience(loaded.table) // _STORED_SIGNS

    def seconds_between_signs(self, who: Credential, most: float) -> float:
        """How often to call `note` for a caller who is only listening; at most `most` seconds."""
        if isinstance(who, SeatToken):
            loaded = self._cache.cached(who.table_id)
            if _keeps_a_seat(who, loaded):
                return min(patience(loaded.table) / 4000, most)
        return most

    def overdue_at(self, table: Table, seat: Seat) -> int:
        """When a seat will have had no sign for `unseat_after_seconds`, unless another comes."""
        seq = token_seq(table, seat)
        if until := self._signs.get(table.id, seq):
            return until
        # With no sign stored, count from the event that made the seat's token.
        [commit] = self._streams.commits_at([(table.id, seq)])
        return commit.at + patience(table)

    def is_overdue(self, table: Table, seat: Seat) -> bool:
        return self.overdue_at(table, seat) <= clock.now()


def _keeps_a_seat(token: SeatToken, loaded: Loaded) -> bool:
    if not (loaded.names.room and patience(loaded.table)) or loaded.table.closed:
        return False
    # The cached table may be older than the token, and so not show its seat yet.
    return token.seq > loaded.head.seq or held_seat(token, loaded.table) is not None


def _present_until(table: Table, now: int) -> int:
    return now + patience(table) + patience(table) // _STORED_SIGNS
