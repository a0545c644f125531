"""The report misses nothing and counts nothing twice, whatever happens to its read models."""

import subprocess

import pytest
from service.store.read_models import backlog

from service.api.app import create_app
from service.books.daily import Tally
from service.store import keys
from tests.api.books.figures import (
    as_the_first_release,
    asked,
    day,
    from_entries_and_rounds,
    in_room,
    report,
    stakes_in,
)
from tests.golden.dump import dump
from tests.golden.record import SETTINGS
from tests.golden.test_golden import HERE, restored
from tests.support.api import Api
from tests.support.processes import SECRET, clean_env
from tests.support.releases import FIRST_RELEASE, extract, in_history
from tests.support.services import api_of, new_service, project
from workers.projector import Projector

BEHIND = (503, "projection_behind")


def bought(api):
    return sum(it["bought_in"] for it in report(api))


def differences(service, repair=False):
    found = service.reconciler.everything(repair=repair)
    return [text for each in found for text in each.differences]


def verdict(api, service):
    audit_id = api.post("/v1/audits", {}).ok()["id"]
    service.audits.run(audit_id)
    return api.get(f"/v1/audits/{audit_id}").ok()["verdict"]


def stored(client, pattern):
    return {key: it for key, it in dump(client, [pattern]).items() if "checkpoint" not in key}


def golden(folder, redis, wind):
    known = restored(HERE / folder, redis, wind)
    settings = {"VINGTUN_ARCHIVE_URL": str(HERE / folder)} if "archived" in folder else SETTINGS
    service = new_service(redis.url, **settings)
    return Api(create_app(service), known["key"]), service


@pytest.mark.parametrize("folder", ["v1", "v1/archived"])
def test_the_projector_takes_in_what_the_first_release_stored(redis, wind, folder):
    api, service = golden(folder, redis, wind)
    assert asked(api).problem == BEHIND
    project(redis.client, service.settings.archive)
    assert report(api) == from_entries_and_rounds(api) != []
    rounds = api.get("/v1/players/p2/statement").ok()["rounds"]
    assert any(it["staked"] for it in rounds)
    for it in rounds:
        path = f"/v1/tables/{it['table_id']}"
        assert it["staked"] == stakes_in(api.get(f"{path}/rounds/{it['round']}").ok())["p2"]
        assert it["game"] == service.cache.current(it["table_id"]).table.game
    assert differences(service) == []


def test_without_the_archives_only_the_report_waits_and_a_rebuild_fills_it(redis, wind):
    api, service = golden("v1/archived", redis, wind)
    first_set = stored(redis.client, "*:read1:*")
    project(redis.client)
    assert (asked(api).problem, "tbl_" in asked(api).text) == (BEHIND, True)
    expected = from_entries_and_rounds(api)
    assert differences(service, repair=True)
    assert (report(api), stored(redis.client, "*:read1:*")) == (expected, first_set)


def test_the_first_release_projects_archives_and_rebuilds_in_between(redis, tmp_path, wind):
    if not in_history(FIRST_RELEASE):
        pytest.skip(f"needs commit {FIRST_RELEASE} in the git history")
    wind(-2 * 86_400)
    service = new_service(redis.url, VINGTUN_ARCHIVE_URL=str(tmp_path / "archives"))
    api = api_of(service)
    table = api.dealt("T 8", "T 9", starting_chips=100)
    project(redis.client)
    wind(86_400)
    table.play("2 stake 10, 1 pass, 2 stand, 1 stand").order("close").ok()
    script = """if True:
        from service.settings import Settings
        from service.wiring import Service
        from workers.projector import Projector
        service = Service(Settings.from_env())
        Projector(service.client).step()
        assert [it.archived for it in service.archiver.run(0)] == [True]
        assert not any(it.differences for it in service.reconciler.everything(repair=True))
    """
    env = {"REDIS_URL": redis.url, "VINGTUN_SECRET_KEY": SECRET}
    env = clean_env(VINGTUN_ARCHIVE_URL=str(tmp_path / "archives"), **env)
    command = extract(FIRST_RELEASE, tmp_path / "first").python("-c", script)
    subprocess.run(command, env=env, check=True, timeout=60)
    assert asked(api).problem == BEHIND
    project(redis.client, service.settings.archive)
    assert [(it["day"], it["rounds"]) for it in report(api)] == [(day(-1), 0), (day(), 1)]
    assert report(api) == from_entries_and_rounds(api)


def test_catching_up_is_never_served_in_part_and_outlasts_restarts(api, service, monkeypatch):
    monkeypatch.setattr(backlog, "_EVENTS_AT_ONCE", 2)
    monkeypatch.setattr("workers.projector._BACKLOG_PIECES", 1)
    table, total, steps = api.table(1), 0, 0
    for _ in range(12):
        total += bool(table.buy())
    with as_the_first_release(service.client):
        project(service.client)
    assert verdict(api, service) == "incomplete"
    Projector(service.client).step()
    assert verdict(api, service) == "incomplete"
    while asked(api).status == 503 and steps < 50:
        assert api.get("/v1/ledger/entries").status == 200
        total, steps = total + bool(table.buy()), steps + 1
        Projector(service.client).step()
    assert (bought(api), steps > 5) == (total, True)


@pytest.mark.parametrize("in_backlog", [False, True])
def test_a_projector_overtaken_at_another_table_loses_neither_ones_chips(
    api, redis, monkeypatch, in_backlog
):
    monkeypatch.setattr(keys, "new_table_id", lambda _, real=keys.new_table_id: real(0))
    api.table(1, starting_chips=5)
    if in_backlog:
        with as_the_first_release(redis.client):
            project(redis.client)
    real = backlog.Tallies.with_totals

    def overtaken(self, partition, rows):
        rows = real(self, partition, rows)
        if any(row.kind == "days" for row in rows):
            monkeypatch.setattr(backlog.Tallies, "with_totals", real)
            Projector(redis.client)._project([api.table(1, starting_chips=7).id])
        return rows

    monkeypatch.setattr(backlog.Tallies, "with_totals", overtaken)
    project(redis.client)
    project(redis.client)
    assert bought(api) == 12


def test_a_commit_is_tallied_once_with_no_second_reading(api, redis, monkeypatch):
    seen, real = [], Tally.advance
    monkeypatch.setattr(Tally, "advance", lambda self, it: seen.extend(it) or real(self, it))
    monkeypatch.delattr(backlog.Backlog, "work")
    table = api.table(1)
    for _ in range(3):
        table.buy()
        project(redis.client)
    assert ([it.first_seq for it in seen], bought(api)) == ([1, 2, 3, 4, 5], 3)


@pytest.mark.parametrize("lost", ["*:read1:*", "*:read2:*", "*:read2:tallies", "*checkpoint"])
def test_what_is_lost_is_made_again_and_adds_nothing_twice(api, service, redis, lost):
    table = api.table(1, starting_chips=5)
    project(redis.client)
    redis.client.delete(*redis.client.keys(lost))
    table.buy(2)
    project(redis.client)
    assert (bought(api), differences(service)) == (7, [])


def test_a_log_that_the_first_release_has_mended_is_still_awaited(api, service, redis):
    table = api.table(1, starting_chips=5)
    project(redis.client)
    table.buy(2)
    table.buy(3)
    stream = keys.stream(table.id)
    backup = redis.client.dump(stream)
    redis.client.xdel(stream, "4-0")
    project(redis.client)
    assert asked(api).problem == (503, "log_damaged")
    redis.client.restore(stream, 0, backup, replace=True)
    with as_the_first_release(redis.client):
        assert differences(service, repair=True)
    assert asked(api).problem == BEHIND
    project(redis.client)
    assert bought(api) == 10


@pytest.mark.parametrize("kind", ["tallies", "table_days", "days", "room_lobby"])
def test_rebuilds_and_audits_find_damage_and_a_rebuild_repairs_it(api, service, redis, kind):
    table, client = in_room(api.table(1, starting_chips=5), redis.client, "main"), redis.client
    project(client)
    sound, key = stored(client, "*:read2:*"), min(client.keys(f"*:read2:{kind}*"))
    is_hash = client.type(key) == b"hash"

    def pad(key):
        extra = f"1700000000000.{table.id}"
        client.hset(key, extra, "[1,0,0,0,0]") if is_hash else client.zadd(key, {extra: 0})

    def alter(key):
        client.hset(key, client.hkeys(key)[0], "[0,0,0,6,0]") if is_hash else client.delete(key)

    for damage in (client.delete, alter, pad, lambda key: client.set(key, "x")):
        damage(key)
        damaged = stored(client, "*:read2:*")
        assert damage is pad or verdict(api, service) == "unsound"
        assert differences(service)
        assert stored(client, "*:read2:*") == damaged
        assert differences(service, repair=True)
        assert (stored(client, "*:read2:*"), bought(api)) == (sound, 5)
    assert verdict(api, service) == "incomplete"


def test_an_unreadable_total_is_refused_and_not_built_on(api, service, redis):
    table = api.table(1, starting_chips=5)
    project(redis.client)
    [key] = redis.client.keys("*:read2:days:*")
    redis.client.hset(key, redis.client.hkeys(key)[0], "nonsense")
    table.buy(2)
    project(redis.client)
    assert "vingtun rebuild" in asked(api).json["detail"]
    assert differences(service, repair=True) == ["The daily report: 1 row differs from the log."]
    assert bought(api) == 7
