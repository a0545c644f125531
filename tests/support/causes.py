"""Finding a table's events by who caused them."""

import json


def caused_by(table, who):
    events = map(json.loads, table.get("/log").text.splitlines())
    return [event for event in events if event["cause"] and event["cause"]["by"] == who]
