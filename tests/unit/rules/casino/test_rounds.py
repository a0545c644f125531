"""Stakes, the intermission, and people and the operator interfering."""

import pytest

from service.rules import events as e
from service.rules import timers
from service.rules.refusals import Refusal
from service.rules.terms import MAX_BALANCE
from tests.support.casino import all_stake, casino, casino_dealt, ranks_of
from tests.support.felt import OPENING, Felt, cause_of

A_WIN = "T T 9 8"


def finished(**options):
    return casino_dealt(A_WIN, **options).play("1 stand")


@pytest.mark.parametrize(
    ("options", "step"),
    [
        ({}, 2),
        ({"insurance": False}, 2),
        ({"natural_pays": "6:5"}, 10),
        ({"natural_pays": "6:5", "insurance": False}, 5),
        ({"natural_pays": "1:1"}, 2),
        ({"natural_pays": "1:1", "insurance": False}, 1),
        ({"natural_pays": "1:1", "insurance": False, "surrender": "late"}, 2),
    ],
)
def test_the_step_makes_every_payout_whole(options, step):
    offer = casino(credit_limit=0, starting_chips=39, **options).offers(1)["stake"]
    assert (offer.min, offer.max, offer.step) == (10, 39 // step * step, step)


def test_a_stake_off_the_step_is_refused():
    with pytest.raises(Refusal, match="amount: Must be a multiple of 2"):
        casino().play("1 stake 11")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"min_stake": 5}, "options.min_stake: Must be a multiple of 2"),
        ({"max_stake": 104, "natural_pays": "6:5"}, "options.max_stake: Must be a multiple of 10"),
        ({"surrender": "late", "hole_card": False}, "options.surrender: Late surrender needs"),
    ],
)
def test_options_that_make_no_table(options, words):
    with pytest.raises(Refusal, match=words):
        casino(**options)


def test_a_seat_that_passes_is_not_dealt_in_and_plays_the_next_round():
    felt = casino(A_WIN, seats=2).play("1 pass, 2 stake 10, 2 stand")
    assert (felt.view().seats[0].hands, felt.results()) == ([], [(2, "higher", 10)])
    felt.time_out()
    assert felt.asked() == {1: "stake", 2: "stake"}


def test_if_nobody_stakes_the_table_waits_for_start():
    felt = casino(seats=2, next_round_seconds=0).play("1 pass, 2 pass")
    assert (felt.view().status, felt.view().phase, felt.table.shuffles) == ("waiting", "waiting", 0)
    assert timers.next_deadline(felt.table) == felt.table.idle_deadline
    assert felt.play("2 start").table.round == 2


def test_an_absent_seat_is_not_dealt_in_and_then_sits_out():
    felt = casino(A_WIN, seats=2).play("2 stake 10")
    assert felt.time_out()[0] == e.SeatPassed(1, True, kind="stake")
    felt.time_out()
    assert [seat.status for seat in felt.view().seats] == ["sitting_out", "in_play"]


def test_the_defaults_are_not_to_insure_and_to_stand():
    felt = casino_dealt("2 A 3 7")
    assert felt.time_out()[0] == e.SeatPassed(1, True, kind="insurance")
    assert felt.time_out()[0] == e.HandStood(1, True, hand=0)


def test_a_result_stays_in_view_until_the_clock_opens_the_next_round():
    felt = finished()
    view = felt.view(1)
    assert (view.status, view.next_round_at) == ("playing", "2027-01-15T08:00:03.000Z")
    assert (ranks_of(view.dealer), view.seats[0].hands[0].net) == ("T 8", 10)
    felt.now = OPENING + 2_999
    for too_soon in (cause_of("clock", None, "end_intermission"), cause_of("seat", 1, "start")):
        with pytest.raises(Refusal):
            felt.run(too_soon)
    felt.time_out()
    view = felt.view(1)
    assert (felt.now, view.round, view.next_round_at) == (OPENING + 3_000, 2, None)
    assert (view.dealer.cards, view.seats[0].hands[0].cards) == ([], [])


def test_with_no_intermission_the_next_round_opens_in_the_same_command():
    felt = finished(next_round_seconds=0)
    assert (felt.table.round, felt.asked(), felt.all(e.IntermissionBegan)) == (2, {1: "stake"}, [])


def test_a_seat_taken_in_the_intermission_is_in_the_next_round_but_not_one_taken_later():
    felt = finished()
    felt.operator("take_seat", player_id="p2")
    felt.time_out()
    felt.operator("take_seat", player_id="p3")
    assert felt.asked() == {1: "stake", 2: "stake"}


def test_a_pause_outlasts_the_intermission_and_resuming_opens_the_round():
    felt = finished()
    felt.operator("pause")
    felt.time_out()
    assert (felt.table.round, timers.next_deadline(felt.table)) == (1, felt.table.idle_deadline)
    assert ranks_of(felt.view().dealer) == "T 8"
    felt.operator("resume")
    assert felt.asked() == {1: "stake"}


def test_bots_play_only_while_a_person_is_in_play():
    felt = Felt(1, game="permanent_bank", next_round_seconds=0)
    felt.operator("take_seat", player_id="p2", bot="basic")
    felt.play("1 start, 1 sit_out, 1 pass, 2 stake 10")
    while felt.asked():
        felt.time_out()
    assert (felt.table.round, felt.view().status) == (1, "waiting")
    assert felt.play("1 sit_in").asked() == {1: "stake", 2: "stake"}


def test_a_leaver_stands_on_every_hand_is_paid_and_goes():
    felt = casino_dealt("9 T 9 7 | T 9", next_round_seconds=0).play("1 split, 1 leave")
    assert felt.all(e.SeatLeft) == [e.SeatLeft(1, "p1", 20, 0)]
    assert (felt.table.round, felt.asked()) == (1, {})


def test_a_seat_that_leaves_before_staking_goes_when_the_round_ends():
    felt = casino(A_WIN, seats=2).play("1 leave")
    assert (felt.asked(), list(felt.table.seats)) == ({2: "stake"}, [1, 2])
    assert list(felt.play("2 stake 10, 2 stand").table.seats) == [2]


@pytest.mark.parametrize("seconds", [0, 3])
def test_a_close_does_not_wait_while_nothing_is_staked(seconds):
    felt = finished(next_round_seconds=seconds)
    assert felt.operator("close")[-1] == e.TableClosed("operator")
    assert (felt.view().next_round_at, felt.all(e.SeatSatOut)) == (None, [])


def test_a_close_waits_for_a_round_with_a_stake_in_it():
    felt = casino(A_WIN, seats=2, next_round_seconds=0).play("1 stake 10")
    felt.operator("close")
    assert felt.asked() == {2: "stake"}
    felt.play("2 pass, 1 stand")
    assert (felt.table.closed, felt.table.round, felt.results()) == (True, 1, [(1, "higher", 10)])


def test_an_idle_table_plays_out_one_round_and_closes():
    felt = casino(A_WIN, seats=2, next_round_seconds=0, decision_seconds=None).play("1 stake 10")
    assert felt.time_out()[-1] == e.TableClosed("idle")
    assert (felt.table.round, felt.results()) == (1, [(1, "higher", 10)])


def test_a_void_gives_back_insurance_and_naturals_and_shows_the_hole_card():
    felt = casino_dealt("T A A 9 K 7", seats=2).play("1 insure, 2 pass")
    felt.operator("void_round")
    view = felt.view()
    assert (felt.balances(), felt.table.house, view.pack) == ([0, 0], 0, None)
    assert (ranks_of(view.dealer), view.seats[0].insurance.net) == ("A 7", None)
    felt.time_out()
    assert felt.asked() == {1: "stake", 2: "stake"}


def test_a_round_may_be_voided_while_stakes_are_awaited():
    felt = casino(seats=2, next_round_seconds=0).play("1 stake 10")
    felt.operator("void_round")
    assert (felt.table.round, felt.asked()) == (2, {1: "stake", 2: "stake"})


def test_the_house_counts_toward_the_limit_of_chips():
    felt = casino(A_WIN)
    felt.table.house = -MAX_BALANCE
    all_stake(felt).play("1 stand")
    assert felt.events[-1] == e.TableClosed("chip_limit")
