"""Requests that are wrong before any table is consulted."""

from itertools import product

import pytest

from service.api.schemas import ACTION_SCHEMAS, load_action
from service.rules.refusals import Refusal

START = b'{"type": "start"}'


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"{", (400, "invalid_json")),
        (b'{"type": NaN}', (400, "invalid_json")),
        (b'{"type": "\\ud800"}', (400, "invalid_json")),
        (b'{"type": "\xff"}', (400, "invalid_json")),
        (b"[" * 30_000 + b"]" * 30_000, (400, "invalid_json")),
        (b'{"type": "start", "x": ' + b"[" * 400 + b"]" * 400 + b"}", (422, "invalid_request")),
        (b"[]", (422, "invalid_request")),
        (b"", (422, "invalid_request")),
        (START.ljust(65_537), (413, "body_too_large")),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_unreadable_body_appends_nothing(api, data, problem):
    table = api.table(2)
    assert table.post("/actions", data=data).problem == problem
    assert table.view()["seq"] == 3


@pytest.mark.parametrize(
    "data", [START.ljust(65_536), b"\xef\xbb\xbf" + START + b"\r\n\r\n"], ids=len
)
def test_a_body_at_the_limit_or_saved_on_windows_is_read(api, data):
    assert api.table(2).post("/actions", data=data).status == 200


def test_a_body_must_say_that_it_is_json(api):
    answer = api.table(2).post("/actions", data=START, headers={"Content-Type": "text/plain"})
    assert answer.problem == (415, "unsupported_media_type")


@pytest.mark.parametrize(
    "query", ["after=-1", "after=x", "limit=1001", "afte=1", "after=1&after=2"]
)
def test_a_bad_query_is_named(api, query):
    answer = api.table().get(f"/events?{query}")
    assert (answer.status, answer.json["errors"][0]["field"]) == (422, query.partition("=")[0])


def test_an_idempotency_key_has_a_limit(api):
    answer = api.table(2).post("/actions", {"type": "start"}, idempotency_key="k" * 256)
    assert answer.json["errors"][0]["field"] == "Idempotency-Key"


def test_flasks_own_failures_are_problems_too(api):
    for path in ("/nowhere", "/v1/tables/nonsense", "/v1/tables/tbl_" + "0" * 20):
        assert api.get(path).problem == (404, "not_found")
    answer = api.call("PUT", "/v1/tables")
    assert (answer.problem, "POST" in answer.headers["Allow"]) == (
        (405, "method_not_allowed"),
        True,
    )
    assert answer.headers["Content-Type"] == "application/problem+json"


def test_a_bug_is_a_problem_that_tells_nothing(api, service, monkeypatch):
    monkeypatch.setattr(service.reader, "viewer", lambda *_: {}["face-down card"])
    answer = api.target.test_client().get(
        api.table().path, headers={"Authorization": f"Bearer {api.key}"}
    )
    assert (answer.status_code, answer.json["code"]) == (500, "internal_error")
    assert "face-down" not in answer.text


@pytest.mark.parametrize("name", ACTION_SCHEMAS)
def test_an_action_is_accepted_exactly_when_its_schema_accepts_it(name):
    schema = ACTION_SCHEMAS[name]
    values = [
        None,
        True,
        -1,
        0,
        1,
        1.0,
        7,
        8,
        415,
        416,
        10**12,
        10**12 + 1,
        2**53,
        2**70,
        "1",
        "a\n",
    ]
    names = [*(key for key in schema.fields if key != "type"), "other"]
    bodies = [{}, *({key: value} for key in names for value in values)]
    for base, change in product(({}, {"prompt_id": 1}, dict.fromkeys(names[:-1], 1)), bodies):
        body = {"type": name, **base, **change}
        try:
            accepted = bool(load_action(body))
        except Refusal:
            accepted = False
        optional = {key for key, field in schema.fields.items() if not field.required}
        meant = {key: it for key, it in body.items() if not (it is None and key in optional)}
        assert accepted == (not schema.validate(meant)), body
