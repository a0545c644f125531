"""Reading a table's events."""

from collections.abc import Iterator
from itertools import islice

from flask import Response

from service.api.calls import Call
from service.api.endpoints import Routes
from service.api.replies import EventPage, as_json
from service.api.schemas import EventsQuery
from service.log.envelope import Line

routes = Routes("events", "Read what has happened.")

NDJSON = "application/x-ndjson"


@routes.add("GET", "/v1/tables/{table_id}/events", reply=EventPage, query=EventsQuery())
def list_events(call: Call, table_id: str) -> EventPage:
    """Read a table's events

    A seat's token adds `private` to the face-down cards dealt to it.
    """
    reader, after, limit = call.service.reader, call.query["after"], call.query["limit"]
    viewer = reader.viewer(call.who, table_id)
    lines = reader.events(viewer, after, limit)
    return EventPage(as_json(lines), after + limit < viewer.loaded.head.seq)


@routes.add("GET", "/v1/tables/{table_id}/log", texts={NDJSON: "One `Event` on each line."})
def get_log(call: Call, table_id: str) -> Response:
    """Download a table's whole log

    The same bytes for every viewer, with no `private`.
    """
    head = call.service.reader.viewer(call.who, table_id).loaded.head
    chunks = _chunks(call.service.reader.lines(table_id, 0, head.seq))
    attachment = {"Content-Disposition": f'attachment; filename="{table_id}.ndjson"'}
    return Response(chunks, content_type=NDJSON, headers=attachment)


def _chunks(lines: Iterator[Line]) -> Iterator[bytes]:
    while chunk := b"".join(line.json + b"\n" for line in islice(lines, 200)):
        yield chunk
