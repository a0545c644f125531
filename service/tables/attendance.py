"""Whether a player has ever sat at a table, which is what lets their player token read it."""

from service.auth.credentials import PlayerAtTable, PlayerToken, forbidden
from service.books.absentee import newcomer
from service.books.reading import ReadModels
from service.rules.terms import MAX_SEQ
from service.store.events.streams import Streams
from service.tables.cache import TableCache, no_such_table


class Attendance:
    """Admits player tokens to tables, however far behind the projector is."""

    def __init__(self, streams: Streams, read_models: ReadModels, cache: TableCache) -> None:
        self._streams = streams
        self._read_models = read_models
        self._cache = cache

    def admit(self, token: PlayerToken, table_id: str) -> PlayerAtTable:
        loaded = self._cache.cached(table_id)
        if loaded.app != token.app:
            raise no_such_table()
        if not (loaded.table.seat_of(token.player_id) or self._has_sat(table_id, token.player_id)):
            raise forbidden("A player token opens only the tables at which that player has sat.")
        return PlayerAtTable(token.player_id, table_id)

    def _has_sat(self, table_id: str, player_id: str) -> bool:
        """A table's state leaves out those who left with no debt, so this asks the books first,
        and then the part of the log that they lack."""
        if not self._streams.may_have_seated(player_id, [table_id]):
            return False
        snapshot = self._read_models.snapshot(table_id)
        recall = self._read_models.recall(table_id, snapshot)
        if snapshot and (snapshot.table.seat_of(player_id) or recall(player_id)):
            return True
        rest = self._streams.commits(table_id, snapshot.head.seq if snapshot else 0, MAX_SEQ)
        seatings = (commit for commit in rest if commit.bodies[0].type == "seat_taken")
        return any(newcomer(commit.read_events()) == player_id for commit in seatings)
