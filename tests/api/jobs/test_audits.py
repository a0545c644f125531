"""Audits as background jobs."""

import pytest
from rq import Queue
from rq.serializers import JSONSerializer

from service.books.model import TABLE
from service.books.models.statements import PLAYER_POSTINGS
from service.jobs import audits
from service.rules.instants import to_instant
from service.store import keys
from tests.support.books import rewrite
from tests.support.counting import commands_run
from tests.support.processes import eventually, procfile_process
from tests.support.rooms import Player
from tests.support.services import api_of, project
from workers.dispatcher import AUDITS, Dispatcher


def closed_table(api):
    table = api.dealt("T 8", "T 9").play("2 stake 10, 1 pass, 2 stand, 1 stand")
    table.order("close").ok()
    return table


def audited(api, service, **scope):
    audit_id = api.post("/v1/audits", scope).ok()["id"]
    service.audits.run(audit_id)
    return api.get(f"/v1/audits/{audit_id}").ok()


def test_an_auditor_has_a_table_audited_by_rq_though_the_first_worker_is_killed(
    api, service, redis
):
    table, auditor = closed_table(api), api_of(service, role="auditor")
    ordered = auditor.post("/v1/audits", {"table_id": table.id}, idempotency_key="k")
    assert (ordered.status, ordered.json["status"], ordered.json["verdict"]) == (
        202,
        "queued",
        None,
    )
    assert (
        auditor.post("/v1/audits", {"table_id": table.id}, idempotency_key="k").json == ordered.json
    )

    def read():
        return auditor.get(f"/v1/audits/{ordered.json['id']}").ok()

    # With nothing projected yet, the job waits for the projector, and so is caught in the middle.
    with procfile_process("jobs", redis.url) as jobs:
        eventually(lambda: read()["status"] == "running")
        jobs.kill()
    project(redis.client)
    with procfile_process("jobs", redis.url):
        eventually(lambda: read()["status"] == "finished")
    [result] = read()["tables"]
    assert (read()["verdict"], result["differences"]) == ("sound", [])
    assert result["report"]["head"] == "{seq}:{hash}".format(**table.view())


def test_a_period_takes_the_apps_tables_that_were_open_in_it(api, service, wind):
    closed_table(api)
    api.table(1)
    since = to_instant(wind(100))
    closed_table(api)
    closed_table(api_of(service, "other"))
    until = to_instant(wind(100))
    closed_table(api)
    project(service.client)
    audit = audited(api, service, since=since, until=until)
    assert audit["counts"] == {"sound": 1, "incomplete": 1, "unsound": 0}
    assert (
        [it["report"]["verdict"] for it in audit["tables"]] == [audit["verdict"]] == ["incomplete"]
    )
    assert audited(api, service)["counts"]["sound"] == 3


@pytest.mark.parametrize("life", [0, 1, 9, 10, 999, 1000, 86_400_000])
def test_a_table_is_in_each_period_that_its_life_overlaps(api, service, wind, life):
    created, table = wind(0), api.table()
    closed = wind(life / 1000)
    table.order("close").ok()
    project(service.client)
    wind(1)

    def tables(since, until):
        period = {"since": to_instant(since), "until": to_instant(until)}
        return sum(audited(api, service, **period)["counts"].values())

    assert (tables(created - 5, created), tables(created - 5, created + 1)) == (0, 1)
    assert (tables(closed, closed + 5), tables(closed + 1, closed + 5)) == (1, 0)
    assert audited(api, service, since="1970-01-01", until="8999-01-01")["counts"]["sound"] == 1


def test_a_period_costs_no_more_for_what_happened_before_and_after_it(api, service, wind):
    def history():
        for _ in range(10):
            api.table().order("close").ok()
            Player.new(api, f"p{wind(1)}")
        project(service.client)

    def commands():
        with commands_run(service.client) as run:
            assert audited(api, service, **period)["verdict"] == "sound"
        return run

    history()
    period = {"since": to_instant(wind(100)), "until": to_instant(wind(100))}
    _warm, few = commands(), commands()
    wind(-150)
    history()
    wind(1000)
    history()
    assert commands() == few


def test_a_tables_audit_goes_ahead_beside_a_periods_and_the_rest_wait(api, service, redis, wind):
    table, ids = api.table(), []
    for scope in ({}, {"since": "2020-01-01"}, {"table_id": table.id}, {"table_id": table.id}):
        wind(1)
        ids.append(api.post("/v1/audits", scope).ok()["id"])
    project(redis.client)
    dispatcher = Dispatcher(service, redis.client)

    def queued():
        dispatcher.step()
        return [job.args[0] for job in Queue(AUDITS, redis.client, serializer=JSONSerializer).jobs]

    assert queued() == [ids[0], ids[2]]
    service.audits.run(ids[2])
    assert queued() == [ids[0], ids[2], ids[3]]


@pytest.mark.parametrize(
    ("old", "new", "check"),
    [
        (b'"amount":10,"from"', b'"amount":90,"from"', "rules"),
        (b'{"reason":"operator"}]]', b'{"reason":"idle"}]]', "rules"),
        (b'"hand_settled"', b"?", "format"),
    ],
)
def test_a_log_altered_in_redis_is_unsound(api, service, redis, old, new, check):
    table, _ = closed_table(api), closed_table(api)
    project(redis.client)
    rewrite(redis, table, old, new)
    audit = audited(api, service)
    [result] = audit["tables"]
    assert (audit["verdict"], audit["counts"]["sound"]) == ("unsound", 1)
    assert (result["table_id"], result["report"]["fault"]["check"]) == (table.id, check)


def test_a_log_cut_short_in_redis_is_unsound(api, service, redis):
    table = closed_table(api)
    project(redis.client)
    redis.client.xdel(keys.stream(table.id), f"{table.view()['seq']}-0")
    assert audited(api, service)["tables"][0]["report"]["fault"]["check"] == "receipt"


def test_a_ledger_that_differs_from_a_sound_log_is_found(api, service, redis):
    table = closed_table(api)
    project(redis.client)
    ledger = redis.client.hget(TABLE.key_of(table.id), "ledger")
    redis.client.hset(TABLE.key_of(table.id), "ledger", ledger.replace(b",0,0]", b",1,0]"))
    audit = audited(api, service, table_id=table.id)
    assert (audit["verdict"], audit["tables"][0]["report"]["verdict"]) == ("unsound", "sound")
    assert audit["tables"][0]["differences"] == ["The ledger: 1 row differs from the log."]


def test_a_row_added_to_a_statement_is_found(api, service, redis):
    table = closed_table(api)
    project(redis.client)
    index = PLAYER_POSTINGS.key(keys.partition_of(table.id), "test", "p2")
    position = redis.client.zrange(index, 0, 0)[0].split()[0]
    redis.client.zadd(index, {position + b" [0,0,0,999,[]]": 0})
    assert audited(api, service)["tables"][0]["differences"] == [
        "The statements: 1 row differs from the log."
    ]


def test_an_audit_waits_for_the_projector_instead_of_blaming_the_table(api, service, monkeypatch):
    monkeypatch.setattr(audits, "PATIENCE_SECONDS", 0)
    closed_table(api)
    audit = audited(api, service)
    assert (audit["status"], audit["verdict"]) == ("running", None)
    project(service.client)
    service.audits.run(audit["id"])
    assert api.get(f"/v1/audits/{audit['id']}").ok()["verdict"] == "sound"


def test_audits_are_the_apps_own_and_limited(api, service):
    table, stranger = api.table(), api_of(service, "other")
    audit_id = api.post("/v1/audits", {}).ok()["id"]
    assert stranger.get(f"/v1/audits/{audit_id}").status == 404
    assert stranger.post("/v1/audits", {"table_id": table.id}).status == 404
    assert api.post("/v1/audits", {}, table.watch_token).status == 403
    assert api.post("/v1/audits", {"table_id": table.id, "since": "2027-01-01"}).status == 422
    assert api.post("/v1/audits", {"since": 5}).status == 422
    assert [api.post("/v1/audits", {}).status for _ in range(20)] == [202] * 19 + [409]


def test_open_and_marked_tables_are_listed_and_crowd_out_nothing_worse(api, service, monkeypatch):
    monkeypatch.setattr(audits, "_MOST_LISTED", 2)
    still_open = {api.table().id for _ in range(6)}
    api.table().order("close").ok()
    marked, unsound = api.dealt("T 8", "T 9"), api.table(1)
    marked.order("void_round").ok()
    marked.order("close").ok()
    project(service.client)
    service.client.hdel(TABLE.key_of(unsound.id), "ledger")
    audit = audited(api, service)
    listed = [it["table_id"] for it in audit["tables"]]
    assert audit["counts"] == {"sound": 2, "incomplete": 6, "unsound": 1}
    assert (listed[:2], len(still_open & set(listed)), len(listed)) == (
        [unsound.id, marked.id],
        2,
        4,
    )


def test_audits_are_listed_newest_first_until_they_expire(api, service, wind):
    def listed():
        found, cursor = [], ""
        while cursor is not None:
            page = api.get(f"/v1/audits?limit=2{cursor}").ok()
            found += page["audits"]
            cursor = page["next_cursor"] and f"&cursor={page['next_cursor']}"
            assert len(page["audits"]) == 2 or cursor is None
        return found

    assert listed() == []
    audited(api_of(service, "other"), service)
    ids = []
    for number in range(6):
        wind(1)
        ids.insert(
            0, (api.post("/v1/audits", {}).ok() if number == 3 else audited(api, service))["id"]
        )
    assert listed() == [api.get(f"/v1/audits/{it}").ok() for it in ids]
    service.client.delete(keys.audit(ids.pop()), keys.audit(ids.pop()))
    assert [it["id"] for it in listed()] == ids
    service.audits.run(ids[2])
    assert [(it["id"], it["status"]) for it in listed()] == [(it, "finished") for it in ids]
    assert service.client.zcard(keys.finished_audits("test")) == 4
    assert api.get("/v1/audits?cursor=1").status == 422
