"""Lost replies, and a Redis that is away, full or rolled back."""

import pytest
from redis.crc import key_slot

from service.store import keys
from tests.support.api import Api
from tests.support.processes import DURABLE, RedisServer, losing_writes, web_server
from tests.support.proxy import lossy_proxy
from tests.support.services import api_of, new_service

BUY_IN = {"type": "buy_in", "player_id": "p1", "amount": 5}


def test_an_append_whose_reply_is_lost_is_not_applied_twice(api, redis):
    with lossy_proxy(redis) as proxy, web_server(proxy.url) as (url, _):
        lossy = Api(url, api.key)
        table = api.table(1)

        # The client's own resend finds that the append landed, with a key or without.
        for idempotency_key in (None, "first"):
            proxy.replies_to_lose = 1
            assert (
                len(
                    table.via(lossy)
                    .post("/actions", BUY_IN, idempotency_key=idempotency_key)
                    .ok()["events"]
                )
                == 1
            )
            assert proxy.replies_to_lose == 0
        assert table.view()["seats"][0]["balance"] == 10

        # When that reply is lost too, the caller is told to retry, and may do so anywhere.
        proxy.replies_to_lose = 2
        assert table.via(lossy).post("/actions", BUY_IN, idempotency_key="second").status == 503
        for process in (api, lossy):
            retried = table.via(process).post("/actions", BUY_IN, idempotency_key="second").ok()
            assert retried["table"]["seats"][0]["balance"] == 15

        proxy.replies_to_lose = 1
        assert len(lossy.table().events()) == 1


def test_while_redis_is_away_the_answer_is_503_and_a_retry_is_safe():
    with RedisServer(*DURABLE) as redis:
        api = api_of(new_service(redis.url))
        table = api.dealt("T 9", "A 8")
        stake = table.action(2, "stake", amount=10)
        redis.kill()
        for answer in (
            table.post("/actions", stake, 2, idempotency_key="k"),
            table.get("", 2),
            api.get("/readyz"),
        ):
            assert (answer.problem, answer.headers["Retry-After"]) == ((503, "unavailable"), "1")
        assert api.get("/healthz", "").status == 200
        redis.start()
        assert api.get("/readyz", "").status == 200
        assert [table.post("/actions", stake, 2, idempotency_key="k").status for _ in range(2)] == [
            200,
            200,
        ]
        assert len(table.events(kind="stake_placed")) == 1


def test_a_full_redis_takes_none_of_an_append_and_still_serves_reads():
    with RedisServer() as redis:
        table = api_of(new_service(redis.url)).table(1)
        redis.client.config_set("maxmemory", 1)
        assert table.post("/actions", BUY_IN, idempotency_key="k").problem == (503, "unavailable")
        assert table.view()["seq"] == 2
        redis.client.config_set("maxmemory", 0)
        assert table.post("/actions", BUY_IN, idempotency_key="k").ok()["table"]["seq"] == 3


def test_a_cut_that_was_never_recorded_leaves_no_order_behind(api, redis):
    table = api.table(2, stacked_packs=[["JS"]]).play("1 start, 2 cut, 1 deal")
    redis.client.config_set("maxmemory", 1)
    try:
        assert table.act(2, "cut", position=1).status == 503
    finally:
        redis.client.config_set("maxmemory", 0)
    table.act(2, "cut", position=2).ok()
    assert table.view(2)["seats"] == table.via(api_of(new_service(redis.url))).view(2)["seats"]


@pytest.mark.parametrize("rewritten", [0, 1, 3])
def test_a_cache_that_saw_events_since_lost_is_dropped(api, redis, rewritten):
    table = api.table(1)
    with losing_writes(redis):
        table.post("/actions", BUY_IN).ok()
    elsewhere = table.via(api_of(new_service(redis.url)))
    for _ in range(rewritten):
        elsewhere.post("/actions", BUY_IN | {"amount": 100}).ok()
    after = table.post("/actions", BUY_IN).ok()["table"]
    assert after["seats"][0]["balance"] == 100 * rewritten + 5


def test_partitions_are_spread_evenly_over_the_slots():
    assert [key_slot(keys.heads(n).encode()) // 1024 for n in keys.PARTITIONS] == [*range(16)]
