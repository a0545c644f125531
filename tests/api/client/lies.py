"""Lies that a house can tell a client, each with the complaint that must refuse it."""

import hashlib
import json
from contextlib import suppress

import httpx2
import rfc8785

from service.auth.signing import private_key
from service.log.commits import Head
from tests.api.client.playing import Wire
from tests.support.processes import SECRET

OTHER = "ab" * 32


class LyingWire(Wire):
    """Seat 1 hears the house through `lie`, which is given the whole log and the view."""

    def __init__(self, table, lie=None):
        super().__init__(table.api)
        self.table, self.lie = table, lie

    def forward(self, request):
        reply, path = super().forward(request), request.url.path
        if not (self.lie and reply.is_success and path.startswith(self.table.path)):
            return reply
        events = self._get("/events?limit=1000")["events"]
        view = self._get("")
        self.lie(events, view)
        if path.endswith("/events"):
            return httpx2.Response(200, json={"events": events[int(request.url.params["after"]) :]})
        if path.endswith("/actions"):
            own = events[reply.json()["events"][0]["seq"] - 1 :]
            return httpx2.Response(200, json={"events": own, "table": view})
        return httpx2.Response(200, json=view)

    def _get(self, tail):
        headers = {"Authorization": f"Bearer {self.table.tokens[1]}"}
        return json.loads(
            self.api.target.test_client().get(self.table.path + tail, headers=headers).data
        )


def first(events, kind, /, **data):
    """The first such event or, before there is one, a stand-in that can be changed harmlessly."""
    found = (it for it in events if it["type"] == kind and data.items() <= it["data"].items())
    return next(found, {"data": {}, "cause": {"action": {}}})


def signed(doctor):
    """A lie that the house tells in the log itself, which it chains and signs afresh."""

    def lie(events, view):
        doctor(events)
        prev = "0" * 64
        for event in events:
            del event["hash"]
            event["prev"] = prev
            event["hash"] = prev = hashlib.sha256(rfc8785.dumps(event)).hexdigest()
        view["hash"] = prev
        view["receipt"] = str(private_key(SECRET).sign(view["id"], Head(len(events), prev)))

    return lie


def data(kind, where=None, **changes):
    return signed(lambda events: first(events, kind, **where or {})["data"].update(changes))


def replaced(kind, where=None, by="table_resumed", **data):
    return signed(lambda events: first(events, kind, **where or {}).update(type=by, data=data))


def at(kind, doctor):
    """A lie that is told once the log has an event of this type."""
    return lambda events, view: first(events, kind)["data"] and doctor(events, view)


def false_cut_prompt(events, view):
    view["you"]["prompt"] = {"id": view["seq"], "kind": "cut", "actions": [{"type": "cut"}]}


def commitment_only_in_the_events(events, view):
    first(events, "shuffle_committed")["data"]["commitment"] = OTHER


def bad_signature(events, view):
    head, _, signature = view["receipt"].rpartition(":")
    view["receipt"] = f"{head}:{signature[:20]}{signature[20:60][::-1]}{signature[60:]}"


def unlisted_key(events, view):
    view["receipt"] = str(private_key("another").sign(view["id"], Head(view["seq"], view["hash"])))


def other_head(events, view):
    view["receipt"] = str(private_key(SECRET).sign(view["id"], Head(view["seq"], OTHER)))


def commitment_in_place_of(kind, /, **where):
    return replaced(kind, where, "shuffle_committed", shuffle=2, commitment=OTHER, size=312)


def cause_of(kind, seat, action):
    cause = {"by": "seat", "seat": 1, "action": action}
    return signed(lambda events: first(events, kind, seat=seat).update(cause=cause))


@signed
def false_burn(events):
    burned = first(events, "card_burned")["data"]
    burned["card"] = "2C" if burned.get("card") == "AS" else "AS"


def unseen(lie):
    """The view agrees about the burned card, so only the seed can show the lie."""

    def agreeing(events, view):
        lie(events, view)
        with suppress(KeyError, TypeError):
            view["pack"]["burned"] = first(events, "card_burned")["data"]["card"]

    return agreeing


BEFORE_THE_SHARE = {
    "a false cut prompt": (at("stake_placed", false_cut_prompt), "`you.prompt`"),
    "a signed cut prompt with no commitment": (replaced("shuffle_committed"), "a `cut` prompt"),
    "an unsigned commitment": (commitment_only_in_the_events, "not those that it signed"),
    "a receipt for another log": (at("shuffle_committed", other_head), "not for this view"),
    "two commitments": (commitment_in_place_of("prompt_opened", kind="cut", seat=2), "already"),
    "an early commitment": (commitment_in_place_of("prompt_opened", seat=2), "follows its stakes"),
    "a dropped stake": (replaced("stake_placed", {"seat": 1}), "`stake` does"),
    "a raised stake": (data("stake_placed", amount=100), "`stake` does"),
    "a dropped pledge": (data("stake_placed", pledge=None), "`stake` does"),
    "a replaced pledge": (data("stake_placed", pledge=OTHER), "`stake` does"),
    "a bad signature": (at("shuffle_committed", bad_signature), "signature is false"),
    "a key that is not listed": (at("shuffle_committed", unlisted_key), "signature is false"),
    "a stake that nobody sent": (cause_of("stake_placed", 2, {"type": "leave"}), "did not ask"),
}
AFTER_THE_SHARE = {
    "a hit": (cause_of("card_dealt", 1, {"type": "hit", "prompt_id": 9}), "answers no prompt"),
    "a wrong seed": (data("shuffle_revealed", seed=OTHER), "not the seed"),
    "no seed": (replaced("shuffle_revealed"), "lacks its seed"),
    "a card out of its lane": (data("card_dealt", position=300), "next card is at"),
    "a card that is not the shoe's": (unseen(false_burn), "The seed puts"),
    "an unpledged share": (data("share_given", {"seat": 1}, entropy="0" * 32), "`cut` does"),
    "a share left out": (replaced("share_given", {"seat": 1}), "`cut` does"),
    "a cut of the house's own": (data("pack_cut", entropy=OTHER), "mix of the shares"),
    "a false payment": (data("hand_settled", paid=-7), "should be paid"),
}
LIES = BEFORE_THE_SHARE | AFTER_THE_SHARE
