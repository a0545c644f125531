"""Players, their tokens and their wallets."""

from flask import Response

from service.api.calls import Call
from service.api.endpoints import Routes
from service.api.query_strings import LeaderboardQuery, WalletEntriesQuery
from service.api.replies import Guest, PlayerPass
from service.api.schemas import NewAdjustment, NewGuest, NewPlayerToken
from service.api.spreadsheets import csv_download
from service.auth.apps import PublicKey
from service.auth.credentials import PlayerToken, forbidden
from service.players.queries import (
    Leaderboard,
    Player,
    WalletEntry,
    WalletEntryPage,
    WalletView,
    wallet_view,
)
from service.players.wallet_state import Owner

routes = Routes("players", "Players who last beyond one table, and their wallets.")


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
    owner, name = _of_operator(call, player_id), call.body.get("name")
    return PlayerPass(call.service.player_tokens.issue(owner, name, call.idempotency_key()))


@routes.add("DELETE", "/v1/players/{player_id}/token", status=204)
def end_player_token(call: Call, player_id: str) -> None:
    """End a player token

    Needs an operator key. The token of each seat that the player has ends too, and its table logs
    `token_reissued`. The seats and the wallet stay. In a room, a join gives the seat's new token.
    """
    call.service.sign_outs.sign_out(_of_operator(call, player_id))


@routes.add(
    "GET",
    "/v1/players/{player_id}",
    reply=Player,
    admits=(PlayerToken,),
    refusals=("projection_behind",),
)
def get_player(call: Call, player_id: str) -> Player:
    """Find a player's seats

    Needs a key, or the player's own token, for which `me` stands for their id. A join with
    `resume_only` then gives the token of a seat in a room.
    """
    return call.service.player_queries.player(call.player(player_id))


@routes.add("GET", "/v1/players/{player_id}/wallet", reply=WalletView, admits=(PlayerToken,))
def get_wallet(call: Call, player_id: str) -> WalletView:
    """Read a wallet

    Needs a key, or the player's own token. An unknown player has 0.
    """
    return call.service.player_queries.wallet(call.player(player_id))


@routes.add(
    "POST",
    "/v1/players/{player_id}/wallet/adjustments",
    reply=WalletView,
    body=NewAdjustment(),
    refusals=("reference_conflict", "insufficient_funds", "limit_reached"),
)
def adjust_wallet(call: Call, player_id: str) -> WalletView:
    """Add chips to a wallet, or take them

    Needs an operator key. A player's `reference` counts once, for ever: a repeat succeeds and
    changes nothing. So a daily bonus is the reference `daily:2027-01-05`.
    """
    owner, body, key = _of_operator(call, player_id), call.body, call.idempotency_key()
    wallet = call.service.wallets.adjust(owner, body["amount"], body["reference"], key)
    return wallet_view(owner, wallet)


@routes.add(
    "GET",
    "/v1/players/{player_id}/wallet/entries",
    reply=WalletEntryPage,
    texts={"text/csv": "All the entries, whatever `limit` is, under a header row."},
    query=WalletEntriesQuery(),
    admits=(PlayerToken,),
)
def list_wallet_entries(call: Call, player_id: str) -> WalletEntryPage | Response:
    """Read a wallet's entries

    Needs a key, or the player's own token. Each sitting ends in one `cash_out`, which may be of 0.
    """
    queries, owner = call.service.player_queries, call.player(player_id)
    after = int(call.query.get("cursor", 0))
    if call.wants("application/json", "text/csv") == "application/json":
        return queries.entry_page(owner, after, call.query["limit"])
    entries = queries.all_entries(owner, after)
    return csv_download("wallet", WalletEntry, entries, from_users=["id", "reference"])


@routes.add(
    "GET", "/v1/leaderboard", reply=Leaderboard, query=LeaderboardQuery(), admits=(PlayerToken,)
)
def get_leaderboard(call: Call) -> Leaderboard:
    """Rank the app's wallets

    Needs a key or a player token. What a seat has won or lost counts once it is cashed out.
    """
    only_id = call.caller.player_id if isinstance(call.caller, PlayerToken) else None
    cursor, limit = call.query.get("cursor"), call.query["limit"]
    return call.service.player_queries.leaderboard(call.app, only_id, cursor, limit)


def _of_operator(call: Call, player_id: str) -> Owner:
    call.operator_key()
    return call.player(player_id)
