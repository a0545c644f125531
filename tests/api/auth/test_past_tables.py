"""A player token at the tables where its player has sat."""

import pytest

from tests.support.rooms import Player
from tests.support.services import api_of, new_service, project

READS = ("", "?at=2", "/events", "/log", "/log?signed=true", "/ledger", "/rounds", "/rounds/1")
READS += ("/rounds/1/proof",)


def token_of(api, player_id):
    return Player.new(api, player_id, chips=0).token


def cards(view):
    return [seat["hands"][0]["cards"] for seat in view["seats"]]


@pytest.mark.parametrize("stage", ["seated", "left", "closed", "archived"])
def test_it_replays_a_round_as_its_player_saw_it(redis, tmp_path, wind, stage):
    def process():
        return new_service(redis.url, VINGTUN_ARCHIVE_URL=str(tmp_path))

    api = api_of(service := process())
    table = api.dealt("T 8", "T 9", "9 7", shuffle_every_round=True)
    own, stranger, alien = token_of(api, "p2"), token_of(api, "p9"), api_of(service, "other")
    table.play("2 stake 10, 3 stake 10, 1 pass, 2 stand, 3 stand, 1 stand")
    moments = range(table.events(kind="round_opened")[0]["seq"], table.view()["seq"] + 1, 3)
    seen = [table.get(f"?at={seq}", 2).ok() for seq in moments]
    down = [[hand.count(None) for hand in cards(view)] for view in seen if all(cards(view))]
    assert [1, 0, 1] in down
    if stage == "left":
        table.play("2 leave")
    elif stage != "seated":
        table.order("close").ok()
    # Before the projector has made the departure a row, and after.
    assert table.get("/log", own).status == 200
    project(redis.client)
    assert table.get("/log", own).status == 200
    if stage == "archived":
        wind(1)
        assert [it.archived for it in service.archiver.run(0)] == [True]
    table = table.via(api_of(process()))
    assert [table.get(f"?at={seq}", own).ok() for seq in moments] == seen
    for tail in READS:
        assert table.get(tail, own).text == table.get(tail, table.watch_token).text, tail
        assert table.get(tail, stranger).problem == (403, "forbidden")
    assert {table.get(tail, token_of(alien, "p2")).status for tail in READS} == {404}


def test_it_sees_no_live_hand_and_never_acts(api):
    table, own = api.dealt("T 8", "T 9"), token_of(api, "p2")
    seq, stake = table.view()["seq"], table.action(2, "stake", amount=10)
    assert cards(table.view(2))[1] != [None]
    for view in (table.view(own), table.get(f"?at={seq}", own).ok()):
        assert (cards(view), view["you"]) == ([[None], [None]], None)
    assert table.events(own) == table.events(table.watch_token) != table.events(2)
    refused = [
        table.post("/actions", stake, own),
        table.post("/actions", {"type": "leave"}, own),
        table.post("/seats", {}, own),
        table.get(f"?at={seq}&as_player=p1", own),
        table.get("/stream", own),
        table.get("/watch_token", own),
    ]
    assert ({it.status for it in refused}, table.view()["seq"]) == ({403}, seq)
    table.order("void_round").ok()
    banker, mine = cards(table.get(f"?at={seq}", own).ok())
    assert (banker, mine[0][0]) == ([None], "T")


def test_it_is_a_spectator_of_whoever_had_its_seat_before(api):
    table, own = api.dealt("T 8", "T 9"), token_of(api, "later")
    seq = table.view()["seq"]
    table.play("2 stake 10, 1 pass, 2 leave, 1 stand")
    assert table.get("/log", own).status == 403
    assert table.seat(player_id="later")["seat"] == 2
    then = table.get(f"?at={seq}", own).ok()
    assert (cards(then), then["you"]) == ([[None], [None]], None)


def test_an_ended_token_opens_nothing(api):
    table, own = api.table(1), token_of(api, "p1")
    assert table.get("/log", own).status == 200
    api.call("DELETE", "/v1/players/p1/token").ok()
    assert table.get("/log", own).status == 401


def test_erased_names_change_nothing_of_who_may_read(api, redis):
    table, own, stranger = api.table(2), token_of(api, "p1"), token_of(api, "p9")
    table.play("1 leave")
    project(redis.client)
    api.call("DELETE", "/v1/players/p1/name").ok()
    assert [table.get("/log", it).status for it in (own, stranger)] == [200, 403]
