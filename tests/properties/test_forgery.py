"""Events of every type are altered, dropped, repeated and reordered, and then hashed anew."""

from copy import deepcopy

import pytest

from service.audit.verify import verify
from service.rules import events as e
from service.rules.cards import PACK
from tests.support.felt import Felt, played
from tests.support.forgeries import TABLES, forgeries
from tests.support.logs import (
    KEYS,
    closed,
    eventful,
    eventful_casino,
    eventful_joint_cut,
    eventful_signed,
    events,
    fault_in,
    find,
    lines,
    receipt_for,
    rehashed,
    signed,
)

# What leaves a log that could have happened: it stops early, or two requests of the same
# millisecond, neither of which depends on the other, have changed places.
UNCONTRADICTED = {
    (eventful, "table_closed"): ["drop"],
    (eventful, "invite_ended"): ["reorder"],
    (eventful, "token_reissued"): ["reorder"],
    (eventful, "stake_placed"): ["reorder"],
    (eventful, "bid_placed"): ["reorder", "reorder"],
    (eventful_casino, "table_closed"): ["drop"],
    (eventful_casino, "stake_placed"): ["reorder"],
    (eventful_casino, "seat_passed"): ["reorder"],
    (eventful_casino, "insurance_taken"): ["reorder"],
    (eventful_joint_cut, "table_closed"): ["drop"],
    (eventful_joint_cut, "stake_placed"): ["reorder"],
    (eventful_joint_cut, "share_given"): ["reorder"],
    (eventful_signed, "table_closed"): ["drop"],
}
FORGED = [
    (table, kind)
    for table in TABLES
    for kind in sorted({event["type"] for event in events(table())})
]


def test_the_logs_that_are_forged_are_sound_and_have_every_type_of_event():
    assert {verify(rehashed(events(table()))).verdict for table in TABLES} == {"sound"}
    assert {kind for _, kind in FORGED} == set(e.EVENT_TYPES)


@pytest.mark.parametrize(("table", "kind"), FORGED)
def test_the_verifier_catches_what_is_contradicted_and_a_receipt_the_rest(table, kind):
    log, receipt = events(table()), table().commits[-1].head
    places = [n for n, event in enumerate(log) if event["type"] == kind]
    uncaught = []
    for n in sorted({places[0], places[-1]}):
        for how, forged in forgeries(log, n):
            report = verify(rehashed(forged))
            if report.fault is None:
                uncaught.append(how)
                assert verify(rehashed(forged), [receipt]).fault.check == "receipt"
            elif report.verdict == "unsound":
                assert report.fault.seq >= n, (how, report.fault)
            else:
                assert how in ("alter game", "alter rules_version")
    assert uncaught == UNCONTRADICTED.get((table, kind), [])


@pytest.mark.parametrize(("table", "kind"), FORGED)
def test_a_forgery_convicts_a_house_that_signs_it_and_no_other(table, kind):
    log, true = events(table()), lines(table())
    kept, signature = receipt_for(true), signed(true)[-1]
    n = next(n for n, event in enumerate(log) if event["type"] == kind)
    for how, forged in forgeries(log, n):
        text = rehashed(forged)
        report = verify(signed(text), [kept], KEYS)
        if how in ("alter game", "alter rules_version"):
            assert report.fault
        elif (kind, how) == ("table_closed", "drop"):
            assert (report.receipts_unchecked, report.marks.first[-1].kind) == (1, "unfinished")
        else:
            assert (report.verdict, report.signature) == ("unsound", "pinned"), how
        assert verify([*text, signature], [kept], KEYS).verdict == "unreadable", how


@pytest.mark.parametrize(("table", "more"), [(eventful, {"card_turned"}), (eventful_casino, set())])
def test_every_forged_card_is_itself_named_as_the_first_bad_event(table, more):
    log = events(table())
    places = [n for n, event in enumerate(log) if event["data"].get("card")]
    kinds = {log[n]["type"] for n in places}
    assert kinds == {"card_burned", "card_dealt", "card_shown"} | more
    for n in places:
        forged = deepcopy(log[n])
        true_card = forged["data"]["card"]
        forged["data"]["card"] = PACK[PACK.index(true_card) - 5]
        fault = fault_in([*log[:n], forged, *log[n + 1 :]])
        assert (fault.seq, true_card in fault.detail) == (n + 1, True)


def test_a_decision_forged_in_both_its_cause_and_its_event_is_contradicted_by_the_payment():
    log = events(closed(played("T 8", "T 9")))
    stake = find(log, "stake_placed")
    stake["data"]["amount"] = stake["cause"]["action"]["amount"] = 50
    fault = fault_in(log)
    assert fault.seq == find(log, "hand_settled")["seq"]
    assert "the rules give stake 50, owed 50, paid 50, but the log has stake 10" in fault.detail


def test_a_cut_forged_in_both_its_cause_and_its_event_is_contradicted_by_the_cards():
    felt = Felt(2).play("1 start")
    felt.act(2, "cut", entropy="mine")
    log = events(closed(felt))
    cut = find(log, "pack_cut")
    cut["data"]["entropy"] = cut["cause"]["action"]["entropy"] = "theirs"
    assert fault_in(log).seq == find(log, "card_turned")["seq"]


def test_only_a_receipt_catches_a_forgery_that_nothing_contradicts():
    log, receipt = events(eventful()), eventful().commits[-1].head
    for event in log:
        if event["data"].get("reference") == "order-1":
            event["data"]["reference"] = event["cause"]["action"]["reference"] = "order-9"
    assert verify(rehashed(log)).verdict == "sound"
    assert verify(rehashed(log), [receipt]).fault.check == "receipt"


def test_only_a_receipt_catches_a_log_that_is_rewritten_whole():
    true, rewritten = closed(played("T 8", "T 9")), closed(played("T 9", "T 8"))
    receipts = [true.commits[3].head, true.commits[-1].head]
    assert verify(lines(true), receipts).receipts_matched == 2
    assert verify(lines(rewritten)).verdict == "sound"
    assert verify(lines(rewritten), receipts).fault.seq == receipts[0].seq


def test_without_new_hashes_the_chain_catches_each_change():
    log = lines(eventful())
    changes = {
        "hashes to": [*log[:9], log[9].replace(b'"round":0', b'"round":1'), *log[10:]],
        "holds event 11": log[:9] + log[10:],
        "holds event 9": log[:9] + log[8:],
        "`prev` should be": log[:9] + lines(played("T 8", "T 9"))[9:],
    }
    for words, changed in changes.items():
        fault = verify(changed).fault
        assert (fault.seq, fault.check, words in fault.detail) == (10, "chain", True)
