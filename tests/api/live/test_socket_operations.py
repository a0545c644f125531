"""Sockets through restarts and Redis's troubles, over gunicorn's TLS, and in logs and metrics."""

import json
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support import buggy
from tests.support.api import Api
from tests.support.nginx import write_certificate
from tests.support.processes import (
    RedisServer,
    eventually,
    free_port,
    losing_writes,
    procfile_process,
    web_server,
)
from tests.support.servers import replicated
from tests.support.services import api_of, new_service
from tests.support.sockets import (
    BUY,
    RawSocket,
    act,
    end,
    frame,
    greeted,
    hello,
    opened,
    problem_of,
)


def test_at_shutdown_an_act_in_flight_is_answered_and_the_rest_can_be_sent_again(api, redis):
    port = free_port()
    with web_server(redis.url, port) as (url, server):
        table = Api(url, api.key).table(1)
        with greeted(table, 1) as idle, greeted(table) as client:
            redis.client.client_pause(10_000, all=False)
            for act_id in ("in flight", "queued"):
                client.send(act(BUY, act_id))
            time.sleep(0.3)
            server.terminate()
            assert idle.rest() == ([end("shutdown")], 1000)
            redis.client.client_unpause()
            (answer, last), code = client.rest()
        assert (answer["id"], answer["table"]["seq"]) == ("in flight", 3)
        assert (last, code, server.wait(30)) == (end("shutdown"), 1000, 0)
    with web_server(redis.url, port), opened(table) as client:
        client.ask(hello(table, after="3"))
        assert [client.act(BUY, it)["table"]["seq"] for it in ("in flight", "queued")] == [3, 4]


def test_a_flood_of_acts_holds_up_neither_its_own_updates_nor_a_shutdown(api, redis):
    settings = {"VINGTUN_RATE_LIMIT": "off", "VINGTUN_ACCESS_LOG": "off"}
    with web_server(redis.url, **settings) as (url, server), ThreadPoolExecutor() as pool:
        table = Api(url, api.key).table(1)
        with RawSocket(table, frame(hello(table, 1))) as client:

            def flood():
                with suppress(OSError):
                    while True:
                        client.link.sendall(frame(act({})) * 100)

            messages = client.messages()
            next(messages)
            pool.submit(flood)
            next(messages)
            buying = pool.submit(table.buy)
            told = (it for _, it in zip(range(20_000), messages, strict=False) if "id" not in it)
            assert next(told)["events"] == [buying.result()]
            server.terminate()
            assert next(told) == end("shutdown")


def test_while_redis_is_full_or_away_an_act_gets_503_and_then_counts_once():
    with RedisServer() as redis, web_server(redis.url) as (url, _):
        local = api_of(new_service(redis.url))
        table = local.table(1).via(Api(url, local.key))

        def refused_as_a_post_is(client, act_id):
            answer, posted = client.act(BUY, act_id), table.post("/actions", BUY)
            assert (answer["problem"], posted.problem) == (posted.json, (503, "unavailable"))
            assert answer["retry_after"] == int(posted.headers["Retry-After"])

        with greeted(table) as client:
            redis.client.config_set("maxmemory", 1)
            refused_as_a_post_is(client, "full")
            redis.client.config_set("maxmemory", 0)
            assert client.act(BUY, "full")["table"]["seq"] == 3
            redis.kill()
            refused_as_a_post_is(client, "away")
            with opened(table) as late:
                assert problem_of(late.ask(hello(table))) == (503, "unavailable")
            redis.start()
            assert client.act(BUY, "away")["table"]["seq"] == 4
            table.via(local).buy()
            assert client.until_seq(5) == table.events()[2:]


def test_a_socket_that_saw_events_since_lost_says_so(api, redis):
    table = api.table(1)
    with web_server(redis.url) as (url, _), greeted(table.via(Api(url, api.key))) as client:
        with losing_writes(redis):
            client.act(BUY)
        table.buy(2)
        assert client.rest() == ([end("log_diverged")], 1000)


def test_an_answer_waits_for_a_replica():
    with replicated(1) as (master, replica), web_server(master.url) as (url, _):
        local = api_of(new_service(master.url, VINGTUN_WAIT_REPLICAS="0"))
        table = local.table(1)
        remote = table.via(Api(url, local.key))
        with greeted(remote, 1) as client, greeted(remote) as watcher:
            replica.hang()
            assert problem_of(client.act({"type": "sit_out"}, "out")) == (503, "unavailable")
            replica.go_on()
            eventually(lambda: client.act({"type": "sit_out"}, "out")["type"] == "update")
            assert client.events == table.events()[2:]
            assert len(client.events) == 1

            # The token ends while a move waits. The move stands, so it must not get a 401.
            replica.hang()
            client.send(act({"type": "sit_in"}))
            eventually(lambda: table.view()["seq"] == 4)
            table.post("/players/p1/token").ok()
            watcher.until_seq(5)
            with pytest.raises(TimeoutError):
                client.receive(0.1)
            replica.go_on()
            assert client.rest() == ([end("token_revoked")], 1000)


def test_it_works_over_gunicorns_own_tls(api, redis, tmp_path):
    write_certificate(tmp_path)
    port, log = free_port(), tmp_path / "log"
    settings = {
        "GUNICORN_CMD_ARGS": f"--certfile {tmp_path}/certificate.pem --keyfile {tmp_path}/key.pem",
        "VINGTUN_HOST": "127.0.0.1",
        "VINGTUN_WEB_WORKERS": 1,
        "VINGTUN_ACCESS_LOG": "off",
        "PORT": port,
    }
    trust = ssl.create_default_context(cafile=tmp_path / "certificate.pem")
    table = api.table(1).via(Api(f"https://127.0.0.1:{port}", api.key))

    def answers():
        with suppress(ConnectionRefusedError), greeted(table, ssl=trust):
            return True

    with log.open("w") as file, procfile_process("web", redis.url, file, **settings):
        eventually(answers)
        with greeted(table, ssl=trust) as client, greeted(table, 1, ssl=trust) as seat:
            assert client.ask(json.dumps(act(BUY)) + " " * 60_000)["table"]["seq"] == 3
            # Longer than a send's timeout, which the reader must not take for its own.
            time.sleep(1.2)
            client.act({"type": "close"})
            assert client.rest() == ([end("table_closed")], 1000)
            assert seat.rest()[1] == 1000
        assert seat.events == client.events == table.via(api).events()[2:]
    assert log.read_text() == ""


def test_each_message_is_logged_and_counted_and_no_credential_is(api, redis, tmp_path):
    path, metrics_token = tmp_path / "log", "m" * 32
    settings = {
        "GUNICORN_CMD_ARGS": "--access-logfile /dev/stderr --log-level debug",
        "VINGTUN_METRICS_TOKEN": metrics_token,
    }
    with path.open("w") as log, web_server(redis.url, stderr=log, **settings) as (url, _):
        table = api.table(1).via(Api(url, api.key))
        token = table.tokens[1]
        with greeted(table, 1, additional_headers={"X-Request-Id": "mine"}) as client:
            client.act({"type": "sit_out"}, token)
            client.act({"type": token})
            client.ask(hello(table))
            metrics = table.api.get("/metrics", metrics_token).text
        for sent in (frame(hello(table, token + "x")), frame(token.encode() + b"\xff")):
            with RawSocket(table, sent) as refused:
                list(refused.messages())
    for line in (
        'vingtun_requests_total{operation="socket_hello",status="200"} 1.0',
        'vingtun_requests_total{operation="socket_act",status="200"} 1.0',
        'vingtun_requests_total{operation="socket_act",status="422"} 2.0',
        "vingtun_streams 1.0",
    ):
        assert line in metrics
    text = path.read_text()
    assert not any(secret[-20:] in text for secret in (token, api.key))
    assert "Traceback" not in text
    lines = [json.loads(line) for line in text.splitlines() if '"request_id":"mine"' in line]
    requests = [it for it in lines if it["logger"] == "request"]
    assert [(it["message"], it["status"], it["table_id"]) for it in requests] == [
        ("open_socket", 101, table.id),
        ("socket_hello", 200, table.id),
        *(("socket_act", status, table.id) for status in (200, 422, 422)),
    ]


def test_a_bug_closes_the_socket_with_1011_and_is_logged(api, redis, tmp_path):
    path = tmp_path / "log"
    settings = {"VINGTUN_ACCESS_LOG": "off", **buggy.SETTINGS}
    with path.open("w") as log, web_server(redis.url, stderr=log, **settings) as (url, _):
        table = Api(url, api.key).table(1)
        with greeted(table) as mover, greeted(table, 1) as watcher:
            mover.send(act(BUY | {"amount": buggy.UNLUCKY}))
            with suppress(ConnectionClosed):
                mover.send(act(BUY))
            assert mover.rest() == watcher.rest() == ([], 1011)
        with opened(table) as late:
            late.send(hello(table, after="0"))
            assert late.rest() == ([], 1011)
        assert table.view()["seq"] == 3
    lines = path.read_text().splitlines()
    assert [json.loads(it)["logger"] for it in lines] == ["service.api.table_socket"] * 3
    assert all("ZeroDivisionError" in it for it in lines)
