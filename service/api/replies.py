"""What answers hold, beyond the projections' own views. The docstrings go into openapi.yaml."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Raw, Struct

from service.log.envelope import Line
from service.rules.views import TableView
from service.store.risks import RedisRisk

EventJson = Annotated[Raw, Meta(extra_json_schema={"$ref": "#/components/schemas/Event"})]


def as_json(lines: Iterable[Line]) -> list[Raw]:
    return [Raw(line.json) for line in lines]


class CreatedTable(Struct):
    """A new table, and a token with which anyone can watch it."""

    table: TableView
    watch_token: str


class WatchPass(Struct):
    """A token with which anyone can watch a table."""

    watch_token: str


class TakenSeat(Struct):
    """A seat, and the token that plays it. A bot's token is null."""

    seat: int
    player_id: str
    token: str | None


class NewToken(Struct):
    """A seat's new token."""

    token: str


class PlayerPass(Struct):
    """A player token. It cannot be read again."""

    token: str


class KeyDescription(Struct):
    """A key, by the `id` that `vingtun keys list` shows."""

    id: str
    app: str
    role: Literal["operator", "auditor"]
    sandbox: bool


class Guest(Struct):
    """A new player. Keep `token`: it is the only way to their wallet."""

    player_id: str
    token: str


class RoomSeat(Struct):
    """A seat in a room, the token that plays it, and the table as that seat sees it."""

    table_id: str
    seat: int
    player_id: str
    token: str
    table: TableView


class Invite(Struct):
    """A token with which guests can take seats."""

    invite_token: str


class ActionResult(Struct):
    """The durable events that an action led to, and the table as you now see it."""

    events: list[EventJson]
    table: TableView


class EventPage(Struct):
    """Events in order. Ask again after the last one's `seq`."""

    events: list[EventJson]
    has_more: bool


class SigningKeyList(Struct):
    """The public keys that check receipts, with the one in use first. Each is `vingtun+ID+KEY`.
    One stays listed after its secret is dropped, unless the operator withdraws it."""

    keys: list[str]


class FeedPage(Struct):
    """Events of the app's tables. With `types`, a page can be empty and still have more."""

    events: list[EventJson]
    next_cursor: str
    has_more: bool


class Health(Struct):
    """The process can serve."""

    status: Literal["ok"]


class Readiness(Struct):
    """The process can serve tables. `at_risk` means that Redis, as it is set up, may lose some."""

    status: Literal["ok", "at_risk"]
    warnings: list[RedisRisk]
