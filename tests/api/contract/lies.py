"""Lies that a house can tell a client, each with the complaint that must refuse it."""

import hashlib

import rfc8785

from service.auth.signing import private_key
from service.log.commits import Head
from tests.support.processes import SECRET

OTHER = "ab" * 32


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
        view["receipt"] = str(private_key(SECRET).sign(view["id"], Head(len(events), prev)))

    return lie


def data(kind, where=None, **changes):
    return signed(lambda events: first(events, kind, **where or {})["data"].update(changes))


def hidden(kind, **where):
    return signed(lambda events: first(events, kind, **where).update(type="phase_entered"))


def at(kind, doctor):
    """A lie that is told once the log has an event of this type."""
    return lambda events, view: first(events, kind)["data"] and doctor(events, view)


def false_cut_prompt(events, view):
    view["you"]["prompt"] = {"id": view["seq"], "kind": "cut", "hand": None}


def stake_prompt_shown_as_a_cut(events, view):
    prompt_id = first(events, "prompt_opened", seat=1)["seq"]
    view["you"]["prompt"] = {"id": prompt_id, "kind": "cut", "hand": None}


def commitment_only_in_the_events(events, view):
    first(events, "shuffle_committed")["data"]["commitment"] = OTHER


def bad_signature(events, view):
    head, _, signature = view["receipt"].rpartition(":")
    view["receipt"] = f"{head}:{signature[:20]}{signature[20:60][::-1]}{signature[60:]}"


def changed_key(events, view):
    view["receipt"] = str(private_key("another").sign(view["id"], Head(view["seq"], view["hash"])))


def other_head(events, view):
    view["receipt"] = str(private_key(SECRET).sign(view["id"], Head(view["seq"], OTHER)))


def another_seat(events, view):
    view["you"]["seat"] = 2


def another_card(events, view):
    cards = view["seats"][0]["hands"][0]["cards"] or [None]
    cards[0] = "2C" if cards[0] == "AS" else "AS"
    view["seats"][0]["hands"][0]["cards"] = cards


@signed
def two_commitments(events):
    first(events, "prompt_opened", kind="cut", seat=2).update(type="shuffle_committed")


@signed
def commitment_before_the_stakes(events):
    first(events, "prompt_opened", seat=2).update(type="shuffle_committed")


def pledge_in_cause_too(pledge):
    def doctor(events):
        stake = first(events, "stake_placed", seat=1)
        stake["data"]["pledge"] = stake["cause"]["action"]["pledge"] = pledge

    return signed(doctor)


def cause_of(kind, seat, action):
    cause = {"by": "seat", "seat": 1, "action": action}
    return signed(lambda events: first(events, kind, seat=seat).update(cause=cause))


@signed
def false_burn(events):
    burned = first(events, "card_burned")["data"]
    burned["card"] = "2C" if burned.get("card") == "AS" else "AS"


def unseen(lie):
    """The view leaves out the burned card, so only the seed can show the lie."""
    return lambda events, view: (lie(events, view), view.update(pack=None))


BEFORE_THE_SHARE = {
    "a false cut prompt": (at("stake_placed", false_cut_prompt), "prompt is not the log's"),
    "a stake prompt as a cut": (at("stake_placed", stake_prompt_shown_as_a_cut), "prompt is not"),
    "a signed cut prompt with no commitment": (hidden("shuffle_committed"), "one commitment"),
    "an unsigned commitment": (commitment_only_in_the_events, "chain is broken"),
    "a receipt for another log": (at("shuffle_committed", other_head), "not for these events"),
    "two commitments": (two_commitments, "one commitment"),
    "an early commitment": (commitment_before_the_stakes, "committed before the stakes"),
    "a dropped stake": (hidden("stake_placed", seat=1), "pledge is not logged"),
    "a dropped pledge": (data("stake_placed", pledge=None), "pledge is not logged"),
    "a replaced pledge": (data("stake_placed", pledge=OTHER), "pledge is not logged"),
    "a stake sent with no pledge": (pledge_in_cause_too(None), "did not send"),
    "a stake sent with another pledge": (pledge_in_cause_too(OTHER), "did not send"),
    "a bad signature": (at("shuffle_committed", bad_signature), "signature is bad"),
    "a changed key": (at("shuffle_committed", changed_key), "not one that you pinned"),
    "another seat": (another_seat, "another seat"),
    "a leave": (cause_of("stake_placed", 2, {"type": "leave"}), "did not send"),
    "one move logged twice": (cause_of("stake_placed", 2, {"type": "start"}), "did not send"),
}
AFTER_THE_SHARE = {
    "a card that is not the log's": (at("card_dealt", another_card), "cards shown"),
    "a hit": (cause_of("card_dealt", 1, {"type": "hit", "prompt_id": 9}), "did not send"),
    "a wrong seed": (data("shuffle_revealed", seed=OTHER), "seed is not the one"),
    "no seed": (hidden("shuffle_revealed"), "lacks its one commitment and seed"),
    "a card out of its lane": (data("card_dealt", position=300), "out of its lane"),
    "a card that is not the shoe's": (unseen(false_burn), "not the shoe's"),
    "an unpledged share": (data("share_given", {"seat": 2}, entropy="0" * 32), "one pledged"),
    "a share left out": (hidden("share_given", seat=1), "without its share"),
    "a cut of the house's own": (data("pack_cut", entropy=OTHER), "shares' mix"),
}
LIES = BEFORE_THE_SHARE | AFTER_THE_SHARE
