"""Reading the rows of the players who have left a table, whom its snapshot and ledger leave out."""

from collections.abc import Iterator
from functools import partial

from service.books.absentee import Absentee, Recall, nobody
from service.books.model import TABLE, Home
from service.books.models.ledger import ABSENTEES, EndedSitting, Ledger, decode_ledger
from service.books.projection import Projection
from service.store.connection import Client
from service.store.events.streams import PAGE, Streams

_END_OF_ANY_LOG = 2**53


class Absentees:
    """The departures from each table, in order of player and then of time."""

    def __init__(self, client: Client, streams: Streams) -> None:
        self._client = client
        self._streams = streams

    def recall(self, table_id: str, forgotten: int) -> Recall:
        """The way to find a player among a table's first so many departures."""
        return partial(self._find, table_id, forgotten) if forgotten else nobody

    def sittings(self, table_id: str, forgotten: int) -> Iterator[EndedSitting]:
        """Those of the first so many departures that have rows."""
        key, low = ABSENTEES.key_of(table_id), b"-"
        while forgotten and (page := self._client.zrangebylex(key, low, "+", 0, PAGE)):
            found = (EndedSitting.parse(member.decode()) for member in page)
            yield from (it for it in found if it.absentee.departure <= forgotten)
            low = b"(" + page[-1]

    def _find(self, table_id: str, forgotten: int, player_id: str) -> Absentee | None:
        key, pipe = ABSENTEES.key_of(table_id), self._client.pipeline(transaction=False)
        last, first = f"({player_id} {forgotten + 1:07d}", f"[{player_id} "
        pipe.hget(TABLE.key_of(table_id), Ledger.name)
        ledger, rows, members = pipe.zcard(key).zrevrangebylex(key, last, first, 0, 1).execute()
        # Compare with the ledger's count too, or later departures could hide rows that were lost.
        if rows < max(forgotten, decode_ledger(ledger).forgotten):
            # To miss a row would forgive a debt, or revive a token.
            return self._find_in_log(table_id, forgotten, player_id)
        return EndedSitting.parse(members[0].decode()).absentee if members else None

    def _find_in_log(self, table_id: str, forgotten: int, player_id: str) -> Absentee | None:
        projection = Projection(table_id, Home("", ""), models=[Ledger()])
        for commit in self._streams.commits(table_id, 0, _END_OF_ANY_LOG):
            projection.advance([commit])
            if projection.forgotten >= forgotten:
                break
        return projection.absentee(player_id)
