"""Deadlines and bots, on a real Redis."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from service import clock
from service.rules.instants import to_millis
from service.store.coordination.membership import Membership
from service.store.events.streams import Streams
from tests.support.causes import caused_by
from tests.support.processes import DURABLE, RedisServer, eventually, procfile_process
from tests.support.services import after_rotation, api_of, new_service
from workers.timekeeper import Timekeeper


def test_a_default_is_played_at_its_deadline_and_not_before(api, service, wind):
    table, timekeeper = api.dealt("T 9", "T 8", decision_seconds=30), Timekeeper(service)
    prompt = table.view(2)["you"]["prompt"]
    wind(29.999)
    timekeeper.step()
    assert caused_by(table, "clock") == []
    wind(0.001)
    timekeeper.step()
    [event] = caused_by(table, "clock")
    assert (event["at"], event["data"]) == (
        prompt["deadline"],
        {"seat": 2, "amount": 10, "by_default": True},
    )
    assert event["cause"]["action"] == {"type": "time_out", "prompt_ids": [prompt["id"]]}


def test_an_abandoned_table_sits_everyone_out_and_later_closes(api, service, wind):
    table, timekeeper = api.dealt("T 9", "T 8", decision_seconds=5), Timekeeper(service)
    for _ in range(10):
        wind(5)
        timekeeper.step()
    view = table.view()
    assert (view["status"], view["seats"][1]["status"]) == ("waiting", "sitting_out")
    wind(86_400 - 50)
    timekeeper.step()
    assert table.events()[-1]["data"] == {"reason": "idle"}
    assert service.deadlines.until(2**52) == []


def test_deadlines_survive_a_crash_of_redis_and_are_extended_once(wind):
    with RedisServer(*DURABLE) as redis:
        table = api_of(new_service(redis.url)).dealt("T 9", "T 8", decision_seconds=30)
        redis.kill()
        wind(600)
        redis.start()
        timekeeper = Timekeeper(new_service(redis.url))
        for _ in range(2):
            timekeeper.step()
            wind(600)
        assert [e["type"] for e in caused_by(table, "clock")] == [
            "deadline_extended",
            "stake_placed",
        ]


def test_a_table_that_cannot_move_holds_up_no_other(api, service, redis, wind, caplog):
    elsewhere = api_of(after_rotation(redis.url, "a-secret-that-was-lost"))
    broken = elsewhere.dealt("T 9", "T 8", decision_seconds=5).play("2 stake 10")
    sound = api.dealt("T 9", "T 8", decision_seconds=5)
    wind(5)
    for _ in range(3):
        Timekeeper(service).step()
    assert (len(caused_by(sound, "clock")), caplog.text.count(broken.id)) == (1, 1)


@pytest.mark.parametrize("winner", ["player", "clock"])
def test_whoever_appends_first_at_the_deadline_wins(api, redis, wind, monkeypatch, winner):
    table, timekeeper = (
        api.dealt("T 9", "T 8", decision_seconds=5),
        Timekeeper(new_service(redis.url)),
    )
    stake, statuses = table.action(2, "stake", amount=77), []
    moves = {
        "player": lambda: statuses.append(table.post("/actions", stake, 2).status),
        "clock": timekeeper.step,
    }
    wind(5)
    append, first = Streams.append, moves.pop(winner)

    def overtaken(self, table_id, known, write, *more):
        if write:
            monkeypatch.setattr(Streams, "append", append)
            first()
        return append(self, table_id, known, write, *more)

    monkeypatch.setattr(Streams, "append", overtaken)
    moves.popitem()[1]()
    amounts = [event["data"]["amount"] for event in table.events(kind="stake_placed")]
    assert (statuses, amounts) == (([200], [77]) if winner == "player" else ([409], [10]))


def test_two_timekeepers_and_a_last_instant_answer_give_one_outcome(apis, durable_redis):
    def race(number):
        table = apis[number % 2].dealt("T 9", "T 8", decision_seconds=2)
        prompt = table.view(2)["you"]["prompt"]
        moment = to_millis(prompt["deadline"]) + (number - 4) * 15
        eventually(lambda: clock.now() >= moment)
        stake = {"type": "stake", "amount": 77, "prompt_id": prompt["id"]}
        return table.post("/actions", stake, 2).status, table.events(kind="stake_placed")[:2]

    url = durable_redis.url
    with procfile_process("timekeeper", url), procfile_process("timekeeper", url):
        # The clock would hold back at a table that is older than the timekeepers.
        eventually(lambda: len(Membership(durable_redis.client, "timekeeper").heartbeat("")) == 2)
        idle = apis[0].table(idle_close_seconds=1)
        eventually(lambda: idle.view()["status"] == "closed")
        assert len(idle.events(kind="table_closed")) == 1
        with ThreadPoolExecutor(10) as pool:
            for status, stakes in pool.map(race, range(10)):
                amounts = [stake["data"]["amount"] for stake in stakes if stake["round"] == 1]
                assert (status, amounts) in ((200, [77]), (409, [10]))


@pytest.mark.parametrize("strategy", ["basic", "random"])
def test_one_person_plays_against_bots_which_stop_with_them(api, service, wind, strategy):
    table, timekeeper = api.table(1, decision_seconds=30), Timekeeper(service)
    assert [table.seat(bot=strategy)["token"] for _ in range(2)] == [None, None]
    table.play("1 start")
    while (view := table.view(1))["round"] < 6:
        if prompt := view["you"]["prompt"]:
            offers = {offer["type"] for offer in prompt["actions"]}
            kind = min(offers & {"cut", "deal", "keep_bank", "pass", "stake", "stand"})
            table.act(1, kind, **({"amount": 10} if kind == "stake" else {})).ok()
        wind(0.5)
        timekeeper.step()
    table.play("1 leave")
    while table.view()["waiting_on"]:
        wind(1)
        timekeeper.step()
    assert (table.view()["round"], caused_by(table, "clock")) == (6, [])
    times = {event["seq"]: to_millis(event["at"]) for event in table.events()}
    moves = caused_by(table, "bot")
    assert len(moves) > 10
    assert min(times[m["seq"]] - times[m["cause"]["action"]["prompt_id"]] for m in moves) >= 700
    [(closes, _)] = service.deadlines.until(2**52)
    assert closes == to_millis(caused_by(table, "seat")[-1]["at"]) + 86_400_000


def test_bots_alone_cannot_be_started_and_have_no_token(api):
    table = api.table()
    bot, _ = (table.seat(bot="basic") for _ in range(2))
    assert table.order("start").problem == (409, "illegal_action")
    assert table.post(f"/players/{bot['player_id']}/token").problem == (409, "illegal_action")
    assert table.events(kind="seat_taken")[0]["data"]["via"] == "bot"
