"""Taking seats, and acting."""

from service.api.calls import Call
from service.api.endpoints import Routes
from service.api.problems import STATUS
from service.api.replies import ActionResult, Invite, NewToken, TakenSeat, as_json
from service.api.schemas import NewSeat, load_action
from service.auth.tokens import SeatToken
from service.rules.actions import EndInvite
from service.rules.refusals import Refusal
from service.tables.commands import Seating
from service.tables.viewer import Viewer

routes = Routes("play", "Seat players and send actions.")

_OF_BUY_INS = ("duplicate_reference", "reference_conflict", "insufficient_funds", "limit_reached")


@routes.add(
    "POST",
    "/v1/tables/{table_id}/seats",
    status=201,
    reply=TakenSeat,
    body=NewSeat(),
    refusals=(
        "table_full",
        "seat_taken",
        "already_seated",
        "table_closed",
        "illegal_action",
        *_OF_BUY_INS,
    ),
)
def take_seat(call: Call, table_id: str) -> TakenSeat:
    """Take a seat

    Needs an operator key or an invite token. While an invite is open, the token of a seat that
    was left seats the same `player_id` again. A seat taken during a round plays from the next.
    At a `wallet` table it needs a `player_id`, whose wallet pays. A room's tables refuse it.
    """
    commands = call.service.commands
    return TakenSeat(
        *commands.take_seat(call.who, table_id, Seating(**call.body), call.idempotency_key())
    )


@routes.add(
    "POST",
    "/v1/tables/{table_id}/actions",
    reply=ActionResult,
    body="Action",
    refusals=(
        "not_your_turn",
        "stale_prompt",
        "illegal_action",
        "table_closed",
        "player_not_seated",
        *_OF_BUY_INS,
    ),
)
def send_action(call: Call, table_id: str) -> ActionResult:
    """Act

    A seat sends any entry of `you.prompt.actions`, with the prompt's id, or of `you.actions`.
    The operator sends `start`, `buy_in`, `remove_player`, `pause`, `resume`, `close`,
    `void_round` and `retire_pack`. The answer comes only once the events are durable. A seat's
    409 carries its open `prompt`, or null. Removing a player who is leaving, or has left, gives no
    events, and keeps their tokens from seating them again.
    """
    if call.body.get("type") == "buy_in" and isinstance(call.who, SeatToken):
        call.body.setdefault("player_id", call.who.player_id)
    service = call.service
    try:
        action = load_action(call.body)
        done = service.commands.act(call.who, table_id, action, call.idempotency_key())
    except Refusal as refusal:
        # A move that is made stores its sign of the player in its own append.
        service.presence.note(call.who)
        if STATUS[refusal.code] == 409 and isinstance(call.who, SeatToken):
            # The refusal has just checked the cache against the stream.
            you = Viewer.of(call.who, service.cache.cached(table_id)).view().you
            refusal.facts["prompt"] = you.prompt if you else None
        raise
    viewer = Viewer.of(call.who, done.loaded)
    events = as_json(service.reader.with_own_cards(viewer, done.lines))
    return ActionResult(events, service.reader.view(viewer))


@routes.add(
    "POST",
    "/v1/tables/{table_id}/invite",
    status=201,
    reply=Invite,
    refusals=("table_closed", "illegal_action"),
)
def open_invite(call: Call, table_id: str) -> Invite:
    """Open an invite, or replace it

    Needs an operator key. Whoever holds the token can take seats, each with `starting_chips`,
    so it is for play money. Any earlier invite stops working. A `wallet` table, or a room's,
    has none.
    """
    call.operator_key()
    return Invite(call.service.commands.open_invite(call.who, table_id, call.idempotency_key()))


@routes.add("DELETE", "/v1/tables/{table_id}/invite", status=204, refusals=("table_closed",))
def end_invite(call: Call, table_id: str) -> None:
    """End the invite

    Needs an operator key. Guests who have a seat keep it.
    """
    call.operator_key()
    if call.service.reader.viewer(call.who, table_id).loaded.table.invite_seq:
        call.service.commands.act(call.who, table_id, EndInvite())


@routes.add(
    "POST",
    "/v1/tables/{table_id}/players/{player_id}/token",
    status=201,
    reply=NewToken,
    refusals=("player_not_seated", "illegal_action", "table_closed"),
)
def reissue_token(call: Call, table_id: str, player_id: str) -> NewToken:
    """Reissue a seat's token

    Needs an operator key. The player's earlier tokens stop working, and everyone at the table
    sees a `token_reissued` event, because the new token shows the seat's cards.
    """
    call.operator_key()
    return NewToken(
        call.service.commands.reissue_token(call.who, table_id, player_id, call.idempotency_key())
    )
