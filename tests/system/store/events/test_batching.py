"""Script calls that share a round trip."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from redis import ResponseError, TimeoutError

from service.store import urls
from service.store.connection import connect
from service.store.events import batching
from service.store.events.batching import BatchedCommands, BatchedScript
from tests.support.processes import eventually
from tests.support.proxy import lossy_proxy

ADD = b"redis.call('SADD', KEYS[1], ARGV[1]) return {ARGV[1]}"
NAMES = [b"name %d" % number for number in range(8)]


@pytest.fixture
def together(monkeypatch):
    """Makes calls from threads, which gather as they would under gevent. Gives their futures."""

    def call(script, keys):
        def until_gathered(_):
            eventually(lambda: sum(map(len, script._gathering.values())) == len(keys))

        monkeypatch.setattr(batching, "time", SimpleNamespace(sleep=until_gathered))
        with ThreadPoolExecutor(len(keys)) as pool:
            return [
                pool.submit(script, [key], [name]) for key, name in zip(keys, NAMES, strict=True)
            ]

    return call


def reads(redis):
    return redis.client.info("stats")["total_reads_processed"]


def test_each_gets_its_own_reply_from_one_round_trip(redis, together):
    script = BatchedScript(redis.client, ADD)
    redis.client.script_load(ADD)
    before = reads(redis)
    calls = together(script, ["set"] * 8)
    assert reads(redis) - before == 2
    assert [call.result() for call in calls] == [[name] for name in NAMES]


def test_a_forgotten_script_is_loaded_and_an_error_goes_to_its_own_caller(redis, together):
    redis.client.script_flush()
    redis.client.set("text", 1)
    failed, *calls = together(BatchedScript(redis.client, ADD), ["text"] + ["set"] * 7)
    assert isinstance(failed.exception(), ResponseError)
    assert [call.result() for call in calls] == [[name] for name in NAMES[1:]]


def test_when_a_batch_is_lost_each_call_goes_by_itself(redis, together):
    redis.client.script_load(ADD)
    with lossy_proxy(redis, b"unlucky") as proxy:
        proxy.replies_to_lose = 2
        calls = together(BatchedScript(connect(proxy.url), ADD), ["unlucky"] * 8)
    assert (proxy.replies_to_lose, [call.result() for call in calls]) == (0, [[n] for n in NAMES])


def test_when_a_batch_times_out_nobody_waits_again(redis, together, monkeypatch):
    monkeypatch.setitem(urls._RANGES, "socket_timeout", (0, 1))
    redis.client.script_load(ADD)
    script = BatchedScript(connect(f"{redis.url}?socket_timeout=0.2"), ADD)
    script._alone = SimpleNamespace(sha=script._alone.sha)
    redis.client.client_pause(60_000, all=False)
    calls = together(script, ["set"] * 8)
    redis.client.client_unpause()
    assert {type(call.exception()) for call in calls} == {TimeoutError}


def test_a_batched_command_gives_what_it_would_alone(redis):
    send = BatchedCommands(redis.client)
    assert send("HSET", "hash", "kept", "value") == 1
    assert send("HMGET", "hash", "missing", "kept") == [None, b"value"]
    assert send("HGET", "hash", "missing") is None
