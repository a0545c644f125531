"""`vingtun archive`, and the job."""

import gzip

import pytest

from service.audit.verify import verify
from service.books import comparing, rebuilding
from service.books.models.entries import APP_POSTINGS
from service.jobs.eviction import Eviction
from service.settings import ArchivePlace, Settings, SetupError
from service.store import keys
from service.store.archive.directory import Directory
from tests.golden.dump import dump
from tests.support.books import rewrite
from tests.support.processes import eventually, procfile_process
from tests.support.receiver import receiver
from tests.support.services import api_of, new_service, project

DAY = 86_400


def in_redis(redis, tables):
    return [bool(redis.client.exists(keys.stream(table.id))) for table in tables]


def test_only_tables_that_have_been_closed_long_enough_move(tables, redis, vingtun, wind, folder):
    assert vingtun("archive").stdout == "Tables archived: 0.\n"
    wind(30 * DAY - 1)
    listed = vingtun("archive", "--dry-run").stdout.splitlines()
    assert set(listed) == {tables[1].id, "Tables that would be archived: 1."}
    assert (in_redis(redis, tables), folder.exists()) == ([True] * 4, False)
    assert vingtun("archive").output.endswith("Tables archived: 1.\n")
    assert vingtun("archive", VINGTUN_ARCHIVE_AFTER_DAYS="29").exit_code == 0
    assert in_redis(redis, tables) == [False, False, False, True]
    assert vingtun("archive", "--older-than", "0").stdout == "Tables archived: 0.\n"


def test_an_archive_is_the_exported_log_in_gzip(tables, service, folder):
    exported = {f"{table.id}.ndjson.gz": table.get("/log").text.encode() for table in tables[:3]}
    list(service.archiver.run(0))
    assert {path.name: gzip.decompress(path.read_bytes()) for path in folder.iterdir()} == exported
    assert [(verify(log.splitlines()).verdict, b"Player" in log) for log in exported.values()] == [
        ("sound", False)
    ] * 3


def test_commands_are_answered_as_for_any_closed_table(tables, service):
    short = tables[2]

    def commands():
        repeat = short.post("/actions", {"type": "close"}, idempotency_key="closing").ok()
        bought = short.order("buy_in", player_id="p1", amount=5, reference="r")
        return repeat, bought.problem, short.order("pause").problem

    before = commands()
    list(service.archiver.run(0))
    assert commands() == before
    assert before[1:] == ((409, "duplicate_reference"), (409, "table_closed"))


def test_a_process_that_last_saw_the_table_open_catches_up(tables, another_service, redis):
    table, other = tables[3], another_service()
    assert table.view()["status"] == "waiting"
    table.via(api_of(other)).order("close").ok()
    project(redis.client)
    list(other.archiver.run(0))
    assert (in_redis(redis, [table]), table.view()["status"]) == ([False], "closed")


def test_a_name_is_erased_with_no_need_of_the_archive(api, archived, folder):
    assert archived[2].get("?at=20").ok()["seats"][0]["name"] == "Player 1"
    away = folder.rename(folder.with_name("away"))
    assert api.call("DELETE", "/v1/players/p1/name").status == 204
    away.rename(folder)
    assert [seat["name"] for seat in archived[2].get("?at=20").ok()["seats"]] == [None, "Player 2"]


def test_a_webhook_is_sent_events_that_were_archived_before_their_turn(redis, archive_url):
    settings = {"VINGTUN_ARCHIVE_URL": archive_url, "VINGTUN_WEBHOOK_ALLOW_PRIVATE": "on"}
    service = new_service(redis.url, **settings)
    api = api_of(service)
    with receiver() as hook:
        webhook = api.post("/v1/webhooks", {"url": hook.url}).ok()
        table = api.table(1)
        table.order("close").ok()
        project(redis.client)
        assert [outcome.archived for outcome in service.archiver.run(0)] == [True]
        service.webhook_sender.deliver(webhook["id"])
        assert [each.event for each in hook.received] == table.events()


class Crash(BaseException):
    pass


@pytest.mark.parametrize(
    "step", [(Directory, "add"), (Directory, "read"), (Eviction, "evict")], ids=lambda it: it[1]
)
def test_a_run_that_stops_changes_nothing_in_redis_and_the_next_finishes(
    tables, service, redis, monkeypatch, step
):
    def crash(*_):
        raise Crash

    before = dump(redis.client)
    with monkeypatch.context() as patch:
        patch.setattr(*step, crash)
        with pytest.raises(Crash):
            list(service.archiver.run(0))
    assert dump(redis.client) == before
    assert [outcome.archived for outcome in service.archiver.run(0)] == [True] * 3


@pytest.mark.parametrize("step", [(Directory, "add"), (Eviction, "evict")], ids=lambda it: it[1])
def test_an_archiver_that_is_overtaken_does_no_harm(
    tables, service, another_service, audit, monkeypatch, step
):
    real = getattr(*step)

    def overtaken(*arguments):
        monkeypatch.setattr(*step, real)
        assert len(list(another_service().archiver.run(0))) == 3
        real(*arguments)

    monkeypatch.setattr(*step, overtaken)
    assert {outcome.archived for outcome in service.archiver.run(0)} == {True}
    assert audit()["counts"] == {"sound": 3, "incomplete": 1, "unsound": 0}


@pytest.mark.parametrize("step", [(comparing, "look_up"), (rebuilding, "delete")])
def test_a_rebuild_does_not_bring_back_the_rows_of_a_table_that_moves_under_it(
    tables, service, redis, monkeypatch, step
):
    real, table = getattr(*step), tables[0]
    postings = APP_POSTINGS.key(keys.partition_of(table.id), "test")
    lost = next(row for row in redis.client.zrange(postings, 0, -1) if table.id.encode() in row)
    redis.client.zrem(postings, lost)

    def overtaken(client, rows):
        rows = list(rows)
        if any(row.key == postings for row in rows):
            list(service.archiver.run(0))
        return real(client, rows)

    monkeypatch.setattr(*step, overtaken)
    list(service.reconciler.everything(repair=True))
    assert (in_redis(redis, [table]), redis.client.zscore(postings, lost)) == ([False], None)
    assert not any(each.differences for each in service.reconciler.everything(repair=False))


def test_a_table_whose_log_or_file_is_wrong_stays_and_the_others_go(tables, redis, vingtun, folder):
    long, _, short, _ = tables
    rewrite(redis, short, b'"amount":10,"from"', b'"amount":90,"from"')
    folder.mkdir()
    stranger = folder / f"{long.id}.ndjson.gz"
    stranger.write_bytes(b"something else")
    result = vingtun("archive", "--older-than", "0")
    assert (result.exit_code, in_redis(redis, tables)) == (1, [True, False, True, True])
    assert f"{short.id}: It stays in Redis. Its chain breaks after event" in result.output
    assert "move any of that name away" in result.output
    assert (stranger.read_bytes(), len(list(folder.iterdir()))) == (b"something else", 2)


def test_a_log_that_chains_but_breaks_the_rules_stays(api, service, redis, monkeypatch):
    table = api.table(1, starting_chips=5)
    with monkeypatch.context() as patch:
        patch.setattr("service.rules.closing.unseat", lambda *_: None)
        table.order("close").ok()
    project(redis.client)
    [failed] = [outcome for outcome in service.archiver.run(0) if not outcome.archived]
    assert (failed.table_id, in_redis(redis, [table])) == (table.id, [True])
    assert "Its log is unsound" in failed.detail


def test_it_frees_a_redis_that_is_full(tables, redis, vingtun):
    redis.client.config_set("maxmemory", 1)
    try:
        assert tables[3].order("pause").status == 503
        assert vingtun("archive", "--older-than", "0").exit_code == 0
    finally:
        redis.client.config_set("maxmemory", 0)
    assert in_redis(redis, tables) == [False, False, False, True]


def test_the_jobs_process_archives_by_itself(service, redis, archive_url):
    table = api_of(service).table(1)
    table.order("close").ok()
    project(redis.client)
    settings = {"VINGTUN_ARCHIVE_URL": archive_url, "VINGTUN_ARCHIVE_AFTER_DAYS": 0}
    with procfile_process("jobs", redis.url, **settings):
        eventually(lambda: in_redis(redis, [table]) == [False])
    assert table.events()[-1]["type"] == "table_closed"


@pytest.mark.parametrize(
    ("url", "place"),
    [
        ("/var/a%20b", (None, "/var/a%20b")),
        ("file:///var/a%20b", (None, "/var/a b")),
        ("s3://logs", ("logs", "")),
        ("s3://logs/one/two/", ("logs", "one/two")),
    ],
)
def test_where_archives_may_go(url, place):
    assert Settings.from_env({"VINGTUN_ARCHIVE_URL": url}).archive == ArchivePlace(*place)


@pytest.mark.parametrize(
    "url", ["here", "file://host/a", "s3://", "s3://id:hush@logs", "file:///%00", "/a" * 451]
)
def test_any_other_place_is_refused_without_being_quoted(url):
    with pytest.raises(SetupError, match="must be an absolute directory") as refusal:
        Settings.from_env({"VINGTUN_ARCHIVE_URL": url})
    assert "hush" not in str(refusal.value)


def test_the_command_says_what_it_lacks(tables, vingtun, folder):
    assert "Set VINGTUN_ARCHIVE_URL" in vingtun("archive", VINGTUN_ARCHIVE_URL="").output
    assert "0<=x<=3650" in vingtun("archive", "--older-than", "-1").output
    unmounted = vingtun("archive", "--older-than", "0", VINGTUN_ARCHIVE_URL=f"{folder}/below")
    assert (unmounted.exit_code, "No such file or directory" in unmounted.output) == (1, True)


def test_nothing_moves_to_a_store_that_lacks_the_earlier_archives(
    archived, tables, redis, vingtun, folder
):
    tables[3].order("close").ok()
    project(redis.client)
    bare = folder.with_name("mount point")
    bare.mkdir()
    refused = vingtun("archive", "--older-than", "0", VINGTUN_ARCHIVE_URL=str(bare))
    assert (refused.exit_code, in_redis(redis, tables[3:]), list(bare.iterdir())) == (1, [True], [])
    assert "lacks the earlier archives" in refused.output
    (folder / f"{archived[0].id}.ndjson.gz").unlink()
    assert vingtun("archive", "--older-than", "0").output.endswith("Tables archived: 1.\n")
