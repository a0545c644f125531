"""A Redis that allows few connections."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import pytest

from service.settings import Settings, SetupError
from service.store.connection import connect, connect_for_feeds, connect_for_queue, pool_size
from tests.support.api import Api
from tests.support.processes import RedisServer, eventually, procfile_process, web_server
from tests.support.receiver import receiver
from tests.support.services import new_key
from tests.support.streams import stream, until_seq

USER = "default on nopass +@all -@dangerous +info ~vingtun:* ~rq:*"


def most_connections(url="unix:///nowhere", **env):
    """What the pools of one of each of the Procfile's processes add up to."""
    settings = Settings.from_env(env)
    commands, queue = (
        pool_size(it(url, settings.connections)) for it in (connect, connect_for_queue)
    )
    feeds = pool_size(connect_for_feeds(url))
    return settings.web_workers * (commands + feeds) + 3 * commands + queue


def test_the_sums_are_those_of_the_manual():
    assert most_connections() == 292
    assert most_connections(VINGTUN_REDIS_CONNECTIONS="20") == 16
    assert most_connections("unix:///nowhere?max_connections=1") == 16


@pytest.mark.parametrize("web_workers", [1, 2, 8])
def test_any_cap_is_kept_with_two_to_spare_or_is_refused(web_workers):
    least, workers = 3 * web_workers + 12, {"VINGTUN_WEB_WORKERS": str(web_workers)}
    for cap in (least, least + 1, 40, 100, 256, 300, 700):
        env = workers | {"VINGTUN_REDIS_CONNECTIONS": str(cap)}
        assert most_connections("unix:///nowhere?max_connections=99", **env) <= cap - 2
    with pytest.raises(SetupError, match=f"at least {least}"):
        most_connections(**workers, VINGTUN_REDIS_CONNECTIONS=str(least - 1))


def test_all_the_processes_do_their_work_within_a_cap_of_20_and_the_manuals_acl():
    settings = {"VINGTUN_REDIS_CONNECTIONS": 20, "VINGTUN_WEBHOOK_ALLOW_PRIVATE": "on"}
    with ExitStack() as stack:
        redis = stack.enter_context(RedisServer("--maxclients", "20", "--user", *USER.split()))
        hooked = stack.enter_context(receiver())
        url, _ = stack.enter_context(web_server(redis.url, VINGTUN_WEB_WORKERS=2, **settings))
        for name in ("projector", "timekeeper", "jobs"):
            stack.enter_context(procfile_process(name, redis.url, **settings))
        api = Api(url, new_key(redis.client))
        api.post("/v1/webhooks", {"url": hooked.url}).ok()
        tables = [api.table(1, "permanent_bank", auto_cut=True) for _ in range(12)]
        streams = [stack.enter_context(stream(table)) for table in tables]
        for table in tables:
            table.seat(player_id="robot", bot="basic")
        with ThreadPoolExecutor(len(tables)) as players:
            list(players.map(lambda table: table.play("1 start"), tables))
        for table, messages in zip(tables, streams, strict=True):
            # The timekeeper has the bot stake.
            [staked] = eventually(partial(table.events, kind="stake_placed"))
            assert until_seq(messages, staked["seq"])[-1]["hash"] == staked["hash"]
            eventually(lambda table=table: table.get("/ledger").status == 200)
        audit = api.post("/v1/audits", {"table_id": table.id}).ok()
        eventually(lambda: api.get(f"/v1/audits/{audit['id']}").ok()["verdict"])
        eventually(lambda: hooked.received)
        assert redis.client.info()["rejected_connections"] == 0
        assert [it["code"] for it in api.get("/readyz").ok()["warnings"]] == ["cannot_tell"]
