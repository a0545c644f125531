"""Looking at a room's table before joining it."""

from service.auth.api_keys import create_public_key
from tests.support.rooms import Player, put_room


def look(api, table, who, room="main"):
    return api.get(f"/v1/rooms/{room}/tables/{table.id}", who)


def test_an_invited_stranger_sees_the_hosts_rules_and_nobodys_name(api, service):
    put_room(api, options={"max_seats": 2}, host_may_set=["min_stake"]).ok()
    key = create_public_key(service.apps, "test", True, 0)
    ann, bob = Player.new(api, "ann.lee", name="Ann Lee"), Player.new(api, "bob")
    table = ann.sit(new_table=True, options={"min_stake": 50})
    answer = look(api, table, key)
    seen = answer.ok()
    assert (seen["options"]["min_stake"], seen["buy_in"]["min"]) == (50, 50)
    assert (seen["players"], seen["free_seats"], seen["for_friends"]) == (1, 1, True)
    assert "lee" not in answer.text.lower()
    assert look(api, table, bob.token).ok() == seen
    bob.sit(table_id=table.id)
    assert look(api, table, bob.token).ok()["free_seats"] == 0
    assert not look(api, Player.new(api, "cy").sit(), key).ok()["for_friends"]


def test_it_is_not_found_just_where_a_join_would_be_refused(api, service):
    key = create_public_key(service.apps, "test", True, 0)
    ann, bob = Player.new(api, "ann"), Player.new(api, "bob")
    endings = {
        "closed": lambda room, table: table.order("close"),
        "edited": lambda room, table: put_room(api, room, {"max_stake": 50}),
        "shut": lambda room, table: put_room(api, room, open=False),
        "hidden": lambda room, table: put_room(api, room, private=True),
        "deleted": lambda room, table: api.call("DELETE", f"/v1/rooms/{room}"),
    }
    for room, end in endings.items():
        put_room(api, room).ok()
        table = ann.sit(room)
        look(api, table, key, room).ok()
        end(room, table).ok()
        assert look(api, table, key, room).problem == (404, "not_found")
        assert bob.join(room, table_id=table.id).status in (404, 409)


def test_another_room_or_app_does_not_find_the_table(api, service):
    put_room(api).ok(), put_room(api, "other").ok()
    table = Player.new(api, "ann").sit()
    assert look(api, table, api.key, "other").status == 404
    assert look(api, table, create_public_key(service.apps, "alien", True, 0)).status == 404
