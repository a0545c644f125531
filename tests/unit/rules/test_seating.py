"""Coming and going, pausing, voiding and closing."""

import pytest

from service.rules import events as e
from service.rules.refusals import Refusal
from service.rules.terms import MAX_SITTINGS
from tests.support.felt import Felt, dealt, played, staked


def test_joining_and_sitting_out_never_change_who_is_in_a_round():
    felt = dealt("T 9", "T 8", "T 7").play("3 sit_out")
    felt.operator("take_seat", player_id="late")
    assert felt.asked() == {2: "stake", 3: "stake"}
    felt.play("2 stake 10, 3 stake 10, 1 pass, 2 stand, 3 stand, 1 stand, 1 deal")
    assert felt.table.round_seats == (1, 2, 4)


def test_a_leaver_has_defaults_played_is_paid_and_goes_when_the_round_ends():
    felt = dealt("T 8", "T 9", chips=(50, 50)).play("2 leave")
    assert felt.all(e.StakePlaced) == [e.StakePlaced(2, True, amount=10)]
    assert felt.play("1 pass").view().seats[1].status == "leaving"
    assert felt.play("1 stand").all(e.SeatLeft) == [e.SeatLeft(2, "p2", cashed_out=60, owes=0)]


def test_a_leaving_banker_draws_to_17():
    felt = staked("T 2 4 A", "T 8").play("1 leave, 2 stand")
    assert (len(felt.all(e.HandHit)), felt.results()) == (2, [(2, "higher", 10)])


def test_a_seat_outside_the_round_goes_at_once():
    felt = dealt("T 9", "T 8")
    felt.operator("take_seat", player_id="late")
    assert list(felt.play("3 leave").table.seats) == [1, 2]


@pytest.mark.parametrize(("seconds", "asked"), [(30, {2: "stake"}), (None, {1: "double"})])
def test_a_removed_seat_keeps_its_decisions_unless_there_is_no_time_limit(seconds, asked):
    felt = dealt("T 9", "T 8", decision_seconds=seconds)
    felt.operator("remove_player", player_id="p2")
    assert felt.asked() == asked


def test_a_debt_comes_back_with_its_player():
    felt = played("T 9", "T 8").play("2 leave")
    assert felt.all(e.SeatLeft) == [e.SeatLeft(2, "p2", cashed_out=0, owes=10)]
    felt.operator("take_seat", player_id="other")
    felt.operator("take_seat", player_id="p2", buy_in=4)
    assert felt.balances() == [10, 0, -6]


def test_the_next_occupant_is_not_shown_with_the_last_ones_hand():
    felt = played("T 9", "T 8").play("2 leave")
    felt.operator("take_seat", player_id="other")
    assert [len(seat.hands) for seat in felt.view().seats] == [1, 0]


def test_a_pause_lets_the_round_finish_and_opens_no_other():
    felt = staked("T 9", "T 8")
    felt.operator("pause")
    assert (felt.play("2 stand, 1 stand").asked(), felt.table.status) == ({}, "paused")
    felt.operator("resume")
    assert felt.asked() == {1: "deal"}
    felt.operator("pause")
    assert felt.asked() == {}


def test_close_waits_for_the_round_then_cashes_out_and_reveals():
    felt = staked("T 9", "T 8", chips=(5, 5))
    felt.operator("close")
    assert felt.table.status == "closing"
    with pytest.raises(Refusal, match="closing"):
        felt.operator("take_seat", player_id="late")
    felt.play("2 stand, 1 stand")
    assert felt.all(e.SeatLeft) == [e.SeatLeft(1, "p1", 15, 0), e.SeatLeft(2, "p2", 0, 5)]
    assert (len(felt.all(e.ShuffleRevealed)), felt.events[-1]) == (2, e.TableClosed("operator"))
    with pytest.raises(Refusal, match="closed"):
        felt.operator("resume")


def test_a_void_reverses_payments_shows_the_cards_and_retires_the_pack():
    felt = staked("T 9", "A K", "T 6 Q", "T 8").play("3 hit")
    assert felt.balances() == [-10, 20, -10, 0]
    felt.operator("void_round")
    assert (felt.balances(), felt.asked(), felt.table.pack) == ([0] * 4, {1: "deal"}, None)
    hands = [seat.hands[0] for seat in felt.view().seats]
    assert [(hand.total, hand.net) for hand in hands] == [(t, None) for t in (19, 21, 26, 18)]


def test_a_table_closes_when_an_account_passes_the_limit():
    felt = Felt(1)
    for _ in range(1000):
        felt.operator("buy_in", player_id="p1", amount=10**12)
    assert felt.table.status == "waiting"
    felt.operator("buy_in", player_id="p1", amount=1)
    assert felt.events[-2:] == [e.SeatLeft(1, "p1", 10**15 + 1, 0), e.TableClosed("chip_limit")]


def test_a_table_seats_only_so_many_times():
    felt = Felt()
    felt.table.sittings = MAX_SITTINGS - 1
    felt.operator("take_seat", player_id="last")
    with pytest.raises(Refusal, match="10,000 times"):
        felt.operator("take_seat", player_id="too-late")


def test_bots_open_no_round_without_a_person():
    felt = played("T 9", "T 8")
    for name in ("b1", "b2"):
        felt.operator("take_seat", player_id=name, bot="basic")
    assert felt.play("1 leave, 2 sit_out").asked() == {}
    assert felt.play("2 sit_in").asked() == {3: "deal"}
