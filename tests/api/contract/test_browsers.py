"""CORS, rate limits and the reference page."""

import re

from tests.support.services import api_of, new_service


def test_any_origin_may_call_and_can_read_errors(api):
    table = api.table(1)
    for answer in (table.get("", 1), table.get("", "bad"), api.get("/nowhere"), table.get("?x=1")):
        assert answer.headers["Access-Control-Allow-Origin"] == "*"
        assert "Retry-After" in answer.headers["Access-Control-Expose-Headers"]
        assert answer.headers["Cache-Control"] == "no-store"
    for path in (f"{table.path}/actions", "/nowhere"):
        preflight = api.call("OPTIONS", path, "")
        assert (preflight.status, preflight.headers["Access-Control-Allow-Origin"]) == (204, "*")
        allowed = preflight.headers["Access-Control-Allow-Headers"].split(", ")
        assert {"Authorization", "Content-Type", "Idempotency-Key", "Last-Event-ID"} <= set(allowed)


def test_a_limit_holds_across_processes_and_for_one_credential_only(redis, wind):
    wind(105 - wind(0) % 60_000 / 1000)
    one, two = (api_of(new_service(redis.url, VINGTUN_RATE_LIMIT="150")) for _ in range(2))
    table = one.table(2)
    statuses = [table.via((one, two)[n % 2]).get("", 1).status for n in range(170)]
    assert statuses == [200] * 150 + [429] * 20
    refused = table.act(1, "leave")
    assert (refused.problem, refused.headers["Retry-After"]) == ((429, "rate_limited"), "15")
    assert (table.view(2)["seq"], table.view()["seq"]) == (3, 3)
    wind(15)
    assert table.get("", 1).status == 200


def test_shared_tokens_get_ten_times_a_seats_limit_and_keys_a_hundred(redis, wind):
    table = api_of(new_service(redis.url, VINGTUN_RATE_LIMIT="1")).table()
    for token in (table.watch_token, table.post("/invite").ok()["invite_token"]):
        assert [table.get("", token).status for _ in range(12)].count(200) == 10
    assert [table.get().status for _ in range(102)].count(200) == 98


def test_limits_can_be_turned_off(redis):
    table = api_of(new_service(redis.url, VINGTUN_RATE_LIMIT="off")).table(1)
    assert {table.get("", 1).status for _ in range(30)} == {200}
    assert redis.client.keys("vingtun:rate:*") == []


def test_a_minutes_first_share_costs_no_write_and_is_counted_with_the_next(api, redis, wind):
    table, counted = api.table(1), []
    for _ in range(25):
        table.view(1)
        counted.append(redis.client.mget(redis.client.keys("vingtun:rate:*") or ["none"]))
    assert counted == [[None]] * 24 + [[b"48"]]


def test_the_reference_page_loads_nothing_from_another_host(api):
    client = api.target.test_client()
    page = client.get("/docs").text
    links = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert (len(links) > 3, "/openapi.yaml" in page) == (True, True)
    assert [link for link in links if not link.startswith("/docs/")] == []
    assert {client.get(link, buffered=True).status_code for link in links} == {200}


def test_a_browser_keeps_the_pages_files_for_a_minute_but_not_the_pages(api):
    paths = ("/", "/console", "/web/js/main.js", "/sdk/vingtun.js")
    kept = [api.get(path, "").headers["Cache-Control"] for path in paths]
    assert kept == ["no-cache"] * 2 + ["public, max-age=60"] * 2
