"""A room with `open: false`."""

import pytest

from service.rooms.closing import Closer
from tests.support.casino import shoe
from tests.support.rooms import (
    PAST_GRACE,
    Killed,
    Player,
    before,
    die_at,
    occupancy,
    put_room,
    work,
)


@pytest.fixture
def ann(api, wind):
    assert put_room(api).ok()["open"] is True
    return Player.new(api, "ann")


def test_its_tables_finish_their_round_and_close_and_it_can_open_again(api, service, wind, ann):
    bob = Player.new(api, "bob")
    put_room(api, options={"stacked_packs": [shoe("T T | 8 8")]}).ok()
    playing = ann.sit()
    wind(1)
    work(service)
    playing.play("1 stake 10")
    idle = bob.sit(new_table=True)
    assert put_room(api, open=False).ok()["open"] is False
    assert [it.view()["status"] for it in (playing, idle)] == ["closing", "closed"]
    by_operator = api.post("/v1/rooms/main/seats", {"player_id": "bob"})
    for refused in (ann.join(), bob.join(), bob.join(table_id=playing.id), by_operator):
        assert refused.problem == (409, "room_closed")
        assert "closed for now" in refused.json["detail"]
    ann.sit(resume_only=True).play("1 stand")
    work(service)
    assert (playing.view()["status"], occupancy(api)) == ("closed", (0, 0))
    assert (ann.wallet(), bob.wallet()) == ((1000, 0), (1000, 0))
    put_room(api).ok()
    assert ann.join().status == 201


def test_a_private_room_does_not_say_that_it_is_closed(api, ann):
    put_room(api, open=False, private=True).ok()
    assert ann.join().problem == (404, "not_found")


def test_the_sweeper_closes_the_table_of_a_join_that_raced(api, service, monkeypatch, wind, ann):
    before(monkeypatch, service.writer, "create_in_room", lambda: put_room(api, open=False).ok())
    table = ann.sit()
    wind(PAST_GRACE)
    work(service)
    assert table.view()["status"] in ("closing", "closed")


def test_and_those_that_a_request_which_died_left_open(api, service, monkeypatch, wind, ann):
    table = ann.sit()
    die_at(monkeypatch, Closer, "close_tables")
    with pytest.raises(Killed):
        put_room(api, open=False)
    wind(PAST_GRACE)
    work(service)
    assert table.view()["status"] in ("closing", "closed")
