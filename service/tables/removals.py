"""Removing a player, and finding out if the operator has removed one since their token was made.

A table's state does not record removals, so they are found in the log. After a long search, the
metadata keeps each player's last removal and how far the log was read.

The rules have no event for removing a player who is leaving or has left. Such a removal is stored
only in the metadata.
"""

from service.auth.credentials import forbidden
from service.auth.tokens import SeatToken
from service.books.absentee import newcomer
from service.rules.actions import Cause, RemovePlayer
from service.rules.refusals import Refusal
from service.store import keys
from service.store.coordination.locks import busy
from service.store.durability import Durability
from service.store.events.streams import PAGE, Streams
from service.tables.cache import Loaded
from service.tables.commands import Move, cause_of_move
from service.tables.writing import Done, Writer

_READ_TO = "removals_read_to"
_ATTEMPTS = 50


class _NothingToLog(Refusal):
    """The player is leaving the table, or is not at it."""

    def __init__(self, loaded: Loaded) -> None:
        super().__init__("player_not_seated", "Nobody with that player_id has sat at this table.")
        self.loaded = loaded


class Removals:
    """Removes players, and keeps the tokens that they had from seating them again."""

    def __init__(self, writer: Writer, streams: Streams, durability: Durability) -> None:
        self._writer = writer
        self._streams = streams
        self._durability = durability

    def remove(self, move: Move, player_id: str) -> Done:
        """Run an operator's `remove_player`. It has no events if the player is leaving, or gone."""
        table_id, has_sat = move.table_id, False
        for _ in range(_ATTEMPTS):
            try:
                return self._writer.execute(move, _cause_of_removal)
            except _NothingToLog as found:
                loaded = found.loaded
                has_sat = has_sat or self._has_sat(loaded, player_id)
                if not has_sat:
                    raise
            field, seq = _unlogged_field(player_id), str(loaded.head.seq)
            if self._streams.annotate(table_id, loaded.head, field, seq, move.idempotency_key):
                self._durability.confirm_field(keys.metadata(table_id), field, seq)
                return Done([], loaded)
        raise busy()

    def refuse_if_removed(self, token: SeatToken, last_seq: int) -> None:
        """Refuse a seat's token that asks for a seat again, if its player was removed after it."""
        table_id, own = token.table_id, _field(token.player_id)
        stored = self._streams.metadata(table_id, [_READ_TO, own, _unlogged_field(token.player_id)])
        read_to, removed_at, unlogged_after = (int(it or 0) for it in stored)
        if read_to < last_seq:
            found = self._logged(table_id, read_to, last_seq)
            if last_seq - read_to >= PAGE:
                self._streams.update_metadata(table_id, found | {_READ_TO: last_seq})
            removed_at = found.get(own, removed_at)
        if removed_at > token.seq or unlogged_after >= token.seq:
            detail = "This player was removed from the table. Only the operator can seat them."
            raise forbidden(detail)

    def _logged(self, table_id: str, after: int, until: int) -> dict[str, int]:
        found = {}
        for commit in self._streams.commits(table_id, after, until):
            if commit.bodies[0].type == "leave_announced":
                action = commit.read_cause().action
                if isinstance(action, RemovePlayer):
                    found[_field(action.player_id)] = commit.first_seq
        return found

    def _has_sat(self, loaded: Loaded, player_id: str) -> bool:
        table = loaded.table
        if table.seat_of(player_id) or player_id in table.debts or loaded.recall(player_id):
            return True
        if not self._streams.may_have_seated(player_id, [table.id]):
            return False
        commits = self._streams.commits(table.id, 0, loaded.head.seq)
        seatings = (commit for commit in commits if commit.bodies[0].type == "seat_taken")
        return any(newcomer(commit.read_events()) == player_id for commit in seatings)


def _cause_of_removal(move: Move, loaded: Loaded, at: int) -> Cause:
    assert isinstance(move.action, RemovePlayer)
    cause = cause_of_move(move, loaded, at)
    seat = loaded.table.seat_of(move.action.player_id)
    if (seat is None or seat.leaving) and not loaded.table.closed:
        raise _NothingToLog(loaded)
    return cause


def _field(player_id: str) -> str:
    return f"removed:{player_id}"


def _unlogged_field(player_id: str) -> str:
    """Holds the log's last seq at the time of the removal."""
    return f"removed_after:{player_id}"
