"""What the processes write to standard error."""

import json
import logging
import re

import pytest

from service.telemetry.logs import Redacting
from tests.support.api import Api
from tests.support.processes import web_server
from tests.support.services import api_of, new_service


@pytest.mark.parametrize("as_json", [True, False])
def test_a_credential_that_a_library_quotes_stays_out_of_the_log(api, as_json):
    message = f"GET /stream?token={api.table().watch_token}&after=1 as {api.key}"
    failure = (ValueError, ValueError(message), None)
    record = logging.makeLogRecord({"msg": message, "levelname": "ERROR", "exc_info": failure})
    line = Redacting(as_json).format(record)
    assert line.count("GET /stream?token=[credential]&after=1 as [credential]") == 2


def test_every_line_is_json_and_a_requests_lines_carry_its_id(api, redis, tmp_path):
    table, careless = api.table(1), {"VINGTUN_ACCEPT_DATA_LOSS": "on"}
    redis.client.config_set("appendfsync", "everysec")
    with (
        (tmp_path / "log").open("w") as log,
        web_server(redis.url, stderr=log, **careless) as (url, _),
    ):
        remote = table.via(Api(url, api.key))
        viewed = remote.get("", 1).headers["X-Request-Id"]
        remote.api.get(f"/{table.tokens[1]}?key={api.key}", headers={"X-Request-Id": "lost"})
        redis.client.config_set("maxmemory", 1)
        remote.post("/actions", {"type": "pause"}, headers={"X-Request-Id": "full"})
        redis.client.config_set("maxmemory", 0, "appendfsync", "always")
    text = (tmp_path / "log").read_text()
    lines = [json.loads(line) for line in text.splitlines()]

    def told(request_id, *fields):
        return [[it.get(f) for f in fields] for it in lines if it.get("request_id") == request_id]

    assert told(viewed, "message", "status", "table_id") == [["get_table", 200, table.id]]
    assert told("lost", "message", "status") == [["none", 404]]
    assert told("full", "level", "status") == [["warning", None], ["info", 503]]
    assert any("THE LEDGER IS AT RISK (not_durable)" in it["message"] for it in lines)
    assert not re.search("v[kt]_", text)


@pytest.mark.parametrize("given", ["x" * 65, 'a"b', "vk_0123", "é", ""])
def test_an_unfit_request_id_is_replaced(api, given):
    answer = api.get("/healthz", headers={"X-Request-Id": given})
    assert re.fullmatch("[0-9a-f]{32}", answer.headers["X-Request-Id"])


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (
            {"VINGTUN_LOG_FORMAT": "text", "VINGTUN_ACCESS_LOG": "on"},
            r"\S+Z INFO request: get_health request_id=r status=200 ms=\d+\n",
        ),
        ({"VINGTUN_ACCESS_LOG": "off"}, ""),
    ],
)
def test_request_lines_can_be_text_or_off(redis, capsys, settings, expected):
    api_of(new_service(redis.url, **settings)).get("/healthz", headers={"X-Request-Id": "r"})
    assert re.fullmatch(expected, capsys.readouterr().err)
