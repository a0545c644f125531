"""People who wait alone are brought together."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from service.audit.verify import verify
from service.rooms import places
from service.rooms.moving import Mover
from service.rooms.places import Places
from tests.support.processes import eventually
from tests.support.rooms import (
    PAST_GRACE,
    Killed,
    Player,
    audited,
    before,
    die_at,
    occupancy,
    put_room,
    work,
)


def put(api, name="main", options=None, **settings):
    options = {"max_seats": 2, **(options or {})}
    return put_room(api, name, options, game="rotating_bank", **settings).ok()


@pytest.fixture
def apart(api, service, wind):
    """Makes `a` and `c` wait at two tables, `a` with 130 chips."""

    def make(options=None, **settings):
        put(api, options=options, **settings)
        a, b, c, d = (Player.new(api, name) for name in "abcd")
        for name in "abcd":
            api.post("/v1/rooms/main/seats", {"player_id": name}).ok()
        tables = [it.sit(resume_only=True) for it in (a, b, c, d)]
        tables[0].order("buy_in", player_id="a", amount=30).ok()
        for table in tables[1::2]:
            table.act("me", "leave").ok()
        work(service)
        return a, c, tables[0], tables[2]

    return make


def chips(table):
    return {seat["player_id"]: seat["balance"] for seat in table.view()["seats"]}


@pytest.mark.parametrize("wallet", [True, False])
@pytest.mark.parametrize("wish", [{}, {"move_only": True}])
def test_a_repeated_join_moves_the_seat_with_its_chips(api, service, wind, apart, wallet, wish):
    a, c, old, new = apart({"wallet": wallet})
    moved = a.join(**wish)
    assert (moved.status, moved.json["table_id"]) == (201, new.id)
    assert chips(new) == {"a": 130, "c": 100}
    assert a.wallet() == ((870, 130) if wallet else (1000, 0))
    assert [it.join(**wish).status for it in (a, c)] == [200, 200]
    wind(1)
    work(service)
    assert (new.view()["status"], occupancy(api)) == ("playing", (1, 2))
    assert verify(old.get("/log").text.encode().splitlines(), []).verdict == "sound"
    if wallet and wish:
        new.order("close").ok()
        work(service)
        assert audited(api, service)["verdict"] == "sound"


def test_either_may_move_and_a_named_buy_in_is_kept_to(apart):
    _, c, table, _ = apart()
    assert c.sit(buy_in=40).id == table.id
    assert (chips(table)["c"], c.wallet()) == (40, (960, 40))


def test_resume_only_and_a_join_that_names_its_table_move_nobody(apart):
    a, _, old, _ = apart()
    assert a.sit(resume_only=True).id == a.sit(table_id=old.id).id == old.id


def test_move_only_takes_no_first_seat(service, apart):
    a, _, _, _ = apart()
    a.sit().act("me", "leave").ok()
    for _ in range(2):
        assert a.join(move_only=True).problem == (404, "player_not_seated")
        work(service)
    assert a.wallet() == (1000, 0)


def test_a_stack_buys_one_seat_only(apart):
    a, _, _, new = apart({"wallet": False})
    a.sit().act("me", "leave").ok()
    assert (a.sit().id, chips(new)["a"]) == (new.id, 100)


def test_a_player_seated_in_a_private_room_may_move_but_not_come_back(apart):
    a, _, _, new = apart(private=True)
    table = a.sit()
    assert table.id == new.id
    table.act("me", "leave").ok()
    assert a.join().problem == (404, "not_found")


def test_a_friends_table_is_never_left_or_filled(api, wind):
    put(api)
    host, other = Player.new(api, "host"), Player.new(api, "other")
    tables = [host.sit(new_table=True).id, other.sit().id]
    assert [it.sit().id for it in (host, other)] == tables
    put(api, options={"min_stake": 20})
    assert host.sit().id == tables[0]


def test_nobody_moves_who_can_play(api):
    for name, settings in (("casino", {}), ("bots", {"game": "rotating_bank", "bots": 1})):
        put_room(api, name, {"wallet": False}, **settings).ok()
        ann = Player.new(api, "ann")
        table = ann.sit(name)
        put_room(api, name, {"wallet": False, "min_stake": 20}, **settings).ok()
        assert ann.sit(name).id == table.id


@pytest.mark.parametrize("paused", [0, 1])
def test_nobody_moves_from_a_paused_table_or_to_one(apart, paused):
    a, _, *tables = apart()
    tables[paused].order("pause").ok()
    assert a.sit().id == tables[0].id
    tables[paused].order("resume").ok()
    assert a.sit().id == tables[1].id


def test_one_whose_only_opponent_sits_out_moves(api, wind):
    put(api)
    a, b, c = (Player.new(api, name) for name in "abc")
    _, sitter, other = a.sit(), b.sit(), c.sit()
    sitter.act("me", "sit_out").ok()
    assert (b.sit().id, a.sit().id) == (sitter.id, other.id)


@pytest.mark.parametrize("moves", range(5))
@pytest.mark.parametrize("leaver", [1, 2])
def test_one_whose_opponent_leaves_at_any_point_is_moved(api, service, wind, moves, leaver):
    put(api, options={"auto_cut": False, "stacked_packs": [["JS"], ["TC", "TD", "9H", "8C"]]})
    players = [Player.new(api, name) for name in "abc"]
    first, second, other = (it.sit() for it in players)
    table = first._replace(tokens=first.tokens | second.tokens)
    wind(1)
    work(service)
    for move in ("2 cut", "1 deal", "2 cut", "2 stake 10")[:moves]:
        table.play(move)
    table.act(leaver, "leave").ok()
    stayer = 3 - leaver
    while table.view()["waiting_on"]:
        offered = {it["type"] for it in table.view(stayer)["you"]["prompt"]["actions"]}
        kind = next(it for it in ("stand", "pass", "cut", "stake") if it in offered)
        table.play(f"{stayer} {kind} {10 if kind == 'stake' else ''}")
    work(service)
    player = players[stayer - 1]
    had = chips(table)[player.id]
    assert (player.sit().id, chips(other)[player.id]) == (other.id, had)


@pytest.mark.parametrize("change", ["edited", "edited and put back", "aged", "made again"])
def test_two_at_tables_that_take_no_joins_come_together(api, monkeypatch, wind, apart, change):
    a, c, _, _ = apart()
    if change == "aged":
        monkeypatch.setattr(places, "OPEN_MILLIS", 500)
        wind(1)
    else:
        if change == "made again":
            api.call("DELETE", "/v1/rooms/main")
            assert a.join().status == 200
        put(api, options={"min_stake": 20})
    if change == "edited and put back":
        Player.new(api, "e").sit().act("me", "sit_out").ok()
        put(api)
    assert [it.join().status for it in (a, c)].count(201) >= 1
    table = a.sit()
    assert (c.sit().id, chips(table)) == (table.id, {"a": 130, "c": 100})


def test_one_who_could_not_pay_for_the_new_table_stays(api, apart):
    a, _, old, _ = apart()
    put(api, options={"min_stake": 2000, "max_stake": 2000})
    assert (a.sit().id, a.wallet()) == (old.id, (870, 130))


def test_free_chips_never_become_a_wallets(api, apart):
    a, _, _, _ = apart({"wallet": False})
    put(api)
    assert (chips(a.sit()), a.wallet()) == ({"a": 100}, (900, 100))


@pytest.mark.parametrize(
    ("target", "step"),
    [(Places, "plan_move"), (Mover, "_leave"), (Places, "release"), (Places, "confirm")],
)
@pytest.mark.parametrize("rival", ["c", "a", "newcomer"])
def test_a_move_that_is_raced_leaves_two_playing(api, monkeypatch, apart, target, step, rival):
    a, c, _, _ = apart({"wallet": False})
    players = {"a": a, "c": c, "newcomer": Player.new(api, "e")}
    before(monkeypatch, target, step, lambda: players[rival].join().ok())
    a.join(move_only=True).ok()
    tables = [it.sit(resume_only=True) for it in (a, c, *[players[rival]] * (rival == "newcomer"))]
    assert max(len(chips(it)) for it in tables) == 2
    assert (chips(tables[0])["a"], occupancy(api)[1]) == (130, len(tables))


@pytest.mark.parametrize("wallet", [True, False])
@pytest.mark.parametrize("swept", [True, False])
@pytest.mark.parametrize(
    ("target", "step"), [(Mover, "_leave"), (Places, "release"), (Places, "confirm")]
)
def test_a_move_that_dies_loses_no_chip(
    api, service, monkeypatch, wind, apart, wallet, swept, target, step
):
    a, _, _, new = apart({"wallet": wallet})
    die_at(monkeypatch, target, step)
    with pytest.raises(Killed):
        a.join()
    if swept:
        wind(PAST_GRACE)
        work(service)
    assert sum(a.wallet()) == 1000
    assert (a.sit(move_only=True).id, chips(new)) == (new.id, {"a": 130, "c": 100})
    assert (a.wallet(), occupancy(api)) == ((870, 130) if wallet else (1000, 0), (1, 2))


def test_a_move_that_died_holds_the_other_up_only_for_a_moment(monkeypatch, wind, apart):
    a, c, old, new = apart()
    die_at(monkeypatch, Mover, "_leave")
    with pytest.raises(Killed):
        a.join()
    assert c.sit().id == new.id
    wind(places.MOVE_MILLIS / 1000)
    assert c.sit().id == old.id


def test_eight_who_all_ask_at_once_end_in_four_pairs(apis):
    players = [Player.new(apis[n % 2], f"lone{n}") for n in range(8)]
    for number, player in enumerate(players):
        put(apis[0], "rush", {"idle_close_seconds": 1000 + number})
        player.sit("rush")
    with ThreadPoolExecutor(8) as pool:
        # A move that loses a race holds its tables for some seconds, so the rounds are not counted.
        def paired():
            list(pool.map(lambda it: it.join("rush", move_only=True).ok(), players))
            return all(len(chips(it.sit("rush", resume_only=True))) == 2 for it in players)

        eventually(paired)
    assert {it.wallet() for it in players} == {(900, 100)}
