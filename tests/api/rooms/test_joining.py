from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from service.rooms import places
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
from tests.support.services import project


@pytest.fixture
def ann(api):
    put_room(api, options={"max_seats": 3}, buy_in={"min": 50, "max": 500}).ok()
    return Player.new(api, "ann", name="Ann")


@pytest.fixture
def bob(api):
    return Player.new(api, "bob")


def test_a_join_debits_seats_and_shows_the_table_from_that_seat(service, ann):
    joined = ann.join(buy_in=200)
    seat = joined.ok()
    assert (joined.status, seat["player_id"], seat["table"]["you"]["seat"]) == (201, "ann", 1)
    assert [(it["name"], it["balance"]) for it in seat["table"]["seats"]] == [("Ann", 200)]
    assert ann.wallet() == (800, 200)
    project(service.client)
    seats = [{"table_id": seat["table_id"], "seat": 1, "room": "main"}]
    assert ann.get().items() >= {"player_id": "ann", "name": "Ann", "seats": seats}.items()


def test_a_second_join_gives_the_same_seat_and_leaves_no_trace(api, ann):
    table = ann.sit(buy_in=500)
    ann.adjust(-500, "rest").ok()
    by_operator = api.post("/v1/rooms/main/seats", {"player_id": "ann"})
    for again in (ann.join(), ann.join(buy_in=50), ann.join(resume_only=True), by_operator):
        assert (again.status, again.json["token"]) == (200, table.tokens["me"])
    assert (table.view()["seq"], ann.wallet()) == (3, (0, 500))


def test_a_join_after_a_reissue_gives_the_token_that_works(ann):
    table = ann.sit()
    reissued = table.post("/players/ann/token").ok()["token"]
    assert ann.join().ok()["token"] == reissued != table.tokens["me"]


def test_resume_only_buys_nobody_in(ann):
    assert ann.join(resume_only=True).problem == (404, "player_not_seated")
    ann.sit().play("1 leave")
    assert ann.join(resume_only=True).problem == (404, "player_not_seated")
    assert ann.wallet() == (1000, 0)


def test_a_repeat_after_the_seat_was_left_buys_nothing(ann):
    first = ann.join(idempotency_key="new").ok()
    ann.join(idempotency_key="resumed").ok()
    ann.sit().play("1 leave")
    for key, status in (("new", 201), ("resumed", 200)):
        again = ann.join(idempotency_key=key)
        assert (again.status, again.json["token"]) == (status, first["token"])
    assert ann.join(idempotency_key="new", buy_in=60).problem == (422, "idempotency_key_reused")
    assert ann.wallet() == (1000, 0)


def test_a_refused_join_moves_no_chip_and_holds_no_place(api, ann):
    poor = Player.new(api, "poor", 99)
    assert poor.join().problem == (409, "insufficient_funds")
    assert [ann.join(buy_in=amount).status for amount in (49, 501)] == [422, 422]
    assert ann.join(player_id="poor").problem == (403, "forbidden")
    assert ann.join(table_id="tbl_" + "0" * 20).problem == (404, "not_found")
    assert ann.join(table_id="tbl_" + "0" * 20, new_table=True).status == 422
    assert api.post("/v1/rooms/main/seats", {}).json["errors"][0]["field"] == "player_id"
    assert (occupancy(api), len(ann.entries()), len(poor.entries())) == ((0, 0), 1, 1)


def test_a_player_chooses_a_buy_in_only_where_it_comes_from_a_wallet(api, ann):
    put_room(api, "free", {"wallet": False}).ok()
    assert ann.join("free", buy_in=10**6).json["errors"][0]["field"] == "buy_in"
    seat = api.post("/v1/rooms/free/seats", {"player_id": "ann", "buy_in": 0}).ok()
    assert (seat["table"]["seats"][0]["balance"], ann.wallet()) == (0, (1000, 0))
    assert ann.join("free").status == 200


def test_a_seat_tops_itself_up_only_to_the_rooms_most(ann):
    table = ann.sit()
    assert table.post("/actions", {"type": "buy_in", "amount": 401}, "me").status == 422
    table.post("/actions", {"type": "buy_in", "amount": 400}, "me").ok()
    assert ann.wallet() == (500, 500)


def test_a_rooms_seats_are_taken_only_through_it(api, ann):
    put_room(api, "free", {"wallet": False}).ok()
    table = ann.sit("free")
    for refused in (table.post("/seats", {"player_id": "bob"}), table.post("/invite")):
        assert refused.problem == (409, "illegal_action")


def test_a_join_takes_the_fullest_table_with_a_free_seat(api, service, ann):
    tables = [Player.new(api, f"p{n}").sit() for n in range(6)]
    for gone in (0, 1, 3):
        tables[gone].act("me", "leave").ok()
    work(service)
    assert occupancy(api) == (2, 3)
    assert ann.sit().id == tables[5].id


def test_friends_share_a_table_that_matching_passes_over(api, service, ann, bob):
    ours = ann.sit(new_table=True)
    assert Player.new(api, "stranger").sit().id != ours.id
    bob.sit(table_id=ours.id).act("me", "leave").ok()
    work(service)
    assert Player.new(api, "other").sit().id != ours.id
    assert bob.sit(table_id=ours.id).id == Player.new(api, "cy").sit(table_id=ours.id).id == ours.id
    assert Player.new(api, "di").join(table_id=ours.id).problem == (409, "table_full")
    assert ours.id not in api.get("/v1/rooms", ann.token).text


def test_an_old_table_takes_no_more_joins(wind, ann, bob):
    old = ann.sit()
    wind(places.OPEN_MILLIS / 1000 + 1)
    assert bob.join(table_id=old.id).problem == (409, "table_closed")
    assert bob.sit().id != old.id


def test_nor_does_one_that_has_had_many_visitors(monkeypatch, ann, bob):
    monkeypatch.setattr(places, "MOST_VISITS", 3)
    first = ann.sit()
    visited = []
    for _ in range(3):
        table = bob.sit()
        table.act("me", "leave").ok()
        visited.append(table.id == first.id)
    assert visited == [True, True, False]


def test_a_join_that_meets_a_closed_table_goes_on_to_another(api, service, ann, bob):
    closed = ann.sit()
    closed.order("close").ok()
    assert bob.sit().id != closed.id
    work(service)
    assert (bob.wallet(), ann.wallet(), occupancy(api)) == ((900, 100), (1000, 0), (1, 1))


STEPS = [("writer", "create_in_room"), ("wallets", "debit"), ("writer", "execute")]


@pytest.mark.parametrize(("part", "step"), STEPS)
def test_a_join_that_died_is_finished_by_the_next(api, service, monkeypatch, ann, bob, part, step):
    die_at(monkeypatch, getattr(service, part), step)
    with pytest.raises(Killed):
        ann.join()
    assert ann.join(resume_only=True).problem == (404, "player_not_seated")
    table = bob.sit()
    joined = ann.join()
    assert (joined.status, joined.json["table_id"]) == (201, table.id)
    assert ann.entries()[1:] == [("buy_in", -100)]


@pytest.mark.parametrize(
    ("wish", "entries"),
    [
        ({"buy_in": 400}, []),
        ({"buy_in": 50}, [("refund", 400), ("buy_in", -50)]),
        ({"new_table": True}, [("refund", 400), ("buy_in", -100)]),
    ],
)
def test_a_join_finishes_one_that_died_only_if_it_asks_for_the_same(
    service, monkeypatch, ann, wish, entries
):
    die_at(monkeypatch, service.writer, "execute")
    with pytest.raises(Killed):
        ann.join(buy_in=400)
    assert (ann.join(**wish).status, ann.entries()[1:]) == (201, [("buy_in", -400), *entries])


def test_a_join_does_not_spend_chips_that_left_the_wallet_after_it_was_read(
    api, service, monkeypatch, ann
):
    before(monkeypatch, service.wallets, "debit", lambda: ann.adjust(-950, "spent").ok())
    assert ann.join().problem == (409, "insufficient_funds")
    assert (ann.wallet(), occupancy(api)) == ((50, 0), (0, 0))


def test_a_join_pays_once_if_another_pays_for_its_place_first(service, monkeypatch, ann):
    before(monkeypatch, service.wallets, "debit", lambda: ann.join().ok())
    assert (ann.join().status, ann.entries()[1:]) == (200, [("buy_in", -100)])


def test_a_redis_that_fills_during_a_join_loses_no_chip(api, service, monkeypatch, wind, ann, bob):
    client = service.client
    bob.sit().act("me", "leave").ok()
    before(monkeypatch, service.writer, "execute", lambda: client.config_set("maxmemory", 1))
    try:
        assert ann.join().problem == (503, "unavailable")
        client.script_flush()
        assert (ann.wallet(), bob.wallet()) == ((900, 100), (900, 100))
    finally:
        client.config_set("maxmemory", 0)
    wind(PAST_GRACE)
    work(service)
    assert (ann.entries()[-1], bob.entries()[-1]) == (("refund", 100), ("cash_out", 100))
    assert occupancy(api) == (0, 0)


def test_a_bad_join_does_not_finish_one_that_died(service, monkeypatch, ann):
    die_at(monkeypatch, service.wallets, "debit")
    with pytest.raises(Killed):
        ann.join()
    assert (ann.join(buy_in=1).status, ann.wallet()) == (422, (1000, 0))


def test_a_place_is_freed_even_if_its_release_is_lost(api, service, monkeypatch, wind, ann):
    table = ann.sit()
    wind(PAST_GRACE)
    work(service)
    table.act("me", "leave").ok()
    with monkeypatch.context() as patch:
        patch.setattr(places.Places, "release", lambda *_: None)
        work(service)
    assert occupancy(api) == (1, 1)
    wind(301)
    work(service)
    assert (occupancy(api), service.follow_ups.count_until(wind(3600))) == ((0, 0), 0)


@pytest.mark.parametrize(("part", "step"), STEPS)
def test_or_else_the_sweeper_undoes_it(api, service, monkeypatch, wind, ann, part, step):
    die_at(monkeypatch, getattr(service, part), step)
    with pytest.raises(Killed):
        ann.join(idempotency_key="k")
    assert occupancy(api) == (1, 1)
    wind(PAST_GRACE)
    work(service)
    assert (occupancy(api), ann.wallet()) == ((0, 0), (1000, 0))
    assert (ann.join(idempotency_key="k").status, ann.wallet()) == (201, (900, 100))


@pytest.mark.parametrize(("part", "step"), STEPS)
def test_a_slow_join_gives_no_second_seat(api, service, monkeypatch, wind, ann, part, step):
    later = []

    def overtake():
        wind(PAST_GRACE)
        work(service)
        later.append(ann.join().ok())

    before(monkeypatch, getattr(service, part), step, overtake)
    slow = ann.join()
    assert (slow.status, slow.json["token"]) == (200, later[0]["token"])
    project(service.client)
    assert (len(ann.get()["seats"]), ann.wallet()) == (1, (900, 100))


def test_twenty_who_join_a_five_seat_room_at_once_sit_at_four_tables(apis):
    put_room(apis[0], "rush", {"max_seats": 5}).ok()
    players = [Player.new(apis[0], f"rush{n}") for n in range(20)]
    everyone_thrice = [it._replace(api=apis[n % 2]) for it in players for n in range(3)]
    with ThreadPoolExecutor(60) as pool:
        answers = list(pool.map(lambda it: it.join("rush"), everyone_thrice))
    assert Counter(it.status for it in answers) == {201: 20, 200: 40}
    seats = {(it.json["table_id"], it.json["seat"], it.json["player_id"]) for it in answers}
    assert list(Counter(table_id for table_id, _, _ in seats).values()) == [5] * 4
    assert {tuple(it.entries()[1:]) for it in players} == {(("buy_in", -100),)}


def test_racing_joins_seat_each_bot_once(apis):
    put_room(apis[0], "bots", {"wallet": False, "max_seats": 5}, bots=2).ok()
    players = [Player.new(apis[n % 2], f"b{n}", 0) for n in range(9)]
    with ThreadPoolExecutor(9) as pool:
        tables = {it.id: it for it in pool.map(lambda it: it.sit("bots"), players)}
    bots = [[bool(seat["bot"]) for seat in it.view()["seats"]] for it in tables.values()]
    assert bots == [[True, True, False, False, False]] * 3
