"""The guide's socket client, run as it is written: in a page from a file, and on npm's `ws`."""

import json
import subprocess
from urllib.parse import urlsplit

import pytest

from tests.support.api import Api
from tests.support.nginx import nginx_before
from tests.support.processes import eventually, free_port, web_server
from tests.support.programs import npm_package, program
from tests.support.services import api_of
from tests.support.sockets import BUY, end, problem_of, socket_url
from tests.support.spec import ROOT, check_schema

EXAMPLE = (ROOT / "docs/examples/socket_client.js").read_text()
OPEN = """([url, token]) => {
  window.shown = [];
  window.act = openTable(url, token, (message) => shown.push(message));
}"""
ACT = "(action) => act(action)"
BEGIN_ACT = "(action) => { window.answer = act(action); }"
# Keeps each socket that the page opens.
SPY = """
const sockets = [];
WebSocket = class extends WebSocket {
  constructor(url) { super(url); sockets.push(this); }
};
"""
STAND_TO_THE_END = """
const [url, token] = process.argv.slice(1);
const act = openTable(url, token, (message) => {
  console.log(JSON.stringify(message));
  const prompt = message.table?.you?.prompt;
  if (prompt?.kind === "hand") act({ type: "stand", prompt_id: prompt.id });
  else if (prompt) act({ type: "stake", amount: 10, prompt_id: prompt.id });
});
"""


@pytest.fixture
def page(browser, tmp_path):
    (tmp_path / "index.html").write_text(f"<script>{SPY}{EXAMPLE}</script>")
    with browser.new_context(ignore_https_errors=True) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.clock.install()
        page.goto((tmp_path / "index.html").as_uri())
        yield page
    assert errors == []


def shown(page, count=1):
    """The messages so far, once there are that many."""
    messages = eventually(lambda: len(it := page.evaluate("shown")) >= count and it)
    for message in messages:
        check_schema(message, "SocketServerMessage")
    return messages


def events_of(messages):
    return [event for message in messages for event in message.get("events", ())]


def test_it_resumes_and_resends_across_a_restart_behind_nginx(page, service, redis, tmp_path):
    table, port = api_of(service).table(1), free_port()
    with nginx_before([port] * 2, tmp_path) as nginx:
        url = socket_url(table.via(Api(f"https://127.0.0.1:{nginx.tls_port}", "")))
        with web_server(redis.url, port):
            page.evaluate(OPEN, [url, table.api.key])
            assert page.evaluate(ACT, BUY)["table"]["seq"] == 3
            assert problem_of(page.evaluate(ACT, {"type": "juggle"})) == (422, "invalid_request")
        assert shown(page, 4)[-1] == end("shutdown")
        table.buy()
        page.evaluate(BEGIN_ACT, BUY)
        with web_server(redis.url, port):
            assert page.evaluate("answer")["table"]["seq"] == 5
            table.order("close").ok()
            eventually(lambda: shown(page)[-1] == end("table_closed"))
            assert events_of(shown(page)) == table.events()[2:]
            opened = page.evaluate("sockets.length")
            page.clock.run_for(120_000)
            assert page.evaluate("sockets.length") == opened


def test_it_notices_a_dead_link_and_an_act_whose_answer_was_lost_counts_once(page, api):
    table, go_deaf = api.table(1), "() => { sockets.at(-1).onmessage = null; }"
    page.evaluate(OPEN, [socket_url(table), api.key])
    shown(page)
    page.evaluate(go_deaf)
    page.evaluate(BEGIN_ACT, BUY)
    eventually(lambda: table.view()["seq"] == 3)
    page.clock.run_for(11_000)
    assert page.evaluate("answer")["table"]["seq"] == 3
    page.evaluate(go_deaf)
    table.buy()
    page.clock.run_for(61_000)
    assert events_of(shown(page, 4)) == table.events()[2:]
    assert (page.evaluate("sockets.length"), table.view()["seq"]) == (3, 4)


def test_it_waits_out_a_503_and_gives_up_at_a_bad_token(page, api, durable_redis):
    table = api.table(1)
    page.evaluate(OPEN, [socket_url(table), api.key])
    shown(page)
    durable_redis.client.config_set("maxmemory", 1)
    try:
        page.evaluate(BEGIN_ACT, BUY)
        eventually(lambda: page.evaluate("sockets.length") > 1)
    finally:
        durable_redis.client.config_set("maxmemory", 0)
    assert page.evaluate("answer")["table"]["seq"] == 3
    page.reload()
    page.evaluate(OPEN, [socket_url(table), "nonsense"])
    assert problem_of(shown(page)[0]) == (401, "unauthorized")
    page.clock.run_for(120_000)
    assert page.evaluate("sockets.length") == 1


def test_it_plays_a_round_on_npms_ws(api, tmp_path):
    pack = ["TS", "9H", "TD", "9C"]
    table = api.table(1, "permanent_bank", auto_cut=True, max_rounds=1, stacked_packs=[pack])
    seq = table.play("1 start").view()["seq"]
    script = f"const WebSocket = require({str(npm_package('ws'))!r});{EXAMPLE}{STAND_TO_THE_END}"
    with nginx_before([urlsplit(api.target).port] * 2, tmp_path) as nginx:
        url = socket_url(table.via(Api(nginx.url, "")))
        command = (program("node"), "-e", script, url, table.tokens[1])
        output = subprocess.run(command, capture_output=True, check=True, timeout=60).stdout
    *updates, last = map(json.loads, output.splitlines())
    assert (["id" in it for it in updates], last) == ([False, True, True], end("table_closed"))
    assert events_of(updates) == table.events()[seq:]
