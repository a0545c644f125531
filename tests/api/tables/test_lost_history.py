"""Cards that a player has seen are never dealt again, though Redis has lost their dealing."""

import shutil
from pathlib import Path

import pytest

from service.api.app import create_app
from service.audit.verify import verify
from tests.support.api import Api
from tests.support.casino import shoe
from tests.support.processes import RedisServer, eventually, losing_writes
from tests.support.programs import program
from tests.support.servers import replicated
from tests.support.services import api_of, new_service

SERVERS = ["redis-server", "valkey-server"]


def deciding(api):
    """A casino table whose one seat has 11, and would draw a ten against the dealer's 17."""
    table = api.table(0, "permanent_bank", auto_cut=True, stacked_packs=[shoe("5 9 6 8 T")])
    table.seat(player_id="p1", buy_in=1000)
    return table.play("1 start, 1 stake 100")


def in_new_process(table, url, **settings):
    return table.via(Api(create_app(new_service(url, **settings)), table.api.key))


def assert_retired_at_the_next_move(table):
    assert table.act(1, "double_down").status == 409
    assert [event["data"]["shuffle"] for event in table.events(kind="pack_retired")] == [1]
    assert len(table.events(kind="card_dealt")) == 4
    assert table.view()["seats"][0]["balance"] == 1000
    table.order("close").ok()
    table.order("void_round")
    assert verify(table.get("/log").text.encode().splitlines()).verdict == "sound"


def assert_plays_on(table):
    table.play("1 double_down")
    assert table.events(kind="pack_retired") == []
    assert table.events(kind="hand_settled")[0]["data"]["paid"] == 200


@pytest.mark.parametrize("wait", ["", "0"])
def test_after_a_promotion_the_pack_is_retired_before_its_next_card(wait, wind):
    with replicated(1) as (master, replica):
        table = deciding(api_of(new_service(master.url, VINGTUN_WAIT_REPLICAS=wait)))
        unstarted = table.api.table(1)
        master.client.pipeline(transaction=False).set("last", 1).wait(1, 0).execute()
        replica.cut_off()
        table.act(1, "hit")
        assert table.events(kind="card_dealt")[-1]["data"]["card"] == "TC"
        master.kill()
        replica.do("REPLICAOF NO ONE")
        table = in_new_process(table, replica.url, VINGTUN_WAIT_REPLICAS=wait)
        assert_retired_at_the_next_move(table)
        assert unstarted.via(table.api).buy()["seq"] == 3
        assert_plays_on(deciding(table.api))


def test_the_append_itself_notices_so_that_no_card_beats_the_next_look(api, redis, wind):
    table = deciding(api)
    other = in_new_process(table, redis.url)
    with losing_writes(redis):
        other.play("1 hit")
    assert_retired_at_the_next_move(table)


def test_one_loss_voids_one_round_however_many_processes_saw_what_was_lost(api, redis):
    table = deciding(api)
    others = [in_new_process(table, redis.url) for _ in range(3)]
    with losing_writes(redis):
        table.play("1 hit")
        for other in others:
            other.view()
    for each in (table, *others):
        each.buy()
    assert len(table.events(kind="pack_retired")) == 1


@pytest.mark.parametrize("server", SERVERS)
@pytest.mark.parametrize("rewritten", [False, True])
def test_a_durable_redis_that_restarts_on_its_own_files_voids_nothing(server, rewritten, wind):
    with RedisServer(program=program(server)) as redis:
        table = deciding(api_of(new_service(redis.url)))
        if rewritten:
            redis.client.bgrewriteaof()
            eventually(lambda: not redis.client.info()["aof_rewrite_in_progress"])
            wind(1)
            table.api.get("/readyz").ok()
        for _ in range(2):
            redis.kill()
            redis.start()
        assert_plays_on(in_new_process(table, redis.url))


def test_nor_does_one_that_has_a_replica(wind):
    with replicated(1) as (master, _):
        table = deciding(api_of(new_service(master.url)))
        master.kill()
        master.start()
        eventually(lambda: wind(1) and table.api.get("/readyz").status == 200)
        assert_plays_on(table)


def test_a_redis_that_does_not_sync_may_have_lost_anything_when_it_restarts():
    careless = {"VINGTUN_ACCEPT_DATA_LOSS": "on"}
    with RedisServer("--appendfsync", "no") as redis:
        table = deciding(api_of(new_service(redis.url, **careless)))
        redis.kill()
        redis.start()
        assert_retired_at_the_next_move(in_new_process(table, redis.url, **careless))


def test_a_process_that_saw_more_notices_an_older_copy_of_redis_s_files(tmp_path):
    with RedisServer() as redis:
        api, files = api_of(new_service(redis.url)), Path(redis.socket).parent / "appendonlydir"
        watched, unwatched = deciding(api), deciding(api)
        shutil.copytree(files, tmp_path / "copy")
        watched.play("1 hit")
        redis.kill()
        shutil.copytree(tmp_path / "copy", files, dirs_exist_ok=True)
        redis.start()
        assert_retired_at_the_next_move(watched)
        assert_retired_at_the_next_move(in_new_process(unwatched, redis.url))
