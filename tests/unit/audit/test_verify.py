"""True logs pass, wherever they stop, and what the rules leave to the server is checked."""

import json
from itertools import product

import pytest

from service.audit.report import MOST_LISTED, NumberTally, Reissue
from service.audit.verify import READ_AHEAD, verify
from service.log.commits import Head
from tests.support.casino import casino_dealt
from tests.support.felt import Felt, cause_of, draw_out, played, staked
from tests.support.logs import (
    closed,
    eventful,
    eventful_casino,
    events,
    fault_in,
    find,
    lines,
    random_felt,
    rehashed,
    reshuffled_in_mid_hand,
)


@pytest.mark.parametrize(
    ("game", "seats"),
    [*product(["rotating_bank"], range(2, 11)), *product(["permanent_bank"], range(1, 8))],
)
def test_random_play_is_sound(game, seats):
    felt = random_felt(seats, seats, 700, game)
    report = verify(lines(felt), [felt.commits[-1].head])
    assert (report.verdict, report.fault, report.receipts_matched) == ("sound", None, 1)
    assert (report.events, report.rounds) == (len(felt.lines), felt.table.round)


@pytest.mark.parametrize(
    "make",
    [
        eventful,
        reshuffled_in_mid_hand,
        lambda: closed(played("2 T 5", "A T", "A 5 5 4 6", "7 7 7", "9 K 2", "2 Q J")),
        lambda: closed(played("A K", "A Q", "9 9")),
        eventful_casino,
        lambda: closed(casino_dealt("A A K K").play("1 insure")),
        lambda: closed(
            casino_dealt("A T A K 6 A 5", 2, hole_card=False).play(
                "1 insure, 2 pass, 2 hit, 2 stand"
            )
        ),
    ],
)
def test_a_log_that_stops_after_any_event_is_incomplete(make):
    log = lines(make())
    verdicts = [verify(log[:length]).verdict for length in range(1, len(log) + 1)]
    assert verdicts == ["incomplete"] * (len(log) - 1) + ["sound"]


def test_a_round_with_cards_still_face_down_is_checked_all_the_same():
    log = events(staked("T 8", "2 T 5", "9 9").play("2 hit"))
    assert verify(rehashed(log)).verdict == "incomplete"
    find(log, "card_dealt", card="5C")["data"]["seat"] = 3
    assert "the rules give seat 2" in fault_in(log).detail


def test_a_hand_that_is_bust_whatever_its_hidden_card_may_not_play_on():
    log = events(staked("9 8", "2 T 5 4").play("2 hit, 2 hit"))
    find(log, "card_dealt", card="4C")["data"]["card"] = "KD"
    assert "`card_shown`" in fault_in(log).detail


def test_a_sealed_pack_cannot_hold_a_card_twice():
    log = events(played("T 8", "9 7"))
    find(log, "card_burned")["data"]["card"] = "8C"
    assert fault_in(log).seq == find(log, "card_dealt", card="8C")["seq"]


def test_a_round_longer_than_the_reading_ahead_is_checked_to_its_cards():
    hands = ("T 8", "A 5 5 9")
    felt = staked(*hands).play("2 hit, 2 hit")
    for _ in range(READ_AHEAD):
        felt.operator("open_invite")
    log = events(closed(draw_out(felt, *hands)))
    assert verify(rehashed(log)).verdict == "sound"
    forged = find(log, "card_dealt", card="9C")
    forged["data"]["card"] = "9H"
    fault = fault_in(log)
    assert (fault.seq, fault.check) == (forged["seq"], "cards")


def test_an_idle_close_and_the_limit_of_chips_are_sound():
    idle = staked("T 2 4 3", "T 9", decision_seconds=None)
    idle.time_out()
    rich = Felt(1)
    while not rich.table.closed:
        rich.operator("buy_in", player_id="p1", amount=10**12)
    assert [verify(lines(felt)).verdict for felt in (idle, rich)] == ["sound", "sound"]


def test_the_report_names_what_a_reader_should_know():
    report = verify(lines(eventful()))
    assert report.shuffles_without_entropy == NumberTally(1, [5])
    assert report.stacked_shuffles == NumberTally(4, [1, 2, 3, 4])
    assert report.voided_rounds == NumberTally(1, [4])
    seq = find(events(eventful()), "token_reissued")["seq"]
    assert report.reissued_tokens.first == [Reissue(seq, 2, "p2")]
    assert (report.sealed_rounds.count, report.head) == (0, str(eventful().commits[-1].head))


def test_rounds_from_a_pack_still_in_use_are_named_as_sealed():
    report = verify(lines(played("T 8", "T 9").play("1 deal")))
    assert (report.sealed_rounds.first, report.sealed_shuffles.first) == ([1, 2], [2])


def test_a_bots_entropy_is_not_a_players():
    felt = Felt(1)
    felt.operator("take_seat", player_id="robot", bot="basic")
    felt.play("1 start").act(2, "cut", entropy="from-the-server")
    assert verify(lines(felt)).shuffles_without_entropy.first == [1]


def test_lists_are_bounded_and_counts_are_not():
    felt = Felt(1)
    for _ in range(MOST_LISTED + 5):
        felt.operator("reissue_token", player_id="p1")
    reissued = verify(lines(felt)).reissued_tokens
    assert (reissued.count, len(reissued.first)) == (MOST_LISTED + 5, MOST_LISTED)


def test_a_receipt_from_beyond_the_end_shows_that_the_log_was_cut_short():
    fault = verify(lines(eventful())[:50], [eventful().commits[-1].head]).fault
    assert (fault.check, fault.seq) == ("receipt", 51)


def test_two_receipts_for_one_event_are_both_checked():
    true = eventful().commits[2].head
    assert verify(lines(eventful()), [true, Head(true.seq, "0" * 64)]).verdict == "unsound"


def _set(path, value):
    def change(event):
        *parents, name = path.split(".")
        for parent in parents:
            event = event[parent]
        event[name] = value

    return change


A_CAUSE = {"by": "operator", "seat": None, "action": {"type": "open_invite"}}


@pytest.mark.parametrize(
    ("kind", "change", "words"),
    [
        ("card_dealt", _set("table_id", "tbl_other"), "is from tbl_other"),
        ("table_created", _set("table_id", "a table"), "`table_id` must be"),
        ("stake_placed", _set("at", "2020-01-01T00:00:00.000Z"), "runs backwards"),
        ("card_dealt", _set("at", "2030-01-01T00:00:00.000Z"), "share its command's"),
        ("stake_placed", _set("at", "2030-02-30T00:00:00.000Z"), "`at` must be a time"),
        ("stake_placed", _set("at", "9999-12-31T23:59:59.999Z"), "`at` must be a time"),
        ("stake_placed", _set("at", "2030-01-01T00:00:00+01:00"), "`at` must be a time"),
        ("card_dealt", _set("round", 2), "`round` should be 1"),
        ("table_created", _set("round", 1), "`round` must be 0"),
        ("card_dealt", _set("cause", A_CAUSE), "a new cause begins here"),
        ("stake_placed", _set("cause", None), "leads to nothing more"),
        ("table_created", _set("cause", A_CAUSE), "begins with the operator's"),
        ("table_paused", _set("cause.seat", 1), "names a seat"),
        ("stake_placed", _set("cause.seat", None), "names a seat"),
        ("stake_placed", _set("cause.by", "bot"), "refuse `stake` from seat 2"),
        ("deadline_extended", _set("cause.action.type", "time_out"), "refuse `time_out`"),
        ("card_dealt", _set("note", "hello"), "unknown field `note`"),
        ("card_dealt", _set("data.note", "hello"), "a field too many"),
        ("stake_placed", _set("cause.action.note", "hello"), "a field too many"),
        ("pack_cut", lambda it: it["cause"]["action"].pop("entropy"), "or too few"),
        ("table_created", _set("cause.action.options.rake", 5), "each option of the game"),
        ("table_created", _set("data.options.bank_sale", 1), "the rules give options"),
        ("table_created", _set("cause.action.options.min_stake", 0), "No table can have"),
        ("table_created", _set("cause.action.sandbox", False), "Only a sandbox"),
        ("card_dealt", _set("type", "card_palmed"), "type `card_palmed`"),
        ("stake_placed", _set("data.amount", 10.0), "Expected `int`"),
        ("card_burned", _set("data.card", "3S\n"), "characters that no field"),
        ("card_dealt", _set("v", 0), "$.v"),
    ],
)
def test_what_the_rules_leave_to_the_server_is_checked(kind, change, words):
    log = events(eventful())
    event = find(log, kind)
    change(event)
    fault = fault_in(log)
    assert fault.seq == event["seq"]
    assert words in fault.detail


@pytest.mark.parametrize("wish", [{"buy_in": 0}, {"reference": "r"}, {"bot": "basic"}])
def test_a_guest_sets_only_a_seat(wish):
    felt = Felt(starting_chips=5)
    felt.operator("open_invite")
    felt.run(cause_of("invite", None, "take_seat", player_id="guest", **wish))
    assert f"may not set `{next(iter(wish))}`" in verify(lines(felt)).fault.detail


def test_a_reference_is_used_once():
    felt = Felt()
    felt.operator("take_seat", player_id="p1", buy_in=5, reference="order-1")
    felt.operator("buy_in", player_id="p1", amount=5, reference="order-1")
    fault = verify(lines(felt)).fault
    assert (fault.seq, "event 2 already used order-1" in fault.detail) == (4, True)


def test_nothing_follows_the_close():
    log = events(eventful())
    late = log[-1] | {"type": "invite_opened", "data": {}, "cause": A_CAUSE}
    assert "The table is closed" in fault_in([*log, late]).detail


def test_a_private_member_is_outside_the_hash():
    felt = eventful()
    saved = [line.with_private("AS").json if line.seq % 2 else line.json for line in felt.lines]
    assert "private" in json.loads(saved[0])
    assert verify(saved) == verify(lines(felt))
