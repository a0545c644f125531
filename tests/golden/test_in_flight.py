"""Work that an earlier release left unfinished is finished by this one."""

import json
import shutil

import msgspec
import pytest
import standardwebhooks
from rq import Queue
from rq.serializers import JSONSerializer

from service.api.app import create_app
from service.audit.verify import verify
from service.store.connection import connect_for_queue
from service.store.version import StoreVersion
from tests.golden.recordings import (
    HERE,
    SETTINGS,
    changed_answers,
    holds,
    load_as_after_restart,
    migrate,
    reopened,
)
from tests.support.api import Api
from tests.support.receiver import receiver
from tests.support.services import new_service, project
from workers import dispatcher, tasks
from workers.timekeeper import Timekeeper


@pytest.fixture(params=sorted(HERE.glob("*/in-flight")), ids=lambda path: path.parent.name)
def folder(request, tmp_path):
    """A copy, since it is also the archive, to which a test adds."""
    return shutil.copytree(request.param, tmp_path / "in-flight")


@pytest.fixture
def server():
    with receiver() as server:
        yield server


@pytest.fixture
def known(folder, server, redis, wind, service):
    """The recording, migrated, with this test's receiver in place of the one that is gone."""
    known, store = ((folder / f"{name}.json").read_text() for name in ("known", "store"))
    gone = json.loads(known)["webhook"]["url"]
    load_as_after_restart(redis.client, json.loads(store.replace(gone, server.url)))
    known = json.loads(known)
    known["answers"] = json.loads(json.dumps(known["answers"]).replace(gone, server.url))
    wind((known["now"] - wind(0)) / 1000)
    if StoreVersion(redis.client).is_older():
        migrate(service)
    else:
        # The projector was behind, and there is no migration to bring the books level.
        project(redis.client, service.settings.archive)
    return known


@pytest.fixture
def service(redis, folder, monkeypatch):
    service = new_service(redis.url, VINGTUN_ARCHIVE_URL=str(folder), **SETTINGS)
    monkeypatch.setattr(tasks, "service", lambda: service)
    return service


@pytest.fixture
def api(service, known):
    return Api(create_app(service), known["key"])


@pytest.fixture
def tables(api, known):
    return {name: reopened(api, *kept) for name, kept in known["tables"].items()}


def run_queued_job(redis, queue):
    """Call the function that the waiting job names, as RQ's worker would."""
    [job] = Queue(queue, connect_for_queue(redis.url, 2), serializer=JSONSerializer).jobs
    job.perform()


def play_out(tables, service, wind):
    wind(5)
    Timekeeper(service).step()
    tables["private"].play("1 pass, 2 stand")
    wind(5)
    Timekeeper(service).step()
    tables["private"].play("1 stand").order("close").ok()
    tables["casino"].play("2 pass, 1 split, 1 stand, 1 hit, 1 stand, 2 stand").order("close").ok()
    project(service.client, service.settings.archive)


def nets(table):
    return {it["player_id"]: it["net"] for it in table.get("/ledger").ok()["results"]}


def test_each_log_and_each_answer_is_as_it_was(api, known, tables):
    assert {name: table.get("/log").text for name, table in tables.items()} == known["logs"]
    assert changed_answers(api, known) == []


def test_both_rounds_are_played_out_with_the_cards_that_were_down(known, tables, service, wind):
    play_out(tables, service, wind)
    assert nets(tables["private"]) == {"p1": -20, "p2": 10, "bot": 10}
    # The insurance of 5 is lost, 18 pushes, and 20 and 19 win.
    assert nets(tables["casino"]) == {"p1": 5, "p2": 20}
    for name, table in tables.items():
        log = table.get("/log").text
        assert log.startswith(known["logs"][name])
        assert verify(log.encode().splitlines()).verdict == "sound"
    compared = [it.differences for it in service.reconciler.everything(repair=False)]
    assert compared == [[]] * (5 + len(known.get("room_tables", ())))


def test_those_tables_join_the_old_archive_and_the_books_stay_whole(api, tables, service, wind):
    play_out(tables, service, wind)
    reads = ("/v1/ledger/entries", "/v1/players/p2/statement")
    before = [api.get(path).ok() for path in reads]
    assert {it["table_id"] for it in before[0]["entries"]} == {it.id for it in tables.values()}
    wind(1)
    assert [outcome.archived for outcome in service.archiver.run(0)] == [True] * 3
    assert holds([api.get(path).ok() for path in reads], before)


def test_the_queued_audit_runs(api, known, redis):
    path = f"/v1/audits/{known['audit']}"
    project(redis.client)
    assert api.get(path).ok()["verdict"] is None
    run_queued_job(redis, dispatcher.AUDITS)
    assert api.get(path).ok()["verdict"] == "sound"


def test_the_queued_delivery_sends_the_refused_event_and_the_backlog(api, known, redis, server):
    created = known["keyed"]["table"]["answer"]["table"]["id"]
    logs = [
        api.get(f"/v1/tables/{created}/log").text,
        *map(known["logs"].get, ("private", "casino")),
    ]
    run_queued_job(redis, dispatcher.WEBHOOKS)
    signature = standardwebhooks.Webhook(known["webhook"]["secret"])
    sent = [signature.verify(it.body, it.headers) for it in server.received]
    assert sorted(map(msgspec.json.encode, sent)) == sorted("".join(logs).encode().splitlines())


# What tells each kind of request's first effect from a second one.
EFFECTS = {
    "table": lambda answer: answer["table"]["id"],
    "seat": lambda answer: (answer["seat"], answer["token"]),
    "stake": lambda answer: answer["events"],
    "insure": lambda answer: answer["events"],
    "audit": lambda answer: answer["id"],
    "webhook": lambda answer: (answer["id"], answer["secret"]),
}


def test_a_request_of_each_kind_is_retried_with_its_old_key(api, known, tables):
    for key, effect in EFFECTS.items():
        first = known["keyed"][key]
        assert effect(api.post(*first["request"], idempotency_key=key).ok()) == effect(
            first["answer"]
        ), key
    assert {name: table.get("/log").text for name, table in tables.items()} == known["logs"]
