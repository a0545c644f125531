"""Proofs of rounds, made from whole logs as docs/log-format.md says, without the service's maker.

`cases()` are honest and forged ones, each with the verdict that every verifier must give.
"""

import base64
import json
import zlib
from copy import deepcopy
from functools import cache
from typing import NamedTuple

from service.auth.signing import private_key
from service.log.commits import Head
from tests.support.casino import casino, shoe
from tests.support.felt import Felt, played, staked
from tests.support.forgeries import TABLES, altered
from tests.support.joint_cut import entropy, joint_table, pledge
from tests.support.logs import (
    HOUSE,
    closed,
    eventful,
    eventful_casino,
    eventful_joint_cut,
    events,
    find,
    rehashed,
)
from tests.support.random_play import random_play, random_table
from tests.support.signing import ANN, ANNS_PHONE, FORGER

KEY = HOUSE.public.text
STRANGER = private_key("a stranger's own secret")
_DRAWS = ("card_burned", "card_dealt")


def round_of(log, number):
    start = find(log, "round_opened", round=number)["seq"]
    return log[start - 1 : find(log[start:], "round_ended")["seq"]]


def ended_rounds(log):
    return [it["round"] for it in log if it["type"] == "round_ended"]


def needed(log, number):
    """The seqs that a proof must hold, by what each is. `StopIteration` if a seed is sealed."""
    own = round_of(log, number)
    before = log[: own[0]["seq"] - 1][::-1]
    parts = {"event 1": [1], "the round": [it["seq"] for it in own]}
    if prompt_id := (own[0]["cause"] or {}).get("action", {}).get("prompt_id"):
        parts["the deal's prompt"] = [prompt_id]
    for seat in own[0]["data"]["seats"]:
        causes = (it["cause"]["action"] for it in own if (it["cause"] or {}).get("seat") == seat)
        if "signature" in next((it for it in causes if "signature" in it or "key" in it), {}):
            parts[f"the key of seat {seat}"] = [find(before, "key_set", seat=seat)["seq"]]

    def shuffles(*kinds):
        return {it["data"]["shuffle"] for it in own if it["type"] in kinds}

    carried = shuffles(*_DRAWS, "pack_retired") - shuffles("shuffle_committed")
    for shuffle in shuffles(*_DRAWS) | carried:
        parts[f"seed {shuffle}"] = [find(log, "shuffle_revealed", shuffle=shuffle)["seq"]]
    for shuffle in carried:
        made = find(log, "shuffle_committed", shuffle=shuffle)
        parts["the commitment"] = [made["seq"]]
        parts["the cut"] = [find(log, "pack_cut", shuffle=shuffle)["seq"]]
        parts["the last draw"] = [next(it["seq"] for it in before if it["type"] in _DRAWS)]
        if made["data"]["size"] < 52 * log[0]["data"]["options"].get("decks", 1):
            parts["the cards left out"] = [it["seq"] for it in round_of(log, made["round"])]
    return parts


def seqs_of(parts):
    return {seq for seqs in parts.values() for seq in seqs}


def contents(log, number, seqs=None, key=HOUSE, bridged=3):
    """A proof's JSON, with these events or else the needed ones."""
    spans, table_id = [], log[0]["table_id"]
    for seq in sorted(seqs_of(needed(log, number)) if seqs is None else seqs):
        spans.append((spans.pop()[0] if spans and seq - spans[-1][1] <= bridged + 1 else seq, seq))
    runs = [
        {
            "prev": log[first - 1]["prev"],
            "receipt": str(key.sign(table_id, Head(last, log[last - 1]["hash"]))),
            "events": [
                [it[name] for name in ("at", "round", "type", "data", "cause")]
                for it in log[first - 1 : last]
            ],
        }
        for first, last in spans
    ]
    return {"table_id": table_id, "round": number, "key": key.public.text, "runs": runs}


def packed(value):
    raw = value if isinstance(value, bytes) else json.dumps(value, separators=(",", ":")).encode()
    body = base64.urlsafe_b64encode(zlib.compress(raw)).rstrip(b"=").decode()
    return f"vtp1-{len(body)}-{body}"


def unpacked(text):
    return json.loads(zlib.decompress(base64.urlsafe_b64decode(text.split("-", 2)[2] + "==")))


def proof_of(log, number, **how):
    return packed(contents(log, number, **how))


def signed_anyway(true, forged, number):
    """The proof that a house would sign of a log that it has changed, event for event."""
    chained = [json.loads(line) for line in rehashed(forged)]
    return proof_of(chained, number, seqs=seqs_of(needed(true, number)))


def random_log(seed, game, moves=150, **options):
    felt = random_table(seed, 2 + seed % 6, game, **options)
    for _ in random_play(felt, seed, moves):
        pass
    return events(felt)


@cache
def short_packs():
    """Ten seats use up a pack in mid-round, and the next rounds carry the short one."""
    felt = Felt(10, max_seats=10).play("1 start")
    while felt.table.round < 5 or felt.table.in_round:
        [(seat, kind), *_] = felt.asked().items()
        choices = {"deal": "deal", "stake": "stake 10", "double": "pass", "hand": "stand"}
        felt.play(f"{seat} {choices.get(kind, kind)}")
    return events(closed(felt))


@cache
def carried_shoe():
    """In round 2 the dealer stands on 18, which seat 1 beats and seat 2 does not."""
    felt = casino(seats=2, stacked_packs=[shoe("T T T 9 9 7 | T T T T 7 8")])
    felt.play("1 stake 10, 2 stake 10, 1 stand, 2 stand").time_out()
    return events(closed(felt.play("1 stake 20, 2 stake 10, 1 stand, 2 stand")))


@cache
def two_keys():
    """Seat 1 sets one key and then another, with which it signs two answers or more."""
    felt = Felt(1, 1, "permanent_bank", joint_cut=True, signed_moves=True)
    for pen in (ANNS_PHONE, ANN):
        felt.act(1, "set_key", key=pen.key)
        for _ in range(5):
            felt.operator("buy_in", player_id="p1", amount=100)
    ANN.answer(felt.play("1 start"), 1, "stake", amount=10, pledge=pledge(felt, 1))
    ANN.answer(felt, 1, "cut", entropy=entropy(1, 1))
    while felt.table.in_round:
        ANN.answer(felt, 1, "stand" if felt.asked()[1] == "hand" else "pass")
    return events(closed(felt))


def _paid_short():
    return events(closed(played("T 7", "A K", "T 9", chips=(25, 10, 10), credit_limit=0)))


def _voided_after_a_payment():
    felt = staked("T 7", "A K", "T 9")
    felt.operator("take_seat", player_id="late", buy_in=30)
    felt.operator("remove_player", player_id="late")
    felt.operator("void_round")
    return events(closed(felt))


def _all_withheld():
    felt = joint_table(1)
    felt.act(1, "stake", amount=10, pledge=pledge(felt, 1))
    felt.time_out()
    return events(closed(felt))


@cache
def honest_logs():
    wallet = {"credit_limit": 0, "starting_chips": 60}
    joint = wallet | {"joint_cut": True, "decks": 4, "auto_cut": False, "decision_seconds": 30}
    return {table.__name__: events(table()) for table in TABLES} | {
        "short packs": short_packs(),
        "carried shoe": carried_shoe(),
        "two keys": two_keys(),
        "paid short": _paid_short(),
        "voided after a payment": _voided_after_a_payment(),
        "all withheld": _all_withheld(),
        "random private": random_log(3, "rotating_bank", signed_moves=True, **wallet),
        "random casino": random_log(4, "permanent_bank", decks=1, **wallet),
        "random joint cut": random_log(5, "permanent_bank", signed_moves=True, **joint),
    }


class Case(NamedTuple):
    """A text, and its verdict under the pinned `KEY`. Verifiers may differ on a null `check`."""

    name: str
    text: str
    verdict: str
    check: str | None = None


@cache
def cases():
    return [*_honest(), *_as_pasted(), *_malformed(), *_tampered(), *_picked(), *_false()]


def _honest():
    for name, log in honest_logs().items():
        for number in ended_rounds(log)[:8]:
            yield Case(f"{name}, round {number}", proof_of(log, number), "sound")
    yield Case("no gap bridged", proof_of(carried_shoe(), 2, bridged=0), "sound")


def _as_pasted():
    text = proof_of(two_keys(), 1)
    link = f"https://cards.example/#proof={text}"
    wrapped = [link[n : n + 70] for n in range(0, len(link), 70)]
    whole = {
        "the answer": json.dumps({"proof": text}, indent=2),
        "a link": link,
        "among words": f"Look at this ({link}). Fair?",
        "wrapped and quoted": "".join(f"> {line}\r\n" for line in wrapped),
        "with invisible breaks": "\ufeff" + "\u200b".join(wrapped),
        "in another link": "https://mail.example/?to=" + link.replace("#proof=", "%23proof%3D"),
        "at a host named like a proof": f"https://vtp1-2-ab.example/#proof={text}",
    }
    yield from (Case(name, it, "sound") for name, it in whole.items())
    for end in (5, 24, 29, 32, 34, 36, 39, 500, len(link) - 1):
        yield Case(f"cut at {end}", link[:end], "unreadable", "cut_short")
    yield Case("cut, with dots", link[:900] + "...", "unreadable", "cut_short")
    yield Case("cut, with words", link[:-9] + " sent from my phone", "unreadable", "format")


def _malformed():
    true = contents(two_keys(), 1)
    run, text = true["runs"][0], packed(true)
    texts = {
        "a later version": text.replace("vtp1", "vtp2", 1),
        "too long": "vtp1-100001-" + "A" * 100_001,
        "too large inflated": packed(json.dumps(true).encode() + b" " * 2**20),
        "too many events": packed(true | {"runs": [run | {"events": run["events"][:1] * 5001}]}),
        "damaged": text[:200] + text[200:260][::-1] + text[260:],
        "not JSON": packed(b"runs"),
        "deeply nested": packed(b"[" * 100_000),
        "another member": packed(true | {"note": "hello"}),
        "no runs": packed(true | {"runs": []}),
        "an empty run": packed(true | {"runs": [run | {"events": []}]}),
        "a short event": packed(true | {"runs": [run | {"events": [run["events"][0][:4]]}]}),
        "no key": packed(true | {"key": "vingtun"}),
        "a bare head": packed(true | {"runs": [run | {"receipt": run["receipt"][:-93]}]}),
    }
    return (Case(name, it, "unreadable", "format") for name, it in texts.items())


def _tampered():
    """Changed by someone who lacks the house's key."""
    log = carried_shoe()
    true, theirs = contents(log, 2), contents(log, 2, key=STRANGER)
    elsewhere = [json.loads(it) for it in rehashed([it | {"table_id": "tbl_1"} for it in log])]
    paid, dropped = deepcopy(true), deepcopy(true)
    runs = range(len(true["runs"]))
    longest = max(runs, key=lambda n: len(true["runs"][n]["events"]))
    next(it for it in paid["runs"][longest]["events"] if "paid" in it[3])[3]["paid"] += 1
    del dropped["runs"][longest]["events"][5]
    changed = {
        "an altered event": paid,
        "a dropped event": dropped,
        "another table's id": true | {"table_id": "tbl_1"},
        "a stranger's key": true | {"key": theirs["key"]},
        "signed by a stranger": theirs,
        "a run by a stranger": true | {"runs": [*true["runs"][:-1], theirs["runs"][-1]]},
        "a run of another table": true
        | {"runs": [*true["runs"][:-1], contents(elsewhere, 2)["runs"][-1]]},
    }
    return (Case(name, packed(it), "unreadable", "signature") for name, it in changed.items())


def _picked():
    """Made of the house's own receipts, by someone who chooses the runs."""

    def case(name, log, number, without=(), added=()):
        seqs = seqs_of(needed(log, number)) - set(without) | set(added)
        return Case(name, proof_of(log, number, seqs=seqs, bridged=0), "unreadable", "runs")

    shoe_log, signed, short = carried_shoe(), two_keys(), short_packs()
    on_short = next(n for n in ended_rounds(short) if "the cards left out" in needed(short, n))
    for name, log, number in (
        ("shoe", shoe_log, 2),
        ("keys", signed, 1),
        ("pack", short, on_short),
    ):
        for part, seqs in needed(log, number).items():
            yield case(f"{name} without {part}", log, number, seqs[-1:])
    own, [draw] = needed(shoe_log, 2)["the round"], needed(shoe_log, 2)["the last draw"]
    yield case("without the round's start", shoe_log, 2, own[:1])
    yield case("with a hole in the round", shoe_log, 2, own[8:9])
    yield case("with an earlier draw", shoe_log, 2, [draw], [draw - 1])
    yield case("with a run that is not needed", shoe_log, 2, added=[len(shoe_log)])
    yield case("with a run made longer", shoe_log, 2, added=[2])
    [key_set] = needed(signed, 1)["the key of seat 1"]
    yield case("with the seat's old key", signed, 1, [key_set], [find(signed, "key_set")["seq"]])
    true = contents(shoe_log, 2)
    first, *rest = true["runs"]
    for name, changed in {
        "runs out of order": {"runs": [first, *rest[::-1]]},
        "a run twice": {"runs": [first, *rest, rest[-1]]},
        "another round's number": {"round": 1},
    }.items():
        yield Case(name, packed(true | changed), "unreadable", "runs")


def _false():
    """Signed by the house, and false."""
    shoe_log, private = carried_shoe(), events(eventful())
    joint, casino_log = events(eventful_joint_cut()), events(eventful_casino())
    for name, log, number, kind, field in (
        ("a card", shoe_log, 2, "card_dealt", "card"),
        ("a hole card", shoe_log, 2, "card_shown", "card"),
        ("a burned card", private, 1, "card_burned", "card"),
        ("a carried commitment", shoe_log, 2, "shuffle_committed", "commitment"),
        ("a carried seed", shoe_log, 2, "shuffle_revealed", "seed"),
        ("a carried cut", shoe_log, 2, "pack_cut", "entropy"),
        ("an outcome", shoe_log, 2, "hand_settled", "outcome"),
        ("a sum owed", private, 1, "hand_settled", "owed"),
        ("a sum paid", private, 1, "hand_settled", "paid"),
        ("a payment", shoe_log, 2, "chips_moved", "amount"),
        ("a stake", shoe_log, 2, "stake_placed", "amount"),
        ("an insurance", casino_log, 1, "insurance_settled", "paid"),
        ("a share", joint, 1, "share_given", "entropy"),
        ("a mix", joint, 1, "pack_cut", "entropy"),
        ("a place in a lane", joint, 1, "card_dealt", "position"),
        ("a reversal", _voided_after_a_payment(), 1, "chips_moved", "amount"),
    ):
        forged, seqs = deepcopy(log), seqs_of(needed(log, number))
        data = find([forged[seq - 1] for seq in sorted(seqs, reverse=True)], kind)["data"]
        data[field] = altered(data[field])
        yield Case(f"false: {name}", signed_anyway(log, forged, number), "unsound")
    yield Case("false: a hit logged as a stand", _with_a_move(shoe_log, 2, type="hit"), "unsound")
    log, share = two_keys(), find(two_keys(), "share_given")["cause"]["action"]
    unsigned = {name: value for name, value in share.items() if name != "signature"}
    theirs = FORGER.signed(log[0]["table_id"], log[share["prompt_id"] - 1]["hash"], unsigned)
    for name, action in (("signed by another key", theirs), ("unsigned", unsigned)):
        forged = deepcopy(log)
        find(forged, "share_given")["cause"]["action"] = action
        yield Case(f"false: a move {name}", signed_anyway(log, forged, 1), "unsound")
    yield Case("false: the dealer stands on a soft 17", _under_other_options(), "unsound")


def _with_a_move(log, number, **action):
    forged = deepcopy(log)
    find(round_of(forged, number), "hand_stood")["cause"]["action"] |= action
    return signed_anyway(log, forged, number)


def _under_other_options():
    log = events(closed(casino(stacked_packs=[shoe("T 6 9 A")]).play("1 stake 10, 1 stand")))
    forged = deepcopy(log)
    for created in (forged[0]["data"], forged[0]["cause"]["action"]):
        created["options"]["dealer_hits_soft_17"] = True
    return signed_anyway(log, forged, 1)
