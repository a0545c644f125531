"""A join gives a seat that can play, and the one that was asked for."""

import pytest

from tests.support.rooms import Player, put_room, work


@pytest.fixture
def ann(api, wind):
    put_room(api).ok()
    return Player.new(api, "ann")


@pytest.fixture
def bob(api):
    return Player.new(api, "bob")


@pytest.fixture
def in_round(service, wind, ann, bob):
    """Ann's table, where she has staked and Bob has yet to."""
    table, _ = ann.sit(), bob.sit()
    wind(1)
    work(service)
    return table.play("1 stake 10")


def test_a_paused_table_is_passed_over_but_can_be_asked_for(api, ann, bob):
    paused = ann.sit()
    paused.order("pause").ok()
    assert bob.sit().id != paused.id
    assert bob.entries()[1:] == [("buy_in", -100)]
    assert Player.new(api, "cy").sit(table_id=paused.id).id == paused.id


def test_a_resumed_table_is_filled_again(api, ann, bob):
    put_room(api, options={"max_seats": 2}).ok()
    table = ann.sit()
    table.order("pause").ok()
    assert bob.sit().id == Player.new(api, "cy").sit().id != table.id
    table.order("resume").ok()
    assert Player.new(api, "di").sit().id == table.id


def test_newcomers_meet_however_many_fuller_tables_are_paused(api, ann, bob):
    for number in range(7):
        first, _ = (Player.new(api, f"{it}{number}").sit() for it in "pq")
        first.order("pause").ok()
    assert ann.sit().id == bob.sit().id


def test_a_closing_table_is_passed_over_with_no_debit(api, in_round):
    in_round.order("close").ok()
    cy = Player.new(api, "cy")
    assert cy.join(table_id=in_round.id).problem == (409, "table_closed")
    assert (cy.sit().id != in_round.id, cy.entries()[1:]) == (True, [("buy_in", -100)])


def test_the_private_game_passes_over_a_table_where_nobody_is_in_play(api, ann, bob):
    put_room(api, game="rotating_bank").ok()
    table = ann.sit().play("1 sit_out")
    assert bob.sit().id != table.id


@pytest.mark.parametrize("left_first", [False, True])
def test_a_removed_player_is_not_matched_back_but_others_are(api, ann, bob, left_first):
    table, bobs = ann.sit(), bob.sit()
    if left_first:
        bobs.act("me", "leave").ok()
    table.order("remove_player", player_id="bob").ok()
    other = bob.sit()
    assert other.id != table.id
    other.act("me", "leave").ok()
    assert bob.sit(table_id=table.id).id == Player.new(api, "cy").sit().id == table.id


@pytest.mark.parametrize("going", ["leave", "remove_player", "close"])
def test_a_seat_that_is_about_to_go_is_given_only_to_resume(ann, in_round, going):
    if going == "leave":
        in_round.act("me", "leave").ok()
    else:
        in_round.order(going, **({"player_id": "ann"} if going == "remove_player" else {})).ok()
    for wish in ({}, {"table_id": in_round.id}, {"new_table": True}):
        assert ann.join(**wish).problem == (409, "seat_leaving")
    assert ann.sit(resume_only=True).id == in_round.id


def test_a_seated_player_who_asks_for_another_table_is_told_to_leave_first(ann, bob):
    own, friends = ann.sit(), bob.sit(new_table=True)
    asked = {"table_id": friends.id}
    for wish in (asked, asked | {"resume_only": True}, {"new_table": True}):
        refused = ann.join(**wish)
        assert (refused.problem, own.id in refused.json["detail"]) == (
            (409, "already_seated"),
            True,
        )
    own.act("me", "leave").ok()
    assert ann.sit(**asked).id == friends.id
    assert (ann.join(new_table=True).status, bob.join(new_table=True).status) == (409, 200)


def test_a_seated_players_join_with_a_new_name_renames_them(service, ann):
    table = ann.sit(name="Ann")
    assert ann.join(name="Annie").status == 200
    work(service)
    assert table.view()["seats"][0]["name"] == "Annie"


@pytest.mark.parametrize("flags", ["resume_only new_table", "move_only new_table"])
def test_wishes_that_cannot_both_be_met_are_refused(ann, flags):
    assert ann.join(**dict.fromkeys(flags.split(), True)).problem == (422, "invalid_request")
