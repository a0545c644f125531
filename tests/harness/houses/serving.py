"""A house's API, as far as one seat's client uses it, with no network."""

import json
from typing import TYPE_CHECKING

import httpx2
import msgspec

from service.rules import actions as a
from service.rules.views import TableView
from tests.harness.houses.room import KEY

if TYPE_CHECKING:
    from tests.harness.houses.house import House

_ACTIONS = msgspec.json.Decoder(a.SeatAction)


class Server(httpx2.BaseTransport):
    """Answers the victim's requests with whatever the house chooses to show."""

    def __init__(self, house: "House") -> None:
        self._house = house

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        house, query = self._house, request.url.params
        route = request.url.path.rpartition("/")[2]
        if route == "signing-keys":
            return _json({"keys": [KEY.public.text]})
        if route == "log":
            return httpx2.Response(200, content=b"\n".join(house.signed_log()))
        if house.is_silent:
            return httpx2.Response(503)
        if route == "events":
            return _json({"events": self._events(int(query["after"]), int(query["limit"]))})
        if route == "actions":
            return self._act(_ACTIONS.decode(request.content))
        return _json(self._view())

    def _act(self, action: a.SeatAction) -> httpx2.Response:
        house, before = self._house, self._house.room.head.seq
        house.receive(action)
        if house.is_silent:
            return httpx2.Response(503)
        if house.room.head.seq <= before:
            problem = json.dumps({"status": 409, "code": "stale_prompt", "detail": "Too late."})
            kind = {"Content-Type": "application/problem+json"}
            return httpx2.Response(409, content=problem, headers=kind)
        return _json({"events": self._events(before, 1000), "table": self._view()})

    def _events(self, after: int, limit: int) -> list[msgspec.Raw]:
        return [msgspec.Raw(line) for line in self._house.room.lines[after : after + limit]]

    def _view(self) -> TableView:
        return self._house.room.with_receipt(self._house.shown())


def _json(value: object) -> httpx2.Response:
    kind = {"Content-Type": "application/json"}
    return httpx2.Response(200, content=msgspec.json.encode(value), headers=kind)
