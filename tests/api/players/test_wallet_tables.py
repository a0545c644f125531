"""Tables with `wallet`, made by hand: every chip comes from a wallet, and goes back to one."""

import pytest

from service.audit.verify import verify
from service.players.wallet_state import Owner
from service.store import keys
from tests.support.casino import shoe
from tests.support.rooms import PAST_GRACE, Killed, Player, before, die_at, work


@pytest.fixture
def ann(api):
    return Player.new(api, "ann")


@pytest.fixture
def table(api, ann):
    packs = [shoe("T 9 T 8")]
    return api.table(game="permanent_bank", wallet=True, auto_cut=True, stacked_packs=packs)


def seat_ann(table, **more):
    return table.post("/seats", {"player_id": "ann", "buy_in": 100}, **more)


def test_the_option_is_logged_and_implies_no_credit(api, table):
    created = table.events()[0]["data"]
    assert (created["rules_version"], created["options"]["credit_limit"]) == (2, 0)
    body = {"game": "rotating_bank", "options": {"wallet": True, "credit_limit": 5}}
    assert api.post("/v1/tables", body).json["errors"][0]["field"] == "options.credit_limit"


def test_no_chip_comes_from_anywhere_else(table):
    assert table.post("/invite").problem == (409, "illegal_action")
    for wish, field in (({"bot": "basic", "buy_in": 50}, "bot"), ({"buy_in": 50}, "player_id")):
        assert table.post("/seats", wish).json["errors"][0]["field"] == field
    refused = table.post("/seats", {"player_id": "stranger", "buy_in": 50})
    assert refused.problem == (409, "insufficient_funds")
    assert table.view()["seats"] == []


def test_a_sitting_with_top_ups_is_credited_once_with_what_it_won(service, table, ann):
    table.seat(player_id="ann", buy_in=100)
    assert {"type": "buy_in", "min": 1, "max": 10**12, "step": 1} in table.view(1)["you"]["actions"]
    table.post("/actions", {"type": "buy_in", "amount": 20}, 1).ok()
    table.order("buy_in", player_id="ann", amount=30).ok()
    assert ann.wallet() == (850, 150)
    table.play("1 start, 1 stake 10, 1 stand, 1 leave")
    work(service)
    work(service)
    moved = [("buy_in", -100), ("buy_in", -20), ("buy_in", -30), ("cash_out", 160)]
    assert ann.entries()[1:] == moved
    assert ann.wallet() == (1010, 0)
    logged = [it["data"]["reference"] for it in table.events(kind="chips_moved")[:3]]
    assert logged == [it["reference"] for it in ann.get("/wallet/entries")["entries"][1:4]]
    table.order("close").ok()
    assert verify(table.get("/log").text.encode().splitlines(), []).verdict == "sound"


def test_two_sittings_at_one_table_are_each_credited(service, table, ann):
    for amount in (100, 200):
        table.seat(player_id="ann", buy_in=amount)
        table.play("1 leave")
    work(service)
    assert ann.entries()[-2:] == [("cash_out", 100), ("cash_out", 200)]


def test_chips_that_were_just_cashed_out_can_be_spent_at_once(table, ann):
    table.seat(player_id="ann", buy_in=1000)
    table.play("1 leave").seat(player_id="ann", buy_in=1000)
    assert ann.wallet() == (0, 1000)


def test_a_seat_buys_in_only_for_itself_and_only_at_a_wallet_table(api, table, ann):
    bob = Player.new(api, "bob")
    table.seat(player_id="ann", buy_in=100), table.seat(player_id="bob", buy_in=100)
    theft = {"type": "buy_in", "player_id": "bob", "amount": 5}
    assert table.post("/actions", theft, 1).problem == (403, "forbidden")
    too_much = table.post("/actions", {"type": "buy_in", "amount": 901}, 1)
    assert too_much.problem == (409, "insufficient_funds")
    plain = api.table(1)
    assert plain.post("/actions", {"type": "buy_in", "amount": 5}, 1).problem == (403, "forbidden")
    assert ann.wallet() == bob.wallet() == (900, 100)


def test_a_retry_debits_once_by_reference_or_by_key(api, table, ann):
    first = seat_ann(table, idempotency_key="k").ok()
    assert seat_ann(table, idempotency_key="k").ok() == first
    top_up = {"player_id": "ann", "amount": 10, "reference": "order-1"}
    table.order("buy_in", **top_up).ok()
    assert table.order("buy_in", **top_up).problem == (409, "duplicate_reference")
    assert table.order("buy_in", **top_up | {"amount": 11}).problem == (409, "reference_conflict")
    assert ann.wallet() == (890, 110)


def test_one_reference_for_two_players_debits_each_for_their_own(api, table, ann):
    bob = Player.new(api, "bob")
    for player, amount in ((ann, 100), (bob, 300)):
        table.seat(player_id=player.id, buy_in=amount, reference="same")
    table.play("1 leave")
    assert (ann.wallet(), bob.wallet()) == ((1000, 0), (700, 300))


def test_a_refusal_that_can_be_foreseen_leaves_no_entry(table, ann):
    table.order("close").ok()
    assert seat_ann(table).problem == (409, "table_closed")
    assert ann.entries() == [("adjustment", 1000)]


def test_a_refusal_after_the_debit_refunds_it_at_once(service, monkeypatch, table, ann):
    before(monkeypatch, service.writer, "execute", lambda: table.order("close").ok())
    assert seat_ann(table).problem == (409, "table_closed")
    assert ann.entries()[1:] == [("buy_in", -100), ("refund", 100)]


def test_a_retry_finishes_a_buy_in_that_died_between_its_steps(service, monkeypatch, table, ann):
    die_at(monkeypatch, service.writer, "execute")
    with pytest.raises(Killed):
        seat_ann(table, idempotency_key="k")
    assert (ann.wallet(), table.view()["seats"]) == ((900, 100), [])
    seat_ann(table, idempotency_key="k").ok()
    assert ann.entries()[1:] == [("buy_in", -100)]


def test_the_sweeper_refunds_one_that_nobody_retries(service, monkeypatch, wind, table, ann):
    die_at(monkeypatch, service.writer, "execute")
    with pytest.raises(Killed):
        seat_ann(table, idempotency_key="k")
    work(service)
    assert ann.wallet() == (900, 100)
    wind(PAST_GRACE)
    work(service)
    assert ann.entries()[1:] == [("buy_in", -100), ("refund", 100)]
    seat_ann(table, idempotency_key="k").ok()
    assert (ann.wallet(), table.view()["seats"][0]["balance"]) == ((900, 100), 100)


def test_a_slow_request_cannot_land_chips_that_were_refunded(
    service, monkeypatch, wind, table, ann
):
    before(monkeypatch, service.writer, "execute", lambda: (wind(PAST_GRACE), work(service)))
    seat_ann(table).ok()
    assert ann.entries()[1:] == [("buy_in", -100), ("refund", 100), ("buy_in", -100)]
    [landed] = table.events(kind="chips_moved")
    assert landed["data"]["reference"] == ann.get("/wallet/entries")["entries"][-1]["reference"]


def test_the_sweeper_refunds_nothing_that_lands_as_it_looks(service, monkeypatch, wind, table, ann):
    die_at(monkeypatch, service.writer, "execute")
    with pytest.raises(Killed):
        seat_ann(table, idempotency_key="k")
    wind(PAST_GRACE)
    retry = lambda: seat_ann(table, idempotency_key="k").ok()  # noqa: E731
    before(monkeypatch, service.wallets._references, "close", retry)
    work(service)
    assert (ann.entries()[1:], len(table.view()["seats"])) == ([("buy_in", -100)], 1)


def test_a_top_up_just_before_the_end_is_not_credited_twice(service, monkeypatch, table, ann):
    table.seat(player_id="ann", buy_in=100)

    def top_up_and_leave():
        table.order("buy_in", player_id="ann", amount=50).ok()
        table.play("1 leave")

    before(monkeypatch, service.wallets._references, "states", top_up_and_leave)
    service.wallets.settle(Owner("test", "ann"))
    work(service)
    assert ann.entries()[1:] == [("buy_in", -100), ("buy_in", -50), ("cash_out", 150)]


def test_a_sweeper_that_dies_after_crediting_credits_once(service, monkeypatch, table, ann):
    table.seat(player_id="ann", buy_in=100)
    table.play("1 leave")
    monkeypatch.setattr(service.follow_ups, "remove", lambda *_: None)
    work(service)
    work(service)
    assert ann.entries()[1:] == [("buy_in", -100), ("cash_out", 100)]


def test_a_sitting_is_credited_even_if_its_departure_is_lost(service, wind, table, ann):
    table.seat(player_id="ann", buy_in=100)
    wind(PAST_GRACE)
    work(service)
    table.play("1 leave")
    for partition, queued in service.follow_ups.due(wind(0), range(16)):
        service.follow_ups.remove(partition, queued)
    wind(301)
    work(service)
    assert ann.entries()[-1] == ("cash_out", 100)
    assert service.follow_ups.count_until(2**52) == 0


def test_a_debit_that_was_cashed_out_never_lands_again(service, table, ann):
    table.seat(player_id="ann", buy_in=100, reference="r")
    table.play("1 leave")
    assert ann.wallet() == (1000, 0)
    debit_id = ann.get("/wallet/entries")["entries"][1]["reference"]
    # As if the table's master had lost it.
    service.client.hdel(keys.metadata(table.id), f"reference:{debit_id}")
    table.seat(player_id="ann", buy_in=100, reference="r")
    assert ann.wallet() == (900, 100)


def test_open_buy_ins_have_a_limit(monkeypatch, table, ann):
    monkeypatch.setattr("service.players.wallets.MOST_OPEN_DEBITS", 1)
    table.seat(player_id="ann", buy_in=100)
    assert table.order("buy_in", player_id="ann", amount=1).problem == (409, "limit_reached")


def test_a_refunded_debits_id_is_no_reference_for_a_seat_with_no_buy_in(
    service, monkeypatch, wind, table, ann
):
    die_at(monkeypatch, service.writer, "execute")
    with pytest.raises(Killed):
        seat_ann(table)
    wind(PAST_GRACE)
    work(service)
    refund = ann.get("/wallet/entries")["entries"][-1]
    wish = {"player_id": "ann", "buy_in": 0, "reference": refund["reference"]}
    refused = table.post("/seats", wish)
    assert (refund["reason"], refused.json["errors"][0]["field"]) == ("refund", "reference")
