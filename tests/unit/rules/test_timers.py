"""Deadlines, defaults, absence and idleness."""

import pytest

from service.rules import events as e
from service.rules import timers
from service.rules.refusals import Refusal
from tests.support.felt import OPENING, Felt, cause_of, dealt, played, staked


def test_the_clock_is_never_early():
    felt = dealt("T 9", "T 8")
    felt.now = OPENING + 29_999
    assert timers.overdue(felt.table, felt.now) is None
    with pytest.raises(Refusal):
        felt.run(cause_of("clock", None, "time_out", prompt_ids=[felt.table.prompts[2].id]))
    assert felt.time_out()[0] == e.StakePlaced(2, True, amount=10)
    assert felt.now == OPENING + 30_000


def test_a_whole_round_of_defaults():
    felt = Felt(2, stacked_packs=[["JS"], ["3S", "TC", "2C", "6C", "3C", "AC"]]).play("1 start")
    while felt.asked():
        felt.time_out()
    assert felt.all(e.Decision) == [
        e.PackCut(2, True, shuffle=1, position=26, entropy=""),
        e.RoundOpened(1, True, round=1, seats=(1, 2)),
        e.PackCut(2, True, shuffle=2, position=26, entropy=""),
        e.StakePlaced(2, True, amount=10),
        e.SeatPassed(1, True, kind="double"),
        e.HandStood(2, True, hand=0),
        e.HandHit(1, True, hand=0),
        e.HandStood(1, True, hand=0),
    ]
    assert felt.all(e.SeatSatOut) == [e.SeatSatOut(1, "absent"), e.SeatSatOut(2, "absent")]


def test_one_answer_in_a_round_keeps_a_seat_in_play():
    felt = dealt("T 9", "T 8", "T 7").play("2 stake 10")
    while felt.table.in_round:
        felt.time_out()
    assert [seat.status for seat in felt.view().seats] == ["in_play", "in_play", "sitting_out"]


def test_the_defaults_of_a_sale_are_to_pass_and_to_keep():
    felt = played("T 9", "A K", "T 8").play("2 sell_bank, 3 bid 5")
    assert felt.time_out()[0] == e.SeatPassed(1, True, kind="bid")
    assert felt.time_out()[0] == e.BankKept(2, True)


def test_a_deadline_long_past_is_extended_once():
    felt = staked("T 9", "T 8")
    [extended] = felt.time_out(late=60_000)
    assert (extended.seat, timers.next_deadline(felt.table)) == (2, felt.now + 30_000)
    assert felt.time_out(late=60_000)[0] == e.HandStood(2, True, hand=0)


def test_an_idle_table_plays_its_defaults_and_closes():
    felt = dealt("T 8", "T 9", decision_seconds=None, idle_close_seconds=60)
    felt.time_out()
    assert (felt.now, felt.results()) == (OPENING + 60_000, [(2, "higher", 10)])
    assert (felt.events[-1], timers.next_deadline(felt.table)) == (e.TableClosed("idle"), None)


def test_only_requests_put_off_the_idle_close():
    felt = dealt("T 8", "T 9", idle_close_seconds=45)
    felt.time_out()
    assert timers.next_deadline(felt.table) == OPENING + 45_000
    felt.play("1 pass")
    assert felt.table.idle_deadline == OPENING + 75_000


def test_an_outage_puts_off_the_idle_close_once():
    felt = Felt(2, idle_close_seconds=60)
    assert [type(event) for event in felt.time_out(late=600_000)] == [e.IdleExtended]
    assert felt.time_out(late=600_000)[-1] == e.TableClosed("idle")
