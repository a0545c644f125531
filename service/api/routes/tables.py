"""Creating, listing and viewing tables."""

from service.api.calls import Call
from service.api.endpoints import Routes
from service.api.query_strings import LobbyQuery, ViewQuery
from service.api.replies import CreatedTable, WatchPass
from service.api.schemas import NewTable, load_options
from service.auth.credentials import PlayerToken
from service.auth.tokens import WatchToken
from service.books.books import Lobby
from service.books.models.lobby import Listing
from service.rules.actions import CreateTable
from service.rules.views import TableView
from service.store.ranges import Period
from service.tables.viewer import Viewer

routes = Routes("tables", "Create, list and view tables.")


@routes.add("POST", "/v1/tables", status=201, reply=CreatedTable, body=NewTable())
def create_table(call: Call) -> CreatedTable:
    """Create a table

    Needs an operator key. The options are fixed for the table's life.
    """
    app = call.operator_key().app
    action = CreateTable(call.body["game"], load_options(call.body), app.sandbox)
    loaded = call.service.writer.create(
        app.name, action, call.body.get("name"), call.idempotency_key()
    ).loaded
    token = call.service.tokens.sign(WatchToken(loaded.table.id))
    return CreatedTable(call.service.reader.view(Viewer(loaded, None)), token)


@routes.add("GET", "/v1/tables", reply=Lobby, query=LobbyQuery())
def list_tables(call: Call) -> Lobby:
    """List the app's tables

    Needs a key. Newest first, with closed and archived ones. `since` and `until` select those that
    were open at any time in that period. Waits up to a second for the projector, so that a table
    which was just created is there.
    """
    listing = Listing(*(call.query.get(name, "") for name in Listing._fields))
    cursor, limit = call.query.get("cursor"), call.query["limit"]
    period = Period(**{end: call.query[end] for end in Period._fields if end in call.query})
    return call.service.books.lobby(call.key().app.name, listing, cursor, limit, period)


@routes.add(
    "GET",
    "/v1/tables/{table_id}",
    reply=TableView,
    query=ViewQuery(),
    admits=(PlayerToken,),
    refusals=("player_not_seated",),
)
def get_table(call: Call, table_id: str) -> TableView:
    """View a table

    Only a seat's token shows that seat's face-down cards and its choices. The player token of
    someone who has sat here gets a spectator's view, and with `at` their own, once that round has
    ended.
    """
    viewer = call.service.reader.viewer(call.who, table_id)
    if "at" in call.query:
        as_player = call.query.get("as_player")
        who = call.key() if as_player else call.who
        return call.service.history.view_at(who, viewer.loaded, call.query["at"], as_player)
    return call.service.reader.view(viewer)


@routes.add("GET", "/v1/tables/{table_id}/watch_token", reply=WatchPass)
def get_watch_token(call: Call, table_id: str) -> WatchPass:
    """Get the watch token again

    Needs an operator key. It changes only with the server's secret.
    """
    call.service.reader.viewer(call.operator_key(), table_id)
    return WatchPass(call.service.tokens.sign(WatchToken(table_id)))
