"""Whether the player of a lone seat in a room is still there.

The rules unseat only a seat that is out of play, and one that waits for company is in play. So the
service keeps each seat's last sign of its player beside the log, and removes a lone one that has
given none for `unseat_after_seconds`.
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

# A process stores one sign of a seat in each tenth of `unseat_after_seconds`. So each counts for a
# tenth longer, to cover those that follow it and are not stored.
_STORED_SIGNS = 10
_THROTTLED_TOKENS = 20_000


def lone_seat(table: Table) -> Seat | None:
    """The only person in play, or else the only one at the table. Bots are no company."""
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
    """The metadata with which a seat's own command stores its sign, at no further cost."""
    return {present_until_field(token_seq(table, seat)): str(_present_until(table, clock.now()))}


@dataclass(slots=True)
class _Throttle:
    until: int = 0


class Presence:
    """Stores signs of the players at rooms' tables, and says when a seat has had none for long."""

    def __init__(self, signs: Signs, streams: Streams, cache: TableCache) -> None:
        self._signs = signs
        self._streams = streams
        self._cache = cache
        self._throttle = lru_cache(_THROTTLED_TOKENS)(lambda token: _Throttle())

    def note(self, who: Credential) -> None:
        """Take a sign of life from a caller. Only a seat's token in a room gives one."""
        if not isinstance(who, SeatToken):
            return
        throttle, now = self._throttle(who), clock.now()
        if now < throttle.until:
            return
        # A full Redis still serves reads. The timekeeper sees that outage, and waits for signs.
        with suppress(StoreError):
            loaded = self._cache.cached(who.table_id)
            if _keeps_a_seat(who, loaded):
                self._signs.put(who.table_id, who.seq, _present_until(loaded.table, now))
                throttle.until = now + patience(loaded.table) // _STORED_SIGNS

    def seconds_between_signs(self, who: Credential, most: float) -> float:
        """How often, within `most` seconds, a caller who is only listening must be noted."""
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
        # The making of its token is a seat's first sign.
        [commit] = self._streams.commits_at([(table.id, seq)])
        return commit.at + patience(table)

    def is_overdue(self, table: Table, seat: Seat) -> bool:
        return self.overdue_at(table, seat) <= clock.now()


def _keeps_a_seat(token: SeatToken, loaded: Loaded) -> bool:
    if not (loaded.names.room and patience(loaded.table)) or loaded.table.closed:
        return False
    # The copy may be older than the token.
    return token.seq > loaded.head.seq or held_seat(token, loaded.table) is not None


def _present_until(table: Table, now: int) -> int:
    return now + patience(table) + patience(table) // _STORED_SIGNS
