"""Players: making and finding them, their names and limits, and the leaderboard."""

from service.api.calls import Call
from service.api.endpoints import Routes
from service.api.player_requests import (
    LeaderboardQuery,
    LimitChangesQuery,
    NewGuest,
    NewLimits,
    NewName,
    NewPlayerToken,
    PlayersQuery,
)
from service.api.replies import Guest, PlayerPass
from service.auth.apps import KeyRecord, PublicKey
from service.auth.credentials import PlayerToken, forbidden
from service.players.limits import LIMIT_FIELDS, LimitHistory, Limits
from service.players.queries import Leaderboard, Player, PlayerPage
from service.players.wallet_state import Owner
from service.rules.refusals import bad_field

routes = Routes("players", "Players who last beyond one table.")

_NOT_WHOLE = ("projection_behind", "log_damaged")


@routes.add(
    "POST",
    "/v1/guests",
    status=201,
    reply=Guest,
    body=NewGuest(),
    admits=(PublicKey,),
    refusals=("limit_reached",),
)
def create_guest(call: Call) -> Guest:
    """Become a guest

    Needs a public key. Makes a new player, whose wallet has the key's guest chips. A key that has
    made its most guests in the last 30 days answers `limit_reached`, with `retry_at`.
    """
    key = call.caller
    if not isinstance(key, PublicKey):
        raise forbidden("This needs a public key. An operator makes a player token instead.")
    name, idempotency_key = call.body.get("name"), call.idempotency_key()
    with call.service.durability.of_any_write():
        return Guest(*call.service.guests.create(key, name, idempotency_key))


@routes.add(
    "POST", "/v1/players/{player_id}/token", status=201, reply=PlayerPass, body=NewPlayerToken()
)
def create_player_token(call: Call, player_id: str) -> PlayerPass:
    """Make a player token

    Needs an operator key. The player's last one stops working. Their seats' tokens do not.
    """
    service, owner, name = call.service, _of_operator(call, player_id), call.body.get("name")
    token, is_repeat = service.player_tokens.issue(owner, call.idempotency_key())
    # For a repeat too, since the first request may have stopped just here.
    if name and not (is_repeat and service.players.was_erased(owner)):
        service.player_changes.rename(owner, name)
    return PlayerPass(token)


@routes.add("DELETE", "/v1/players/{player_id}/token", status=204)
def end_player_token(call: Call, player_id: str) -> None:
    """End a player token

    Needs an operator key. The token of each seat that the player has ends too, and its table logs
    `token_reissued`. The seats and the wallet stay. In a room, a join gives the seat's new token.
    """
    call.service.player_changes.sign_out(_of_operator(call, player_id))


@routes.add("GET", "/v1/players", reply=PlayerPage, query=PlayersQuery())
def list_players(call: Call) -> PlayerPage:
    """Find players

    Needs a key. It has everyone with a wallet, a token or a past seat, but no bots. A seat counts
    within a second or two.
    """
    app, query = call.key().app.name, call.query
    return call.service.player_queries.search(app, query["q"], query.get("cursor"), query["limit"])


@routes.add(
    "GET",
    "/v1/players/{player_id}",
    reply=Player,
    admits=(PlayerToken,),
    refusals=("projection_behind",),
)
def get_player(call: Call, player_id: str) -> Player:
    """Read a player, and find their seats

    Needs a key, or the player's own token, for which `me` stands for their id. A join with
    `resume_only` then gives the token of a seat in a room.
    """
    return call.service.player_queries.player(call.player(player_id))


@routes.add(
    "DELETE", "/v1/players/{player_id}", status=204, refusals=("player_in_use", *_NOT_WHOLE)
)
def erase_player(call: Call, player_id: str) -> None:
    """Erase a player

    Needs an operator key. For one with no seat and no chips, it erases their names, ends their
    token, and takes them off the list of players and the leaderboard. Logs, wallet entries and
    limits stay, with their notes. After a 503, send it again.
    """
    call.service.player_changes.erase(_of_operator(call, player_id))


@routes.add(
    "PUT",
    "/v1/players/{player_id}/name",
    status=204,
    body=NewName(),
    admits=(PlayerToken,),
    refusals=("player_blocked", "not_found"),
)
def set_name(call: Call, player_id: str) -> None:
    """Change a player's name

    Needs an operator key, or the player's own token if they are not blocked. Their seats in rooms
    have it at once, and a stream shows it with the table's next event.
    """
    owner = _of_operator_or_self(call, player_id)
    if isinstance(call.caller, PlayerToken) and (refusal := call.service.limits.of(owner).block()):
        raise refusal
    call.service.players.require_known(owner)
    call.service.player_changes.rename(owner, call.body["name"])


@routes.add("DELETE", "/v1/players/{player_id}/name", status=204, refusals=_NOT_WHOLE)
def erase_name(call: Call, player_id: str) -> None:
    """Erase a player's display names

    Needs an operator key. Erases the player's own name, and those at all the app's tables. Logs and
    wallets never held them, and so stay sound.
    """
    call.service.player_changes.erase_name(Owner(call.operator_key().app.name, player_id))


@routes.add(
    "PUT",
    "/v1/players/{player_id}/limits",
    reply=Limits,
    body=NewLimits(),
    admits=(PlayerToken,),
    refusals=("limit_reached",),
)
def set_limits(call: Call, player_id: str) -> Limits:
    """Block a player, or limit their losses

    An operator key sets any limit. The player's own token can only tighten one, and gets 403
    otherwise. A blocked player leaves each table when its round ends, and can still read.
    """
    owner, body = _of_operator_or_self(call, player_id), call.body
    asked = {name: body[name] for name in LIMIT_FIELDS if name in body}
    if not asked:
        raise bad_field("body", "Give `blocked_until`, `daily_loss_limit` or both.")
    key_id = call.caller.id if isinstance(call.caller, KeyRecord) else None
    return call.service.player_changes.set_limits(owner, asked, key_id, body.get("note")).shown()


@routes.add(
    "GET",
    "/v1/players/{player_id}/limits",
    reply=LimitHistory,
    query=LimitChangesQuery(),
    admits=(PlayerToken,),
)
def get_limits(call: Call, player_id: str) -> LimitHistory:
    """Read a player's limits, and who changed them

    Needs a key, or the player's own token.
    """
    before = int(call.query["cursor"]) if "cursor" in call.query else None
    owner, for_key = call.player(player_id), isinstance(call.caller, KeyRecord)
    return call.service.limits.history(owner, before, call.query["limit"], for_key)


@routes.add(
    "GET", "/v1/leaderboard", reply=Leaderboard, query=LeaderboardQuery(), admits=(PlayerToken,)
)
def get_leaderboard(call: Call) -> Leaderboard:
    """Rank the app's wallets

    Needs a key or a player token. A seat's chips count as of a moment ago. A guest is listed once
    they have played.
    """
    only_id = call.caller.player_id if isinstance(call.caller, PlayerToken) else None
    cursor, limit = call.query.get("cursor"), call.query["limit"]
    return call.service.player_queries.leaderboard(call.app, only_id, cursor, limit)


def _of_operator(call: Call, player_id: str) -> Owner:
    call.operator_key()
    return call.player(player_id)


def _of_operator_or_self(call: Call, player_id: str) -> Owner:
    own = isinstance(call.caller, PlayerToken)
    return call.player(player_id) if own else _of_operator(call, player_id)
