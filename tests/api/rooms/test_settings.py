import pytest

from tests.support.rooms import Player, occupancy, put_room, work
from tests.support.services import api_of


@pytest.mark.parametrize("game", ["rotating_bank", "permanent_bank"])
@pytest.mark.parametrize("options", [{}, {"wallet": True}, {"credit_limit": 0}])
def test_the_defaults_make_a_room_that_can_be_played(api, service, wind, game, options):
    room = api.call("PUT", "/v1/rooms/main", body={"game": game, "options": options}).ok()
    assert (room["buy_in"]["default"], room["options"]["unseat_after_seconds"]) == (100, 120)
    table, _ = [Player.new(api, name).sit() for name in ("ann", "bob")]
    wind(1)
    work(service)
    assert (table.view()["status"], table.view()["room"]) == ("playing", "main")


@pytest.mark.parametrize(
    ("settings", "field"),
    [
        ({"options": {"decision_seconds": None}}, "options.decision_seconds"),
        ({"options": {"unseat_after_seconds": None}}, "options.unseat_after_seconds"),
        ({"options": {"max_rounds": 5}}, "options.max_rounds"),
        ({"options": {"min_stake": 5}}, "options.min_stake"),
        ({"options": {"bonus": "never"}}, "options.bonus"),
        ({"bots": 1}, "bots"),
        ({"bots": 2, "options": {"wallet": False, "max_seats": 2}}, "bots"),
        ({"buy_in": {"min": 9}}, "buy_in.min"),
        ({"buy_in": {"min": 50, "max": 49}}, "buy_in.max"),
        ({"buy_in": {"max": 500, "default": 501}}, "buy_in.default"),
        ({"buy_in": {"max": 10**12 + 1}}, "buy_in.max"),
        ({"buy_in": 100}, "buy_in"),
        ({"private": "yes"}, "private"),
        (
            {"options": {"starting_chips": 300}, "buy_in": {"default": 100}},
            "options.starting_chips",
        ),
        ({"options": {"starting_chips": 300}, "buy_in": {"max": 200}}, "options.starting_chips"),
        ({"options": {"starting_chips": 0}}, "options.starting_chips"),
        ({"host_may_set": ["min_stake", "bonus"]}, "host_may_set.1"),
        ({"host_may_set": ["bots"]}, "host_may_set.0"),
    ],
)
def test_settings_that_make_no_room_name_their_field(api, settings, field):
    refused = put_room(api, **settings)
    assert (refused.status, refused.json["errors"][0]["field"]) == (422, field)
    assert api.get("/v1/rooms").ok() == {"app": "test", "rooms": []}


def test_a_listed_room_can_be_put_back_and_keeps_its_tables(api):
    room = put_room(api, buy_in={"min": 50, "max": 500}, host_may_set=["max_rounds"]).ok()
    first = Player.new(api, "ann").sit()
    assert api.call("PUT", "/v1/rooms/main", body=room).ok() == room | {"tables": 1, "players": 1}
    assert Player.new(api, "bob").sit().id == first.id
    assert api.call("PUT", "/v1/rooms/other", body=room).json["errors"][0]["field"] == "name"


def test_starting_chips_alone_sets_the_default_buy_in(api):
    assert put_room(api, options={"starting_chips": 300}).ok()["buy_in"]["default"] == 300
    assert Player.new(api, "ann").sit().view()["seats"][0]["balance"] == 300


def test_a_change_applies_to_new_tables(api):
    put_room(api).ok()
    ann, bob = Player.new(api, "ann"), Player.new(api, "bob")
    old = ann.sit()
    put_room(api, options={"min_stake": 20}).ok()
    assert bob.join(table_id=old.id).problem == (409, "table_closed")
    assert [it.view()["options"]["min_stake"] for it in (ann.sit(), bob.sit())] == [10, 20]


def test_deleting_a_room_stops_new_joins_and_strands_nobody(api, service):
    put_room(api).ok()
    ann = Player.new(api, "ann")
    table = ann.sit()
    assert api.call("DELETE", "/v1/rooms/main").status == 204
    assert Player.new(api, "bob").join().problem == (404, "not_found")
    assert ann.sit(resume_only=True).id == table.id
    table.play("1 leave")
    work(service)
    assert (ann.join().problem, ann.wallet()) == ((404, "not_found"), (1000, 0))


def test_only_the_operator_seats_in_a_private_room_and_only_keys_see_it(api, service):
    put_room(api, private=True).ok()
    ann = Player.new(api, "ann")
    assert api.get("/v1/rooms", ann.token).ok() == {"app": "test", "rooms": []}
    assert ann.join().problem == ann.join("nowhere").problem == (404, "not_found")
    assert api.post("/v1/rooms/main/seats", {"player_id": "ann"}).status == 201
    assert ann.join().status == 200
    assert occupancy(api_of(service, role="auditor")) == (1, 1)


def test_rooms_are_each_apps_own_and_limited(api, service, monkeypatch):
    monkeypatch.setattr("service.rooms.directory.MOST_ROOMS", 1)
    put_room(api).ok()
    assert put_room(api, "second").problem == (409, "limit_reached")
    put_room(api, private=True).ok()
    other = api_of(service, app="other")
    assert Player.new(other, "ann").join().problem == (404, "not_found")
