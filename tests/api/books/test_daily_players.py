"""The daily report's people, bots and adjustments."""

import pytest

from service.books import runner
from service.books.models.daily import players_key
from tests.api.books.figures import asked, day, from_entries_and_rounds, in_room, line, report
from tests.support.books import differences, read_models
from tests.support.casino import shoe
from tests.support.counting import commands_run
from tests.support.rooms import Killed, Player, audited, die_at
from tests.support.services import api_of, project
from workers.timekeeper import Timekeeper

pytestmark = pytest.mark.usefixtures("before_midnight")


def bots_move(table, service, wind, until):
    while not until():
        wind(3)
        Timekeeper(service).step()
    return table


def players(api):
    return [it["players"] for it in asked(api).ok()["totals"][-2:]]


@pytest.mark.parametrize("stakes", [True, False])
def test_the_houses_result_is_split_by_whom_it_paid(api, service, wind, stakes):
    wind(1)
    # The person has 20, the bot 18 and the dealer 19.
    pack = shoe("T T T | T 8 9" if stakes else "T T | 8 9")
    options = {"auto_cut": True, "stacked_packs": [pack], "starting_chips": 100}
    table = api.table(1, "permanent_bank", **options)
    table.seat(player_id="robot", bot="basic")
    table.play("1 start, 1 stake 30" if stakes else "1 start, 1 pass")
    if stakes:
        bots_move(table, service, wind, lambda: table.view(1)["you"]["prompt"]).play("1 stand")
    bots_move(table, service, wind, lambda: table.events(kind="round_ended"))
    project(service.client)
    own = {"rounds": 1, "staked": 30, "house_net": -30} if stakes else {}
    bots = {"rounds": 1, "staked": 10, "house_net": 10, "bought_in": 100}
    assert report(api) == [line(day(), bought_in=100, bots=bots, **own)]
    assert report(api) == from_entries_and_rounds(api)


def test_a_round_that_a_person_banks_against_a_bot_is_the_persons_too(api, service, wind):
    wind(1)
    table = api.table(1, auto_cut=True, stacked_packs=[["JS"], ["2C", "AD", "TH", "TC", "9S"]])
    table.seat(player_id="robot", bot="basic")
    table.play("1 start, 1 deal")
    bots_move(table, service, wind, lambda: table.view(1)["you"]["prompt"]).play("1 pass")
    bots_move(table, service, wind, lambda: table.events(kind="round_ended"))
    project(service.client)
    staked = table.events(kind="hand_settled")[0]["data"]["stake"]
    bots = {"rounds": 1, "staked": staked}
    assert report(api) == [line(day(), "rotating_bank", rounds=1, bots=bots)]


def test_a_player_counts_once_in_a_room_and_once_in_a_day(api, service, wind):
    tables = [in_room(api.table(2), service.client, room) for room in ("a", "a", "a:b", "a")]
    tables[2].seat(player_id="a")
    api_of(service, "other").table(5)
    wind(1)
    tables[0].buy()
    tables[1].order("close").ok()
    project(service.client)
    assert [(it["room"], it["players"]) for it in report(api)] == [("a", 2), ("a:b", 3), ("a", 1)]
    assert players(api) == [3, 1]


def test_every_day_has_its_adjustments_as_json_and_csv(api, service, wind):
    ann = Player.new(api, "ann", 500)
    wind(1)
    Player.new(api_of(service, "other"), "ann", 9)
    for amount, reference in ((40, "refund"), (40, "refund"), (2, "gift"), (-7, "fine")):
        ann.adjust(amount, reference).ok()
    api.table(2)
    project(service.client)
    path = f"/v1/reports/daily?since={day(-2)}&rows=totals"
    assert api.get(path).ok()["totals"] == [
        {"day": day(-2), "players": 0, "adjustments": {"count": 0, "given": 0, "taken": 0}},
        {"day": day(-1), "players": 0, "adjustments": {"count": 1, "given": 500, "taken": 0}},
        {"day": day(), "players": 2, "adjustments": {"count": 3, "given": 42, "taken": 7}},
    ]
    assert api.get(path, headers={"Accept": "text/csv"}).text.splitlines() == [
        "day,players,adjustments_count,adjustments_given,adjustments_taken",
        f"{day(-2)},0,0,0,0",
        f"{day(-1)},0,1,500,0",
        f"{day()},2,3,42,7",
    ]


def test_more_tables_and_players_take_no_more_commands(api, service):
    def cost(tables):
        for number in tables:
            api.table(starting_chips=5).seat(player_id=f"n{number}")
        project(service.client)
        with commands_run(service.client) as run:
            assert service.reports.daily("test", None, None).days[0].players == tables.stop
        return run

    assert cost(range(1)) == cost(range(1, 20))


def test_a_projector_that_dies_between_its_two_writes_counts_everyone_once(
    api, service, monkeypatch
):
    api.table(2, starting_chips=5)
    die_at(monkeypatch, runner, "new_version")
    with pytest.raises(Killed):
        project(service.client)
    project(service.client)
    assert report(api) == [line(day(), "rotating_bank", players=2, bought_in=10)]
    assert differences(service) == []


def test_a_rebuild_repairs_the_list_of_players(api, service):
    table, client, key = api.table(2), service.client, players_key("test", day())
    api.table(3)
    project(client)
    sound = read_models(client)
    damages = {
        "unsound": [
            lambda: client.delete(key),
            lambda: client.zrem(key, "//p3"),
            lambda: client.zadd(key, {"//p1": 1}),
            lambda: client.set(key, "x"),
        ],
        # An audit reads one app's tables in a period, and so cannot tell that a row is of none.
        "incomplete": [
            lambda: client.zadd(key, {"//nobody": 0}),
            lambda: client.zadd(players_key("test", day(-1)), {"//p1": 0}),
        ],
    }
    for verdict, damage in ((verdict, it) for verdict, each in damages.items() for it in each):
        damage()
        assert audited(api, service)["verdict"] == verdict
        assert "The daily report" in differences(service)[0]
        assert differences(service, repair=True)
        assert (read_models(client), players(api)) == (sound, [0, 3])
    client.set(key, "x")
    table.seat(player_id="p4")
    project(client)
    assert asked(api).problem == (503, "log_damaged")
    assert differences(service, repair=True)
    assert (players(api), differences(service)) == ([0, 4], [])
