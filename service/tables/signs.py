"""Until when each seat at a room's table counts as attended, kept in the table's metadata."""

from service.store import keys
from service.store.connection import Client
from service.store.events.batching import BatchedCommands


def present_until_field(token_seq: int) -> str:
    """By the seq of the seat's token, so that a token which has ended keeps no seat."""
    return f"present_until:{token_seq}"


class Signs:
    """The stored signs of players. They wait for no replica: losing one takes an outage."""

    def __init__(self, client: Client) -> None:
        self._batched = BatchedCommands(client)

    def put(self, table_id: str, token_seq: int, until: int) -> None:
        self._batched("HSET", keys.metadata(table_id), present_until_field(token_seq), until)

    def get(self, table_id: str, token_seq: int) -> int | None:
        until = self._batched("HGET", keys.metadata(table_id), present_until_field(token_seq))
        return int(until) if until else None
