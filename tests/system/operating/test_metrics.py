"""Prometheus metrics, which any process gives for the whole service."""

from contextlib import ExitStack

import pytest
from prometheus_client.parser import text_string_to_metric_families

from service.store.connection import StoreError
from tests.support.api import Api
from tests.support.processes import RedisServer, eventually, procfile_process, web_server
from tests.support.proxy import lossy_proxy
from tests.support.receiver import receiver
from tests.support.services import api_of, new_service, project
from tests.support.streams import stream
from workers.timekeeper import Timekeeper

TOKEN = "a-token-only-for-metrics"
SETTINGS = {"VINGTUN_METRICS_TOKEN": TOKEN, "VINGTUN_WEBHOOK_ALLOW_PRIVATE": "on"}


@pytest.fixture
def service(redis):
    return new_service(redis.url, **SETTINGS)


def metric(api, name, **labels):
    families = text_string_to_metric_families(api.get("/metrics", TOKEN).text)
    return sum(
        sample.value
        for family in families
        for sample in family.samples
        if sample.name == f"vingtun_{name}" and labels.items() <= sample.labels.items()
    )


def test_only_the_metrics_token_opens_them(api, redis):
    others = ("", api.key, api.table().watch_token, TOKEN + "x", "é")
    assert {api.get("/metrics", who).status for who in others} == {401}
    assert api.get("/metrics", TOKEN).status == 200
    assert api.get("/v1/tables", TOKEN).status == 401
    assert api_of(new_service(redis.url)).get("/metrics", "").status == 401


def test_counts_add_up_over_processes_and_outlive_them(api, redis):
    table = api.table(1)
    with ExitStack() as stack:
        urls = [stack.enter_context(web_server(redis.url))[0] for _ in range(2)]
        remotes = [table.via(Api(url, api.key)) for url in urls]
        for remote in remotes * 3:
            remote.buy()
        remotes[0].order("resume")
        with stream(remotes[0]), stream(remotes[1]), stream(remotes[1]):
            eventually(lambda: metric(api, "streams") == 3)
    eventually(lambda: metric(api, "streams") == 0)
    assert metric(api, "requests_total", operation="send_action", status="200") == 6
    assert metric(api, "requests_total", operation="send_action", status="409") == 1
    assert metric(api, "request_seconds_bucket", operation="send_action", le="+Inf") == 7
    assert metric(api, "appends_total") == metric(api, "events_total") == len(table.events()) == 8
    # Each process found the other's commit in its way, except on first loading the table.
    assert metric(api, "conflicts_total") == 5


def test_a_batch_of_counts_whose_reply_is_lost_is_added_once(api, redis):
    with lossy_proxy(redis, b'"action"') as proxy:
        metrics = new_service(proxy.url).metrics
        metrics.report()
        # The proxy loses the replies to writes that have this word in them.
        metrics.deliveries.labels("action").inc(3)
        proxy.replies_to_lose = 2
        with pytest.raises(StoreError):
            metrics.report()
        metrics.deliveries.labels("action").inc(1)
        metrics.report()
    assert metric(api, "webhook_deliveries_total") == 4


def test_a_projector_and_a_timekeeper_that_fall_behind_show(api, service, wind):
    api.table(2, decision_seconds=30).play("1 start")
    wind(32)
    assert 20 < metric(api, "projector_lag_seconds") <= 32
    assert metric(api, "deadlines_overdue") == 1
    Timekeeper(service).step()
    project(service.client)
    assert metric(api, "projector_lag_seconds") == metric(api, "deadlines_overdue") == 0
    assert metric(api, "deadline_lateness_seconds_sum") == 2


def test_failed_deliveries_and_living_workers_are_counted(api, redis):
    with receiver(lambda _: 500) as server, procfile_process("jobs", redis.url, **SETTINGS):
        api.post("/v1/webhooks", {"url": server.url}).ok()
        api.table()
        eventually(lambda: metric(api, "webhook_deliveries_total", outcome="will_retry"))
        assert (metric(api, "workers", role="jobs"), metric(api, "workers")) == (1, 1)
    assert metric(api, "workers") == 0


def test_they_are_served_while_redis_is_full_or_away(wind):
    with RedisServer() as redis:
        api = api_of(new_service(redis.url, **SETTINGS))
        api.table()
        redis.client.config_set("maxmemory", 1)
        wind(1)
        assert (metric(api, "redis_up"), metric(api, "redis_risks", code="nearly_full")) == (1, 1)
        redis.kill()
        assert "vingtun_redis_up 0.0" in api.get("/metrics", TOKEN).text


def test_a_risk_that_cannot_be_mended_hides_no_other():
    with RedisServer(
        "--rename-command", "CONFIG", "", "--maxmemory-policy", "volatile-lru"
    ) as redis:
        api = api_of(new_service(redis.url, **SETTINGS))
        codes = ("cannot_tell", "may_evict", "not_durable")
        assert [metric(api, "redis_risks", code=code) for code in codes] == [1, 1, 0]
        assert metric(api, "writes_stopped") == 1


def test_a_count_that_is_alerted_on_is_there_before_it_grows(api):
    """Prometheus sees no increase in a series that begins at 1."""
    exposed = api.get("/metrics", TOKEN).text
    assert 'vingtun_webhook_deliveries_total{outcome="given_up"} 0.0' in exposed
