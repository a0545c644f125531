"""Ledgers."""

from service.api.calls import Call
from service.api.endpoints import Routes
from service.api.schemas import LedgerQuery
from service.projections.ledger import LedgerView

routes = Routes("books", "Who won what.")


@routes.add(
    "GET",
    "/v1/tables/{table_id}/ledger",
    reply=LedgerView,
    query=LedgerQuery(),
    refusals=("projection_behind",),
)
def get_ledger(call: Call, table_id: str) -> LedgerView:
    """Read a table's ledger

    Waits up to 3 seconds for the projector to reach `min_seq`. Players who have left are
    included, and it still answers after the table has closed.
    """
    head = call.service.reader.viewer(call.who, table_id).loaded.head
    return call.service.books.ledger(table_id, call.query.get("min_seq", head.seq))
