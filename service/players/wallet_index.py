"""Finding an app's wallets for an audit. The append lists each entry as it writes it.

Every entry has the row `TIME.PLAYER`, and a cash-out has `TABLE.PLAYER` too.
"""

from collections.abc import Iterator

from service.players.wallet_state import Owner, StoredEntry
from service.store import keys
from service.store.connection import Client
from service.store.events.streams import PAGE
from service.store.ranges import Period, members_between, sortable


def rows_of(owner: Owner, entry: StoredEntry) -> list[str]:
    tables = [entry.change.table_id] if entry.change.reason == "cash_out" else []
    return [f"{start}.{owner.player_id}" for start in (sortable(entry.at), *tables)]


class WalletIndex:
    """The owners of all wallets, of those that changed in a period, and of those a table paid."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def everyone(self, app: str) -> Iterator[Owner]:
        """This does not rely on the rows, so an audit of all time can find one that is missing."""
        for partition in keys.PARTITIONS:
            for player_id in self._client.sscan_iter(keys.wallets(partition, app), count=PAGE):
                yield Owner(app, player_id.decode())

    def changed_in(self, app: str, period: Period) -> Iterator[Owner]:
        for partition in keys.PARTITIONS:
            key = keys.wallet_index(partition, app)
            for row in members_between(self._client, key, *map(sortable, period)):
                yield _owner(app, row)

    def cashed_out_at(self, app: str, table_id: str) -> list[Owner]:
        pipe = self._client.pipeline(transaction=False)
        for partition in keys.PARTITIONS:
            # A slash sorts just after a dot.
            pipe.zrangebylex(keys.wallet_index(partition, app), f"[{table_id}.", f"({table_id}/")
        return [_owner(app, row.decode()) for rows in pipe.execute() for row in rows]


def _owner(app: str, row: str) -> Owner:
    return Owner(app, row.partition(".")[2])
