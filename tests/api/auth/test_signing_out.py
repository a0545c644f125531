"""Ending a player's token ends the tokens of their seats."""

import pytest

from service.audit.verify import verify
from service.rules.refusals import NeedsNewerRelease
from service.store import keys
from tests.support.own_streams import open_stream
from tests.support.rooms import PAST_GRACE, Killed, Player, before, die_at, put_room
from tests.support.services import api_of, new_service, project
from workers.sweeper import Sweeper

REVOKED = (401, "token_revoked")


@pytest.fixture
def eve(api):
    put_room(api).ok()
    return Player.new(api, "eve", 50_000)


def end_token(api, player_id="eve"):
    return api.call("DELETE", f"/v1/players/{player_id}/token")


def reissues(table):
    return len(table.events(kind="token_reissued"))


def by_hand(api, buy_in, **options):
    table = api.table(**options)
    table.tokens["me"] = table.seat(player_id="eve", buy_in=buy_in)["token"]
    return table


def test_a_stolen_seat_moves_no_more_chips_in_any_process(api, redis, eve):
    table = eve.sit()
    elsewhere = table.via(api_of(new_service(redis.url)))
    elsewhere.view("me")
    assert end_token(api).status == 204
    top_up = {"type": "buy_in", "amount": 49_900}
    assert [it.post("/actions", top_up, "me").problem for it in (elsewhere, table)] == [REVOKED] * 2
    assert Player.new(api, "eve", 0).entries() == [("adjustment", 50_000), ("buy_in", -100)]


@pytest.mark.parametrize("lobby", ["empty", "level", "behind", "rebuilding"])
def test_every_kind_of_seat_is_found_wherever_the_projector_is(api, redis, eve, lobby):
    put_room(api, "free", {"wallet": False}).ok()
    put_room(api, "deleted").ok()
    if lobby == "behind":
        # So that each partition has a checkpoint, past which its feed is read.
        while not all(redis.client.exists(keys.feed(it)) for it in keys.PARTITIONS):
            api.table()
        project(redis.client)
    tables = [eve.sit(room) for room in ("main", "free", "deleted")]
    tables += [by_hand(api, 100, wallet=True), by_hand(api, 0, wallet=True), by_hand(api, 100)]
    api.call("DELETE", "/v1/rooms/deleted")
    if lobby in ("level", "rebuilding"):
        project(redis.client)
    if lobby == "rebuilding":
        redis.client.set(keys.REBUILDING, 1)
        redis.client.delete(*redis.client.keys("*books:lobby:*"))
    assert end_token(api).status == 204
    assert [table.get("", "me").problem for table in tables] == [REVOKED] * 6


def test_nobody_elses_seat_is_touched(api, service, eve):
    eve.sit()
    bob, namesake = Player.new(api, "bob").sit(), by_hand(api_of(service, "other"), 100)
    with_bot = api.table()
    with_bot.seat(player_id="eve", bot="basic")
    assert end_token(api).status == 204
    assert [it.view("me")["you"]["seat"] for it in (bob, namesake)] == [2, 1]
    assert reissues(with_bot) == 0


def test_an_open_stream_ends(api, eve):
    messages = open_stream(eve.sit(), "me")
    assert next(messages).name == "view"
    end_token(api)
    assert [message.data for message in messages] == [{"reason": "token_revoked"}]


def test_a_new_player_token_gets_the_same_seat_and_a_token_that_works(api, service, wind, eve):
    old = eve.sit()
    end_token(api)
    table = Player.new(api, "eve", 0).sit()
    wind(PAST_GRACE)
    Sweeper(service).step()
    assert (table.id, old.get("", "me").problem) == (old.id, REVOKED)
    table.play("1 leave").order("close").ok()
    assert verify(table.get("/log").text.encode().splitlines(), []).verdict == "sound"


def test_making_a_new_player_token_ends_no_seats(api, eve):
    table = eve.sit()
    Player.new(api, "eve", 0)
    assert (table.view("me")["you"]["seat"], reissues(table)) == (1, 0)


@pytest.mark.parametrize("seated", [True, False])
def test_a_join_that_the_ending_overtakes_gets_no_token(api, service, monkeypatch, eve, seated):
    if seated:
        eve.sit()
    before(monkeypatch, service.room_joiner, "join", lambda: end_token(api))
    assert eve.join().problem == (401, "unauthorized")


def test_the_sweeper_finishes_for_a_request_that_died(api, service, monkeypatch, wind, eve):
    table = eve.sit()
    die_at(monkeypatch, service.writer, "execute")
    with pytest.raises(Killed):
        end_token(api)
    assert (eve.join().status, table.get("", "me").status) == (401, 200)
    wind(PAST_GRACE)
    Sweeper(service).step()
    assert table.get("", "me").problem == REVOKED


def test_a_retry_finishes_and_leaves_the_sweeper_nothing(api, service, monkeypatch, wind, eve):
    old = eve.sit()
    die_at(monkeypatch, service.writer, "execute")
    with pytest.raises(Killed):
        end_token(api)
    assert (end_token(api).status, old.get("", "me").problem) == (204, REVOKED)
    table = Player.new(api, "eve", 0).sit()
    wind(PAST_GRACE)
    Sweeper(service).step()
    assert table.get("", "me").status == 200


def test_a_table_that_refuses_spares_no_other(api, service, monkeypatch, wind, eve):
    stuck, other = sorted((eve.sit(), by_hand(api, 100)), key=lambda it: it.id)
    execute = service.writer.execute

    def refusing(command, to_cause):
        if command.table_id == stuck.id:
            raise NeedsNewerRelease("An event")
        return execute(command, to_cause)

    monkeypatch.setattr(service.writer, "execute", refusing)
    assert (end_token(api).status, other.get("", "me").problem) == (503, REVOKED)
    for execute_now in (refusing, execute):
        monkeypatch.setattr(service.writer, "execute", execute_now)
        wind(PAST_GRACE)
        Sweeper(service).step()
    assert (reissues(stuck), reissues(other)) == (1, 1)


def test_a_full_redis_ends_the_players_token_now_and_the_seats_later(api, service, wind, eve):
    table = eve.sit()
    service.client.config_set("maxmemory", 1)
    try:
        assert (end_token(api).status, api.get("/v1/rooms", eve.token).status) == (503, 401)
    finally:
        service.client.config_set("maxmemory", 0)
    wind(PAST_GRACE)
    Sweeper(service).step()
    assert table.get("", "me").problem == REVOKED
