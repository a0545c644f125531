"""The clock holds back after an outage, so that an answer which was sent in time still counts."""

import pytest

from service.store.connection import StoreError
from tests.support.causes import caused_by
from workers.outages import Outages
from workers.timekeeper import Timekeeper


@pytest.fixture
def run(service, wind):
    """Runs a timekeeper for some seconds. Winding the clock without it is an outage."""
    outages = Outages(service.deadlines, service.durability)
    timekeeper = Timekeeper(service, outages)

    def run_for(seconds):
        for _ in range(round(seconds * 4)):
            # The timekeeper may be the first to find Redis back.
            timekeeper.step()
            try:
                outages.step()
            except StoreError:
                assert service.client.config_get("maxmemory") == {"maxmemory": "1"}
            wind(0.25)

    run_for(0.25)
    wind(0.1)
    return run_for


def clock_events(table):
    return [event["type"] for event in caused_by(table, "clock")]


def test_with_no_outage_a_default_is_on_time_even_just_after_a_start(api, run):
    table = api.dealt("T 9", "T 8", decision_seconds=2)
    run(2.25)
    assert clock_events(table) == ["stake_placed"]


@pytest.mark.parametrize(("before", "outage"), [(9.5, 0.75), (6, 5), (4.5, 5), (9.5, 60)])
def test_an_answer_that_is_sent_again_after_an_outage_counts(api, run, wind, before, outage):
    table = api.dealt("T 9", "T 8", decision_seconds=10)
    stake = table.action(2, "stake", amount=77)
    run(before)
    wind(outage)
    run(1.5)
    table.post("/actions", stake, 2).ok()
    assert "stake_placed" not in clock_events(table)


def test_a_deadline_that_was_extended_is_held_too_but_not_for_ever(api, run, wind):
    table = api.dealt("T 9", "T 8", decision_seconds=10)
    for _ in range(2):
        wind(60)
        run(5)
        assert clock_events(table) == ["deadline_extended"]
    run(0.25)
    assert clock_events(table) == ["deadline_extended", "stake_placed"]


def test_a_redis_that_only_refuses_writes_is_an_outage(api, redis, run):
    table = api.dealt("T 9", "T 8", decision_seconds=10)
    stake = table.action(2, "stake", amount=77)
    run(8.5)
    redis.client.config_set("maxmemory", 1)
    try:
        assert table.post("/actions", stake, 2).status == 503
        run(1.25)
    finally:
        redis.client.config_set("maxmemory", 0)
    run(1)
    table.post("/actions", stake, 2).ok()


def test_a_timekeeper_that_has_just_started_holds_back(api, service, wind):
    table = api.dealt("T 9", "T 8", decision_seconds=10)
    wind(11)
    outages = Outages(service.deadlines, service.durability)
    outages.step()
    # It rests, and does not keep looking at the table that it holds.
    timekeeper = Timekeeper(service, outages)
    assert [timekeeper.step() for _ in range(2)][-1] == 0.25
    assert clock_events(table) == []


@pytest.mark.parametrize(
    ("options", "event"),
    [
        ({"idle_close_seconds": 10}, "close_ordered"),
        ({"unseat_after_seconds": 10}, "leave_announced"),
    ],
)
def test_nobody_is_turned_out_just_after_an_outage(api, run, wind, options, event):
    table = api.table(1, **options).play("1 sit_out")
    run(9.5)
    wind(1)
    run(1.5)
    assert clock_events(table) == []
    run(1.25)
    assert clock_events(table) == [event]


def test_bots_play_on_while_the_clock_holds_back(api, run, wind):
    table = api.table(1, decision_seconds=30)
    table.seat(bot="basic")
    table.play("1 start")
    wind(5)
    run(0.25)
    assert len(caused_by(table, "bot")) == 1
