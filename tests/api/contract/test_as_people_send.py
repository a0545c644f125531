"""Requests as standards allow them, and as people and their libraries really write them."""

import gzip
import uuid

import pytest

from tests.support.services import project


def buy(table, amount, **more):
    data = f'{{"type": "buy_in", "player_id": "p1", "amount": {amount}}}'
    return table.post("/actions", data=data, **more)


@pytest.mark.parametrize("amount", ["10.0", "1e1", "1.000E+1", "100e-1"])
def test_a_whole_number_is_one_however_it_is_written(api, amount):
    table = api.table(1)
    assert '"amount":10,' in buy(table, amount, idempotency_key="k").text
    assert buy(table, 10, idempotency_key="k").ok()["table"]["seats"][0]["balance"] == 10
    assert table.get("/log").text.count('"amount":10,') == 2


@pytest.mark.parametrize(
    "amount", ["10.5", "10.0000000000000000001", "1e-999", "1e999999999", "1e" + "9" * 30, '"10"']
)
def test_a_fraction_is_refused_however_small(api, amount):
    assert buy(api.table(1), amount).json["errors"][0]["field"] == "amount"


def test_options_and_queries_take_such_numbers_too(api):
    table = api.table(3, game="permanent_bank", decks=2.0)
    assert '"decks":2,' in table.get("/log").text
    assert [it["seq"] for it in table.get("/events?after=1.0&limit=2.0").ok()["events"]] == [2, 3]
    assert table.get("/events?after=1.5").status == 422


def test_a_trailing_slash_is_the_same_path(api):
    body = {"game": "rotating_bank"}
    made = [
        api.post(path, body, idempotency_key="k").ok() for path in ("/v1/tables/", "/v1/tables")
    ]
    assert made[0]["table"]["id"] == made[1]["table"]["id"]
    assert api.get(f"/v1/tables/{made[0]['table']['id']}/events/").status == 200


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/v1/tables/null", "`table_id` must be `tbl_` and 20 hex digits"),
        ("/v1/tables//events", "`table_id` must be"),
        ("/v1/tables/vt_secret/stream", "`table_id` must be"),
        (f"/v1/tables/tbl_{'0' * 20}/rounds/NaN", "`round` must be a whole number"),
        ("/v1/players/a%20b/wallet", "`player_id` must be 1 to 64"),
        ("//v1/v1//tables", "two slashes"),
        ("/tables", "Did you mean /v1/tables?"),
        ("/V1/Rooms", "Did you mean /v1/rooms?"),
        (f"/v1/tables/tbl_{'0' * 20}/event", "Did you mean /v1/tables/{table_id}/events?"),
        ("/nowhere", "See /openapi.yaml."),
    ],
)
def test_a_wrong_path_is_told_why_and_is_not_quoted(api, path, words):
    answer = api.get(path)
    assert (answer.problem, "vt_secret" in answer.text) == ((404, "not_found"), False)
    assert words in answer.json["detail"]


@pytest.mark.parametrize(
    ("accept", "given"),
    [
        ("text/csv; charset=utf-8", "text/csv"),
        ("TEXT/CSV;header=present, application/json;q=0.5", "text/csv"),
        ("text/*", "text/csv"),
        ("text/csv, */*", "text/csv"),
        ("text/csv;q=0, */*", "application/json"),
        ("application/json;charset=UTF-8, text/csv;q=0.9", "application/json"),
        ("application/json, text/plain, */*", "application/json"),
    ],
)
def test_accept_is_read_with_its_parameters_and_ranks(api, accept, given):
    answer = api.get("/v1/ledger/entries", headers={"Accept": accept})
    assert answer.headers["Content-Type"].startswith(given)


@pytest.mark.parametrize("kind", ["Application/JSON", "application/json;charset=UTF-8"])
def test_content_type_is_read_in_any_case_and_with_parameters(api, kind):
    assert buy(api.table(1), 1, headers={"Content-Type": kind}).status == 200


def test_a_body_that_is_packed_or_not_utf_8_is_told_so(api):
    body = '{"game": "rotating_bank", "name": "Café"}'
    gzipped = {"data": gzip.compress(body.encode()), "headers": {"Content-Encoding": "gzip"}}
    assert "no Content-Encoding" in api.post("/v1/tables", **gzipped).json["detail"]
    assert "not UTF-8" in api.post("/v1/tables", data=body.encode("latin-1")).json["detail"]


def test_an_emoji_that_was_cut_in_two_is_named(api):
    for half in ("\\ud83d", "\\uD83D and more text", "\\ude00"):
        body = f'{{"game": "rotating_bank", "name": "Ann{half}"}}'
        assert "half of a surrogate pair" in api.post("/v1/tables", data=body).json["detail"]
    whole_but_torn = '{"name": "\\ud83d\\ude00"'
    assert "surrogate" not in api.post("/v1/tables", data=whole_but_torn).json["detail"]


def test_authorization_is_read_by_its_standard_and_a_slip_is_named(api):
    def sent(header):
        return api.get("/v1/rooms", "", headers={"Authorization": header.format(api.key)})

    assert [sent(it).status for it in ("bearer {}", "BEARER   {} ")] == [200, 200]
    for slip in ("Bearer undefined", 'Bearer "{}"', "Bearer Bearer {}"):
        assert "is no key or token" in sent(slip).json["detail"]
    assert "`Authorization: Bearer ...`" in sent("{}").json["detail"]


def test_an_idempotency_key_may_be_in_quotes(api):
    table = api.table()
    invite, key = table.post("/invite").ok()["invite_token"], f'"{uuid.uuid4()}"'
    first, again = (table.post("/seats", {}, invite, idempotency_key=key).ok() for _ in range(2))
    assert first == again


def test_a_polyfills_cursor_resumes_a_stream(api):
    table = api.table(1)
    last = table.order("close").ok()["events"][-1]
    assert table.get(f"/stream?after=0&lastEventId={last['seq']}:{last['hash']}").status == 204
    assert table.get(f"/stream?after={last['seq']}&lastEventId=").status == 204
    assert table.get("/stream?lastEventId=x").status == 422


@pytest.mark.parametrize(
    ("spelling", "means"),
    [
        ("2026-01-05", "00:00:00.000"),
        ("2026-01-05t10:30z", "10:30:00.000"),
        ("2026-01-05 10:30:15", "10:30:15.000"),
        ("2026-01-05T10", "10:00:00.000"),
        ("2026-01-05T10:30:15,5+02:00", "08:30:15.500"),
        ("2026-01-05T10:30:15.123000000-0130", "12:00:15.123"),
        ("2026-01-05T10:30:15 +02", "08:30:15.000"),
        ("2026-01-05+02:00", None),
        ("2026-01-05-05:00", None),
        ("2026-01-05T10.5", None),
        ("2026-01-05T10:30.5", None),
        ("2026-01-05T10:30:00 02:00", None),
        ("2026-01-05T10:30:00+02:75", None),
        ("2026-01-05T10:30:00 PM", None),
        ("2026-02-30", None),
        ("05/01/2026", None),
        ("1767607200", None),
        (1767607200, None),
    ],
)
def test_a_time_is_read_rightly_or_not_at_all(api, spelling, means):
    answer = api.post("/v1/audits", {"since": spelling})
    assert answer.json.get("since") == (means and f"2026-01-05T{means}Z")
    assert answer.status == (202 if means else 422)


@pytest.mark.parametrize(
    "period",
    [
        {"since": "2026-01-05", "until": "2026-01-05"},
        {"since": "2026-01-05", "until": "2026-01-05T02:00:00+02:00"},
        {"until": "1970-01-01T00:00:00Z"},
        {"since": "2200-01-01"},
    ],
)
def test_an_audit_that_could_check_nothing_is_refused(api, period):
    answer = api.post("/v1/audits", period)
    assert answer.problem == (422, "invalid_request")
    assert answer.json["detail"].count("It is") == 1


@pytest.mark.parametrize("path", ["/v1/ledger/entries", "/v1/players/p1/statement"])
def test_one_date_twice_is_refused_but_a_poller_may_ask_for_no_time(api, path):
    assert "give the next" in api.get(f"{path}?since=2026-01-05&until=2026-01-05").json["detail"]
    assert api.get(f"{path}?since=2026-01-05T10:00:00Z&until=2026-01-05T10:00:00Z").status == 200


def test_the_house_has_entries_but_is_no_player(api, service):
    assert api.call("DELETE", "/v1/players/house/token").problem == (422, "invalid_request")
    packs = [["2C", "TS", "TH", "8D", "TC"]]
    table = api.table(1, game="permanent_bank", auto_cut=True, stacked_packs=packs)
    table.buy(50)
    table.play("1 start, 1 stake 10, 1 stand")
    project(service.client)
    for query in ("player_id=house", f"player_id=house&table_id={table.id}"):
        [entry] = api.get(f"/v1/ledger/entries?{query}").ok()["entries"]
        assert (entry["from"], entry["to"], entry["amount"]) == ("player:p1", "house", 10)
    for tail in ("", "/statement", "/wallet"):
        assert api.get(f"/v1/players/house{tail}").problem == (422, "invalid_request")


@pytest.mark.parametrize(
    ("game", "options", "most"),
    [("rotating_bank", {}, 1), ("permanent_bank", {}, 6), ("permanent_bank", {"decks": 2}, 2)],
)
@pytest.mark.parametrize(("method", "path"), [("POST", "/v1/tables"), ("PUT", "/v1/rooms/r")])
def test_a_stacked_pack_has_no_more_of_a_card_than_the_table(
    api, game, options, most, method, path
):
    def stacked(count):
        packs = {"stacked_packs": [["7H"], ["7H"] * count]}
        return api.call(method, path, body={"game": game, "options": options | packs})

    stacked(most).ok()
    assert stacked(most + 1).json["errors"][0]["field"] == "options.stacked_packs.1"


@pytest.mark.parametrize(
    "name", [" ", "\u00a0\u3000", "\u200b\u200d\ufeff", "\u3164", "\u2800", "\u0301", "\u2028"]
)
def test_a_name_that_nobody_could_see_is_refused(api, name):
    for answer in (
        api.table().post("/seats", {"name": name}),
        api.post("/v1/tables", {"game": "rotating_bank", "name": name}),
        api.post("/v1/players/p1/token", {"name": name}),
    ):
        assert answer.json["errors"][0]["field"] == "name"


@pytest.mark.parametrize(
    "name", [".", " Al ", "李", "👨‍👩‍👧", "\U0001faea", "\u200f\u0633\u0627\u0631\u0629"]
)
def test_any_other_name_is_kept_as_it_is(api, name):
    table = api.table()
    table.seat(name=name)
    assert table.view()["seats"][0]["name"] == name


def test_a_pattern_is_put_in_words(api):
    table = api.table(1)
    for answer, words in (
        (table.post("/seats", {"player_id": "a@b.c"}), "1 to 64 ASCII letters, digits"),
        (table.post("/actions", {"type": "cut", "prompt_id": 1, "entropy": "a+b="}, 1), "hex will"),
        (table.get("/events?hash=AB"), "64 hex digits in lower case"),
        (
            api.post(
                "/v1/tables", {"game": "rotating_bank", "options": {"stacked_packs": [["10H"]]}}
            ),
            "TH",
        ),
    ):
        assert words in answer.json["detail"]
        assert "^" not in answer.json["detail"]
