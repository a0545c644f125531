"""One round as data, and in words."""

import pytest

from service.audit.round_detail import records_of, round_detail
from service.audit.rounds_in_log import rounds_in
from service.audit.story import tell_round
from service.log.entries import read_entries
from service.rules import events as e
from tests.support.felt import Felt, dealt, played, staked
from tests.support.logs import eventful, lines, random_felt

SEATED = {1: "p1", 2: "p2", 3: "p3"}


def records(felt):
    return [record for commit in felt.commits for record in records_of(commit)]


def story(felt, seat=None, names=None):
    return "\n".join(tell_round(records(felt), SEATED, names or {}, seat))


def makers(felt):
    return [(it.seat, it.action, it.maker) for it in round_detail(records(felt), SEATED).decisions]


def test_a_round_has_its_hands_payments_and_decisions():
    felt = eventful()
    detail = round_detail(records(felt), SEATED)
    assert (detail.round, detail.status, detail.banker) == (1, "finished", 1)
    assert [(it.seat, it.player_id) for it in detail.players] == [(2, "p2"), (3, "p3")]
    assert [(it.cards, it.total, it.stake, it.outcome, it.net) for it in detail.hands] == [
        (["TC", "8C"], 18, None, None, -40),
        (["AC", "KC"], 21, 40, "natural", 80),
        (["5C", "4C", "9C"], 18, 40, "tie_to_bank", -40),
    ]
    assert [(it.payer, it.payee, it.amount) for it in detail.payments] == [
        ("player:p1", "player:p2", 80),
        ("player:guest", "player:p1", 40),
    ]
    assert [(it.action, it.amount) for it in detail.decisions] == [
        ("deal", None), ("cut", None), ("stake", 10), ("stake", 20), ("double", None),
        ("redouble", 40), ("pass", None), ("hit", None), ("stand", None), ("stand", None),
    ]  # fmt: skip
    assert (detail.opened_at, detail.ended_at) == (
        "2027-01-15T08:00:01.000Z",
        "2027-01-15T08:00:02.000Z",
    )
    assert isinstance(felt.events[detail.first_seq - 1], e.RoundOpened)
    assert isinstance(felt.events[detail.last_seq], e.SaleOpened)


def test_a_round_in_hand_keeps_its_hidden_cards_from_everyone():
    felt = staked("T 8", "9 7")
    detail = round_detail(records(felt), SEATED)
    assert (detail.status, detail.ended_at, detail.last_seq) == ("playing", None, felt.table.seq)
    assert [(it.cards, it.total) for it in detail.hands] == [
        ([None, "8C"], None),
        ([None, "7C"], None),
    ]
    assert "p2: ?? 7C, stake 10." in story(felt, seat=2)


def test_a_voided_round_shows_its_reversals_and_no_result():
    felt = staked("T 8", "A K", "9 7")
    felt.operator("void_round")
    detail = round_detail(records(felt), SEATED)
    assert detail.status == "voided"
    assert {(hand.outcome, hand.net) for hand in detail.hands} == {(None, None)}
    assert [payment.reason for payment in detail.payments] == ["hand", "void"]
    assert "p2 gives 20 back to p1." in story(felt)


def test_the_clock_and_the_table_are_told_apart_within_one_command():
    felt = staked("T 8", "9 7", "9 9").play("3 leave")
    felt.time_out()
    assert makers(felt)[1] == (3, "cut", "table")
    assert makers(felt)[-3:] == [(1, "pass", "seat"), (2, "stand", "clock"), (3, "stand", "table")]
    assert "p2 stands, by default. Time ran out, so the clock decided." in story(felt)
    assert "p3 stands, by default. The table decided" in story(felt)


def test_one_time_out_may_decide_for_several_seats():
    felt = dealt("T 8", "9 7", "9 9")
    felt.time_out()
    assert makers(felt)[-2:] == [(2, "stake", "clock"), (3, "stake", "clock")]


def test_a_bots_decision_is_a_bots():
    felt = Felt(1, auto_cut=True, stacked_packs=[["JS"]])
    felt.operator("take_seat", player_id="p2", bot="basic")
    assert makers(felt.play("1 start, 1 deal, 2 stake 10"))[-1] == (2, "stake", "bot")


def test_records_without_a_round_are_refused():
    with pytest.raises(ValueError, match="No round opens"):
        round_detail(records(Felt(2)), SEATED)


@pytest.mark.parametrize("seats", [3, 8])
def test_a_file_and_the_commits_give_the_same_rounds_which_add_up(seats):
    felt = random_felt(seats, seats, 600)
    stored, found = records(felt), list(rounds_in(read_entries(lines(felt))))
    assert [it.number for it in found] == list(range(1, felt.table.round + 1))
    for it in found:
        detail = round_detail(it.records, it.seated)
        assert detail == round_detail(stored[detail.first_seq - 1 :], it.seated)
        for hand in detail.hands:
            account = f"player:{hand.player_id}"
            gains = [
                p.amount * ((p.payee == account) - (p.payer == account)) for p in detail.payments
            ]
            assert sum(gains) == (hand.net or 0)


def test_the_story_says_when_and_why():
    told = story(played("T 8", "T 9", "T 6 K"), names={"p1": "North", "p2": "East"})
    assert "North (seat 1) banks against East (seat 2), p3 (seat 3)." in told
    assert "08:00:00.000" in next(line for line in told.splitlines() if "East stakes 10." in line)
    assert "East wins 10 on a stake of 10: 19 beats the banker's 18." in told
    assert "p3 loses 10 on a stake of 10: bust with 26." in told


def test_a_seat_sees_its_own_card_when_it_is_dealt_and_no_other():
    felt = played("T 8", "9 7")
    assert story(felt).count("gets a card face down") == 2
    assert "p1 gets a card face down" in story(felt, seat=2)
    assert "p2 gets 9C face down" in story(felt, seat=2)
    assert "Seat 5 was not in this round" in story(felt, seat=5)


def test_a_name_cannot_command_the_terminal():
    told = tell_round(records(played("T 8", "9 7")), SEATED, {"p1": "\x1b[2J\n\u202eZoë"})
    assert all(line.isprintable() for line in told)
    assert r"\x1b[2J\n\u202eZoë" in told[1]
