"""A lone seat is cashed out once its player has given no sign for `unseat_after_seconds`."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from service.audit.verify import verify
from service.live import following
from service.store import keys
from service.tables.signs import Signs
from tests.support.own_streams import open_stream
from tests.support.rooms import Player, occupancy, put_room, work
from workers.outages import Outages
from workers.timekeeper import Timekeeper


@pytest.fixture
def ann(api, wind):
    put_room(api, game="rotating_bank").ok()
    return Player.new(api, "ann")


@pytest.fixture
def later(service, wind):
    def wait(seconds):
        for _ in range(seconds):
            wind(1)
            work(service)

    return wait


@pytest.fixture
def watched(service, wind):
    """Runs a timekeeper that looks out for outages. Winding the clock without it is one."""
    outages = Outages(service.deadlines, service.durability)
    timekeeper = Timekeeper(service, outages)

    def run_for(seconds):
        for _ in range(round(seconds / 0.4)):
            timekeeper.step()
            outages.step()
            wind(0.4)

    return run_for


def seated(table, player_id="ann"):
    return player_id in [seat["player_id"] for seat in table.view()["seats"]]


def test_a_closed_tab_gets_its_chips_back_and_no_stranger_stakes_them(api, later, ann):
    table = ann.sit()
    later(119)
    assert seated(table)
    later(1)
    assert (ann.entries()[-1], occupancy(api)) == (("cash_out", 100), (0, 0))
    assert Player.new(api, "bob").sit().id != table.id
    later(1)
    assert verify(table.get("/log").text.encode().splitlines(), []).verdict == "sound"


@pytest.mark.parametrize("paused", [False, True])
@pytest.mark.parametrize("bots", [0, 2])
@pytest.mark.parametrize("game", ["rotating_bank", "permanent_bank"])
def test_it_is_so_in_both_games_with_and_without_bots(api, later, ann, game, bots, paused):
    put_room(api, game=game, bots=bots, options={"wallet": False, "decision_seconds": 10}).ok()
    table = ann.sit()
    if paused:
        table.order("pause").ok()
    # With a round in which the player is silent, the rules' own count would begin only after it.
    later(119)
    assert seated(table)
    later(2)
    assert table.view()["status"] == "closed"


SIGNS = {
    "view": lambda ann, table: table.view("me"),
    "events": lambda ann, table: table.events("me"),
    "move": lambda ann, table: table.post("/actions", {"type": "buy_in", "amount": 1}, "me").ok(),
    "refused move": lambda ann, table: table.act("me", "start"),
    "join": lambda ann, table: ann.join(resume_only=True).ok(),
    "repeat of the first join": lambda ann, table: ann.join(idempotency_key="k").ok(),
}


@pytest.mark.parametrize("sign", SIGNS)
def test_a_sign_starts_the_time_again(later, ann, sign):
    table = ann.sit(idempotency_key="k")
    later(100)
    SIGNS[sign](ann, table)
    later(120)
    assert seated(table)
    later(12)
    assert not seated(table)


def test_a_sign_that_is_not_stored_still_gets_its_whole_time(later, ann):
    table = ann.sit()
    table.view("me")
    later(11)
    table.view("me")
    later(120)
    assert seated(table)


def test_an_open_stream_is_a_sign(monkeypatch, later, ann):
    monkeypatch.setattr(following, "HEARTBEAT_SECONDS", 0.01)
    table = ann.sit()
    messages = open_stream(table, "me")
    for _ in range(3):
        later(60)
        assert "heartbeat" in [next(messages).name for _ in range(3)]
    assert seated(table)
    messages.close()
    later(132)
    assert not seated(table)


def test_a_stream_gives_signs_often_enough_for_a_short_time(api, ann):
    put_room(api, game="rotating_bank", options={"unseat_after_seconds": 1}).ok()
    messages, began = open_stream(ann.sit(), "me"), time.monotonic()
    assert [next(messages).name for _ in range(2)] == ["view", "heartbeat"]
    assert time.monotonic() - began < following.HEARTBEAT_SECONDS


def test_a_long_poll_is_a_sign_for_as_long_as_it_waits(api, service, wind, ann):
    put_room(api, game="rotating_bank", options={"unseat_after_seconds": 1}).ok()
    table = ann.sit()
    signs, seq = Signs(service.client), table.events(kind="seat_taken")[0]["seq"]
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(table.get, f"/events?after={table.view()['seq']}&wait=20", "me")
        for _ in range(3):
            now = wind(0.9)
            while (signs.get(table.id, seq) or 0) <= now + 1000:
                assert not poll.done()
                time.sleep(0.02)
            work(service)
        table.order("pause").ok()
        assert [event["type"] for event in poll.result().ok()["events"]] == ["table_paused"]


def test_nobody_elses_request_is_a_sign(api, later, ann):
    table, bob = ann.sit(), Player.new(api, "bob")
    stolen = table.tokens["me"]
    table.post("/players/ann/token").ok()
    later(100)
    visit = bob.sit().play("2 leave")
    table.order("buy_in", player_id="ann", amount=1).ok()
    assert [table.get("", who).status for who in (visit.tokens["me"], stolen)] == [200, 401]
    later(20)
    assert (visit.id, seated(table)) == (table.id, False)


def test_one_who_was_watching_keeps_the_seat_when_the_other_goes(api, later, ann):
    table = ann.sit()
    Player.new(api, "bob").sit().play("2 sit_out")
    for _ in range(3):
        later(60)
        table.view("me")
    assert (seated(table), seated(table, "bob")) == (True, False)


def test_a_decision_keeps_the_time_that_it_was_given(api, later, ann):
    put_room(api, options={"unseat_after_seconds": 10, "decision_seconds": 60}).ok()
    table = ann.sit()
    later(59)
    assert Player.new(api, "bob").sit().id != table.id
    assert Player.new(api, "friend").sit(table_id=table.id).id == table.id
    assert table.view()["seats"][0]["status"] == "in_play"
    table.play("1 stake 10")


def test_a_table_made_by_hand_keeps_its_lone_seat(api, later):
    table = api.table(1, unseat_after_seconds=5)
    later(10)
    assert seated(table, "p1")


def test_signs_cost_few_writes_and_a_move_none(monkeypatch, wind, ann):
    table, stored, put = ann.sit(), [], Signs.put
    monkeypatch.setattr(Signs, "put", lambda *args: stored.append(put(*args)))
    for move in ("sit_out", "sit_in"):
        wind(30)
        table.act("me", move).ok()
    assert stored == []
    for _ in range(24):
        table.view("me")
        wind(1)
    assert len(stored) == 2


def test_a_full_redis_still_serves_a_seats_view(redis, ann):
    table = ann.sit()
    redis.client.config_set("maxmemory", 1)
    try:
        assert table.get("", "me").status == 200
    finally:
        redis.client.config_set("maxmemory", 0)


def test_nobody_is_seated_with_an_overdue_seat_that_the_timekeeper_has_not_reached(api, wind, ann):
    table, bob, cy = ann.sit(), Player.new(api, "bob"), Player.new(api, "cy")
    wind(120)
    assert bob.join(table_id=table.id).problem == (409, "table_closed")
    other = bob.sit(idempotency_key="k")
    assert (other.id != table.id, bob.sit(idempotency_key="k").id) == (True, other.id)
    assert bob.entries() == [("adjustment", 1000), ("buy_in", -100)]
    other.play("1 leave")
    table.view("me")
    assert cy.join(table_id=table.id).status == 201


def test_a_join_gets_past_any_number_of_overdue_seats(api, wind, ann):
    tables = set()
    for number in range(22):
        tables.add(Player.new(api, f"p{number}").sit().id)
        wind(120)
    assert len(tables) == 22


@pytest.mark.parametrize(("outage", "grace"), [(600, 120), (2, 47)])
def test_an_outage_gives_time_for_a_sign(wind, watched, ann, outage, grace):
    watched(1.2)
    table = ann.sit()
    watched(119.2)
    wind(outage)
    watched(grace - 2)
    assert seated(table)
    watched(4)
    assert not seated(table)


def test_a_stall_does_not_shorten_the_time_after_a_long_outage(wind, watched, ann):
    table = ann.sit()
    wind(600)
    watched(2)
    wind(1)
    watched(100)
    assert seated(table)


def test_a_seat_that_was_stored_with_no_deadline_is_found_by_the_sweeper(redis, later, wind, ann):
    table = ann.sit()
    idle_close = wind(0) + 86_400_000
    redis.client.zadd(keys.deadlines(keys.partition_of(table.id)), {table.id: idle_close})
    later(11)
    wind(300)
    later(2)
    assert ann.entries()[-1] == ("cash_out", 100)
