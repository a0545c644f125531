"""The projector applies nothing twice and misses nothing, whatever happens to it."""

import time
from contextlib import ExitStack
from random import Random

from service.books.model import TABLE
from service.books.models.entries import TABLE_POSTINGS
from service.books.projection import Projection
from service.books.runner import Runner
from service.log import commits
from service.store import keys
from service.store.archive.logs import Archive
from service.store.events.streams import PAGE
from tests.support.books import differences
from tests.support.processes import eventually, losing_writes, procfile_process
from tests.support.services import api_of, new_service, project
from workers.projector import Projector


def bought(table):
    return table.get("/ledger").ok()["results"][0]["bought_in"]


def test_a_projector_overtaken_in_mid_batch_writes_nothing(api, service, redis, monkeypatch):
    table = api.table(1)
    table.buy(5)

    advance = Projection.advance

    def overtaken(*arguments):
        monkeypatch.undo()
        table.buy(7)
        project(redis.client)
        return advance(*arguments)

    monkeypatch.setattr(Projection, "advance", overtaken)
    Runner(redis.client, Archive(redis.client)).project([table.id])
    assert (bought(table), differences(service)) == (12, [])


def test_it_reads_each_event_once_and_never_its_own_snapshot(api, redis, monkeypatch):
    projector, table = Projector(redis.client), api.dealt("T 8", "T 9")
    projector.step()
    seq = table.view()["seq"]
    table.play("2 stake 10, 1 pass, 2 stand, 1 stand")
    read, read_event = [], commits.read_event
    with monkeypatch.context() as patch:
        patch.setattr(commits, "read_event", lambda body: read.append(body) or read_event(body))
        patch.delattr(Projection, "from_stored")
        projector.step()
    assert len(read) == table.get("/ledger").ok()["as_of_seq"] - seq > 10


def test_what_it_kept_is_dropped_if_another_has_written_or_redis_has_gone_back(api, service, redis):
    projector, table = Projector(redis.client), api.table(1)
    for amount, by in ((1, projector), (2, Projector(redis.client)), (4, projector)):
        table.buy(amount)
        by.step()
    with losing_writes(redis):
        table.buy(8), table.buy(16)
        projector.step()
    table.buy(32)
    projector.step()
    assert (bought(table), differences(service)) == (39, [])


def test_a_key_of_the_wrong_type_stalls_its_table_and_no_other(api, service, redis, monkeypatch):
    monkeypatch.setattr(keys, "new_table_id", lambda _, real=keys.new_table_id: real(0))
    broken, sound = api.table(1), api.table(1)
    redis.client.set(TABLE_POSTINGS.key_of(broken.id), "x")
    broken.buy(5), sound.buy(7)
    project(redis.client)
    assert (bought(sound), broken.id in api.get("/v1/ledger/entries").json["detail"]) == (7, True)
    assert differences(service, repair=True)
    assert len(api.get("/v1/ledger/entries").ok()["entries"]) == 2


def test_a_lost_checkpoint_applies_nothing_twice(api, redis):
    table = api.table(1)
    table.buy(5)
    project(redis.client)
    redis.client.delete(keys.checkpoint(keys.partition_of(table.id)))
    project(redis.client)
    assert bought(table) == 5


def test_it_catches_up_from_the_heads_when_the_feed_was_trimmed(api, redis):
    table = api.table(1)
    project(redis.client)
    for _ in range(PAGE + 5):
        table.buy()
    redis.client.xtrim(keys.feed(keys.partition_of(table.id)), 0, approximate=False)
    project(redis.client)
    assert bought(table) == PAGE + 5


def test_read_models_can_be_dropped_and_made_again(api, redis):
    table = api.dealt("T 8", "T 9").play("2 stake 10, 1 pass, 2 stand, 1 stand")
    project(redis.client)
    before = table.get("/ledger").ok(), api.get("/v1/tables").ok()
    redis.client.delete(*redis.client.keys("*:books:*"))
    project(redis.client)
    assert (table.get("/ledger").ok(), api.get("/v1/tables").ok()) == before


def test_a_cold_process_reads_the_snapshot_and_only_the_tail(api, redis):
    table = api.dealt("T 8", "A 9")
    project(redis.client)
    expected = table.play("2 stake 10, 1 pass").view(2)
    redis.client.xdel(keys.stream(table.id), "1-0")
    cold = table.via(api_of(new_service(redis.url))).view(2)
    assert cold | {"now": ""} == expected | {"now": ""}


def test_two_projectors_killed_at_random_leave_the_books_exact(api, redis):
    luck, tables, total = Random(3), [api.table(1) for _ in range(4)], 0
    for _ in range(4):
        total += bool(tables[0].buy())
        with ExitStack() as stack:
            pair = [stack.enter_context(procfile_process("projector", redis.url)) for _ in range(2)]
            eventually(lambda: tables[0].get("/ledger").status == 200)
            for projector in pair:
                until = time.monotonic() + luck.uniform(0.2, 0.5)
                while time.monotonic() < until:
                    luck.choice(tables).buy()
                    total += 1
                projector.kill()
    project(redis.client)
    assert sum(map(bought, tables)) == total


def test_an_unreadable_read_model_is_made_again_and_a_damaged_log_stops_no_other(
    api, service, redis
):
    table, other = api.table(1), api_of(service, "other")
    damaged = other.table(1)
    redis.client.xdel(keys.stream(damaged.id), "1-0")
    project(redis.client)
    redis.client.hset(TABLE.key_of(table.id), "ledger", "nonsense")
    table.buy(5)
    project(redis.client)
    assert (bought(table), api.get("/v1/ledger/entries").status) == (5, 200)
    assert damaged.id in other.get("/v1/ledger/entries").json["detail"]
