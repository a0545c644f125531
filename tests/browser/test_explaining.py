"""The page says why, wherever a player could be puzzled."""

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import PHONE, seat_link
from tests.support.casino import shoe
from tests.support.felt import stack
from tests.support.processes import procfile_process

# With no natural the bank stays put, and so its pack runs out in the third round of ten seats.
NO_ACES_FIRST = [rank + suit for rank in "23456789TJQK" for suit in "CDHS"]


@pytest.fixture(scope="module", autouse=True)
def _clock_and_bots(durable_redis):
    with procfile_process("timekeeper", durable_redis.url):
        yield


def test_a_poor_bank_explains_its_low_limit_its_idle_double_and_its_short_payment(api, visit):
    packs = [["JS"], stack("T 9", "A K")]
    table = api.table(auto_cut=True, credit_limit=0, stacked_packs=packs)
    table.seat(player_id="p1", name="Poor", buy_in=15)
    table.seat(player_id="p2", name="Rich", buy_in=500)
    visitor = visit(seat_link(table.play("1 start, 1 deal"), 2), **PHONE)
    visitor.reads("#controls", "A natural pays double", "15 is the most")
    visitor.stake(15)
    visitor.reads("#controls", "Waiting for Poor")
    table.play("1 double")
    visitor.reads(
        ".remark",
        "Poor doubles every stake, but none changes",
        "Rich +15: a natural, which pays double. The bank owed 30, but could cover only 15.",
    )


def test_bonuses_debts_and_a_voided_round_are_explained(api, visit):
    table = api.dealt("T 9", "2 3 2 4 5 A", "T 6 K", "T 8", starting_chips=5)
    visitor = visit(seat_link(table.play("2 stake 10, 3 stake 10, 4 stake 10, 1 pass"), 3))
    table.play("2 hit, 2 hit, 2 hit, 2 hit, 2 stand")
    visitor.reads("#story", "Player 2 +40: bonus for five cards or more, 4 times the stake")
    visitor.reads("#controls", "Five cards or three sevens earn a bonus")
    visitor.press("Hit")
    visitor.reads(".remark", "You are out of chips. This table lets you play on in debt")
    expect(visitor.seat(3)).to_contain_text("owes 5")
    table.order("void_round").ok()
    visitor.reads(".remark", "voids round 1: nobody wins or loses, and any chips that were paid")
    expect(visitor.page.locator(".result")).to_have_count(0)
    visitor.press("Rules")
    visitor.reads("#rules", "pays double", "Three sevens win double")


def test_a_time_out_and_the_sitting_out_after_it_are_explained_even_after_a_reload(api, visit):
    options = {"decision_seconds": 1, "auto_cut": True, "next_round_seconds": 60}
    table = api.table(1, "permanent_bank", **options)
    visitor = visit(seat_link(table, 1))
    visitor.press("Start the game")
    for _ in range(2):
        visitor.reads(".remark", "You ran out of time, so the table passed for you.")
        visitor.reads("#controls", "You are sitting out", "ran out of time for a whole round")
        visitor.reads("#story", "Out of time: Player 1 passes.")
        visitor.page.reload()
    visitor.press("Sit back in")
    expect(visitor.button("Sit out")).to_be_visible()


def test_a_stake_keeps_to_its_step_and_is_remembered_and_stays_live_when_sitting_out(api, visit):
    options = {"auto_cut": True, "next_round_seconds": 0}
    table = api.table(2, "permanent_bank", stacked_packs=[shoe("T T T 9 8 7")], **options)
    visitor = visit(seat_link(table.play("1 start"), 2))
    visitor.reads("#controls", "Stakes go in steps of 2", "A natural pays 3 to 2")
    visitor.stake(25)
    expect(visitor.notice).to_have_text("Stakes go in steps of 2, so that every payout is whole.")
    visitor.page.get_by_role("spinbutton").fill("24")
    visitor.press("Add 2 chips")
    visitor.press("Stake")
    visitor.press("Sit out")
    visitor.reads("#controls", "Waiting for Player 1", "You are still in this round")
    expect(visitor.notice).to_be_empty()
    expect(visitor.seat(2)).not_to_contain_text("sitting out")
    visitor.press("Sit in")
    expect(visitor.button("Sit out")).to_be_visible()
    table.play("1 stake 10, 1 stand, 2 stand")
    visitor.page.reload()
    expect(visitor.page.get_by_role("spinbutton")).to_have_value("26")


def test_a_cut_in_mid_hand_says_that_the_hands_stay(api, visit):
    table = api.table(10, max_seats=10, stacked_packs=[["JS"], NO_ACES_FIRST]).play("1 start")
    moves = {"stake": "stake 10", "double": "pass", "hand": "stand"}
    while (view := table.view())["round"] < 3 or view["waiting_on"][0]["kind"] != "cut":
        turn = view["waiting_on"][0]
        table.play(f"{turn['seat']} {moves.get(turn['kind'], turn['kind'])}")
    visitor = visit(seat_link(table, 10))
    visitor.reads("#controls", "The pack ran out: cut the new one", "Every hand stays as it is")


def test_the_jack_that_wins_the_bank_stays_in_view_though_the_banker_has_dealt(api, visit):
    table = api.table(2, auto_cut=True, stacked_packs=[["JS"]])
    visitor = visit(seat_link(table, 2))
    expect(visitor.button("Start the game")).to_be_visible()
    visitor.pause_clock()
    table.play("1 start, 1 deal")
    visitor.reads("#controls", "Place your stake", "You hold the")
    visitor.page.clock.run_for(2500)
    visitor.sees(1, "Jack of spades")
    visitor.reads("#felt", "Player 1 has the jack of spades, and takes the bank")
    visitor.page.clock.run_for(1000)
    visitor.sees(1, "A face-down card")
