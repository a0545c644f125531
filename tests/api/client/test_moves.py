"""How the Python client answers prompts, at a service in this process."""

import pytest

from tests.api.client.playing import (
    FAIR,
    asked,
    at_round,
    cut_off,
    kinds_of_mark,
    play_until,
    problem,
    prompt_in,
    started,
)
from tests.support.casino import shoe
from tests.support.felt import stack
from tests.support.signing import FORGER
from vingtun_client import MemoryStore, VingtunError
from workers.timekeeper import Timekeeper


def refusal(call, *arguments, **fields):
    with pytest.raises(VingtunError) as caught:
        call(*arguments, **fields)
    return caught.value


def test_a_round_is_pledged_signed_and_protected_with_nothing_asked(api, wire):
    table = started(api, 2, **FAIR)
    seats = [wire.seat(table, number) for number in (1, 2)]
    play_until(at_round(3), *seats, likes=("stake", "stand", "pass"))
    report = seats[0].verify()
    assert (report["verdict"], report["signature"]) == ("incomplete", "pinned")
    assert (report["rounds_protected"], report["marks"]["count"]) == (2, 0)
    assert report["player_keys"]["first"] == [seats[0].public_key]
    assert len({it["entropy"] for it in wire.sent("cut")}) == len(wire.sent("cut")) == 4
    assert len(wire.sent("set_key")) == 2


def test_a_void_among_the_shares_and_a_share_withheld_are_only_marks(api, wire):
    table = started(api, 2, **FAIR)
    seat, other = wire.seat(table), wire.seat(table, 2)
    for trouble in (lambda: table.order("void_round"), lambda: table.act(2, "leave")):
        other.refresh()
        other.act("stake", amount=10)
        seat.refresh()
        seat.act("stake", amount=10)
        trouble().ok()
    play_until(at_round(3), seat)
    seat.leave()
    assert seat.view["you"] is None
    assert kinds_of_mark(seat.verify()) == {"voided", "share_withheld"}


@pytest.mark.parametrize(
    ("kind", "fields", "code"),
    [
        ("hit", {}, "illegal_action"),
        ("set_key", {"key": FORGER.key}, "illegal_action"),
        ("stake", {}, "invalid_request"),
        *[("stake", {"amount": it}, "invalid_request") for it in (8, 102, 11, "10", 10.5, True)],
        ("stake", {"amount": 10, "pledge": "0" * 64}, "invalid_request"),
        ("pass", {"amount": 10}, "invalid_request"),
    ],
)
def test_a_bad_move_is_refused_at_once_and_binds_nothing(api, wire, kind, fields, code):
    seat = wire.seat(started(api, **FAIR))
    wire.calls.clear()
    assert (refusal(seat.act, kind, **fields).code, wire.calls) == (code, [])
    assert seat.act("stake", amount=20.0)[0]["data"]["amount"] == 20


def test_a_move_that_is_not_on_offer_is_an_error(api, wire):
    seat = wire.seat(api.table(1, "permanent_bank"))
    assert refusal(seat.act, "stand").code == "not_your_turn"
    assert refusal(seat.act, "sit_in").code == "illegal_action"


def test_an_overtaken_move_is_dropped_and_never_answers_the_next_prompt(api, wire, service, wind):
    table = started(api, **FAIR)
    seat, stale = wire.seat(table), wire.seat(table)
    wind(600)
    Timekeeper(service).step()
    table.play("1 sit_in, 1 start")
    assert seat.act("stake", amount=10) == []
    assert seat.act("stake", amount=10, prompt_id=prompt_in(stale.view)["id"]) == []
    assert table.events(kind="stake_placed") == []
    assert seat.act("stake", amount=10)


def test_of_two_processes_on_one_store_only_the_first_answer_is_ever_sent(api, wire):
    table, store = started(api, 2, **FAIR), MemoryStore()
    first, second = wire.seat(table, 1, store, patience=0), wire.seat(table, 1, store)
    wire.mishaps['"stake"'] = cut_off
    assert refusal(first.act, "stake", amount=10).code == "unreachable"
    assert second.act("stake", amount=20) == []
    assert [it["data"]["amount"] for it in table.events(kind="stake_placed")] == [10]
    assert wire.sent("stake")[0] == wire.sent("stake")[1]


def test_a_refused_answer_is_only_repeated_even_after_a_restart(api, wire):
    table = started(api, signed_moves=True, auto_cut=True, stacked_packs=[shoe("6 5 5 T T T")])
    seat = wire.seat(table, store=(store := MemoryStore()))
    seat.act("stake", amount=10)
    wire.mishaps["double_down"] = problem(409, "stale_prompt")
    assert seat.act("double_down") == []
    assert prompt_in(seat.view) is None
    assert refusal(seat.act, "hit").code == "already_answered"
    restarted = wire.seat(table, store=store)
    assert restarted.view["seats"][0]["hands"][0]["net"] == 20
    assert (wire.sent("hit"), wire.sent("double_down")[0]) == ([], wire.sent("double_down")[1])


def test_a_share_is_opened_after_a_restart_but_not_by_another_device(api, wire):
    table, store = started(api, 2, **FAIR), MemoryStore()
    wire.seat(table, store=store).act("stake", amount=10)
    table.act(2, "pass").ok()
    assert (prompt_in(wire.seat(table).view), wire.sent("cut")) == (None, [])
    wire.seat(table, store=store)
    assert len(table.events(kind="share_given")) == 1


def test_a_second_device_sets_its_key_only_when_its_player_acts_there(api, wire):
    table = started(api, **FAIR)
    laptop, phone = wire.seat(table), wire.seat(table)
    for number, device in enumerate((laptop, phone, laptop), 2):
        play_until(at_round(number), device)
        phone.refresh()
    keys = [it["data"]["key"] for it in table.events(kind="key_set")]
    assert keys == [laptop.public_key, phone.public_key, laptop.public_key]
    report = phone.verify()
    assert (report["verdict"], report["rounds_protected"]) == ("incomplete", 1)
    assert (kinds_of_mark(report), "not from this device" in report["summary"]) == (
        {"other_key"},
        True,
    )


def test_a_seat_of_the_private_game_has_its_key_before_its_first_card(api, wire):
    table = api.table(2, signed_moves=True)
    seats = [wire.seat(table, number) for number in (1, 2)]
    wire.seat(table)
    table.order("start").ok()
    play_until(at_round(2), *seats)
    assert len(wire.sent("set_key")) == 2
    assert all("key_changed" not in kinds_of_mark(it.verify()) for it in seats)


def test_a_key_that_changed_unseen_is_set_again_and_the_same_answer_sent(api, wire):
    table = started(api, **FAIR)
    play_until(at_round(2), seat := wire.seat(table))
    table.post("/actions", {"type": "set_key", "key": FORGER.key}, 1).ok()
    assert seat.act("stake", amount=10)
    assert wire.sent("stake")[-1] == wire.sent("stake")[-2]


def test_nothing_is_signed_until_the_log_has_the_key(api, wire):
    seat = wire.seat(started(api, **FAIR))

    def drop(forward):
        wire.mishaps["set_key"] = drop
        return problem(409, "illegal_action")(forward)

    wire.mishaps["set_key"] = drop
    assert (seat.act("stake", amount=10), wire.sent("stake")) == ([], [])


def test_a_seller_may_choose_again_only_when_the_bid_is_withdrawn(api, wire):
    packs = [["JS"], stack("T 8", "A K", "5 4")]
    table = api.table(3, signed_moves=True, auto_cut=True, stacked_packs=packs)
    table.play("1 start, 1 deal, 2 stake 10, 3 stake 10, 1 pass, 3 stand, 1 stand")
    seller = wire.seat(table, 2)
    seller.act("sell_bank")
    table.play("3 bid 9, 1 bid 5")
    assert asked("accept_bid")(seller.refresh())
    assert refusal(seller.act, "accept_bid", seat=2).code == "invalid_request"
    wire.mishaps["accept_bid"] = lambda forward: table.act(3, "sit_out") and forward()
    assert seller.act("accept_bid", seat=3) == []
    assert asked("accept_bid")(seller.view)
    assert seller.act("accept_bid", seat=1)[0]["data"]["amount"] == 5


def test_a_plain_cut_gets_fresh_entropy(api, wire):
    table = started(api, 2, "rotating_bank", signed_moves=True, shuffle_every_round=True)
    seats = [wire.seat(table, number) for number in (2, 1)]
    seats[0].act("cut", position=7)
    play_until(at_round(3), *seats)
    cuts = [it["data"] for it in table.events(kind="pack_cut")]
    assert cuts[0]["position"] == 7
    assert len({it["entropy"] for it in cuts} - {""}) == len(cuts) >= 3


def test_a_top_up_is_checked_though_the_log_adds_its_player_and_debit(api, wire):
    api.post("/v1/players/p1/wallet/adjustments", {"amount": 200, "reference": "gift"}).ok()
    seat = wire.seat(api.table(1, "permanent_bank", wallet=True, starting_chips=100))
    assert seat.act("buy_in", amount=30)
    assert seat.view["seats"][0]["balance"] == 130
    assert refusal(seat.act, "buy_in", amount=500).code == "insufficient_funds"


def test_the_countdown_is_by_the_services_clock(api, wire, wind):
    wind(86_400)
    table = started(api, decision_seconds=600)
    wind(100)
    assert 470 < wire.seat(table).seconds_left() <= 500
    assert wire.seat(started(api)).seconds_left() is None
