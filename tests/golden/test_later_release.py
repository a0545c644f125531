"""What this release cannot read: a log is 503 and stalls only its table; a snapshot is ignored."""

import json

import msgspec
import pytest

from service import clock
from service.auth.tokens import PREFIX
from service.books.model import SNAPSHOT, TABLE
from service.books.models.milestones import MILESTONES
from service.log import commits
from service.log.envelope import Body
from service.rules.refusals import NeedsNewerRelease
from service.store import keys
from service.store.events.streams import Known, Streams, Write
from tests.support.api import Table
from tests.support.long_games import play_rounds
from tests.support.services import api_of, new_service, project
from workers.timekeeper import Timekeeper

NEWER = (503, "needs_newer_release")
PAUSE = {"action": {"type": "pause"}, "by": "operator", "seat": None}
READS = ("", "/events", "/log", "/ledger", "/rounds", "?at=1", "/stream")


def append(redis, table_id, head, kind, data, cause, version=1, metadata=None):
    """A commit with true hashes, through the one way into a stream."""
    cause, data = (msgspec.Raw(commits.canonical(it)) for it in (cause, data))
    at, bodies = clock.now(), [Body(0, kind, data)]
    commit = commits.Commit(version, "later", head.seq + 1, at, head.hash, "", cause, bodies)
    commit.hash = commit.lines(table_id)[-1].hash
    write = Write(commit, "test", at, metadata or {})
    Streams(redis.client).append(table_id, Known(head), write)


def with_a_later_commit(kind, data, cause=PAUSE, version=1):
    def make(api, redis):
        table = api.table(2)
        project(redis.client)
        view = table.view()
        append(redis, table.id, commits.Head(view["seq"], view["hash"]), kind, data, cause, version)
        return table

    return make


def created_with(**later):
    def make(api, redis):
        [created], table_id = api.table().events(), keys.new_table_id(3)
        data, cause = created["data"] | later, created["cause"]
        append(redis, table_id, commits.EMPTY, "table_created", data, cause, 1, {"app": "test"})
        return Table(api, table_id, None, {})

    return make


LATER = {
    "event": with_a_later_commit("jackpot_won", {"seat": 1}),
    "value": with_a_later_commit("close_ordered", {"reason": "curfew"}),
    "cause": with_a_later_commit("table_paused", {}, PAUSE | {"action": {"type": "tip"}}),
    "format": with_a_later_commit("table_paused", {}, version=2),
    "game": created_with(game="pontoon"),
    "rules": created_with(rules_version=99),
}
anything_later = pytest.mark.parametrize("make", LATER.values(), ids=LATER)


@anything_later
def test_its_table_answers_503_in_a_warm_process_and_a_cold_one(api, redis, make):
    table = make(api, redis)
    for here in (table, table.via(api_of(new_service(redis.url)))):
        answers = [here.order("start"), here.post("/seats", {}), *map(here.get, READS)]
        assert {answer.problem for answer in answers} == {NEWER}
        assert answers[0].headers["Retry-After"] == "5"


@anything_later
def test_the_workers_the_lobby_and_other_tables_carry_on(api, service, redis, make):
    make(api, redis)
    other, stranger = api.dealt("T 8", "T 9"), api_of(service, "other")
    project(redis.client)
    Timekeeper(service).step()
    other.play("2 stake 10, 1 pass, 2 stand, 1 stand")
    project(redis.client)
    assert other.get("/ledger").ok()["settle_up"] == [{"from": "p1", "to": "p2", "amount": 10}]
    lobby = api.get("/v1/tables").ok()
    assert (lobby["tables"][0]["id"], lobby["up_to_date"]) == (other.id, False)
    assert api.get("/v1/ledger/entries").problem == NEWER
    assert stranger.get("/v1/ledger/entries").status == 200


@anything_later
def test_an_audit_waits_and_a_rebuild_blames_no_log(api, service, redis, make):
    table = make(api, redis)
    unread = [it.table_id for it in service.reconciler.everything(repair=True) if it.unread]
    assert (unread, api.get("/v1/ledger/entries").problem) == ([table.id], NEWER)
    audit_id = api.post("/v1/audits", {}).ok()["id"]
    with pytest.raises(NeedsNewerRelease):
        service.audits.run(audit_id)
    assert api.get(f"/v1/audits/{audit_id}").ok()["verdict"] is None


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr("service.books.rebuilding.PATIENCE_SECONDS", 0)


def test_the_feed_passes_on_an_event_that_it_does_not_know(api, redis):
    LATER["event"](api, redis)
    reply = api.target.test_client().get(
        "/v1/events", headers={"Authorization": f"Bearer {api.key}"}
    )
    assert reply.json["events"][-1]["type"] == "jackpot_won"


def test_a_stream_ends_as_unavailable_so_that_its_client_comes_back(api, redis):
    table = api.table(1)
    auth = {"Authorization": f"Bearer {api.key}"}
    stream = api.target.test_client().get(f"{table.path}/stream", headers=auth)
    view = table.view()
    append(redis, table.id, commits.Head(view["seq"], view["hash"]), "jackpot_won", {}, PAUSE)
    assert stream.text.endswith('{"reason":"unavailable"}\n\n')


def test_a_later_kind_of_key_token_or_record_is_503(api, service, redis):
    table, webhook_id = api.table(), "whk_" + "0" * 20
    token = service.tokens._signer.sign(PREFIX + "WyJzcGVjdGF0b3IiXQ").decode()
    assert table.get("", token).problem == NEWER
    redis.client.set(keys.webhook(webhook_id), json.dumps({"id": webhook_id, "url": ["a", "b"]}))
    redis.client.sadd(keys.webhooks("test"), webhook_id)
    assert api.get("/v1/webhooks").problem == NEWER
    [(key_id, record)] = redis.client.hgetall(keys.API_KEYS).items()
    redis.client.hset(keys.API_KEYS, key_id, record.replace(b"operator", b"croupier"))
    assert table.get().problem == NEWER


SPOILT = {
    "not JSON": lambda raw: b"nonsense",
    "not text": lambda raw: raw.replace(b'"p1"', b'"\xff"'),
    "a later field": lambda raw: raw.replace(b'"sandbox"', b'"jackpot":5,"sandbox"'),
    "a later game": lambda raw: raw.replace(b"rotating_bank", b"pontoon"),
    "a later version": lambda raw: raw.replace(b'"rules_version":2', b'"rules_version":99'),
    "an option dropped by an earlier release": lambda raw: raw.replace(b'"max_rounds":50,', b""),
}


@pytest.mark.parametrize("spoil", SPOILT.values(), ids=SPOILT)
def test_a_snapshot_or_milestone_that_cannot_be_read_is_ignored(api, redis, wind, spoil):
    table = play_rounds(api.table(3, max_rounds=50), 8)
    project(redis.client)
    paths = [table.path + tail for tail in ("", "?at=255", "/rounds/8", "/ledger")] + ["/v1/tables"]
    before = [api.get(path).ok() for path in paths]
    for key, field in ((TABLE.key_of(table.id), SNAPSHOT), (MILESTONES.key_of(table.id), 1)):
        raw = redis.client.hget(key, field)
        assert spoil(raw) != raw
        redis.client.hset(key, field, spoil(raw))
    cold = api_of(new_service(redis.url))
    assert [cold.get(path).ok() for path in paths] == before
    table.via(cold).order("close").ok()
    project(redis.client)
    listed = [cold.get(f"/v1/tables?status={it}").ok()["tables"] for it in ("playing", "closed")]
    assert list(map(len, listed)) == [0, 1]
