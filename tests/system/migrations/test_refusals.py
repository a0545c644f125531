"""What `vingtun migrate` refuses before it changes anything, and the ways to go on."""

import pytest

from service.store import keys
from tests.golden.recordings import reopened
from tests.support.books import rewrite
from tests.support.services import project
from tests.system.migrations.old_store import STARTING_POINTS

OTHER = "another-secret-that-only-tests-use"


@pytest.mark.parametrize("name", STARTING_POINTS)
def test_a_wrong_secret_is_refused_and_the_right_one_may_be_an_old_one(old_store, name):
    store = old_store(name)
    assert "has this store's secret" in store.refusal(VINGTUN_SECRET_KEY=OTHER)
    both = {
        "VINGTUN_SECRET_KEY": OTHER,
        "VINGTUN_OLD_SECRET_KEYS": store.settings["VINGTUN_SECRET_KEY"],
    }
    store.migrate(**both)
    reopened(store.api(**both), *store.known["tables"]["casino"]).play("2 pass, 1 split")


def test_a_store_that_knew_no_secret_then_refuses_a_wrong_one(old_store):
    store = old_store("a4b52b7")
    assert "VINGTUN_SECRET_KEY" in store.refusal(VINGTUN_SECRET_KEY=None)
    store.migrate()
    refused = store.vingtun("rebuild", "--check", VINGTUN_SECRET_KEY=OTHER)
    assert (refused.exit_code, "does not know" in refused.stderr) == (1, True)


@pytest.mark.parametrize("name", ["a4b52b7", "83e4400-migrated"])
def test_a_lost_secret_can_be_replaced_afterwards(old_store, name):
    store = old_store(name)
    store.migrate("--secret-lost", VINGTUN_SECRET_KEY=OTHER)
    replaced = store.vingtun("replace-secret", "--yes", VINGTUN_SECRET_KEY=OTHER)
    assert "The signing key is now" in replaced.output
    api = store.api(VINGTUN_SECRET_KEY=OTHER)
    api.dealt("T 8", "T 9").play("2 stake 10, 1 pass, 2 stand, 1 stand")


def altered(redis, table):
    rewrite(redis, table, b'"amount":10', b'"amount":11')


def cut_short(redis, table):
    [(last, _)] = redis.client.xrevrange(keys.stream(table.id), count=1)
    redis.client.xdel(keys.stream(table.id), last)


def garbled(redis, table):
    rewrite(redis, table, b"[1,", b"nonsense")


def gone(redis, table):
    redis.client.delete(keys.stream(table.id))


def with_a_stray_entry(redis, table):
    [(last, _)] = redis.client.xrevrange(keys.stream(table.id), count=1)
    gone(redis, table)
    redis.client.xadd(keys.stream(table.id), {"not": "a commit"}, last)


def without_metadata(redis, table):
    redis.client.delete(keys.metadata(table.id))


@pytest.mark.parametrize("damage", [cut_short, garbled, gone, with_a_stray_entry, without_metadata])
def test_damage_to_a_rooms_open_table_is_refused_and_can_be_skipped(old_store, redis, damage):
    store = old_store()
    table = reopened(None, *store.known["room_tables"][1])
    damage(redis, table)
    assert table.id in store.refusal()
    store.migrate("--skip-unreadable")
    assert store.api().get("/v1/ledger/entries").status == 200


@pytest.mark.parametrize("damage", [altered, cut_short, garbled, gone, with_a_stray_entry])
def test_a_damaged_log_is_named_and_skipping_it_stops_only_its_apps_books(old_store, redis, damage):
    store = old_store()
    table = reopened(None, *store.known["tables"]["closed"])
    sound = redis.client.dump(keys.stream(table.id))
    damage(redis, table)
    said = store.refusal()
    assert (said.count("tbl_"), table.id in said, "--skip-unreadable" in said) == (1, True, True)
    assert f"Skipped {table.id}, of the app test: damaged." in store.migrate("--skip-unreadable")
    assert store.api().get("/v1/ledger/entries").problem == (503, "log_damaged")
    assert store.api("rooms_key").get("/v1/ledger/entries").status == 200
    redis.client.restore(keys.stream(table.id), 0, sound, replace=True)
    assert store.vingtun("rebuild").exit_code == 0
    assert store.changed_answers() == []


@pytest.mark.parametrize("archive", ["not set", "empty", "cut short"])
def test_an_archive_that_cannot_be_read_is_refused(old_store, tmp_path, archive):
    store = old_store()
    if archive == "cut short":
        for file in store.archive.glob("*.gz"):
            (tmp_path / file.name).write_bytes(file.read_bytes()[:-20])
    url = None if archive == "not set" else str(tmp_path)
    assert "VINGTUN_ARCHIVE_URL" in store.refusal(VINGTUN_ARCHIVE_URL=url)


def test_tables_that_were_skipped_join_the_books_when_their_archive_is_back(old_store):
    store = old_store()
    said = store.migrate("--skip-unreadable", VINGTUN_ARCHIVE_URL=None)
    assert said.count("archive_away") == 2
    project(store.redis.client, store.service().settings.archive)
    assert store.changed_answers() == []


def test_a_redis_that_is_nearly_full_is_refused(old_store, redis):
    store = old_store()
    redis.client.set("ballast", "x" * 20_000_000)
    redis.client.config_set("maxmemory", int(redis.client.info("memory")["used_memory"] * 1.06))
    try:
        refused = store.vingtun("migrate")
    finally:
        redis.client.config_set("maxmemory", 0)
    assert (refused.exit_code, "Raise its `maxmemory`" in refused.stderr) == (1, True)
    assert redis.client.keys("*}:read1:*")
