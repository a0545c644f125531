"""The options that a room has by default, because it matches strangers."""

import json

import pytest

from service.store import keys
from tests.support.rooms import Player, work

FRESH_PACKS = [("rotating_bank", "shuffle_every_round"), ("permanent_bank", "joint_cut")]
GAMES = [*FRESH_PACKS, ("rotating_bank", "signed_moves"), ("permanent_bank", "signed_moves")]
_COMMON = {
    "min_stake": 10,
    "max_stake": 100,
    "max_seats": 7,
    "credit_limit": None,
    "starting_chips": 100,
    "decision_seconds": 30,
    "idle_close_seconds": 86400,
    "auto_cut": False,
    "shuffle_every_round": False,
    "stacked_packs": [],
    "unseat_after_seconds": 120,
}
# The options and the edition that 83e4400 stored for a body with only `game`.
STORED = {
    "rotating_bank": ({"bonus": "always", "bank_sale": True}, "6bc177f1f33cda1f"),
    "permanent_bank": (
        {
            "decks": 6,
            "penetration": 75,
            "dealer_hits_soft_17": False,
            "natural_pays": "3:2",
            "double_on": "any",
            "double_after_split": True,
            "max_hands": 4,
            "resplit_aces": False,
            "hit_split_aces": False,
            "surrender": "none",
            "insurance": True,
            "next_round_seconds": 3,
            "hole_card": True,
        },
        "73b569723b18be4e",
    ),
}


def put(api, game, **settings):
    return api.call("PUT", "/v1/rooms/main", body={"game": game, **settings}).ok()


def sit(api, player_id):
    return Player.new(api, player_id).sit()


def store_as_released(redis, game):
    options, edition = STORED[game]
    room = {"name": "main", "game": game, "rules_version": 2, "options": _COMMON | options}
    room |= {"sandbox": True, "buy_in": {"min": 0, "max": 10**12, "default": 100}, "bots": 0}
    room |= {"private": False, "edition": edition}
    redis.client.hset(keys.rooms("test"), "main", json.dumps(room))


@pytest.mark.parametrize(("game", "option"), FRESH_PACKS)
@pytest.mark.parametrize("bots", [0, 2])
def test_each_round_has_a_new_pack_and_no_share_is_waited_for(
    api, service, wind, game, option, bots
):
    assert put(api, game, bots=bots)["options"][option] is True
    seats = [sit(api, name) for name in ("ann", "bob")]
    for _ in range(200):
        if len(seats[0].events(kind="round_ended")) >= 2:
            break
        wind(1.5)
        work(service)
        for seat in seats:
            if prompt := seat.view("me")["you"]["prompt"]:
                offered = {offer["type"] for offer in prompt["actions"]}
                plain = ("stake", "stand", "cut", "deal", "pass", "keep_bank")
                kind = next(it for it in plain if it in offered)
                seat.act("me", kind, **({"amount": 10} if kind == "stake" else {})).ok()
    events = seats[0].events()
    dealt = {
        (it["round"], it["data"]["shuffle"])
        for it in events
        if it["type"] == "card_dealt" and it["round"] in (1, 2)
    }
    assert len(dealt) == len({shuffle for _, shuffle in dealt}) == 2
    assert not [it for it in events if it["type"] in ("share_withheld", "seat_sat_out")]
    assert not [it for it in events if it["type"] == "pack_cut" and it["data"].get("by_default")]


@pytest.mark.parametrize("options", [{"auto_cut": True}, {"decks": 3}, {"stacked_packs": [["2C"]]}])
def test_options_that_rule_out_a_joint_cut_still_make_a_room(api, options):
    assert "joint_cut" not in put(api, "permanent_bank", options=options)["options"]
    both = {"game": "permanent_bank", "options": options | {"joint_cut": True}}
    assert api.call("PUT", "/v1/rooms/main", body=both).status == 422


@pytest.mark.parametrize(("game", "option"), GAMES)
def test_it_can_be_turned_off_and_is_on_again_once_it_is_left_out(api, game, option):
    room = put(api, game, options={option: False})
    table = sit(api, "ann")
    assert not table.view()["options"].get(option)
    assert put(api, game, options=room["options"])["options"][option] is False
    assert sit(api, "bob").id == table.id
    put(api, game)
    assert sit(api, "cy").view()["options"][option] is True


@pytest.mark.parametrize(("game", "option"), GAMES)
def test_a_table_made_by_hand_has_neither(api, game, option):
    view = api.post("/v1/tables", {"game": game}).ok()["table"]
    assert not view["options"].get(option)


@pytest.mark.parametrize(("game", "option"), GAMES)
def test_a_stored_room_stays_as_it_is_when_its_program_puts_it_again(api, redis, game, option):
    store_as_released(redis, game)
    table = sit(api, "ann")
    [stored] = api.get("/v1/rooms").ok()["rooms"]
    assert (stored["options"][option], stored["open"], stored["host_may_set"]) == (False, True, [])
    assert put(api, game) == put(api, game) == stored
    assert put(api, game, buy_in={"max": 500})["options"] == stored["options"]
    assert sit(api, "bob").id == table.id


@pytest.mark.parametrize(("game", "option"), GAMES)
def test_a_stored_room_gains_it_when_that_is_asked_or_its_tables_change(api, redis, game, option):
    for change in ({option: True}, {"min_stake": 20}):
        store_as_released(redis, game)
        assert put(api, game, options=change)["options"][option] is True


def test_a_stored_room_that_turned_one_off_gains_no_other_however_often_it_is_put(api, redis):
    store_as_released(redis, "permanent_bank")
    for _ in range(3):
        room = put(api, "permanent_bank", options={"joint_cut": False})
        assert (room["options"]["joint_cut"], room["options"]["signed_moves"]) == (False, False)
