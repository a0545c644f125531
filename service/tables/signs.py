"""Signs of life, stored in a table's metadata as the time until which a seat counts as present."""

from service.store import keys
from service.store.connection import Client
from service.store.events.batching import BatchedCommands


def present_until_field(token_seq: int) -> str:
    """The field for one token, so that a token which has ended cannot keep its seat."""
    return f"present_until:{token_seq}"


class Signs:
    """The stored signs of life. They wait for no replica, since an outage excuses a lost one."""

    def __init__(self, client: Client) -> None:
        self._batched = BatchedCommands(client)

    def put(self, table_id: str, token_seq: int, until: int) -> None:
        self._batched("HSET", keys.metadata(table_id), present_until_field(token_seq), until)

    def get(self, table_id: str, token_seq: int) -> int | None:
        until = self._batched("HGET", keys.metadata(table_id), present_until_field(token_seq))
        return int(until) if until else None
