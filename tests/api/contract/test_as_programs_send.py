"""Nulls, numbers and Accept headers, as programs and their libraries send them."""

import pytest
from marshmallow import Schema

from service.api.routes import ENDPOINTS
from tests.support.rooms import Player, put_room
from tests.support.spec import SPEC, check_schema

ORDINARY = [
    "",
    "*/*",
    "application/json",
    "application/json, text/plain, */*",
    "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,*/*;q=0.8",
    "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2",
    "application/json, application/problem+json",
    "application/*+json",
    "text/json",
    "application/json;q=high",
    "json",
]


def nulls(component):
    schema = SPEC["components"]["schemas"][component]
    return dict.fromkeys(schema["properties"].keys() - set(schema.get("required", ())))


def test_the_spec_lets_a_plain_optional_field_of_any_body_be_null():
    bodies = [type(it.body).__name__ for it in ENDPOINTS if isinstance(it.body, Schema)]
    for name in bodies:
        [example] = SPEC["components"]["schemas"][name].get("examples", [{}])
        fields = SPEC["components"]["schemas"][name]["properties"]
        plain = [it for it in nulls(name) if not {"$ref", "enum"} & fields[it].keys()]
        check_schema(example | dict.fromkeys(plain), name)
    assert len(bodies) > 5


def test_null_is_as_if_left_out(api):
    game = {"game": "permanent_bank"}
    plain = api.call("PUT", "/v1/rooms/main", body=game).ok()
    options = nulls("PermanentBankOptions")
    del options["decision_seconds"], options["unseat_after_seconds"], options["max_rounds"]
    for more in ({}, {"buy_in": nulls("NewBuyInRange"), "options": options}):
        assert api.call("PUT", "/v1/rooms/main", body=game | nulls("NewRoom") | more).ok() == plain
    ann = Player.new(api, "ann")
    first = ann.join(idempotency_key="k", **nulls("NewRoomSeat"))
    assert (first.status, ann.join(**nulls("NewRoomSeat")).status) == (201, 200)
    api.post("/v1/audits", nulls("NewAudit")).ok()
    api.post("/v1/audits", nulls("NewAudit") | {"table_id": first.json["table_id"]}).ok()
    table = api.table(1)
    table.seat(**nulls("NewSeat"))
    table.play("1 start").act(2, "cut", **nulls("CutAction")).ok()


def test_a_seat_tops_up_with_a_null_player_id(api):
    put_room(api).ok()
    body = {"type": "buy_in", "amount": 5} | nulls("BuyInAction")
    table = Player.new(api, "ann").sit()
    assert table.post("/actions", body, "me").ok()["table"]["seats"][0]["balance"] == 105


def test_null_keeps_a_meaning_of_its_own_and_is_no_value_for_what_is_required(api):
    options = api.table(decision_seconds=None, min_stake=None).view()["options"]
    assert (options["decision_seconds"], options["min_stake"]) == (None, 10)
    for body in ({"game": None}, {"game": "rotating_bank", "colour": None}):
        assert api.post("/v1/tables", body).status == 422


def test_an_id_sent_as_a_number_is_told_to_go_in_quotes(api):
    put_room(api).ok()
    table = api.table(1)
    for refused in (
        api.post("/v1/rooms/main/seats", {"player_id": 12345}),
        api.post("/v1/players/p1/wallet/adjustments", {"amount": 1, "reference": 7}),
        table.post("/seats", {"player_id": -100200300}),
        table.order("remove_player", player_id=1),
    ):
        assert (refused.status, "in quotes" in refused.json["detail"]) == (422, True)


def test_no_ordinary_accept_header_is_refused(api):
    paths = ("/v1/rooms", "/v1/signing-keys", f"{api.table().path}/log")
    for accept in ORDINARY:
        assert {api.get(it, headers={"Accept": accept}).status for it in paths} == {200}


@pytest.mark.parametrize("accept", ["text/csv", "application/xml", "application/json;q=0, text/*"])
def test_a_type_that_a_route_lacks_is_406_and_changes_nothing(api, accept):
    table, headers = api.table(), {"Accept": accept}
    for refused in (table.get(headers=headers), table.post("/seats", {}, headers=headers)):
        assert refused.problem == (406, "not_acceptable")
        assert "application/json" in refused.json["detail"]
    assert table.view()["seats"] == []
    assert api.get("/healthz", headers=headers).status == 200


def test_so_it_is_for_a_route_with_other_types(api):
    table = api.table()
    for path in ("/v1/ledger/entries", f"{table.path}/log", f"{table.path}/stream"):
        assert api.get(path, headers={"Accept": "application/xml"}).status == 406
