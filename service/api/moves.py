"""Making a move, by any transport. Nothing here needs a Flask request."""

from typing import Any

from service.api.idempotency import digest_key
from service.api.problems import STATUS
from service.api.schemas import load_action
from service.auth.credentials import Credential
from service.auth.tokens import SeatToken
from service.rules.refusals import Refusal
from service.tables.viewer import Viewer
from service.tables.writing import Done
from service.wiring import Service


def make_move(
    service: Service, who: Credential, table_id: str, action: dict[str, Any], key: str | None
) -> Done:
    """Validate and run an action as a client sent it, with its idempotency key if it has one.

    The transport has authenticated `who`, and applied its rate limit. Whether `who` may act at this
    table is checked here. A key has the scope of `POST .../actions`, whatever the transport.
    """
    if (
        action.get("type") == "buy_in"
        and isinstance(who, SeatToken)
        and action.get("player_id") is None
    ):
        action = action | {"player_id": who.player_id}
    try:
        valid = load_action(action)
        digests = digest_key(key, who, "POST", f"/v1/tables/{table_id}/actions", action)
        return service.table_requests.act(who, table_id, valid, digests)
    except Refusal as refusal:
        # A refused move shows that the player is there too. One that is made says so in its append.
        service.presence.note(who)
        if STATUS[refusal.code] == 409 and isinstance(who, SeatToken):
            # The refusal has just checked the cache against the stream.
            you = Viewer.of(who, service.cache.cached(table_id)).view().you
            refusal.facts["prompt"] = you.prompt if you else None
        raise
