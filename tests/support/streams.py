"""An SSE client for tests."""

import http.client
import json
from contextlib import contextmanager
from typing import NamedTuple

from tests.support.spec import check_schema

SCHEMAS = {None: "Event", "view": "TableView", "heartbeat": "HeartbeatMessage", "end": "EndMessage"}


class Message(NamedTuple):
    name: str | None
    id: str | None
    data: dict


def parse(lines):
    fields = {}
    for line in lines:
        name, _, value = line.decode().rstrip("\n").partition(": ")
        if name:
            fields[name] = value
            continue
        if "data" in fields:
            message = Message(fields.get("event"), fields.get("id"), json.loads(fields["data"]))
            check_schema(message.data, SCHEMAS[message.name])
            yield message
        fields = {}


@contextmanager
def stream(table, who=None, query="", last_id=None):
    """The messages of a real server's stream. Tokens go in the query, as a browser sends them."""
    headers = {"Last-Event-ID": last_id} if last_id else {}
    if who:
        query += f"&token={table.tokens.get(who, who)}"
    else:
        headers["Authorization"] = f"Bearer {table.api.key}"
    connection = http.client.HTTPConnection(table.api.target.removeprefix("http://"), timeout=40)
    try:
        connection.request("GET", f"{table.path}/stream?{query}", headers=headers)
        response = connection.getresponse()
        assert (response.status, response.headers["Content-Type"]) == (200, "text/event-stream")
        yield parse(response)
    finally:
        connection.close()


def until_seq(messages, seq):
    """The events up to and including that one."""
    events = []
    for message in messages:
        if message.name is None:
            events.append(message.data)
            if message.data["seq"] >= seq:
                break
    return events
