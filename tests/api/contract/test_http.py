"""Requests whose fault is in the HTTP itself, against a real gunicorn."""

import http.client
import json
import socket

import pytest

CHUNKED = "Transfer-Encoding: chunked\r\n\r\n"


def test_an_oversized_chunked_body_is_refused_whole(apis):
    table = apis[0].table(2)
    chunks = iter([b'{"type": "start"}', *[b" " * 1024] * 64])
    assert table.post("/actions", data=chunks).problem == (413, "body_too_large")
    assert table.post("/actions", data=b"[" * 60_000).problem == (400, "invalid_json")
    assert table.view()["seq"] == 3
    assert table.post("/actions", data=iter([b'{"type": ', b'"start"}'])).status == 200


@pytest.mark.parametrize(
    "rest",
    [
        "Content-Length: 60\r\n\r\n",
        "Content-Length: 60\r\n\r\n{}",
        CHUNKED,
        CHUNKED + "2\r\n{}\r\n",
        CHUNKED + "zz\r\n",
        CHUNKED + "2\r\n{}\r\n0\r\nbad trailer\r\n\r\n",
        "Bad Header: x\r\n\r\n",
        f"Long: {'x' * 9000}\r\n\r\n",
    ],
    ids=lambda rest: rest[:50],
)
def test_a_request_that_is_cut_off_or_malformed_does_nothing(apis, rest):
    table = apis[0].table()
    head = (
        f"POST {table.path}/seats HTTP/1.1\r\nHost: test\r\nContent-Type: application/json\r\n"
        f"Authorization: Bearer {table.api.key}\r\n"
    )
    with socket.create_connection(("127.0.0.1", table.api.target.rpartition(":")[2])) as connection:
        connection.sendall((head + rest).encode())
        connection.shutdown(socket.SHUT_WR)
        response = http.client.HTTPResponse(connection)
        response.begin()
        assert (response.status, json.load(response)["code"]) == (400, "bad_request")
    assert response.headers["Access-Control-Allow-Origin"] == "*"
    assert table.view()["seq"] == 1
