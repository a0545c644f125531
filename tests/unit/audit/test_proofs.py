"""The proof of a round, as `vingtun verify` and the Python library each judge it."""

import json
from copy import deepcopy
from pathlib import Path

import msgspec
import pytest

import vingtun_client
from service.audit.proof.verify import verify_proof
from service.audit.verify import verify
from service.log.commits import Head
from service.log.receipts import parse_key, parse_receipt
from service.rules.terms import MAX_BALANCE
from tests.golden.recordings import HERE
from tests.support.casino import all_stake, casino
from tests.support.felt import dealt, draw_out
from tests.support.forgeries import altered, forgeries
from tests.support.logs import HOUSE, closed, eventful_signed, events, find, rehashed
from tests.support.proofs import (
    KEY,
    STRANGER,
    carried_shoe,
    cases,
    contents,
    ended_rounds,
    honest_logs,
    needed,
    packed,
    proof_of,
    random_log,
    round_of,
    seqs_of,
    short_packs,
    two_keys,
)
from tests.support.signing import ANN, ANNS_PHONE

RECORDED = Path(__file__).parents[2] / "data" / "proofs.json"


def by_the_service(text, keys=(KEY,), receipts=(), player_id=None, player_keys=()):
    given = [parse_receipt(it) for it in receipts], [parse_key(it) for it in keys]
    return msgspec.to_builtins(verify_proof(text, *given, player_id, player_keys))


def by_the_library(text, keys=(KEY,), **given):
    return vingtun_client.verify_proof(text, keys=keys, **given)


def agreed(text, **given):
    """The report, on which the two must agree in all but their words."""
    reports = by_the_service(text, **given), by_the_library(text, **given)
    # Of two checks, either may be the first to see a false event.
    one, other = (
        it | {"summary": 0, "fault": it["verdict"] == "unreadable" and it["fault"]["check"]}
        for it in reports
    )
    assert one == other, reports[0]["summary"] + reports[1]["summary"]
    return reports[0]


def test_each_honest_and_forged_proof_gets_its_verdict_with_the_caveats():
    for case in cases():
        report = agreed(case.text)
        check = case.check and report["fault"] and report["fault"]["check"]
        assert (report["verdict"], check) == (case.verdict, case.check), case.name
        cannot_show, the_key = report["caveats"]
        assert ("cannot show" in cannot_show, "other than the link" in the_key) == (True, True)


def test_proofs_that_the_service_once_gave_still_pass():
    recorded = json.loads(RECORDED.read_text())
    for text in recorded["proofs"]:
        assert agreed(text, keys=[recorded["key"]])["verdict"] == "sound"


@pytest.mark.parametrize("path", sorted(HERE.glob("v*/*.ndjson")), ids=lambda it: it.parent.name)
def test_the_rounds_of_a_released_log_are_sound(path):
    log = [json.loads(line) for line in path.read_bytes().splitlines()]
    rounds = ended_rounds(log)
    for number in rounds[:: 1 + len(rounds) // 8]:
        assert agreed(proof_of(log, number))["verdict"] == "sound", number


@pytest.mark.parametrize(
    ("seed", "game", "options"),
    [
        (6, "permanent_bank", {"round_down": True, "unseat_after_seconds": 20, "credit_limit": 0}),
        (26, "permanent_bank", {"joint_cut": True, "decks": 4, "auto_cut": False}),
        (11, "permanent_bank", {"max_rounds": 4, "idle_close_seconds": 60}),
        (10, "rotating_bank", {"credit_limit": 0, "starting_chips": 40, "signed_moves": True}),
        (17, "rotating_bank", {"unseat_after_seconds": 20}),
    ],
)
def test_every_round_of_random_play_is_sound_and_has_the_marks_of_its_log(seed, game, options):
    log = random_log(seed, game, 200, decision_seconds=30, **options)
    whole = verify(json.dumps(event).encode() for event in log)
    marks = []
    for number in ended_rounds(log):
        report = agreed(proof_of(log, number))
        assert report["verdict"] == "sound"
        marks += [it for it in report["marks"]["first"] if it["kind"] != "key_changed"]
    assert len(ended_rounds(log)) > 2
    assert [it for it in marks if it not in msgspec.to_builtins(whole.marks.first)] == []
    assert [it["round"] for it in marks if it["kind"] == "voided"] == whole.voided_rounds.first


def _capped_double():
    felt = dealt("T 7", "T 9", "T 8", chips=(500, 15, 100), credit_limit=0)
    felt.play("2 stake 10, 3 stake 10, 1 double, 3 redouble")
    assert felt.table.seats[2].hands[0].stake == 15
    return draw_out(felt, "T 7", "T 9", "T 8")


def _too_poor_to_split_again_or_insure():
    options = {"credit_limit": 0, "starting_chips": 20, "resplit_aces": True}
    felt = casino("A T A A T 9 A A", 2, **options).play("1 stake 10, 2 stake 20")
    return felt.play("1 pass, 1 split")


def _past_the_limit_of_chips_at_a_payment():
    felt = casino("T T T T T 9", 2)
    felt.table.house = 15 - MAX_BALANCE
    return all_stake(felt).play("1 stand, 2 stand")


def _past_the_limit_of_chips_at_a_buy_in():
    felt = casino()
    felt.table.cashier = -MAX_BALANCE
    felt.operator("buy_in", player_id="p1", amount=1)
    return felt


def _closed_for_idleness_after_an_outage():
    felt = dealt("T 7", "T 9", decision_seconds=None)
    felt.time_out(late=5_000)
    felt.time_out()
    return felt


def _removed_after_a_pass_and_discarded_before_a_card():
    felt = all_stake(casino("T T T T T 9", 2)).play("1 stand, 2 stand")
    felt.time_out()
    felt.play("1 pass").operator("remove_player", player_id="p1")
    felt.operator("retire_pack")
    return felt


@pytest.mark.parametrize(
    "table",
    [
        _capped_double,
        _too_poor_to_split_again_or_insure,
        _past_the_limit_of_chips_at_a_payment,
        _past_the_limit_of_chips_at_a_buy_in,
        _closed_for_idleness_after_an_outage,
        _removed_after_a_pass_and_discarded_before_a_card,
    ],
)
def test_what_turns_on_things_outside_the_round_is_no_fault(table):
    felt = table()
    while felt.table.in_round:
        felt.time_out()
    log = events(felt if felt.table.closed else closed(felt))
    assert {agreed(proof_of(log, number))["verdict"] for number in ended_rounds(log)} == {"sound"}


def test_a_link_cut_at_any_length_is_called_that():
    link = "https://cards.example/#proof=" + proof_of(two_keys(), 1)
    for judge in (by_the_service, by_the_library):
        for report in (judge(link[:end]) for end in range(len(link))):
            assert (report["verdict"], report["fault"]["check"]) == ("unreadable", "cut_short")
            assert "cut short" in report["summary"]


def _changes(log, proof):
    """The proof with each field of each event altered, and each event or run dropped or spliced."""
    runs = proof["runs"]
    foreign = contents(short_packs(), 1)["runs"][-1]
    for n, run in enumerate(runs):

        def with_run(*new, n=n):
            return proof | {"runs": [*runs[:n], *new, *runs[n + 1 :]]}

        yield from (with_run(), with_run(run, run), with_run(run, foreign))
        yield with_run(run | {"prev": altered(run["prev"])})
        rows = run["events"]
        for place, (at, number, kind, data, cause) in enumerate(rows):
            before, row, after = rows[:place], rows[place], rows[place + 1 :]
            in_its_place = [
                [],
                [row, row],
                [foreign["events"][-1]],
                [[altered(at), number, kind, data, cause]],
                [[at, number + 1, kind, data, cause]],
                [[at, number, "seat_sat_in", data, cause]],
                [[at, number, kind, data, None if cause else {}]],
                *([[at, number, kind, data | {it: altered(data[it])}, cause]] for it in data),
            ]
            yield from (with_run(run | {"events": before + it + after}) for it in in_its_place)
        # Anyone can drop the start of a run and keep its receipt, since they can hash it.
        first = int(run["receipt"].split(":")[0]) - len(rows)
        yield from (
            with_run(run | {"prev": log[first + cut]["prev"], "events": rows[cut:]})
            for cut in range(1, len(rows))
        )


@pytest.mark.parametrize(
    ("name", "number"), [("carried shoe", 2), ("two keys", 1), ("eventful", 1)]
)
def test_no_altered_dropped_or_spliced_event_passes_or_blames_the_house(name, number):
    log = honest_logs()[name]
    texts = [packed(it) for it in _changes(log, contents(log, number))]
    assert len(texts) > 300
    for judge in (by_the_service, by_the_library):
        assert {judge(text)["verdict"] for text in texts} == {"unreadable"}


def test_a_house_that_signs_a_changed_round_is_caught_unless_it_could_have_happened():
    log, passed = carried_shoe(), []
    seqs, own = seqs_of(needed(log, 2)), needed(log, 2)["the round"]
    for seq in own[1:-1]:
        for how, forged in forgeries(log, seq - 1):
            moved = len(forged) - len(log)
            kept = {it + moved * (it > seq) for it in seqs} | {seq}
            text = proof_of([json.loads(line) for line in rehashed(forged)], 2, seqs=kept)
            if by_the_service(text)["verdict"] == "sound":
                passed.append((log[seq - 1]["type"], how))
    assert passed == [("stake_placed", "reorder")]


def test_a_house_that_skips_a_card_of_a_carried_shoe_has_no_proof():
    log = deepcopy(carried_shoe())
    for event in round_of(log, 2):
        if "position" in event["data"]:
            event["data"]["position"] += 1
    report = agreed(proof_of([json.loads(line) for line in rehashed(log)], 2))
    assert "where earlier play left off" in report["summary"]


def test_a_house_that_gives_a_card_to_the_wrong_hand_is_unsound():
    log = deepcopy(carried_shoe())
    first, second = (find(round_of(log, 2), "card_dealt", seat=seat)["data"] for seat in (1, 2))
    first["seat"], second["seat"] = 2, 1
    assert agreed(proof_of([json.loads(it) for it in rehashed(log)], 2))["verdict"] == "unsound"


def test_a_carried_cut_that_ignores_its_seats_entropy_is_unsound():
    log = deepcopy(short_packs())
    [cut] = needed(log, 2)["the cut"]
    log[cut - 1]["cause"]["action"]["entropy"] = "mine"
    report = agreed(proof_of([json.loads(it) for it in rehashed(log)], 2))
    assert (report["verdict"], report["fault"]["seq"]) == ("unsound", cut)


def test_the_report_tells_who_won_what_and_what_rests_on_the_house():
    report = agreed(proof_of(honest_logs()["paid short"], 1))
    short = find(honest_logs()["paid short"], "hand_settled", seat=3)
    assert [(it["player_id"], it["net"]) for it in report["seats"]] == [
        ("p1", -25),
        ("p2", 20),
        ("p3", 5),
    ]
    assert (report["short_payments"], report["stacked_shuffles"]) == ([short["seq"]], [2])
    assert (report["shuffles_without_entropy"], report["signature"]) == ([2], "pinned")
    voided = agreed(proof_of(honest_logs()["voided after a payment"], 1))
    assert [(it["player_id"], it["net"]) for it in voided["seats"]] == [
        ("p1", 0),
        ("p2", 0),
        (None, 0),
    ]
    assert (voided["voided"], "voided it" in voided["summary"]) == (True, True)


def test_a_strangers_proof_passes_only_unpinned():
    theirs = proof_of(two_keys(), 1, key=STRANGER)
    report = agreed(theirs, keys=[])
    assert (report["signature"], report["signing_key"]) == ("unpinned", STRANGER.public.text)
    assert agreed(theirs)["fault"]["check"] == "signature"


def test_a_round_is_protected_only_under_the_players_own_key():
    def marks(text, *pens):
        report = agreed(text, player_id="p1", player_keys=[pen.key for pen in pens])
        return report["protected"], [it["kind"] for it in report["marks"]["first"]]

    text, changed = proof_of(two_keys(), 1), proof_of(events(eventful_signed()), 1)
    assert marks(text, ANN) == (True, [])
    assert marks(text, ANNS_PHONE) == (False, ["other_key"])
    assert marks(changed, ANN, ANNS_PHONE) == (False, ["key_changed"])
    assert marks(proof_of(carried_shoe(), 1)) == (False, ["no_own_entropy"])
    assert marks(proof_of(carried_shoe(), 2)) == (False, [])
    assert agreed(changed)["seats"][0]["keys"] == [ANN.key, ANNS_PHONE.key]


def test_a_receipt_that_contradicts_a_pinned_proof_is_a_fork():
    log = carried_shoe()
    text, seq = proof_of(log, 2), round_of(log, 2)[3]["seq"]

    def receipt(seq, of, key=HOUSE):
        return str(key.sign(log[0]["table_id"], Head(seq, log[of - 1]["hash"])))

    report = agreed(text, receipts=[receipt(seq, seq), receipt(2, 2)])
    assert (report["receipts_matched"], report["receipts_unchecked"]) == (1, 1)
    assert report["marks"]["count"] == 0
    for judge in (by_the_service, by_the_library):
        assert judge(text, receipts=[receipt(seq, 1)])["fault"]["check"] == "fork"
    assert agreed(text, receipts=[receipt(seq, 1)], keys=[])["verdict"] == "unreadable"
    assert agreed(text, receipts=[receipt(seq, 1, STRANGER)])["verdict"] == "unreadable"


def test_the_library_takes_a_file_in_any_unicode_and_names_its_other_verifier(tmp_path):
    text, path = proof_of(two_keys(), 1), tmp_path / "proof"
    for encoding in ("utf-8-sig", "utf-16"):
        path.write_text(f"“{text}”\n", encoding)
        with path.open("rb") as file:
            assert by_the_library(file)["verdict"] == "sound"
    assert "`verify_proof`" in vingtun_client.verify_log(text.encode())["summary"]
    assert "`verify_log`" in by_the_library(json.dumps(two_keys()[0]))["summary"]
    assert "1 MiB" in agreed(text + " " * 2**20)["summary"]
