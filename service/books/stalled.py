"""The tables that the projector cannot fold. While an app has one, its books are not served.

The checkpoint moves on past them, so that no other table is held up.
"""

from typing import Literal, NamedTuple, cast

from service.store import keys
from service.store.connection import Client

# The projector tries again by itself after the last two. The first needs `vingtun rebuild`.
Obstacle = Literal["damaged", "archive_away", "newer_release"]


class Stall(NamedTuple):
    """A table that cannot be folded, and why."""

    app: str
    table_id: str
    obstacle: Obstacle


class Stalled:
    """The list of stalled tables, of all apps."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def add(self, stall: Stall) -> bool:
        """False if it was listed already."""
        return bool(self._client.zadd(keys.STALLED, {" ".join(stall): 0}))

    def remove(self, stall: Stall) -> None:
        self._client.zrem(keys.STALLED, " ".join(stall))

    def all(self) -> list[Stall]:
        return list(map(_parse, self._client.zrange(keys.STALLED, 0, -1)))

    def first_of(self, app: str) -> Stall | None:
        found = self._client.zrangebylex(keys.STALLED, f"[{app} ", f"({app}!", 0, 1)
        return _parse(found[0]) if found else None


def _parse(member: bytes) -> Stall:
    app, table_id, obstacle = member.decode().split()
    return Stall(app, table_id, cast(Obstacle, obstacle))
