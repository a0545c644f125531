"""Tables with a long and varied past, made through the API."""

import json
from random import Random

import msgspec

from service.bots.strategies import choose
from service.rules.views import TableView


def move(table, luck):
    """One random answer to whichever prompt is first."""
    seat = table.view()["waiting_on"][0]["seat"]
    action = choose("random", msgspec.convert(table.view(seat), TableView), luck)
    return table.post("/actions", action, seat).ok()["table"]


def play_rounds(table, rounds, seed=0):
    """Stops between rounds."""
    luck, view = Random(seed), table.view()
    if view["phase"] == "waiting":
        view = table.order("start").ok()["table"]
    last = view["round"] + rounds
    while view["round"] < last or view["phase"] != "between_rounds":
        view = move(table, luck)
    return table


def log_of(table):
    return [json.loads(line) for line in table.get("/log").text.splitlines()]
