"""Sockets that are slow, silent, gone or too many, and what they leave in the process."""

import json
import socket
import struct
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.frames import Opcode

from service.auth.api_keys import revoke_key
from service.auth.apps import Apps
from tests.support import impatient
from tests.support.api import Api
from tests.support.processes import eventually, procfile_process, web_server
from tests.support.rooms import Player, put_room
from tests.support.services import new_key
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
from tests.support.streams import stream


@pytest.fixture(scope="module")
def hasty(durable_redis, tmp_path_factory):
    yield from quiet_server(durable_redis, tmp_path_factory, impatient.SOCKET_SETTINGS)


@pytest.fixture
def patient(durable_redis, tmp_path_factory):
    yield from quiet_server(durable_redis, tmp_path_factory, impatient.COUNTING_SETTINGS)


def quiet_server(durable_redis, tmp_path_factory, worker):
    """A web process that must log no error."""
    key, path = new_key(durable_redis.client), tmp_path_factory.mktemp("quiet") / "log"
    settings = {"VINGTUN_ACCESS_LOG": "off", **worker}
    with path.open("w") as log, web_server(durable_redis.url, stderr=log, **settings) as (url, _):
        yield Api(url, key)
    assert path.read_text() == ""


def census(api):
    return json.loads(api.get("/census").text)


def no_hello(api):
    with opened(api.table()) as client:
        [refusal], code = client.rest()
    assert (problem_of(refusal), code) == ((400, "bad_request"), 1008)
    assert "No `hello` came in time" in refusal["problem"]["detail"]


def keep_sending(client, data):
    """Until the server has hung up."""
    with suppress(ConnectionError):
        for _ in range(300):
            client.link.sendall(data)
            time.sleep(0.1)
        pytest.fail("The socket is still held.")


def pings_in_place_of_a_hello(api):
    with RawSocket(api.table()) as client:
        keep_sending(client, frame(b"", Opcode.PING))


def a_silent_peer(api):
    table = api.table()
    with RawSocket(table, frame(hello(table))) as client:
        assert [message["type"] for message in client.messages()] == ["update"]
    assert client.pings > 1


def a_quiet_peer_that_answers_pings_stays(api):
    table = api.table(1)
    with greeted(table) as client:
        with pytest.raises(TimeoutError):
            client.receive(4)
        assert client.act(BUY)["table"]["seq"] == 3


def a_slow_reader_that_still_talks(api):
    table = api.table(1)
    with RawSocket(table, frame(hello(table, 1))) as slow, greeted(table) as quick:
        messages = slow.messages()
        next(messages)
        with ThreadPoolExecutor() as pool:
            talking = pool.submit(keep_sending, slow, frame(b"", Opcode.PONG))
            for _ in range(200):
                quick.act(BUY)
            talking.result()
        seen = [event for message in messages for event in message["events"]]
    with opened(table) as resumed:
        resumed.send(hello(table, 1, after=str(2 + len(seen))))
        assert seen + resumed.until_seq(202) == quick.events


def one_who_acts_and_never_reads(api):
    table = api.table(1)
    with RawSocket(table, frame(hello(table))) as client:
        client.link.sendall(b"".join(frame(act(BUY)) for _ in range(300)))
        keep_sending(client, frame(b"", Opcode.PONG))
    assert 2 < table.view()["seq"] < 302


def test_a_socket_that_keeps_us_waiting_is_dropped_and_no_other(hasty):
    # All at once, since each is mostly waiting.
    clients = (
        no_hello,
        pings_in_place_of_a_hello,
        a_silent_peer,
        a_quiet_peer_that_answers_pings_stays,
        a_slow_reader_that_still_talks,
        one_who_acts_and_never_reads,
    )
    with ThreadPoolExecutor(len(clients)) as pool:
        list(pool.map(lambda client: client(hasty), clients))
    eventually(lambda: census(hasty)["listeners"] == 0)


def test_clients_that_vanish_leave_nothing_behind(patient):
    table = patient.table(1)
    greeting = frame(hello(table))
    stages = (b"", greeting[:9], frame(b"?"), greeting, greeting + frame(act(BUY))[:9])

    def come_and_vanish(each):
        with ExitStack() as stack:
            for number in range(each):
                for sent in (*stages, greeting + frame(act(BUY)) + frame(act(BUY))):
                    client = stack.enter_context(RawSocket(table, sent))
                    assert client.link.recv(12) == b"HTTP/1.1 101"
                    if number % 2:
                        reset = struct.pack("ii", 1, 0)
                        client.link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, reset)
            return census(patient)

    def idle():
        # The one connection is the census's own.
        return (now := census(patient))["connections"] == 1 and not now["listeners"] and now

    before = eventually(idle)
    during = come_and_vanish(20)
    assert during["greenlets"] > before["greenlets"] + 100
    after = eventually(idle)
    # The feed's reader lingers, and the pool may keep a few more connections to Redis.
    assert after["greenlets"] <= before["greenlets"] + 2
    assert after["descriptors"] < before["descriptors"] + 20


def test_a_revoked_key_acts_no_more_and_its_socket_ends(hasty, durable_redis):
    table = hasty.table(1)
    key = new_key(durable_redis.client)
    with greeted(table, key) as idle, greeted(table, key) as acting:
        revoke_key(Apps(durable_redis.client), key)
        # A heartbeat may have ended it already.
        with suppress(ConnectionClosed):
            acting.send(act(BUY))
        (*refusals, last), _ = acting.rest()
        assert {problem_of(it) for it in refusals} <= {(401, "unauthorized")}
        assert [last] == idle.rest()[0] == [end("token_revoked")]
    assert table.view()["seq"] == 2


def test_a_lone_seat_is_kept_while_its_socket_is_open(apis, durable_redis):
    put_room(apis[0], game="rotating_bank", options={"unseat_after_seconds": 2}).ok()
    ann, bob = (Player.new(apis[0], name) for name in ("ann", "bob"))
    with procfile_process("timekeeper", durable_redis.url):
        table = ann.sit(new_table=True)
        with greeted(table, "me"):
            unattended = bob.sit(new_table=True)
            eventually(lambda: not unattended.view()["seats"], 60)
            time.sleep(1)
            assert [seat["player_id"] for seat in table.view()["seats"]] == ["ann"]
        eventually(lambda: not table.view()["seats"])


def test_hellos_acts_and_posts_share_one_rate_limit(api, redis):
    with web_server(redis.url, VINGTUN_RATE_LIMIT=10) as (url, _):
        table = Api(url, api.key).table(2)
        # The count starts again each minute.
        eventually(lambda: time.time() % 60 < 55)
        with greeted(table, 1) as client:
            for kind in ("sit_out", "sit_in"):
                posted = table.post("/actions", {"type": kind}, 1).ok()
            client.until_seq(posted["table"]["seq"])
            for message in (act({"type": "sit_out"}), act({}), "{", b"{}", *[act({})] * 3):
                assert client.ask(message).get("problem", {}).get("status") != 429
            posted = table.post("/actions", {"type": "sit_in"}, 1)
            answer = client.act({"type": "sit_in"})
            assert problem_of(answer) == problem_of(client.ask("{")) == posted.problem
            assert posted.problem == (429, "rate_limited")
            assert 0 <= int(posted.headers["Retry-After"]) - answer["retry_after"] < 5
            with opened(table) as second:
                assert second.ask(hello(table, 1))["retry_after"] > 0
            event = table.buy()
            assert client.receive()["events"] == [event]


def test_sockets_count_as_streams_do_and_leave_room_for_commands(api, redis):
    # Of 128 files, 64 are for connections, and 42 of those for listeners.
    with web_server(redis.url, open_files=128) as (url, _), ExitStack() as held:
        table = Api(url, api.key).table(2)

        def refusal(who):
            with opened(table) as client:
                message = client.ask(hello(table, who))
            return (*problem_of(message), message["retry_after"])

        next(held.enter_context(stream(table, 1)))
        clients = [held.enter_context(greeted(table, 1)) for _ in range(20)]
        assert refusal(1) == (429, "rate_limited", 15)
        assert table.get("/stream", 1).status == 429
        clients += [held.enter_context(greeted(table)) for _ in range(21)]
        assert refusal(2) == (503, "unavailable", 1)
        # So many that the process is crowded, and ends each request's connection.
        for _ in range(30):
            held.enter_context(RawSocket(table))
        assert refusal(2) == (503, "unavailable", 1)
        event = table.buy()
        assert [client.receive()["events"] for client in clients] == [[event]] * 41
