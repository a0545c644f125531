"""Wallets and their entries."""

from collections.abc import Iterator

from flask import Response

from service.api.calls import Call
from service.api.endpoints import Routes
from service.api.player_requests import AllWalletEntriesQuery, NewAdjustment, WalletEntriesQuery
from service.api.spreadsheets import csv_download
from service.auth.apps import KeyRecord
from service.auth.credentials import PlayerToken
from service.players.wallet_index import EntryPlace
from service.players.wallet_queries import (
    AdjustedWallet,
    Reading,
    WalletEntry,
    WalletEntryPage,
    WalletView,
)
from service.players.wallet_state import Change
from service.store.ranges import Period

routes = Routes("wallets", "Players' chips, apart from any table.")

_AS_CSV = {"text/csv": "All the entries, whatever `limit` is, under a header row."}


@routes.add("GET", "/v1/players/{player_id}/wallet", reply=WalletView, admits=(PlayerToken,))
def get_wallet(call: Call, player_id: str) -> WalletView:
    """Read a wallet

    Needs a key, or the player's own token. An unknown player has 0.
    """
    return call.service.wallet_queries.wallet(call.player(player_id))


@routes.add(
    "POST",
    "/v1/players/{player_id}/wallet/adjustments",
    reply=AdjustedWallet,
    body=NewAdjustment(),
    refusals=("reference_conflict", "insufficient_funds", "limit_reached", "not_found"),
)
def adjust_wallet(call: Call, player_id: str) -> AdjustedWallet:
    """Add chips to a wallet, or take them

    Needs an operator key. A player's `reference` counts once, for ever: a repeat succeeds, changes
    nothing and has `applied` false. So a daily bonus is the reference `daily:2027-01-05`.
    """
    key, body = call.operator_key(), call.body
    owner = call.player(player_id)
    if body.get("existing_only"):
        call.service.players.require_known(owner)
    change = Change(
        "adjustment", body["amount"], body["reference"], note=body.get("note"), key_id=key.id
    )
    wallet, applied = call.service.wallets.adjust(owner, change, call.idempotency_key())
    return AdjustedWallet(*WalletView.fields_of(owner, wallet), applied)


@routes.add(
    "GET",
    "/v1/players/{player_id}/wallet/entries",
    reply=WalletEntryPage,
    texts=_AS_CSV,
    query=WalletEntriesQuery(),
    admits=(PlayerToken,),
)
def list_wallet_entries(call: Call, player_id: str) -> WalletEntryPage | Response:
    """Read a wallet's entries

    Needs a key, or the player's own token. Each sitting ends in one `cash_out`, which may be of 0.
    """
    queries, owner = call.service.wallet_queries, call.player(player_id)
    last_read, newest_first = int(call.query.get("cursor", 0)), call.query["order"] == "newest"
    reading = Reading(owner, last_read, newest_first, isinstance(call.caller, KeyRecord))
    if call.wants("application/json", "text/csv") == "application/json":
        return queries.page(reading, call.query["limit"])
    return _spreadsheet("wallet", queries.all_entries(reading))


@routes.add(
    "GET",
    "/v1/wallets/entries",
    reply=WalletEntryPage,
    texts=_AS_CSV,
    query=AllWalletEntriesQuery(),
)
def list_all_wallet_entries(call: Call) -> WalletEntryPage | Response:
    """Read the entries of all the app's wallets

    Needs a key. An entry can land a moment after its `at`, so read a period once it has ended.
    """
    queries, query = call.service.wallet_queries, call.query
    period = Period(**{end: query[end] for end in Period._fields if end in query})
    after = EntryPlace.parse(query["cursor"].replace("~", " ")) if "cursor" in query else None
    wanted = call.key().app.name, period, query.get("reason"), after
    if call.wants("application/json", "text/csv") == "application/json":
        return queries.page_of_app(*wanted, query["limit"])
    return _spreadsheet("wallets", queries.all_of_app(*wanted))


def _spreadsheet(name: str, entries: Iterator[WalletEntry]) -> Response:
    return csv_download(name, WalletEntry, entries, ["id", "reference", "player_id", "note"])
