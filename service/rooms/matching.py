"""Whether a table with a free seat will do for a player. The room's own counts cannot tell."""

from collections.abc import Set
from typing import NamedTuple

from service.auth.tokens import SeatToken
from service.rooms.wishes import Join
from service.rules.games import GAMES
from service.rules.refusals import Refusal
from service.rules.state import Table
from service.tables.cache import Loaded, TableCache
from service.tables.presence import Presence, idle_lone_seat, lone_seat
from service.tables.removals import Removals


class Unfit(NamedTuple):
    """Why a table will not do, and whether it would not do for anyone else either."""

    refusal: Refusal
    for_anyone: bool = True


class Matcher:
    """Judges tables as they are now."""

    def __init__(self, cache: TableCache, presence: Presence, removals: Removals) -> None:
        self._cache = cache
        self._presence = presence
        self._removals = removals

    def look_at(self, table_id: str) -> Loaded | None:
        """None if the join that opened it has yet to create it."""
        return self._cache.find(table_id) and self._cache.current(table_id)

    def why_unfit(self, join: Join, loaded: Loaded, tables_left: Set[str]) -> Unfit | None:
        """A player who names a table is refused less: they may wait there if they like."""
        table, player_id = loaded.table, join.holder.player_id
        if table.is_staller(player_id):
            detail = "This player left two pledges running unopened at this table. Join another."
            return Unfit(Refusal("forbidden", detail), for_anyone=False)
        if table.closed or table.closing:
            return _takes_no_joins("This table is closing or closed. Join another.")
        if self._is_unattended(join, table):
            # The timekeeper cashes that player out, since only it knows if there was an outage.
            return _takes_no_joins(
                "This table's only player is away. It takes no joins unless they come back."
            )
        if not join.is_matched:
            return None
        if table.paused or (table.seats and not would_play(table)):
            return _takes_no_joins("This table is paused, or nobody at it is in play.")
        return self._why_removed(loaded, player_id) if table.id in tables_left else None

    def _is_unattended(self, join: Join, table: Table) -> bool:
        """Whether a table's lone seat is another player's, who has given no sign for too long."""
        # A player who names the table may join a friend who is only slow to decide.
        seat = idle_lone_seat(table) if join.table_id == table.id else lone_seat(table)
        if seat is None or table.seat_of(join.holder.player_id):
            return False
        return self._presence.is_overdue(table, seat)

    def _why_removed(self, loaded: Loaded, player_id: str) -> Unfit | None:
        # A token as old as the table is refused if its player was ever removed.
        oldest = SeatToken(loaded.table.id, player_id, 1)
        try:
            self._removals.refuse_if_removed(oldest, loaded.head.seq)
        except Refusal as refusal:
            return Unfit(refusal, for_anyone=False)
        return None


def would_play(table: Table) -> bool:
    """Whether one more person would make enough for a round."""
    return len(table.in_play()) + 1 >= GAMES[table.game].fewest_seats


def _takes_no_joins(detail: str) -> Unfit:
    return Unfit(Refusal("table_closed", detail))
