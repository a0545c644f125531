"""The JavaScript library beside `vingtun verify`, on proofs of rounds and on logs with receipts."""

import json
from copy import deepcopy

import msgspec

from service.audit.proof.verify import verify_proof
from service.log.commits import Head
from service.log.receipts import parse_receipt
from tests.library.in_node import reports_on
from tests.support.logs import HOUSE, KEYS, events, lines, signed
from tests.support.proofs import (
    KEY,
    STRANGER,
    carried_shoe,
    cases,
    ended_rounds,
    proof_of,
    round_of,
    signed_anyway,
    two_keys,
)
from tests.support.random_play import random_play, random_table
from tests.support.signing import ANN, ANNS_PHONE


def judged(report):
    """All of a report but its words."""
    return report | {"summary": None, "fault": report["fault"] and report["fault"]["check"]}


def by_the_service(text, receipts=(), pinned=True, player=None, player_keys=()):
    receipts = [parse_receipt(it) for it in receipts]
    report = verify_proof(text, receipts, KEYS if pinned else (), player, player_keys)
    return judged(msgspec.to_builtins(report))


def assert_agree(asked):
    """Each is the arguments of `by_the_service`. Gives the library's reports."""

    def as_case(text, receipts=(), pinned=True, player=None, player_keys=()):
        given = {"receipts": receipts, "keys": [KEY] * pinned, "playerKeys": player_keys}
        return {"text": text, **given} | ({"playerId": player} if player else {})

    found = reports_on([as_case(**each) for each in asked], "verifyProof")
    assert [judged(it) for it in found] == [by_the_service(**each) for each in asked]
    return found


def test_each_honest_and_forged_proof_gets_the_services_verdict():
    found = reports_on([{"text": it.text, "keys": [KEY]} for it in cases()], "verifyProof")
    for case, report in zip(cases(), map(judged, found), strict=True):
        assert (case.name, report["verdict"]) == (case.name, case.verdict)
        # Two checks may each be the first to see a false event.
        free = {"fault": None} if case.verdict == "unsound" else {}
        assert report | free == by_the_service(case.text) | free, case.name


def test_a_players_marks_and_protection_are_the_services():
    honest = [it.text for it in cases() if ", round " in it.name and "random" in it.name]
    asked = [{"text": text, "player": "p2"} for text in honest]
    own = {"text": proof_of(two_keys(), 1), "player": "p1"}
    asked += [own | {"player_keys": [pen.key]} for pen in (ANN, ANNS_PHONE)]
    assert [it["protected"] for it in assert_agree(asked)[-2:]] == [True, False]


def test_options_that_no_table_has_are_unsound_to_both():
    texts = []
    for change in ({"natural_pays": "1:100"}, {"double_on": 9}, {"dealer_hits_soft_17": "no"}):
        forged = deepcopy(carried_shoe())
        for created in (forged[0]["data"], forged[0]["cause"]["action"]):
            created["options"] |= change
        texts.append(signed_anyway(carried_shoe(), forged, 2))
    found = reports_on([{"text": text} for text in texts], "verifyProof")
    assert [it["verdict"] for it in (*found, *map(by_the_service, texts))] == ["unsound"] * 6


def receipt(log, seq, key=HOUSE, of=None):
    return str(key.sign(log[0]["table_id"], Head(seq, log[(of or seq) - 1]["hash"])))


def test_only_a_signed_receipt_and_a_pinned_key_show_a_fork():
    log = carried_shoe()
    text, seq = proof_of(log, 2), round_of(log, 2)[3]["seq"]
    forked = receipt(log, seq, of=1)
    found = assert_agree(
        [
            {"text": text, "receipts": [receipt(log, seq), receipt(log, 2)]},
            {"text": text, "receipts": [forked]},
            {"text": text, "receipts": [forked], "pinned": False},
            {"text": text, "receipts": [forked.rpartition(":")[0]]},
            {"text": text, "receipts": [receipt(log, seq, STRANGER, of=1)]},
        ]
    )
    assert [it["verdict"] for it in found] == ["sound", "unsound", *["unreadable"] * 3]


def test_a_replay_shows_each_command_as_a_watcher_saw_it():
    asked, seen = [], []
    for game in ("rotating_bank", "permanent_bank"):
        felt, views = random_table(2, 4, game), {}
        for _ in random_play(felt, 2, 120):
            views[felt.table.seq] = felt.view()
        log = events(felt)
        asked += [{"text": proof_of(log, number)} for number in ended_rounds(log)]
        seen += [views] * len(ended_rounds(log))
    compared = 0
    for views, steps in zip(seen, reports_on(asked, "replayProof"), strict=True):
        assert [steps[n]["event"]["type"] for n in (0, -1)] == ["round_opened", "round_ended"]
        for view in (it["view"] for it in steps if it["view"]["seq"] in views):
            true = json.loads(msgspec.json.encode(views[view["seq"]]))
            seats = {it["seat"]: it for it in true["seats"]}
            for seat in view.pop("seats"):
                assert seat == {it: seats[seat["seat"]][it] for it in seat} | (
                    {} if seat["player_id"] else {"player_id": None}
                )
            # A proof does not hold the burned card of a pack that was carried in.
            if view["pack"] and not view["pack"]["burned"]:
                view["pack"]["burned"] = true["pack"]["burned"]
            assert view == {name: true[name] for name in view}
            compared += 1
    assert compared > 100


def test_receipts_that_are_saved_with_a_log_count_and_a_longer_log_answers_unfinished():
    felt = random_table(1, 2)
    list(random_play(felt, 1, 40))
    log = events(felt)
    dealt = next(it["seq"] for it in log if it["type"] == "card_dealt")

    def saved(receipts, length=None):
        first = json.dumps({"v": 3, "receipts": receipts, "keys": [STRANGER.public.text]})
        rest = b"\n".join(signed(lines(felt)[:length])).decode()
        return {"text": f"\ufeff{first}\r\n{rest}", "keys": [KEY]}

    whole, forked, theirs, bare, prefix = reports_on(
        [
            saved([receipt(log, 5)]),
            saved([receipt(log, 5, of=4)]),
            saved([receipt(log, 5, STRANGER, of=4)]),
            saved([f"5:{log[3]['hash']}"]),
            saved([], dealt),
        ]
    )
    assert (whole["verdict"], whole["receipts_matched"]) == ("sound", 1)
    assert [it["fault"]["check"] for it in (forked, theirs, bare)] == [
        "fork",
        "signature",
        "format",
    ]
    assert ["A longer log answers" in it["summary"] for it in (whole, prefix)] == [False, True]
