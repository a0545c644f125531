"""The service behind deploy/nginx.conf."""

import http.client
import json
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from service.cli.stack import http_session
from service.store.coordination.membership import Membership
from tests.support.api import Api
from tests.support.nginx import nginx_before
from tests.support.processes import eventually, free_port, web_server
from tests.support.sockets import BUY, end, greeted
from tests.support.streams import stream, until_seq
from tests.system.deploy.traffic import steady_traffic


@pytest.fixture(scope="module")
def start(durable_redis):
    with ExitStack() as stack:
        yield lambda port: stack.enter_context(web_server(durable_redis.url, port))[1]


@pytest.fixture(scope="module")
def instances(start):
    """gunicorn's masters, by port."""
    return {(port := free_port()): start(port) for _ in range(2)}


@pytest.fixture(scope="module")
def nginx(instances, tmp_path_factory):
    with nginx_before(list(instances), tmp_path_factory.mktemp("nginx")) as server:
        yield server


def test_it_serves_tls(nginx):
    trust = ssl.create_default_context(cafile=nginx.folder / "certificate.pem")
    with closing(http.client.HTTPSConnection("127.0.0.1", nginx.tls_port, context=trust)) as link:
        link.request("GET", "/readyz")
        assert json.load(link.getresponse())["status"] == "ok"


def test_a_long_poll_waits_for_its_event(nginx, table_at, durable_redis):
    table = table_at(nginx.url)
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(table.get, "/events?after=2&wait=30")
        eventually(lambda: Membership(durable_redis.client, "streams").heartbeat(""))
        event = table.buy()
        assert poll.result().ok()["events"] == [event]


def test_each_event_of_a_stream_arrives_before_the_next_is_made(nginx, table_at):
    table = table_at(nginx.url)
    with stream(table, 1) as messages:
        until_seq(messages, 2)
        for _ in range(3):
            event = table.buy()
            assert until_seq(messages, event["seq"]) == [event]


def test_a_socket_plays_and_follows_over_tls_and_its_token_is_not_logged(nginx, table_at):
    table = table_at(nginx.url)
    secure = table.via(Api(f"https://127.0.0.1:{nginx.tls_port}", table.api.key))
    trust = ssl.create_default_context(cafile=nginx.folder / "certificate.pem")
    with greeted(secure, ssl=trust) as client, greeted(table, 1) as seat:
        assert client.act(BUY)["events"] == seat.receive()["events"] == table.events()[2:]
        table.order("close").ok()
        messages, code = client.rest()
    assert (messages[-1], code) == (end("table_closed"), 1000)
    eventually(lambda: [it["status"] for it in nginx.logged(f"{table.path}/socket")] == ["101"] * 2)
    assert table.tokens[1] not in (nginx.folder / "vingtun.log").read_text()
    assert table.get("/socket").problem == (400, "bad_request")


def test_restarting_each_instance_in_turn_drops_no_request(nginx, instances, start, table_at):
    with steady_traffic(table_at(nginx.url)) as go_on:
        for port, master in instances.items():
            master.terminate()
            assert master.wait(30) == 0
            go_on()
            instances[port] = start(port)


class _TellsTheRequestId(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.headers["X-Request-Id"].encode())


@pytest.fixture
def echo_port():
    with HTTPServer(("127.0.0.1", 0), _TellsTheRequestId) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server.server_port
        server.shutdown()


def test_a_request_id_is_passed_on_or_made_and_is_logged(echo_port, tmp_path):
    with nginx_before([echo_port] * 2, tmp_path) as nginx, http_session() as session:
        given = session.get(nginx.url, headers={"X-Request-Id": "from-the-client"}).text
        made = session.get(nginx.url).text
        eventually(lambda: len(nginx.logged("/")) == 2)
    assert (given, len(made)) == ("from-the-client", 32)
    assert [entry["request_id"] for entry in nginx.logged("/")] == [given, made]
