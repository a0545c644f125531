"""How many tables each player's joins have opened in an hour."""

from service.projections.wallet import Owner
from service.store import keys
from service.store.connection import Client
from service.store.events.batching import BatchedCommands

_KEPT_SECONDS = 3600


class Openings:
    """The counts, by the hour of the clock. Like other rates, they can be lost."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._batched = BatchedCommands(client)

    def count(self, owner: Owner, hour: int) -> int:
        return int(self._batched("GET", keys.tables_opened(*owner, hour)) or 0)

    def add(self, owner: Owner, hour: int) -> None:
        key = keys.tables_opened(*owner, hour)
        self._client.pipeline(transaction=False).incr(key).expire(key, _KEPT_SECONDS).execute()
