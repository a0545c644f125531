"""Tables that the projector cannot fold yet, through no fault of their logs.

Its checkpoint moves on, so that other tables are not held up. This list brings it back to them.
"""

from typing import Literal, NamedTuple

from service.store import keys
from service.store.connection import Client

Obstacle = Literal["newer_release", "archive_away"]


class Deferral(NamedTuple):
    app: str
    table_id: str
    obstacle: str


class Deferred:
    def __init__(self, client: Client) -> None:
        self._client = client

    def add(self, app: str, table_id: str, obstacle: Obstacle) -> bool:
        """Defer a table. False if it was deferred for that reason already."""
        return bool(self._client.zadd(keys.DEFERRED, {f"{app} {table_id} {obstacle}": 0}))

    def remove(self, deferral: Deferral) -> None:
        self._client.zrem(keys.DEFERRED, " ".join(deferral))

    def all(self) -> list[Deferral]:
        return list(map(_parse, self._client.zrange(keys.DEFERRED, 0, -1)))

    def first_of(self, app: str) -> Deferral | None:
        found = self._client.zrangebylex(keys.DEFERRED, f"[{app} ", f"({app}!", 0, 1)
        return _parse(found[0]) if found else None


def _parse(member: bytes) -> Deferral:
    return Deferral(*member.decode().split())
