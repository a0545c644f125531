"""Playing through the Python client, and a wire to a service in this process."""

import json

import httpx2

from service.auth.api_keys import create_public_key
from service.auth.apps import Apps
from vingtun_client import MemoryStore, Vingtun

FAIR = {"joint_cut": True, "signed_moves": True, "decision_seconds": 600, "next_round_seconds": 0}
LIKES = ("stake", "cut", "deal", "stand", "pass", "keep_bank")


class Wire(httpx2.BaseTransport):
    """`mishaps[text]` handles the next call that has the text, given a way to forward it."""

    def __init__(self, api):
        self.api, self.calls, self.mishaps = api, [], {}

    def device(self, store=None, **more):
        http = httpx2.Client(transport=self)
        return Vingtun("http://vingtun.test", store=store or MemoryStore(), http=http, **more)

    def seat(self, table, number=1, store=None, **more):
        seat = self.device(store, **more).seat(table.id, table.tokens[number])
        # So that no thread acts between a test's steps.
        seat.close()
        return seat

    def sent(self, kind):
        bodies = (json.loads(it.content) for it in self.calls if it.url.path.endswith("/actions"))
        return [body for body in bodies if body["type"] == kind]

    def handle_request(self, request):
        self.calls.append(request)
        call = f"{request.method} {request.url} {request.read().decode()}"
        text = next((text for text in self.mishaps if text in call), None)
        if text is None:
            return self.forward(request)
        return self.mishaps.pop(text)(lambda: self.forward(request))

    def forward(self, request):
        reply = httpx2.WSGITransport(self.api.target).handle_request(request)
        reply.read()
        return reply


def problem(status, code, headers=None, **more):
    body = json.dumps({"status": status, "code": code, "detail": "Refused.", **more})
    headers = {"Content-Type": "application/problem+json", **(headers or {})}
    return lambda forward: httpx2.Response(status, headers=headers, content=body)


def cut_off(forward):
    raise httpx2.ConnectError("Cut off.")


def public_key(client, app):
    return create_public_key(Apps(client), app, sandbox=True, guest_chips=100_000)


def prompt_in(view):
    return view["you"] and view["you"]["prompt"]


def move(seat, view, likes=LIKES):
    """Answers the view's prompt with the first of these that is on offer."""
    offers = {offer["type"]: offer for offer in prompt_in(view)["actions"]}
    kind = next(kind for kind in likes if kind in offers)
    return seat.act(kind, amount=offers[kind].get("min") if kind in ("stake", "bid") else None)


def play_until(done, *seats, likes=LIKES):
    """Plays these seats in turn, with no loop, until the first one's view is as wanted."""
    for _ in range(2000):
        for seat in seats:
            view = seat.refresh()
            if seat is seats[0] and done(view):
                return view
            if prompt_in(view):
                move(seat, view, likes)
    raise AssertionError("Play has stalled.")


def asked(kind):
    return lambda view: (prompt_in(view) or {}).get("kind") == kind


def at_round(number):
    return lambda view: view["round"] >= number


def started(api, seats=1, game="permanent_bank", **options):
    table = api.table(seats, game, **options)
    table.order("start").ok()
    return table


def kinds_of_mark(report):
    return {mark["kind"] for mark in report["marks"]["first"]}
