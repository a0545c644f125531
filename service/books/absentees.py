"""Reading the rows of the players whom slim snapshots and ledgers leave out."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import msgspec

from service.books.absentee import Absentee, Recall, nobody
from service.books.ledger import SlimLedger, decode_ledger
from service.books.projection import Projection
from service.store import keys
from service.store.connection import Client
from service.store.events.streams import PAGE, Streams

_END_OF_ANY_LOG = 2**53


class Absentees:
    def __init__(self, client: Client, streams: Streams) -> None:
        self._client = client
        self._streams = streams

    def recall(self, table_id: str, forgotten: int) -> Recall:
        """Finds players among a table's first so many departures."""
        return partial(self._find, table_id, forgotten) if forgotten else nobody

    def all(self, table_id: str, forgotten: int) -> Iterator[Absentee]:
        """Those of the first so many departures that have rows, by player and then in order."""
        key, low = keys.absentees(table_id), b"-"
        while forgotten and (page := self._client.zrangebylex(key, low, "+", 0, PAGE)):
            found = (Absentee.parse(member.decode()) for member in page)
            yield from (it for it in found if it.departure <= forgotten)
            low = b"(" + page[-1]

    def _find(self, table_id: str, forgotten: int, player_id: str) -> Absentee | None:
        key, pipe = keys.absentees(table_id), self._client.pipeline(transaction=False)
        last, first = f"({player_id} {forgotten + 1:07d}", f"[{player_id} "
        pipe.hget(keys.projected(table_id), "ledger")
        ledger, rows, members = pipe.zcard(key).zrevrangebylex(key, last, first, 0, 1).execute()
        # The rows of later departures would make up the number of an older snapshot.
        if rows < max(forgotten, _forgotten_by(ledger)):
            # Rows were lost, and to miss one would forgive a debt, or revive a token.
            return self._find_in_log(table_id, forgotten, player_id)
        return Absentee.parse(members[0].decode()) if members else None

    def _find_in_log(self, table_id: str, forgotten: int, player_id: str) -> Absentee | None:
        projection, found = Projection.new(table_id, slim=True), None
        for commit in self._streams.commits(table_id, 0, _END_OF_ANY_LOG):
            for absentee in projection.advance([commit]).absentees:
                found = absentee if absentee.player_id == player_id else found
                if absentee.departure == forgotten:
                    return found
        return found


def _forgotten_by(raw_ledger: bytes | None) -> int:
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        if isinstance(ledger := decode_ledger(raw_ledger or b""), SlimLedger):
            return ledger.forgotten
    return 0
