"""Taking seats, and acting."""

from service.api.calls import Call
from service.api.endpoints import Routes
from service.api.moves import make_move
from service.api.replies import ActionResult, Invite, NewToken, TakenSeat, as_json
from service.api.schemas import NewSeat
from service.auth.tokens import SeatToken
from service.rules.actions import EndInvite
from service.tables.access import held_seat
from service.tables.requests import SeatWish
from service.tables.viewer import Viewer

routes = Routes("play", "Seat players and send actions.")

_OF_BUY_INS = (
    "duplicate_reference",
    "reference_conflict",
    "insufficient_funds",
    "limit_reached",
    "player_blocked",
    "loss_limit_reached",
)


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
    wish, key = SeatWish(**call.body), call.idempotency_key()
    return TakenSeat(*call.service.table_requests.take_seat(call.who, table_id, wish, key))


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
    At a `signed_moves` table it may also send `set_key`, and must then sign its answers.
    The operator sends `start`, `buy_in`, `remove_player`, `pause`, `resume`, `close`,
    `void_round` and `retire_pack`. The answer comes only once the events are durable. A seat's
    409 carries its open `prompt`, or null. Removing a player who is leaving, or has left, gives no
    events, and keeps their tokens from seating them again.
    """
    who, reader = call.who, call.service.reader
    done = make_move(call.service, who, table_id, call.body, call.key_header)
    seat = held_seat(who, done.loaded.table) if isinstance(who, SeatToken) else None
    viewer = Viewer(done.loaded, seat)
    return ActionResult(as_json(reader.with_own_cards(viewer, done.lines)), reader.view(viewer))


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
    operator, key = call.operator_key(), call.idempotency_key()
    return Invite(call.service.table_requests.open_invite(operator, table_id, key))


@routes.add("DELETE", "/v1/tables/{table_id}/invite", status=204, refusals=("table_closed",))
def end_invite(call: Call, table_id: str) -> None:
    """End the invite

    Needs an operator key. Guests who have a seat keep it.
    """
    call.operator_key()
    if call.service.reader.viewer(call.who, table_id).loaded.table.invite_seq:
        call.service.table_requests.act(call.who, table_id, EndInvite())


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
    operator, key = call.operator_key(), call.idempotency_key()
    return NewToken(call.service.table_requests.reissue_token(operator, table_id, player_id, key))
