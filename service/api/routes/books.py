"""Ledgers and statements."""

from flask import Response

from service.api.calls import Call
from service.api.endpoints import Routes
from service.api.query_strings import EntriesQuery, LedgerQuery, StatementQuery
from service.api.spreadsheets import csv_download
from service.auth.credentials import PlayerToken
from service.books.ledger_view import LedgerView, ledger_view
from service.books.posting_index import Span
from service.books.sittings import Sitting
from service.books.statements import EntryFilter, EntryPage, LedgerEntry, Statement, StatementRound
from service.players.wallet_state import Owner
from service.rules.refusals import Refusal
from service.store.archive.blob_store import BlobStoreAway

routes = Routes("books", "Who won what.")

_BEHIND = ("projection_behind",)
_NOT_WHOLE = (*_BEHIND, "log_damaged")


@routes.add(
    "GET",
    "/v1/tables/{table_id}/ledger",
    reply=LedgerView,
    query=LedgerQuery(),
    admits=(PlayerToken,),
    refusals=_BEHIND,
)
def get_ledger(call: Call, table_id: str) -> LedgerView:
    """Read a table's ledger

    Waits up to 3 seconds for the projector to reach `min_seq`. Players who have left are
    included, and it still answers after the table has closed. A player token may ask, if that
    player has sat here.
    """
    head = call.service.reader.viewer(call.who, table_id).loaded.head
    ledger = call.service.books.ledger(table_id, call.query.get("min_seq", head.seq))
    return ledger_view(ledger, call.service.history.names(table_id, ledger.players()))


@routes.add("GET", "/v1/tables/{table_id}/sittings/{seq}", reply=Sitting)
def get_sitting(call: Call, table_id: str, seq: str) -> Sitting:
    """Read the sitting that a `seat_left` ended

    `seq` is that event's. It gives the sitting's buy-ins with their references, and `paid_by`,
    which tells an outside wallet whether the cash-out is its to credit. It needs no projector.
    """
    loaded = call.service.reader.viewer(call.who, table_id).loaded
    return call.service.history.sitting(loaded, int(seq))


@routes.add(
    "GET",
    "/v1/ledger/entries",
    reply=EntryPage,
    texts={"text/csv": "All the matching entries, whatever `limit` is, under a header row."},
    query=EntriesQuery(),
    refusals=(*_NOT_WHOLE, "not_found"),
    always_long=True,
)
def list_entries(call: Call) -> EntryPage | Response:
    """Read the ledger entries of all the app's tables

    Needs a key. Has every entry made before the request, or answers 503.
    """
    service, app, limit = call.service, call.key().app.name, call.query.pop("limit")
    wanted = EntryFilter(**call.query)
    if wanted.table_id:
        service.reader.viewer(call.who, wanted.table_id)
    if wanted.player_id:
        _refuse_an_account(call, wanted.player_id)
    if call.wants("application/json", "text/csv") == "application/json":
        return service.statements.page(app, wanted, limit)
    entries = service.statements.all_entries(app, wanted)
    return csv_download("entries", LedgerEntry, entries, from_users=["reference"])


@routes.add(
    "GET",
    "/v1/players/{player_id}/statement",
    reply=Statement,
    texts={"text/csv": "All the period's `rounds`, whatever `limit` is, under a header row."},
    query=StatementQuery(),
    admits=(PlayerToken,),
    refusals=_NOT_WHOLE,
    always_long=True,
)
def get_statement(call: Call, player_id: str) -> Statement | Response:
    """Read a player's statement

    Needs a key, or the player's own token. Their rounds and totals across the app's tables, oldest
    first unless `order` is `newest`.
    """
    statements, query, owner = call.service.statements, call.query, call.player(player_id)
    newest_first = query["order"] == "newest"
    span = Span(query.get("since", 0), query.get("until"), query.get("cursor"), newest_first)
    as_json = call.wants("application/json", "text/csv") == "application/json"
    if not isinstance(call.caller, PlayerToken):
        _refuse_an_account(call, owner.player_id)
    try:
        if as_json:
            return statements.statement(*owner, span, query["limit"])
        return csv_download("statement", StatementRound, statements.all_rounds(*owner, span), [])
    except (Refusal, BlobStoreAway) as error:
        code = error.code if isinstance(error, Refusal) else "unavailable"
        if code == "rate_limited" or not isinstance(call.caller, PlayerToken):
            raise
        # The reason may name another player's table, whose id is all that a join there needs.
        detail = "The app's books cannot be read now. If this lasts, tell the operator."
        raise Refusal(code, detail, retry_after=10) from None


def _refuse_an_account(call: Call, player_id: str) -> None:
    """A player who has a wallet or a token, and has never sat down, is not in the books."""
    if not call.service.players.is_known(Owner(call.app, player_id)):
        call.service.statements.refuse_an_account(call.app, player_id)
