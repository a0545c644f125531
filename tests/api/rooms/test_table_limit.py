"""A player token opens only so many tables an hour."""

import pytest

from tests.support.rooms import Player, put_room, work
from tests.support.services import api_of, new_service


@pytest.fixture
def ann(api, wind):
    """It is ten minutes past the hour."""
    wind(4200 - wind(0) % 3_600_000 / 1000)
    put_room(api).ok()
    return Player.new(api, "ann")


def open_tables(service, player, count, **wish):
    opened = set()
    for _ in range(count):
        opened.add(player.sit(**wish).play("1 leave").id)
        work(service)
    assert len(opened) == count


@pytest.mark.parametrize("wish", [{"new_table": True}, {}])
def test_the_61st_is_refused_until_the_next_hour(api, service, redis, wind, ann, wish):
    open_tables(service, ann, 60, **wish)
    put_room(api, "other").ok()
    elsewhere, stored = ann._replace(api=api_of(new_service(redis.url))), set(redis.client.keys())
    for answer in (ann.join(**wish), elsewhere.join("other", **wish)):
        assert (answer.problem, answer.headers["Retry-After"]) == ((429, "rate_limited"), "3000")
    assert [key for key in set(redis.client.keys()) - stored if b":rate:" not in key] == []
    assert ann.wallet() == (1000, 0)
    wind(3000)
    assert ann.join(**wish).status == 201


def test_what_opens_no_table_is_not_limited_and_nor_is_the_operator(api, service, ann):
    open_tables(service, ann, 60)
    assert Player.new(api, "ann", 0).join().status == 429
    ann, table = Player.new(api, "ann", 0), Player.new(api, "bob").sit()
    assert [ann.join().status, ann.join().status] == [201, 200]
    assert ann.sit().play("2 leave").id == table.id
    assert api.post("/v1/rooms/main/seats", {"player_id": "ann", "new_table": True}).status == 201


def test_it_is_off_with_the_rate_limit(redis, ann):
    service = new_service(redis.url, VINGTUN_RATE_LIMIT="off")
    open_tables(service, ann._replace(api=api_of(service)), 61, new_table=True)
