"""`unseat_after_seconds`: a seat that stays out of play is cashed out."""

import pytest

from service.rules import events as e
from service.rules import timers
from service.rules.refusals import Refusal
from tests.support.casino import casino
from tests.support.felt import OPENING, Felt, cause_of, dealt

OPTIONS = {"unseat_after_seconds": 60, "decision_seconds": None}


def due_in(felt):
    return (timers.next_deadline(felt.table) - felt.now) / 1000


@pytest.mark.parametrize("game", ["rotating_bank", "permanent_bank"])
def test_a_seat_that_sits_out_is_cashed_out_on_time_and_not_before(game):
    felt = Felt(2, game=game, starting_chips=70, **OPTIONS).play("2 sit_out")
    felt.now += 59_999
    with pytest.raises(Refusal):
        felt.run(cause_of("clock", None, "unseat", seats=[2]))
    assert felt.time_out() == [
        e.LeaveAnnounced(2, "out_of_play"),
        e.ChipsMoved("player:p2", "cashier", 70, "cash_out", None),
        e.SeatLeft(2, "p2", 70, 0),
    ]
    assert felt.now == OPENING + 60_000


def test_coming_back_into_play_starts_the_time_again():
    felt = Felt(2, **OPTIONS).play("2 sit_out")
    felt.now += 50_000
    assert due_in(felt.play("2 sit_in")) == 86_400
    assert due_in(felt.play("2 sit_out")) == 60


def test_a_seat_that_cannot_stake_stays_out_until_it_has_enough():
    felt = Felt(1, credit_limit=0, **OPTIONS)
    felt.now += 20_000
    felt.play("1 sit_out, 1 sit_in").operator("buy_in", player_id="p1", amount=9)
    assert due_in(felt) == 40
    felt.operator("buy_in", player_id="p1", amount=1)
    assert due_in(felt) == 86_400


def test_the_time_runs_only_from_the_end_of_a_round_that_the_seat_is_in():
    felt = dealt("T 8", "T 9", **OPTIONS).play("2 stake 10, 2 sit_out")
    felt.now += 100_000
    assert timers.overdue(felt.table, felt.now) is None
    assert due_in(felt.play("1 pass, 2 stand, 1 stand")) == 60


def test_a_debt_stays_and_others_play_on():
    felt = casino("T T T 7 T 9", 2, credit_limit=10, next_round_seconds=0, **OPTIONS)
    felt.play("1 stake 10, 2 stake 10, 1 stand, 2 stand")
    assert felt.time_out()[-1] == e.SeatLeft(1, "p1", 0, 10)
    assert felt.asked() == {2: "stake"}


def test_a_table_without_the_option_takes_no_such_cause():
    felt = Felt(2).play("2 sit_out")
    felt.now += 3_600_000
    with pytest.raises(Refusal):
        felt.run(cause_of("clock", None, "unseat", seats=[2]))
