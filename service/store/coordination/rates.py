"""Counts of each caller's requests, shared by all processes."""

from redis.exceptions import OutOfMemoryError

from service.store import keys
from service.store.connection import Client


class Rates:
    """Each caller's count of requests in each minute."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def count(self, caller: str, minute: int, requests: int) -> int:
        """Add to a minute's count, and give the new total."""
        key = keys.rate(caller, minute)
        pipe = self._client.pipeline(transaction=False)
        try:
            return int(pipe.incrby(key, requests).expire(key, 120).execute()[0])
        except OutOfMemoryError:
            # A full Redis can still serve reads, and counting them must not prevent that.
            return requests
