"""Signed moves over HTTP, whichever process and copy of the table a request meets."""

import pytest

from service.api.app import create_app
from tests.support.api import Api
from tests.support.rooms import audited
from tests.support.services import new_service, project
from tests.support.signing import ANN, ANNS_PHONE, FORGER


@pytest.fixture
def table(api):
    table = api.table(2, "permanent_bank", signed_moves=True).play("1 start")
    table.post("/actions", {"type": "set_key", "key": ANN.key}, 1).ok()
    return table


def signed(table, pen, kind, **arguments):
    prompt = table.view(1)["you"]["prompt"]
    assert prompt["hash"] == table.events()[prompt["id"] - 1]["hash"]
    return pen.signed(table.id, prompt["hash"], table.action(1, kind, **arguments))


def elsewhere(table, redis):
    return table.via(Api(create_app(new_service(redis.url)), table.api.key))


def test_a_missing_or_false_signature_is_422_and_changes_nothing(table):
    head, good = table.view()["hash"], signed(table, ANN, "stake", amount=10)
    for action in (
        table.action(1, "stake", amount=10),
        signed(table, FORGER, "stake", amount=10),
        good | {"amount": 20},
        good | {"signature": good["signature"][:-3] + "B=="},
        good | {"signature": good["signature"] + "\n"},
    ):
        refused = table.post("/actions", action, 1)
        assert (refused.status, refused.json["errors"][0]["field"]) == (422, "signature")
    assert table.view()["hash"] == head


@pytest.mark.parametrize("body", [{}, {"key": "ann"}, {"key": ANN.key.rstrip("=")}, {"key": 5}])
def test_a_key_must_be_given_and_well_formed(table, body):
    refused = table.post("/actions", {"type": "set_key", **body}, 1)
    assert (refused.status, refused.json["errors"][0]["field"]) == (422, "key")


def test_the_signature_covers_the_action_as_it_is_logged(table, api, service):
    stake = signed(table, ANN, "stake", amount=10)
    sent = table.post("/actions", stake | {"amount": 10.0, "pledge": None}, 1).ok()
    assert sent["events"][0]["cause"]["action"] == stake
    table.play("2 pass").post("/actions", signed(table, ANN, "cut"), 1).ok()
    assert audited(api, service, table_id=table.id)["verdict"] == "incomplete"


@pytest.mark.parametrize("from_snapshot", [False, True])
def test_a_process_that_did_not_open_the_prompt_checks_it_too(table, redis, from_snapshot):
    if from_snapshot:
        project(redis.client)
    other = elsewhere(table, redis)
    assert other.post("/actions", signed(table, FORGER, "pass"), 1).status == 422
    other.post("/actions", signed(table, ANN, "pass"), 1).ok()


def test_the_key_that_counts_is_the_latest_whatever_a_process_has_cached(table, redis):
    old, new = signed(table, ANN, "pass"), signed(table, ANNS_PHONE, "pass")
    other = elsewhere(table, redis)
    other.post("/actions", {"type": "set_key", "key": ANNS_PHONE.key}, 1).ok()
    table.post("/actions", new, 1).ok()
    assert other.post("/actions", old, 1).problem == (409, "not_your_turn")


def test_a_retry_succeeds_after_the_key_has_changed(table):
    stake = signed(table, ANN, "stake", amount=10)
    first = table.post("/actions", stake, 1, idempotency_key="once").ok()
    table.post("/actions", {"type": "set_key", "key": None}, 1).ok()
    assert (
        table.post("/actions", stake, 1, idempotency_key="once").ok()["events"] == first["events"]
    )
