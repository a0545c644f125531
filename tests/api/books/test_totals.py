"""The report misses nothing and counts nothing twice, whatever happens to its read models."""

import pytest

from service.books.runner import Runner
from service.rules.terms import MAX_AMOUNT
from service.store import keys
from tests.api.books.figures import asked, in_room, report
from tests.support.books import differences, read_models
from tests.support.services import project


def bought(api):
    return sum(it["bought_in"] for it in report(api))


def verdict(api, service):
    audit_id = api.post("/v1/audits", {}).ok()["id"]
    service.audits.run(audit_id)
    return api.get(f"/v1/audits/{audit_id}").ok()["verdict"]


def test_a_projector_overtaken_at_another_table_loses_neither_ones_chips(api, redis, monkeypatch):
    monkeypatch.setattr(keys, "new_table_id", lambda _, real=keys.new_table_id: real(0))
    api.table(1, starting_chips=5)
    store = Runner._store

    def overtaken(*arguments):
        monkeypatch.setattr(Runner, "_store", store)
        api.table(1, starting_chips=7)
        project(redis.client)
        return store(*arguments)

    monkeypatch.setattr(Runner, "_store", overtaken)
    project(redis.client)
    # The first projector has set the checkpoint back.
    project(redis.client)
    assert bought(api) == 12


def test_totals_are_exact_beyond_what_a_float_holds(api, service, redis):
    table = api.table(1, starting_chips=1)
    project(redis.client)
    [key] = redis.client.keys("*:day_totals:*")
    redis.client.hincrby(key, redis.client.hkeys(key)[0], 2**60)
    table.buy(MAX_AMOUNT - 1)
    project(redis.client)
    assert bought(api) == 2**60 + MAX_AMOUNT
    assert differences(service, repair=True)
    assert bought(api) == MAX_AMOUNT


@pytest.mark.parametrize("lost", ["*:books:*", "*:books:day_*", "*:books:table:*", "*checkpoint"])
def test_what_is_lost_is_made_again_and_adds_nothing_twice(api, service, redis, lost):
    table = api.table(1, starting_chips=5)
    project(redis.client)
    redis.client.delete(*redis.client.keys(lost))
    table.buy(2)
    project(redis.client)
    assert (bought(api), differences(service)) == (7, [])


def test_the_report_waits_for_a_damaged_log_to_be_mended(api, service, redis):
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
    project(redis.client)
    assert asked(api).problem == (503, "log_damaged")
    assert differences(service, repair=True)
    assert bought(api) == 10


@pytest.mark.parametrize("kind", ["day_parts", "day_totals", "lobby:*main"])
def test_rebuilds_and_audits_find_damage_and_a_rebuild_repairs_it(api, service, redis, kind):
    table, client = in_room(api.table(1, starting_chips=5), redis.client, "main"), redis.client
    project(client)
    sound, key = read_models(client), min(client.keys(f"*:books:{kind}*"))
    is_hash = client.type(key) == b"hash"

    def pad(key):
        extra = f"1700000000000.{table.id}"
        client.hset(key, extra, "1 0 0 0 0") if is_hash else client.zadd(key, {extra: 0})

    def alter(key):
        client.hset(key, client.hkeys(key)[0], "6") if is_hash else client.delete(key)

    for damage in (client.delete, alter, pad, lambda key: client.set(key, "x")):
        damage(key)
        damaged = read_models(client)
        assert damage is pad or verdict(api, service) == "unsound"
        assert differences(service)
        assert read_models(client) == damaged
        assert differences(service, repair=True)
        assert (read_models(client), bought(api)) == (sound, 5)
    assert verdict(api, service) == "incomplete"


def test_an_unreadable_total_is_refused_and_not_built_on(api, service, redis):
    table = api.table(1, starting_chips=5)
    project(redis.client)
    [key] = redis.client.keys("*:day_totals:*")
    redis.client.hset(key, redis.client.hkeys(key)[0], "nonsense")
    table.buy(2)
    project(redis.client)
    assert "vingtun rebuild" in asked(api).json["detail"]
    assert differences(service, repair=True) == ["The daily report: 1 row differs from the log."]
    assert bought(api) == 7
