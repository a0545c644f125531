"""Removing a guest who sent `leave` first."""

import pytest

from service.audit.verify import verify
from service.store.events.streams import Streams
from tests.support.rooms import before
from tests.support.services import api_of, new_service, project


@pytest.fixture
def table(api):
    """Seat 2 has announced that it is leaving, and goes when the round ends."""
    return api.dealt("T 9", "T 8").play("2 leave")


def finish_round(table):
    table.play("1 pass, 1 stand")


def remove(table, player_id="p2", **more):
    return table.post("/actions", {"type": "remove_player", "player_id": player_id}, **more)


def comes_back(table, who=2):
    table.post("/invite").ok()
    return table.post("/seats", {}, who)


def test_one_who_is_still_leaving_is_removed_and_nothing_is_logged(table):
    log = table.get("/log").text
    assert (remove(table).ok()["events"], table.get("/log").text) == ([], log)
    finish_round(table)
    assert [comes_back(table).problem for _ in range(2)] == [(403, "forbidden")] * 2
    table.order("close").ok()
    assert verify(table.get("/log").text.encode().splitlines(), []).verdict == "sound"


@pytest.mark.parametrize("since", ["nothing", "forgotten", "name erased"])
def test_one_who_has_gone_is_removed_in_any_process(api, redis, since):
    table = api.table(2).play("2 leave")
    if since == "forgotten":
        project(redis.client)
    if since == "name erased":
        Streams(redis.client).set_name(table.id, "p2", None)
    assert remove(table.via(api_of(new_service(redis.url)))).ok()["events"] == []
    assert comes_back(table).problem == (403, "forbidden")
    assert remove(table, "nobody").problem == (404, "player_not_seated")


def test_others_come_back_and_so_does_one_whom_the_operator_seats_again(table):
    finish_round(table)
    removed = table.tokens[2]
    remove(table).ok()
    table.seat(player_id="p2")
    table.play("2 leave, 1 leave")
    assert [comes_back(table, who).status for who in (removed, 2, 1)] == [403, 201, 201]


def test_only_the_tables_operator_removes_and_only_while_it_is_open(service, table):
    finish_round(table)
    assert remove(table, who=1).problem == (403, "forbidden")
    assert remove(table, who=api_of(service, role="auditor").key).problem == (403, "forbidden")
    assert remove(table.via(api_of(service, "other"))).problem == (404, "not_found")
    assert comes_back(table).status == 201
    table.order("close").ok()
    assert remove(table).problem == (409, "table_closed")


def test_a_repeat_does_not_remove_one_who_has_been_seated_since(table):
    finish_round(table)
    remove(table, idempotency_key="k").ok()
    table.seat(player_id="p2")
    again = remove(table, idempotency_key="k").ok()
    assert (again["events"], len(again["table"]["seats"])) == ([], 2)
    assert remove(table, "p1", idempotency_key="k").problem == (422, "idempotency_key_reused")


def test_one_who_sits_down_during_the_removal_is_unseated(redis, monkeypatch, table):
    finish_round(table)
    other, tokens = table.via(api_of(new_service(redis.url))), []
    before(monkeypatch, Streams, "annotate", lambda: tokens.append(comes_back(other).ok()["token"]))
    assert "seat_left" in [event["type"] for event in remove(table).ok()["events"]]
    assert comes_back(table, *tokens).status == 403


def test_a_seating_that_the_removal_overtakes_is_refused(redis, monkeypatch, table):
    finish_round(table)
    table.post("/invite").ok()
    other = table.via(api_of(new_service(redis.url)))
    before(monkeypatch, Streams, "append", lambda: remove(other).ok())
    assert table.post("/seats", {}, 2).problem == (403, "forbidden")
