"""Every route of the API."""

from typing import NamedTuple

from service.api.routes import (
    audits,
    books,
    events,
    live,
    operations,
    play,
    players,
    proofs,
    reports,
    rooms,
    tables,
    wallets,
    webhooks,
)
from service.rules.terms import ROOM_NAME_PATTERN
from service.store.keys import TABLE_ID_PATTERN

GROUPS = [
    module.routes
    for module in (
        rooms,
        players,
        wallets,
        tables,
        play,
        events,
        live,
        books,
        reports,
        audits,
        proofs,
        webhooks,
        operations,
    )
]
ENDPOINTS = [endpoint for group in GROUPS for endpoint in group.endpoints]


class PathPart(NamedTuple):
    """What one parameter of a path must match, as a pattern and in words."""

    pattern: str
    in_words: str


PATH_PARTS = {
    "table_id": PathPart(TABLE_ID_PATTERN, "`tbl_` and 20 hex digits"),
    "player_id": PathPart("[A-Za-z0-9_.:-]{1,64}", "1 to 64 ASCII letters, digits and `_.:-`"),
    "name": PathPart(
        ROOM_NAME_PATTERN, "1 to 64 ASCII letters, digits and `_.:-`, and not begin with `.:-`"
    ),
    "round": PathPart("[0-9]{1,15}", "a whole number"),
    "seq": PathPart("[0-9]{1,15}", "a whole number"),
    "audit_id": PathPart("aud_[0-9a-f]{20}", "`aud_` and 20 hex digits"),
    "webhook_id": PathPart("whk_[0-9a-f]{20}", "`whk_` and 20 hex digits"),
}
