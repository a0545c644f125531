"""Events as they happen: a table's stream and socket, and the app's feed."""

from functools import partial

from flask import Response, request

from service.api import sse
from service.api.calls import Call
from service.api.endpoints import Routes
from service.api.query_strings import STREAM_CURSOR, FeedQuery, StreamQuery, read_cursor
from service.api.replies import FeedPage, as_json
from service.api.table_socket import serve_socket
from service.live.app_feed import Cursor
from service.rules.refusals import bad_field
from service.server.websocket import handshake
from service.wiring import Service

routes = Routes("live", "Follow tables as they are played.")

EVENT_STREAM = "text/event-stream"


@routes.add(
    "GET",
    "/v1/tables/{table_id}/stream",
    texts={
        EVENT_STREAM: "Unnamed messages are each an `Event`, with `SEQ:HASH` as id. Named ones are "
        "`view` (`TableView`), `heartbeat` (`HeartbeatMessage`) and `end` (`EndMessage`)."
    },
    query=StreamQuery(),
    headers={"Last-Event-ID": "The id of the last event received. It overrides `after`."},
    empty="The table is closed, and you have all its events.",
    refusals=("log_diverged",),
)
def stream_events(call: Call, table_id: str) -> Response:
    """Stream a table's events

    Server-Sent Events, from the cursor on and then live, with no gap and no repeat. A heartbeat
    comes at least every 15 seconds. A reader that takes nothing for 10 seconds while events wait
    is dropped, and can resume.
    """
    service, who = call.service, call.who
    seq, digest = _cursor(call)
    # A browser's EventSource gives up for good at a 429.
    service.pacer.never_refuse()
    service.pacer.expect(service.cache.cached(table_id).head.seq - seq)
    loaded = service.reader.viewer(who, table_id).loaded
    cursor = service.follower.locate(loaded, seq, digest)
    if loaded.table.closed and cursor == loaded.head:
        return Response(status=204)
    service.hub.limits.check(who)
    if connection := call.request.environ.get("gunicorn.socket"):
        connection.drop_if_slow()
    body = sse.messages(service.follower.follow(who, table_id, cursor, call.query["view"]))
    # nginx would otherwise hold messages back in its buffer.
    return Response(body, content_type=EVENT_STREAM, headers={"X-Accel-Buffering": "no"})


@routes.add(
    "GET", "/v1/tables/{table_id}/socket", status=101, public=True, refusals=("bad_request",)
)
def open_socket(service: Service, table_id: str) -> Response:
    """Play and follow a table over a WebSocket

    Each message is one JSON text: you send a `SocketClientMessage`, and get a
    `SocketServerMessage`. The credential goes in the first, a `hello`. Each `act` is then treated
    as `POST .../actions` would be, and updates come as they do on the stream.
    """
    headers = handshake(request.method, request.headers)
    connection = request.environ["gunicorn.socket"]
    connection.upgrade = partial(serve_socket, service, table_id, connection)
    return Response(status=101, headers=headers)


@routes.add(
    "GET",
    "/v1/events",
    reply=FeedPage,
    query=FeedQuery(),
    refusals=("cursor_expired", "log_diverged"),
)
def read_feed(call: Call) -> FeedPage:
    """Read the events of all the app's tables

    Needs a key. Events are in order within each table. Store `next_cursor` once you have handled
    a page, even an empty one: it can be resumed for at least 7 days. If Redis has lost events
    that you were given, the answer is `log_diverged`, with a `next_cursor` to go on from.
    """
    feed, key, query = call.service.app_feed, call.key(), call.query
    match query.get("cursor"):
        case None:
            cursor = Cursor.oldest()
        case "now":
            cursor = feed.latest(key.app.name)
        case text:
            cursor = Cursor.parse(text, key.app.name)
    types = query.get("types", frozenset())
    lines, more = feed.read(key, cursor, types, query["limit"], query["wait"])
    return FeedPage(as_json(lines), cursor.text(key.app.name), more)


def _cursor(call: Call) -> tuple[int, str | None]:
    resumed = call.request.headers.get("Last-Event-ID") or call.query.get("last_event_id")
    text = resumed or call.query["after"]
    if not STREAM_CURSOR.regex.fullmatch(text):
        raise bad_field("Last-Event-ID", str(STREAM_CURSOR.error))
    return read_cursor(text)
