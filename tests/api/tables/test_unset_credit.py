"""A buy-in with a reference is paid for outside, so the table's credit must have been chosen."""

import pytest

from service.store import keys
from service.store.events.streams import CREDIT_UNSET
from tests.support.rooms import Player, put_room
from tests.support.services import api_of, new_service


def buy_ins(table):
    seating = table.post("/seats", {"player_id": "ann", "buy_in": 10, "reference": "a"})
    return seating, table.order("buy_in", player_id="p1", amount=10, reference="b")


@pytest.mark.parametrize("game", ["rotating_bank", "permanent_bank"])
def test_it_is_refused_in_any_process_where_nobody_set_a_limit(api, redis, game):
    table = api.table(1, game)
    for answer in (*buy_ins(table), *buy_ins(table.via(api_of(new_service(redis.url))))):
        assert answer.problem == (422, "invalid_request")
        [error] = answer.json["errors"]
        assert (error["field"], "options.credit_limit" in error["detail"]) == ("reference", True)
    assert table.view()["seq"] == 2
    assert table.buy(10)["data"]["amount"] == 10


@pytest.mark.parametrize("limit", [0, 50, None])
def test_any_limit_that_was_set_will_do(api, limit):
    assert [it.status for it in buy_ins(api.table(1, credit_limit=limit))] == [201, 200]


def test_the_log_does_not_say_whether_it_was_set(api):
    unset, null = (it.events()[0] for it in (api.table(), api.table(credit_limit=None)))
    assert (unset["data"], unset["cause"]) == (null["data"], null["cause"])


def test_a_table_that_was_stored_without_the_fact_takes_references(api, redis):
    table = api.table(1)
    assert redis.client.hdel(keys.metadata(table.id), CREDIT_UNSET) == 1
    assert [it.status for it in buy_ins(table)] == [201, 200]


def test_wallets_and_rooms_keep_their_own_references(api):
    ann, _ = Player.new(api, "ann"), Player.new(api, "p1")
    assert [it.status for it in buy_ins(api.table(1, wallet=True))] == [201, 200]
    put_room(api, options={"wallet": False}).ok()
    [moved] = ann.sit().events(kind="chips_moved")
    assert moved["data"]["reference"].startswith("deb_")


def test_another_app_learns_nothing_of_the_table(api, service):
    table = api.table(1).via(api_of(service, "other"))
    assert [it.status for it in buy_ins(table)] == [404, 404]
