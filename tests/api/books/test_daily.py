"""What the daily report and a statement count, and which periods the report answers."""

import pytest

from service.store.events import streams
from tests.api.books.figures import asked, casino_table, day, in_room, line, report
from tests.support.joint_cut import entropy, pledge_for
from tests.support.services import api_of, project
from workers.timekeeper import Timekeeper

pytestmark = pytest.mark.usefixtures("before_midnight")


def stakes(api, player_id):
    rounds = api.get(f"/v1/players/{player_id}/statement").ok()["rounds"]
    return [(it["game"], it["staked"], it["net"]) for it in rounds]


def insured(api):
    """Ten is staked on a pair of eights, and five has been lost on insurance."""
    table = casino_table(api, "8 A | 8 7 | 3 T | T", starting_chips=100)
    return table.play("1 stake 10, 1 insure")


def test_chips_count_on_their_day_and_a_round_with_all_its_stakes_on_its_last(api, redis, wind):
    table = insured(api)
    project(redis.client)
    wind(1)
    table.play("1 split, 1 double_down, 1 stand").order("close").ok()
    project(redis.client)
    assert report(api) == [
        line(day(-1), house_net=5, bought_in=100),
        line(day(), rounds=1, staked=35, house_net=-20, cashed_out=115),
    ]
    assert stakes(api, "p1") == [("permanent_bank", 35, 15)]


def test_a_voided_round_counts_only_by_its_entries(api, redis, wind):
    table = insured(api)
    wind(1)
    table.order("void_round").ok()
    project(redis.client)
    assert report(api) == [
        line(day(-1), house_net=5, bought_in=100),
        line(day(), players=0, house_net=-5),
    ]
    assert stakes(api, "p1") == [("permanent_bank", 0, 0)]


def test_the_private_game_has_no_house_and_its_banker_no_stake(api, redis, monkeypatch):
    # So that the round is longer than one read of the stream.
    monkeypatch.setattr(streams, "PAGE", 2)
    api.dealt("T 8", "T 9").play("2 stake 10, 1 double, 2 redouble, 2 stand, 1 stand")
    project(redis.client)
    assert report(api) == [line(day(), "rotating_bank", players=2, rounds=1, staked=40)]
    assert stakes(api, "p1") == [("rotating_bank", 0, -40)]
    assert stakes(api, "p2") == [("rotating_bank", 40, 40)]


@pytest.mark.parametrize("shares", [0, 1])
def test_a_stake_that_lapses_with_its_share_is_not_counted(api, service, wind, shares):
    table = api.table(2, "permanent_bank", joint_cut=True, decision_seconds=5).play("1 start")
    for seat in (1, 2):
        table.act(seat, "stake", amount=10 * seat, pledge=pledge_for(table.id, 1, seat)).ok()
    if shares:
        table.act(1, "cut", entropy=entropy(1, 1)).ok()
    while not table.events(kind="round_ended"):
        wind(5)
        Timekeeper(service).step()
    project(service.client)
    assert len(table.events(kind="share_withheld")) == 2 - shares
    # They sat down on the day before.
    assert [(it["rounds"], it["staked"]) for it in report(api)] == [(0, 0)] + [(1, 10)] * shares
    assert stakes(api, "p2") == []


def test_lines_are_by_game_and_room_for_one_app_as_json_and_csv(api, service, redis):
    for room in ("main", "main", "007"):
        in_room(api.table(1, "permanent_bank", starting_chips=7), redis.client, room)
    api.table(1, starting_chips=3)
    api_of(service, "other").table(1, starting_chips=1000)
    project(redis.client)
    assert report(api_of(service, role="auditor")) == [
        line(day(), room="007", bought_in=7),
        line(day(), room="main", bought_in=14),
        line(day(), "rotating_bank", bought_in=3),
    ]
    assert asked(api, headers={"Accept": "text/csv"}).text.splitlines() == [
        "day,game,room,rounds,staked,house_net,bought_in,cashed_out,players,"
        "bots_rounds,bots_staked,bots_house_net,bots_bought_in,bots_cashed_out",
        f"{day()},permanent_bank,'007,0,0,0,7,0,1,0,0,0,0,0",
        f"{day()},permanent_bank,main,0,0,0,14,0,1,0,0,0,0,0",
        f"{day()},rotating_bank,,0,0,0,3,0,1,0,0,0,0,0",
    ]


def test_a_period_is_whole_days_and_has_a_limit(api, redis, wind):
    table = api.table(1, starting_chips=1)
    wind(1)
    table.buy(2)
    project(redis.client)

    def bought(query):
        return [it["bought_in"] for it in api.get(f"/v1/reports/daily?{query}").ok()["days"]]

    assert bought("") == bought(f"since={day(-365)}") == [1, 2]
    assert bought(f"until={day()}") == bought(f"until={day()}T02:00:00%2B02:00") == [1]
    assert bought(f"since={day()}T00:00:00Z") == [2]
    assert bought(f"since={day(9)}") == []
    usual = api.get("/v1/reports/daily").ok()
    assert (usual["since"], usual["until"]) == (day(-30), day(1))
    refused = {
        f"since={day(-366)}": "at most 366 days",
        f"since={day()}&until=9999-01-01": "at most 366 days",
        f"since={day()}T00:00:00.001Z": "midnight in UTC",
        f"until={day()}T00:00:00%2B02:00": "midnight in UTC",
        f"since={day()}&until={day()}": "the period is empty",
        f"since={day()}&until={day(-1)}": "before `since`",
    }
    for query, reason in refused.items():
        answer = api.get(f"/v1/reports/daily?{query}")
        assert (answer.status, reason in answer.text) == (422, True), query
    assert asked(api, who=table.tokens[1]).status == 403
