"""Finding a round, reading it, and having logs verified."""

from flask import Response

from service.api.calls import Call
from service.api.endpoints import Routes
from service.api.query_strings import AuditsQuery, RoundsQuery
from service.api.schemas import NewAudit
from service.audit.round_detail import RoundDetail
from service.auth.credentials import PlayerToken
from service.jobs.audits import Audit, AuditPage
from service.tables.history import RoundPage

routes = Routes("audits", "Look into past rounds.")


@routes.add(
    "GET",
    "/v1/tables/{table_id}/rounds",
    reply=RoundPage,
    query=RoundsQuery(),
    admits=(PlayerToken,),
    refusals=("projection_behind",),
)
def list_rounds(call: Call, table_id: str) -> RoundPage:
    """List a table's rounds

    Oldest first, including the one being played. A player token may ask, if that player has sat
    here.
    """
    loaded = call.service.reader.viewer(call.who, table_id).loaded
    return call.service.history.rounds(loaded, call.query["after"], call.query["limit"])


@routes.add(
    "GET",
    "/v1/tables/{table_id}/rounds/{round}",
    reply=RoundDetail,
    texts={"text/plain": "The round in words, as `vingtun replay` tells it, with display names."},
    admits=(PlayerToken,),
    refusals=("projection_behind",),
)
def get_round(call: Call, table_id: str, round: str) -> RoundDetail | Response:
    """Read one round

    Its hands, its payments, and who made each decision and when. It is the same for every viewer,
    so a card that is still face down is null. A player token may ask, if that player has sat here.
    """
    history, loaded = call.service.history, call.service.reader.viewer(call.who, table_id).loaded
    if call.wants("application/json", "text/plain") == "application/json":
        return history.detail(loaded, int(round))
    return Response("\n".join(history.story(loaded, int(round))) + "\n", mimetype="text/plain")


@routes.add(
    "POST",
    "/v1/audits",
    status=202,
    reply=Audit,
    body=NewAudit(),
    refusals=("not_found", "limit_reached"),
)
def create_audit(call: Call) -> Audit:
    """Start an audit

    Needs a key, which may be an auditor's. A background job verifies each table's whole log, and
    compares the ledgers, statements, wallets and other read models with it. An app may have 20
    unfinished.
    """
    app, table_id = call.key().app.name, call.body.get("table_id")
    period = call.body.get("since"), call.body.get("until")
    with call.service.durability.of_any_write():
        return call.service.audits.order(app, table_id, *period, call.idempotency_key())


@routes.add("GET", "/v1/audits", reply=AuditPage, query=AuditsQuery(), always_long=True)
def list_audits(call: Call) -> AuditPage:
    """List the app's audits

    Needs a key. Newest first: the unfinished, and those that finished in the last 90 days.
    """
    return call.service.audits.page(
        call.key().app.name, call.query.get("cursor"), call.query["limit"]
    )


@routes.add("GET", "/v1/audits/{audit_id}", reply=Audit)
def get_audit(call: Call, audit_id: str) -> Audit:
    """Read an audit

    Needs a key. Ask until `status` is `finished`. It is kept for 90 days after that.
    """
    return call.service.audits.get(call.key().app.name, audit_id)
