"""The Python client's retries and errors."""

import httpx2
import pytest

from tests.api.client.playing import FAIR, cut_off, problem, started
from vingtun_client import Vingtun, VingtunError, connection


@pytest.fixture
def pauses(monkeypatch):
    """The client's waits, which pass on its own clock and take no time."""

    class Clock(list):
        sleep = list.append

        def monotonic(self):
            return sum(self)

    monkeypatch.setattr(connection, "time", clock := Clock())
    return clock


def lost_reply(forward):
    forward()
    raise httpx2.ReadError("Cut off.")


def bad_gateway(forward):
    forward()
    return httpx2.Response(502, html="<h1>Bad Gateway</h1>")


@pytest.mark.parametrize("mishap", [cut_off, lost_reply, bad_gateway, problem(503, "unavailable")])
def test_a_request_is_repeated_and_counts_once(api, wire, pauses, mishap):
    table = started(api, 2, **FAIR)
    seat = wire.seat(table)
    wire.mishaps.update({'"stake"': mishap, "buy_in": mishap})
    assert seat.act("stake", amount=10)[0]["type"] == "stake_placed"
    top_up = {"type": "buy_in", "player_id": "p2", "amount": 7}
    wire.device().request("POST", f"{table.path}/actions", api.key, top_up)
    assert (len(pauses), table.view()["seats"][1]["balance"]) == (2, 7)


def test_retry_after_is_kept_to_unless_it_is_past_all_patience(api, wire, pauses):
    wire.mishaps["rooms"] = problem(429, "rate_limited", {"Retry-After": "7"})
    assert wire.device().request("GET", "/v1/rooms", api.key)["rooms"] == []
    wire.mishaps["rooms"] = problem(429, "rate_limited", {"Retry-After": "3600"})
    with pytest.raises(VingtunError, match="rate_limited"):
        wire.device().request("GET", "/v1/rooms", api.key)
    assert pauses == [7]


def test_a_service_that_never_answers_is_unreachable(wire, pauses):
    wire.forward = cut_off
    with pytest.raises(VingtunError, match="unreachable"):
        wire.device(patience=20).request("GET", "/healthz")
    assert 15 < sum(pauses) <= 20
    assert pauses[0] < pauses[-1]


def test_a_refusal_is_typed_and_not_repeated(api, wire):
    with pytest.raises(VingtunError) as caught:
        wire.device().request("POST", "/v1/tables", api.key, {"game": "snap"})
    error = caught.value
    assert (error.code, error.status, len(wire.calls)) == ("invalid_request", 422, 1)
    assert (error.detail, error.problem["errors"][0]["field"]) == (error.problem["detail"], "game")


def test_a_query_is_added_to_the_path_and_any_answer_is_read(api, wire):
    table, device = api.table(2), wire.device()
    page = device.request(
        "GET", f"{table.path}/events?limit=1", api.key, query={"after": 1, "hash": None}
    )
    assert [it["seq"] for it in page["events"]] == [2]
    assert device.request("GET", f"{table.path}/log", api.key) == table.get("/log").text
    assert device.request("DELETE", f"{table.path}/invite", api.key) is None


def test_a_mistaken_address_is_refused_before_anything_is_sent(wire):
    with pytest.raises(ValueError, match="http://"):
        Vingtun("vingtun.test:8000")
    with pytest.raises(ValueError, match="slash"):
        wire.device().request("GET", "v1/rooms")
    assert wire.calls == []
