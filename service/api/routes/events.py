"""Reading a table's events."""

from collections.abc import Iterator
from itertools import chain, islice

from flask import Response

from service.api.calls import Call
from service.api.endpoints import Routes
from service.api.query_strings import EventsQuery, LogQuery
from service.api.replies import EventPage, SigningKeyList, as_json
from service.auth.credentials import PlayerToken
from service.log.envelope import Line
from service.log.signature_line import write_signature
from service.wiring import Service

routes = Routes("events", "Read what has happened.")

_LOG_TYPES = {
    "application/x-ndjson": "One `Event` on each line.",
    "text/plain": "The same, for clients that ask for text.",
}


@routes.add(
    "GET",
    "/v1/tables/{table_id}/events",
    reply=EventPage,
    query=EventsQuery(),
    admits=(PlayerToken,),
    refusals=("log_diverged",),
)
def list_events(call: Call, table_id: str) -> EventPage:
    """Read a table's events

    With `wait` this is a long poll. A seat's token adds `private` to its own face-down cards.
    The player token of someone who has sat here gets a spectator's events.
    """
    reader, after, limit = call.service.reader, call.query["after"], call.query["limit"]
    viewer = call.service.follower.wait(call.who, table_id, after, call.query["wait"])
    if "hash" in call.query:
        call.service.follower.locate(viewer.loaded, after, call.query["hash"])
    call.service.pacer.expect(min(limit, viewer.loaded.head.seq - after))
    lines = reader.events(viewer, after, limit)
    return EventPage(as_json(lines), after + limit < viewer.loaded.head.seq)


@routes.add(
    "GET", "/v1/tables/{table_id}/log", texts=_LOG_TYPES, query=LogQuery(), admits=(PlayerToken,)
)
def get_log(call: Call, table_id: str) -> Response:
    """Download a table's whole log

    The same bytes for every viewer, with no `private`. A player token may ask, if that player has
    sat here.
    """
    reader, signer = call.service.reader, call.service.signer
    # From the cache: a crowd that asked Redis first would get its answers, and work, all at once.
    call.service.pacer.expect(call.service.cache.cached(table_id).head.seq)
    loaded = reader.viewer(call.who, table_id).loaded
    chunks = _chunks(reader.whole_log(loaded))
    if call.query["signed"]:
        signature = write_signature(signer.receipt(table_id, loaded.head), signer.key)
        chunks = chain(chunks, [signature + b"\n"])
    attachment = {"Content-Disposition": f'attachment; filename="{table_id}.ndjson"'}
    return Response(chunks, mimetype=call.wants(*_LOG_TYPES), headers=attachment)


@routes.add("GET", "/v1/signing-keys", reply=SigningKeyList, public=True, refusals=("unavailable",))
def list_signing_keys(service: Service) -> SigningKeyList:
    """List the keys that check receipts

    Needs no credential. Keep the keys that you first see, and trust no other without asking why.
    """
    return SigningKeyList(service.signer.keys())


def _chunks(lines: Iterator[Line]) -> Iterator[bytes]:
    while chunk := b"".join(line.json + b"\n" for line in islice(lines, 200)):
        yield chunk
