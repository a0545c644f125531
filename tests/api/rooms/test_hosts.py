"""Friends choose their own game."""

import pytest

from service.cli import practice
from tests.support.rooms import Killed, Player, die_at, occupancy, put_room, work

MAY_SET = ["min_stake", "max_stake", "max_rounds", "decision_seconds", "max_seats", "decks"]


@pytest.fixture
def ann(api, wind):
    room = put_room(api, options={"auto_cut": False}, host_may_set=MAY_SET).ok()
    assert room["host_may_set"] == MAY_SET
    return Player.new(api, "ann")


def test_friends_get_the_hosts_game_and_strangers_the_rooms(api, ann):
    chosen = {"min_stake": 50, "max_stake": 500, "max_rounds": 3, "max_seats": 2}
    ours = ann.sit(new_table=True, options=chosen)
    usual = Player.new(api, "stranger").sit().view()["options"]
    assert ours.view()["options"] == usual | chosen
    assert (usual["min_stake"], usual["joint_cut"], usual["signed_moves"]) == (10, True, True)
    bob = Player.new(api, "bob")
    assert bob.join(table_id=ours.id, buy_in=49).json["errors"][0]["field"] == "buy_in"
    assert bob.sit(table_id=ours.id).id == ours.id
    assert Player.new(api, "cy").join(table_id=ours.id).problem == (409, "table_full")
    assert ann.join(new_table=True, options=chosen).status == 200
    assert ann.join(new_table=True).problem == (409, "already_seated")


def test_a_match_ends_by_itself_and_pays_out(api, service, wind, ann):
    put_room(api, options={"insurance": False}, host_may_set=["max_rounds"]).ok()
    table = ann.sit(new_table=True, options={"max_rounds": 1})
    wind(1)
    work(service)
    table.play("1 stake 10")
    if table.view()["status"] != "closed":
        table.play("1 stand")
    work(service)
    assert (table.view()["status"], ann.wallet()[1], occupancy(api)) == ("closed", 0, (0, 0))


@pytest.mark.parametrize(
    ("wish", "field"),
    [
        ({"options": {"signed_moves": False}}, "options.signed_moves"),
        ({"options": {"starting_chips": 10**6}}, "options.starting_chips"),
        ({"options": {"wallet": False}}, "options.wallet"),
        ({"options": {"credit_limit": None}}, "options.credit_limit"),
        ({"bots": 0}, "bots"),
        # These are listed, but would switch off the joint cut, hold the table or make no game.
        ({"options": {"decks": 1}}, "options.decks"),
        ({"options": {"decision_seconds": None}}, "options.decision_seconds"),
        ({"options": {"min_stake": 200, "max_stake": 200}}, "options.min_stake"),
        ({"options": {"max_stake": 2}}, "options.max_stake"),
        ({"options": {"max_rounds": "3"}}, "options.max_rounds"),
        ({"options": {"bonus": "never"}}, "options.bonus"),
        ({"options": {"max_rounds": 3}, "new_table": False}, "options"),
        ({"bots": 1, "new_table": None}, "bots"),
    ],
)
def test_what_a_host_may_not_have_is_refused_and_takes_nothing(api, ann, wish, field):
    refused = ann.join(**{"new_table": True} | wish)
    assert (refused.status, refused.json["errors"][0]["field"]) == (422, field)
    assert (occupancy(api), len(ann.entries())) == ((0, 0), 1)


def test_a_host_sets_bots_chips_and_a_safeguard_where_they_are_listed(api, ann):
    may_set = ["bots", "starting_chips", "signed_moves"]
    options, buy_in = {"wallet": False, "max_seats": 4}, {"max": 300}
    put_room(api, options=options, bots=1, buy_in=buy_in, host_may_set=may_set).ok()
    assert ann.join(new_table=True, bots=4).status == 422
    assert ann.join(new_table=True, options={"starting_chips": 301}).status == 422
    table = ann.sit(new_table=True, bots=2, options={"starting_chips": 300, "signed_moves": False})
    view = Player.new(api, "bob").sit(table_id=table.id).view()
    assert [(bool(it["bot"]), it["balance"]) for it in view["seats"]] == (
        [(True, 300)] * 2 + [(False, 300)] * 2
    )
    assert "signed_moves" not in view["options"]
    assert Player.new(api, "cy").join(table_id=table.id).problem == (409, "table_full")


@pytest.mark.parametrize("again", [{}, {"new_table": True, "options": {"max_rounds": 3}}])
def test_a_hosts_join_that_died_is_finished_with_their_game(service, monkeypatch, ann, again):
    die_at(monkeypatch, service.writer, "create_in_room")
    with pytest.raises(Killed):
        ann.join(new_table=True, options={"max_rounds": 3})
    assert ann.sit(**again).view()["options"]["max_rounds"] == 3


def test_the_practice_rooms(service, api):
    key = practice.open_rooms(service)
    casino, private = api.get("/v1/rooms", key).ok()["rooms"]
    assert (private["options"]["min_stake"], private["options"]["max_stake"]) == (10, 30)
    token = api.post("/v1/guests", {}, key).ok()["token"]
    both = {"min_stake": 5, "max_stake": 50, "decision_seconds": 10, "max_rounds": 5}
    own = both | {"bonus": "never", "bank_sale": False}
    for room, wish in ((casino, {"options": both}), (private, {"options": own, "bots": 0})):
        assert set(room["host_may_set"]) == {*wish["options"], *wish} - {"options"}
        seat = api.post(f"/v1/rooms/{room['name']}/seats", wish | {"new_table": True}, token).ok()
        assert seat["table"]["options"].items() >= wish["options"].items()
        assert len(seat["table"]["seats"]) == 1
