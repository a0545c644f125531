"""The SSE stream, against real web processes."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import combinations, islice
from random import Random

import pytest

from service.auth.api_keys import revoke_key
from service.live import following
from service.store import keys
from tests.support.api import Api
from tests.support.processes import DURABLE, RedisServer, eventually, free_port, web_server
from tests.support.services import api_of, new_service
from tests.support.streams import parse, stream, until_seq

ROUND = "2 stake 10, 1 pass, 2 stand, 1 stand, 1 deal"


def test_history_runs_on_into_what_another_process_writes(apis):
    table = apis[0].dealt("T 9", "A 8")
    with stream(table, 2) as own, stream(table, table.watch_token) as public:
        history = table.events(2)
        first = list(islice(own, len(history)))
        assert [message.id for message in first] == [f"{e['seq']}:{e['hash']}" for e in history]
        head = table.via(apis[1]).play(ROUND).view()["seq"]
        assert [message.data for message in first] + until_seq(own, head) == table.events(2)
        assert until_seq(public, head) == table.events()
    assert sum("private" in event for event in table.events(2)) == 2


def test_no_gap_and_no_repeat_while_reconnecting_at_random(apis):
    table, luck, last = apis[0].table(1), Random(1), 302
    writers = ThreadPoolExecutor(2).map(lambda n: table.via(apis[n % 2]).buy(), range(last - 2))
    seen, last_id = [], None
    while len(seen) < last:
        with stream(table.via(luck.choice(apis)), last_id=last_id) as messages:
            for message in islice(messages, min(luck.randint(1, 25), last - len(seen))):
                seen.append(message.data["seq"])
                last_id = message.id
    list(writers)
    assert seen == list(range(1, last + 1))
    with stream(table) as messages:
        assert until_seq(messages, last) == table.events()


def test_where_a_stream_resumes(apis):
    table = apis[0].table(3)
    second = f"2:{table.events()[1]['hash']}"
    for query, last_id, first in [
        ("after=1", None, 2),
        (f"after={second}", None, 3),
        ("after=1", "3", 4),
    ]:
        with stream(table, query=query, last_id=last_id) as messages:
            assert next(messages).data["seq"] == first
    for cursor in ("2:" + "0" * 64, "5", "0:" + "1" * 64):
        assert table.get(f"/stream?after={cursor}").problem == (409, "log_diverged")
    assert table.get("/stream", headers={"Last-Event-ID": "two"}).status == 422


def test_a_view_comes_on_connecting_and_after_each_batch(apis):
    table = apis[0].dealt("T 9", "A 8")
    with stream(table, 2, f"view=true&after={table.view()['seq']}") as messages:
        first = next(messages)
        assert (first.name, first.id, first.data["you"]) == ("view", None, table.view(2)["you"])
        result = table.via(apis[1]).act(2, "stake", amount=10).ok()
        *events, view = islice(messages, len(result["events"]) + 1)
        assert [message.data for message in events] == result["events"]
        assert view.data | {"now": ""} == result["table"] | {"now": ""}


def test_a_closed_table_ends_the_stream_and_then_answers_204(apis):
    table = apis[0].table(1)
    with stream(table) as messages:
        table.order("close").ok()
        *_, closed, end = messages
    assert (closed.data["type"], end.data) == ("table_closed", {"reason": "table_closed"})
    assert table.get("/stream", headers={"Last-Event-ID": closed.id}).status == 204
    with stream(table, query="after=1") as messages:
        assert list(messages)[-1] == end


def test_a_reissue_ends_the_old_tokens_stream(apis):
    table = apis[0].table(2, auto_cut=True, stacked_packs=[["JS"]]).play("1 start")
    with stream(table, 2) as messages:
        until_seq(messages, table.view()["seq"])
        table.via(apis[1]).post("/players/p2/token").ok()
        table.play("1 deal")
        assert [message.data for message in messages] == [{"reason": "token_revoked"}]


def test_only_the_stream_takes_a_credential_in_its_url_and_never_a_key(apis):
    table = apis[0].table()
    assert table.get(f"/stream?token={apis[0].key}", "").problem == (401, "unauthorized")
    assert table.get(f"?token={table.watch_token}", "").status == 401


def test_heartbeats_come_until_the_key_is_revoked(api, service, monkeypatch):
    monkeypatch.setattr(following, "HEARTBEAT_SECONDS", 0.05)
    table, headers = api.table(1), {"Authorization": f"Bearer {api.key}"}
    reply = api.target.test_client().get(f"{table.path}/stream?after=2", headers=headers)
    messages = parse(line for chunk in reply.response for line in chunk.splitlines(keepends=True))
    assert [(m.name, m.data["seq"]) for m in islice(messages, 2)] == [("heartbeat", 2)] * 2
    revoke_key(service.apps, api.key)
    assert [message.data for message in messages] == [{"reason": "token_revoked"}]


def test_streams_share_the_hubs_connections_and_leave_room_for_commands(api, redis):
    # Of 412 open files, 300 are for connections, and 100 of those are kept for commands.
    with web_server(redis.url, open_files=412) as (url, _), ExitStack() as stack:
        table = Api(url, api.key).table(1)
        before = redis.client.info("clients")["connected_clients"]
        streams = [stack.enter_context(stream(table, 1, "after=1")) for _ in range(100)]
        assert table.get("/stream", 1).problem == (429, "rate_limited")
        streams += [stack.enter_context(stream(table, None, "after=1")) for _ in range(100)]
        assert {next(messages).data["seq"] for messages in streams} == {2}
        assert redis.client.info("clients")["connected_clients"] < before + 10
        assert table.get("/stream").problem == (503, "unavailable")
        assert table.get("/events?after=2&wait=1").status == 503
        event = table.buy()
        assert [until_seq(messages, event["seq"]) for messages in streams] == [[event]] * 200


def test_shutdown_ends_streams_and_polls_and_they_resume_after_the_restart(api, redis, tmp_path):
    port, log = free_port(), tmp_path / "log"
    with log.open("w") as file, web_server(redis.url, port, stderr=file) as (url, server):
        table = Api(url, api.key).table(1)
        with stream(table, 1) as messages, ThreadPoolExecutor() as pool:
            poll = pool.submit(table.get, "/events?after=2&wait=60")
            _, last = islice(messages, 2)
            with socket.create_connection(("127.0.0.1", port)) as garbled:
                garbled.sendall(f"GET /?token={table.tokens[1]}\r\n\r\n".encode())
                assert b"400" in garbled.recv(100)
            time.sleep(0.3)
            server.terminate()
            assert [message.data for message in messages] == [{"reason": "shutdown"}]
            assert poll.result().json == {"events": [], "has_more": False}
    assert "vt_" not in log.read_text()
    missed = table.via(api).buy()
    with web_server(redis.url, port), stream(table, 1, last_id=last.id) as messages:
        assert next(messages).data == missed


def test_a_stream_outlasts_a_restart_of_redis():
    with RedisServer(*DURABLE) as redis, web_server(redis.url) as (url, _):
        table = api_of(new_service(redis.url)).table(1)
        with stream(table.via(Api(url, table.api.key)), 1) as messages:
            until_seq(messages, 2)
            redis.kill()
            redis.start()
            events = [table.buy() for _ in range(3)]
            assert until_seq(messages, 5) == events


@pytest.mark.parametrize("rewritten", [1, 3])
def test_a_stream_that_saw_events_since_lost_says_so(api, redis, rewritten):
    table = api.table(1)
    backup = {key: redis.client.dump(key) for key in redis.client.keys("*") if b":feed" not in key}
    with web_server(redis.url) as (url, _), stream(table.via(Api(url, api.key))) as messages:
        until_seq(messages, table.buy()["seq"])
        transaction = redis.client.pipeline()
        for key, value in backup.items():
            transaction.restore(key, 0, value, replace=True)
        transaction.execute()
        for _ in range(rewritten):
            table.buy(2)
        assert [message.data for message in messages] == [{"reason": "log_diverged"}]


def test_a_table_that_is_lost_ends_its_own_streams_and_no_others(api, redis):
    made = [api.table(1) for _ in range(len(keys.PARTITIONS) + 1)]
    lost, kept = next((a, b) for a, b in combinations(made, 2) if a.id[4] == b.id[4])
    with web_server(redis.url) as (url, _), ExitStack() as stack:
        remote = Api(url, api.key)
        ended, going = (stack.enter_context(stream(t.via(remote))) for t in (lost, kept))
        until_seq(ended, 2), until_seq(going, 2)
        redis.client.delete(keys.stream(lost.id))
        redis.client.hdel(keys.heads(keys.partition_of(lost.id)), lost.id)
        entry = {"t": lost.id, "a": "test", "h": "0" * 12}
        redis.client.xadd(keys.feed(keys.partition_of(lost.id)), entry)
        assert [message.data for message in ended] == [{"reason": "log_diverged"}]
        assert [kept.buy()] == until_seq(going, 3)


def test_a_slow_reader_is_dropped_and_resumes_while_others_keep_up(api, service, redis):
    with web_server(redis.url) as (url, _), socket.socket() as slow:
        table = api.table(1)
        remote = table.via(Api(url, api.key))
        slow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        slow.connect(("127.0.0.1", int(url.rpartition(":")[2])))
        slow.sendall(f"GET {table.path}/stream?token={table.watch_token} HTTP/1.0\r\n\r\n".encode())
        writer = threading.Thread(target=lambda: [table.buy() for _ in range(600)])
        writer.start()
        with stream(remote) as messages:
            assert len(until_seq(messages, 602)) == 602
        writer.join()
        eventually(service.metrics.streams_everywhere)

        def all_dropped():
            # Only a write shows the server that the other reader has gone.
            table.buy()
            time.sleep(0.3)
            return not service.metrics.streams_everywhere()

        eventually(all_dropped, seconds=60)
        slow.settimeout(30)
        received = slow.makefile("rb").read().partition(b"\r\n\r\n")[2]
        messages = list(parse(received.rpartition(b"\n\n")[0].splitlines(keepends=True)))
        assert 0 < len(messages) < 600
        with stream(remote, last_id=messages[-1].id) as rest:
            seqs = [event["seq"] for event in (*(m.data for m in messages), *until_seq(rest, 602))]
        assert seqs == list(range(1, 603))
