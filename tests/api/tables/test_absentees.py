"""Slim snapshots and ledgers leave out those who have left, and every answer stays as it was."""

import json
from itertools import islice
from random import Random

import pytest
from click.testing import CliRunner

from service.api.app import create_app
from service.books.rows import Row
from service.cli import main
from service.store import keys
from service.store.version import StoreVersion
from tests.golden.dump import dump, load
from tests.support.api import Api
from tests.support.long_games import log_of, move
from tests.support.processes import SECRET
from tests.support.rooms import Killed, die_at
from tests.support.services import api_of, new_service, project


@pytest.fixture(autouse=True)
def _short_stretches(monkeypatch):
    monkeypatch.setattr("service.books.slimming.FEW_SITTINGS", 5)
    for module in ("projections.projection", "store.read_models.reading", "store.archive.segments"):
        monkeypatch.setattr(f"service.{module}.MILESTONE_EVENTS", 25)
    for module in ("rows", "segments"):
        monkeypatch.setattr(f"service.store.archive.{module}.SEGMENT_EVENTS", 100)


def forgetful(service):
    """Has the process load its tables again, from snapshots that are up to date."""
    project(service.client)
    service.cache.slot.cache_clear()


def with_a_debtor(api):
    """p2 has left owing 10, after a new token had ended the one that is given here."""
    table = api.dealt("K K", "9 9", starting_chips=0)
    stolen = table.tokens[2]
    table.tokens[2] = table.post("/players/p2/token").ok()["token"]
    table.play("2 stake 10, 1 pass, 2 stand, 1 stand, 2 leave")
    assert table.events(kind="seat_left")[0]["data"]["owes"] == 10
    return table, stolen


def stored(redis, table, field):
    return redis.client.hget(keys.projected(table.id), field)


def differences(service):
    return [each for it in service.reconciler.everything(repair=False) for each in it.differences]


def migrate(redis, **settings):
    env = {"REDIS_URL": redis.url, "VINGTUN_SECRET_KEY": SECRET, **settings}
    return CliRunner().invoke(main, ["migrate", "--yes"], env=env)


@pytest.mark.parametrize("rows", ["kept", "lost"])
def test_a_debt_and_an_ended_token_outlast_being_forgotten(api, service, redis, rows):
    table, stolen = with_a_debtor(api)
    forgetful(service)
    assert b"p2" not in stored(redis, table, "ledger")
    assert service.cache.current(table.id).table.debts == {}
    if rows == "lost":
        redis.client.delete(keys.absentees(table.id))
    assert table.get("", stolen).problem == (401, "token_revoked")
    table.seat(player_id="p2", buy_in=3)
    for _ in range(2):
        assert table.view()["seats"][1]["balance"] == -7
        assert table.get("", stolen).problem == (401, "token_revoked")
        forgetful(service)


def test_later_departures_do_not_make_up_for_lost_ones(api, service, redis):
    table, stolen = with_a_debtor(api)
    forgetful(service)
    assert service.cache.current(table.id).table.forgotten == 1
    redis.client.delete(keys.absentees(table.id))
    table.seat(player_id="p3")
    table.order("remove_player", player_id="p3").ok()
    project(redis.client)
    assert redis.client.zcard(keys.absentees(table.id)) == 1
    assert table.get("", stolen).problem == (401, "token_revoked")
    table.seat(player_id="p2", buy_in=3)
    assert table.view()["seats"][1]["balance"] == -7


def test_a_debt_that_was_paid_is_not_recalled_again(api, service):
    table, _ = with_a_debtor(api)
    forgetful(service)
    table.seat(player_id="p2", buy_in=10)
    table.play("2 leave").seat(player_id="p2", buy_in=1)
    assert table.view()["seats"][1]["balance"] == 1


def test_a_ledger_that_lacks_someone_is_refused_until_a_rebuild(api, service, redis):
    table, _ = with_a_debtor(api)
    project(redis.client)
    whole = table.get("/ledger").ok()
    assert whole["settle_up"] == [{"from": "p2", "to": "p1", "amount": 10}]
    redis.client.delete(keys.absentees(table.id))
    assert table.get("/ledger").problem == (503, "projection_behind")
    assert differences(service) == ["The list of those who have left: 1 row differs from the log."]
    list(service.reconciler.everything(repair=True))
    assert table.get("/ledger").ok() == whole


def test_until_the_migration_all_is_stored_as_the_first_release_reads_it(redis):
    table, _ = with_a_debtor(api_of(new_service(redis.url)))
    project(redis.client)
    snapshot = json.loads(stored(redis, table, "snapshot"))["table"]
    assert (snapshot["debts"], list(snapshot["reissued_seq"])) == ({"p2": 10}, ["p2"])
    assert "forgotten" not in snapshot
    assert json.loads(stored(redis, table, "ledger"))["accounts"]["player:p2"] == [-10, 0, 0]
    assert {json.loads(it[b"c"])[0] for _, it in redis.client.xrange(keys.stream(table.id))} == {1}
    assert not redis.client.keys("*read3*")


def test_what_a_move_rewrites_does_not_grow_with_the_visitors(api, redis):
    table, sizes = api.table(1), []
    for visitor in range(10, 40):
        table.seat(player_id=f"v{visitor}")
        table.post(f"/players/v{visitor}/token").ok()
        table.order("remove_player", player_id=f"v{visitor}").ok()
        project(redis.client)
        sizes.append(len(stored(redis, table, "snapshot") + stored(redis, table, "ledger")))
    assert max(sizes) - min(sizes) < 10


def come_and_go(table, service, seed):
    """Play in which a few people keep leaving, some of them in debt, and coming back."""
    luck = Random(seed)
    while True:
        view = table.view()
        seated = [seat["player_id"] for seat in view["seats"]]
        away = [it for it in ("p1", "p2", "p3", "p4", "p5") if it not in seated]
        if away and (len(seated) < 2 or luck.random() < 0.15):
            table.seat(player_id=luck.choice(away), buy_in=luck.choice((0, 0, 30)))
        elif luck.random() < 0.15:
            table.order("remove_player", player_id=luck.choice(seated))
        elif view["waiting_on"]:
            move(table, luck)
        else:
            table.order("start").ok()
        if luck.random() < 0.15:
            forgetful(service)
        yield


def answers(table):
    """The ledger, and the table just after each seating."""
    seatings = [event["seq"] for event in log_of(table) if event["type"] == "seat_taken"]
    return [table.get("/ledger").ok(), *(table.get(f"?at={seq}").ok() for seq in seatings)]


def test_a_table_migrated_during_play_answers_as_one_that_forgets_nobody(redis, tmp_path, wind):
    settings = {"VINGTUN_ARCHIVE_URL": str(tmp_path), "VINGTUN_RATE_LIMIT": "off"}
    service = new_service(redis.url, **settings)
    table = api_of(service).table(2, auto_cut=True, starting_chips=0)
    play = come_and_go(table, service, 1)
    list(islice(play, 60))
    assert migrate(redis).stdout == "The store has version 2. Tables converted: 1.\n"
    assert service.writer._store.version.migrated()
    list(islice(play, 90))
    table.order("void_round")
    table.order("close").ok()
    project(redis.client)
    assert any(event["data"].get("owes") for event in log_of(table))
    assert {it[b"c"][0] for _, it in redis.client.xrange(keys.stream(table.id))} == {2, ord("[")}
    assert differences(service) == []
    slim, before = answers(table), dump(redis.client)

    assert [it.archived for it in service.archiver.run(0)] == [True]
    assert (answers(table), differences(service)) == (slim, [])

    redis.client.flushall()
    load(redis.client, before)
    redis.client.delete(keys.STORE_VERSION, *redis.client.keys("*}:read*"))
    service = new_service(redis.url, **settings)
    table = table.via(Api(create_app(service), table.api.key))
    project(redis.client)
    assert stored(redis, table, "snapshot").startswith(b"{")
    assert answers(table) == slim

    assert [it.archived for it in service.archiver.run(0)] == [True]
    assert "converted: 1." in migrate(redis, **settings).stdout
    assert stored(redis, table, "snapshot").startswith(b"[")
    assert (answers(table), differences(service)) == (slim, [])


def test_the_migration_asks_first_and_leaves_what_the_projector_has_not_reached(redis):
    service = new_service(redis.url)
    table, _ = with_a_debtor(api_of(service))
    project(redis.client)
    table.seat(player_id="p2", buy_in=50)
    env = {"REDIS_URL": redis.url, "VINGTUN_SECRET_KEY": SECRET}
    assert CliRunner().invoke(main, ["migrate"], input="n\n", env=env).exit_code == 1
    assert not StoreVersion(redis.client).migrated()
    assert [migrate(redis).stdout[-13:] for _ in range(2)] == ["onverted: 1.\n", "onverted: 0.\n"]
    project(redis.client)
    assert differences(service) == []


def test_a_table_that_moves_during_its_conversion_is_not_gone_through_again(redis, monkeypatch):
    """Or the projector would always be first at a long and busy one."""
    service = new_service(redis.url, VINGTUN_RATE_LIMIT="off")
    table = api_of(service).table(2, auto_cut=True, starting_chips=0)
    play = come_and_go(table, service, 1)
    list(islice(play, 40))
    project(redis.client)
    StoreVersion(redis.client).migrate()
    store, looked_at, looks = service.slimmer._store, [], []
    write_watching, kind = store.write_watching, Row.kind.fget
    monkeypatch.setattr(Row, "kind", property(lambda row: looked_at.append(row) or kind(row)))

    def overtaken_twice(watched, work_out):
        def and_then_a_visitor():
            looked_at.clear()
            rows = work_out()
            looks.append(len(looked_at))
            if len(looks) <= 2:
                table.seat(player_id="late")
                table.order("remove_player", player_id="late").ok()
                project(redis.client)
            return rows

        return write_watching(watched, and_then_a_visitor)

    monkeypatch.setattr(store, "write_watching", overtaken_twice)
    assert list(service.slimmer.run()) == [(table.id, None)]
    assert len(looks) == 3
    assert max(looks) < 25
    assert stored(redis, table, "snapshot").startswith(b"[")
    assert differences(service) == []


@pytest.mark.parametrize("written", ["absentees", "milestones"])
def test_a_half_converted_table_is_finished_though_it_has_closed(redis, monkeypatch, written):
    service = new_service(redis.url)
    api = api_of(service)
    if written == "absentees":
        table = api.table(2).play("2 leave")
    else:
        table = api.dealt("K K", "9 9").play("2 stake 10, 1 pass, 2 stand, 1 stand")
    project(redis.client)
    StoreVersion(redis.client).migrate()
    die_at(monkeypatch, service.slimmer._store, "write_watching")
    with pytest.raises(Killed):
        list(service.slimmer.run())
    names = (keys.absentees(table.id), keys.milestones(table.id))
    assert [Row(it, "").kind for it in names if redis.client.exists(it)] == [written]
    table.order("void_round")
    table.order("close").ok()
    project(redis.client)
    assert differences(service)
    assert list(service.slimmer.run()) == [(table.id, None)]
    assert differences(service) == []
