"""Finding an app's wallet entries by reason and time. The append lists each as it writes it.

Every entry has the row `R TIME PLAYER SEQ`, where `R` is its reason's first letter. A cash-out has
`TABLE.PLAYER` too.
"""

from collections.abc import Iterator
from typing import NamedTuple, get_args

from service.players.wallet_state import Owner, StoredEntry, WalletReason
from service.store import keys
from service.store.connection import Client
from service.store.events.streams import PAGE
from service.store.ranges import Period, merged_members, sortable


class EntryPlace(NamedTuple):
    """Where an entry stands among an app's. Its text sorts in the same order."""

    at: int
    player_id: str
    seq: int

    def __str__(self) -> str:
        return f"{sortable(self.at)} {self.player_id} {self.seq:010}"

    @classmethod
    def parse(cls, text: str) -> "EntryPlace":
        at, player_id, seq = text.split()
        return cls(int(at), player_id, int(seq))


def row_start(reason: WalletReason) -> str:
    return f"{reason[0]} "


def rows_of(owner: Owner, entry: StoredEntry) -> list[str]:
    change = entry.change
    rows = [f"{row_start(change.reason)}{EntryPlace(entry.at, owner.player_id, entry.seq)}"]
    return rows + [f"{change.table_id}.{owner.player_id}"] * (change.reason == "cash_out")


class WalletIndex:
    """An app's entries in order; and the owners of all wallets, or of those that a table paid."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def everyone(self, app: str) -> Iterator[Owner]:
        """This does not rely on the rows, so an audit of all time can find one that is missing."""
        for partition in keys.PARTITIONS:
            for player_id in self._client.sscan_iter(keys.wallets(partition, app), count=PAGE):
                yield Owner(app, player_id.decode())

    def places(
        self,
        app: str,
        period: Period,
        reason: WalletReason | None = None,
        after: EntryPlace | None = None,
    ) -> Iterator[EntryPlace]:
        """The entries of a period, oldest first."""
        low = max(sortable(period.since), str(after._replace(seq=after.seq + 1)) if after else "")
        runs = [
            (keys.wallet_index(partition, app), row_start(each))
            for partition in keys.PARTITIONS
            for each in ([reason] if reason else get_args(WalletReason))
        ]
        return map(
            EntryPlace.parse, merged_members(self._client, runs, low, sortable(period.until))
        )

    def changed_in(self, app: str, period: Period) -> Iterator[Owner]:
        return (Owner(app, place.player_id) for place in self.places(app, period))

    def cashed_out_at(self, app: str, table_id: str) -> list[Owner]:
        pipe = self._client.pipeline(transaction=False)
        for partition in keys.PARTITIONS:
            # A slash sorts just after a dot.
            pipe.zrangebylex(keys.wallet_index(partition, app), f"[{table_id}.", f"({table_id}/")
        rows = (row.decode() for rows in pipe.execute() for row in rows)
        return [Owner(app, row.partition(".")[2]) for row in rows]
