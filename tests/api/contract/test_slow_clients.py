"""Clients that keep a real web process waiting, or take all its open files."""

import http.client
import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from tests.support import impatient
from tests.support.api import Api
from tests.support.processes import eventually, web_server
from tests.support.streams import stream, until_seq

LARGE = "GET /docs/swagger-ui-bundle.js HTTP/1.1\r\nHost: test\r\n\r\n"
# More than the kernel's buffers take.
COPIES = 5


def dial(api, text=""):
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 8192)
    connection.settimeout(30)
    connection.connect(("127.0.0.1", int(api.target.rpartition(":")[2])))
    connection.sendall(text.encode())
    return connection


def seating(table, rest, key=None):
    return (
        f"POST {table.path}/seats HTTP/1.1\r\nHost: test\r\nContent-Type: application/json\r\n"
        f"Authorization: Bearer {key or table.api.key}\r\n{rest}"
    )


def answer(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response


def half_a_body(api, rest="Content-Length: 60\r\n\r\n{}"):
    table = api.table()
    with dial(api, seating(table, rest)) as connection:
        problem = json.load(answer(connection))
        assert connection.recv(1) == b""
    assert (problem["code"], table.view()["seq"]) == ("bad_request", 1)
    assert problem["detail"] == "The body did not arrive in time. It may take up to 1 seconds."


def half_a_chunk(api):
    half_a_body(api, "Transfer-Encoding: chunked\r\n\r\n9\r\n{}")


def trickle(connection):
    """Send a byte at a time until the server has hung up."""
    with suppress(ConnectionError):
        for _ in range(300):
            connection.sendall(b"x")
            time.sleep(0.1)
        pytest.fail("The connection is still held.")


def a_trickled_head(api):
    with dial(api, "GET /healthz HTTP/1.1\r\nLong: ") as connection:
        trickle(connection)


def a_trickled_body_that_is_not_wanted(api):
    with dial(api, seating(api.table(), "Content-Length: 600\r\n\r\n", "wrong")) as connection:
        assert answer(connection).status == 401
        trickle(connection)


def an_idle_connection_is_kept_for_longer(api):
    with dial(api) as connection:
        time.sleep(2.5)
        connection.sendall(b"GET /healthz HTTP/1.1\r\n\r\n")
        assert json.load(answer(connection)) == {"status": "ok"}
        assert connection.recv(1) == b""


def a_download_that_nobody_reads(api):
    with dial(api, LARGE * COPIES) as connection:
        trickle(connection)


def a_slow_download_is_whole(api):
    with dial(api, LARGE * COPIES) as connection:
        received = bytearray()
        for _ in range(50):
            received += connection.recv(8192) + connection.recv(8192)
            time.sleep(0.1)
        connection.shutdown(socket.SHUT_WR)
        received += connection.makefile("rb").read()
    bodies = [it.partition(b"\r\n\r\n")[2] for it in received.split(b"HTTP/1.1 200 OK\r\n")[1:]]
    assert bodies == [bodies[0]] * COPIES
    assert f"Content-Length: {len(bodies[0])}\r\n".encode() in received[:2000]


def a_quiet_stream_and_a_long_poll_go_on(api):
    table = api.table(1)
    with stream(table, 1) as messages:
        until_seq(messages, 2)
        assert table.get("/events?after=2&wait=6").ok()["events"] == []
        assert [table.buy()] == until_seq(messages, 3)


def test_a_client_that_keeps_us_waiting_is_dropped_and_no_other(api, redis, tmp_path):
    # All at once, since each is mostly waiting.
    clients = (
        half_a_body,
        half_a_chunk,
        a_trickled_head,
        a_trickled_body_that_is_not_wanted,
        an_idle_connection_is_kept_for_longer,
        a_download_that_nobody_reads,
        a_slow_download_is_whole,
        a_quiet_stream_and_a_long_poll_go_on,
    )
    path = tmp_path / "log"
    with (
        path.open("w") as log,
        web_server(redis.url, stderr=log, **impatient.SETTINGS) as (url, _),
        ThreadPoolExecutor(len(clients)) as pool,
    ):
        list(pool.map(lambda client: client(Api(url, api.key)), clients))
    assert "Traceback" not in path.read_text()


def test_with_few_open_files_every_promised_stream_is_served_and_so_are_moves(api, redis, tmp_path):
    # Of 128 files, each process has 64 for connections, and 42 of those for streams.
    path = tmp_path / "log"
    settings = {"open_files": 128, "VINGTUN_WEB_WORKERS": 2, "VINGTUN_RATE_LIMIT": "off"}
    with (
        path.open("w") as log,
        web_server(redis.url, stderr=log, **settings) as (url, _),
        ExitStack() as held,
    ):
        remote, table = Api(url, api.key), api.table(1)
        asking = f"GET {table.path}/stream?after=2&token={table.watch_token} HTTP/1.0\r\n\r\n"

        def admitted():
            response = answer(held.enter_context(dial(remote, asking)))
            return response.status == 200 and response

        streams = [eventually(admitted) for _ in range(84)]
        assert not admitted()
        for text in ("", "GET /hea", seating(table, "Content-Length: 60\r\n\r\n{}")) * 30:
            held.enter_context(dial(remote, text))
        event = table.via(Api(url, api.key)).buy()
        for response in streams:
            line = next(line for line in response if line.startswith(b"data: "))
            assert json.loads(line[6:]) == event
    assert "Too many open files" not in path.read_text()
