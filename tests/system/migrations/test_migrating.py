"""`vingtun migrate` on what each release wrote. tests/golden finishes their rounds and jobs."""

import multiprocessing
import os
import re
import signal
from contextlib import ExitStack
from itertools import count
from types import SimpleNamespace

import pytest
from redis.connection import AbstractConnection
from rq import Queue

from service.store import keys
from service.store.connection import connect
from tests.golden.dump import load
from tests.golden.recordings import holds, reopened
from tests.support.books import differences, read_models
from tests.support.processes import SECRET
from tests.support.rooms import PAST_GRACE, Player, audited, put_room, work
from tests.support.servers import Cluster
from tests.support.spec import SPEC
from tests.system.migrations.old_store import STARTING_POINTS

from_each = pytest.mark.parametrize("name", STARTING_POINTS)
with_rooms = pytest.mark.parametrize("name", STARTING_POINTS[1:])
LEASE = keys.job_running("rebuild")
OLD_KEY = re.compile(r"}:(read[123]:|broken_logs:|deferred$|rebuilding$)|vingtun-archives")


def test_the_recordings_have_an_answer_of_every_get_route(old_store):
    asked = {path.partition("?")[0] for path, *_ in old_store().known["answers"]}
    patterns = [re.sub("{.*?}", "[^/]+", path) for path, it in SPEC["paths"].items() if "get" in it]
    missing = [it for it in patterns if not any(re.fullmatch(it, path) for path in asked)]
    newer = {"players", "players/[^/]+/limits", "wallets/entries", "keys/me", "audits"}
    newer |= {"tables/[^/]+/socket", "tables/[^/]+/rounds/[^/]+/proof", "rooms/[^/]+/tables/[^/]+"}
    assert set(missing) == {*(f"/v1/{it}" for it in newer), "/healthz", "/readyz", "/metrics"}


@from_each
def test_every_route_answers_as_before_with_no_worker_running(old_store, name):
    store = old_store(name)
    said = store.migrate("--yes")
    assert re.search(r"Building the read models: (\d+) of \1 events", said)
    assert said.endswith("The store has version 3.\n")
    assert store.changed_answers() == []
    assert differences(store.service()) == []
    api = store.api(VINGTUN_METRICS_TOKEN=SECRET)
    assert [api.get(path, "").status for path in ("/healthz", "/readyz")] == [200, 200]
    assert "vingtun_projector_lag_seconds 0.0" in api.get("/metrics", SECRET).text


@from_each
def test_old_keys_go_and_logs_wallets_and_records_are_untouched(old_store, redis, name):
    store = old_store(name)
    # What those releases also keep while a log is damaged, a rebuild runs or a table is archived.
    redis.client.sadd("vingtun:{apps}:broken_logs:test", "tbl_0")
    redis.client.sadd("vingtun:{apps}:deferred", "test:tbl_0")
    redis.client.set("vingtun:{apps}:rebuilding", 1)
    Queue("vingtun-archives", redis.client).enqueue(
        "workers.tasks.archive", job_id="vingtun-archives"
    )
    before = store.contents()
    store.migrate()
    after = store.contents()
    assert not list(filter(OLD_KEY.search, after))
    may_change = (keys.STORE_VERSION, keys.GUEST_COUNTS, "rq:queues", ":deadlines")
    kept = [key for key in before if not (OLD_KEY.search(key) or key.endswith(may_change))]
    grown = [key for key in kept if re.search("}:(player|wallet):", key)]
    derived = [key for key in kept if re.search("}:(leaderboard:|follow_ups$)", key)]
    assert [
        key for key in kept if after.get(key) != before[key] and key not in grown + derived
    ] == []
    assert [key for key in grown if not holds(after[key], before[key])] == []
    assert "vingtun-archives" not in str(after["rq:queues"])


def test_a_second_run_changes_nothing(old_store):
    store = old_store()
    store.migrate()
    once = store.contents()
    assert "Migrating" not in store.migrate()
    assert store.contents() == once


@with_rooms
def test_a_rooms_round_in_hand_is_played_out_and_paid_to_its_wallet(old_store, wind, name):
    store = old_store(name)
    store.migrate()
    api, service = store.api("rooms_key"), store.service()
    table = reopened(api, *store.known["room_tables"][1]).play("1 stand, 1 leave")
    wind(PAST_GRACE)
    work(service)
    assert Player(api, "playing", store.known["players"]["playing"]).wallet() == (1020, 0)
    assert table.events(kind="round_voided") == []
    assert api.post("/v1/guests", {}, store.known["public_key"]).status == 201
    assert not any(it.differences for it in service.wallet_reconciler.everything(repair=False))
    audit = audited(api, service)
    assert (audit["counts"]["unsound"], audit["wallets"]["mismatches"]) == (0, 0)


@with_rooms
def test_a_seat_that_was_waiting_alone_is_cashed_out_in_its_time(old_store, wind, name):
    store = old_store(name)
    store.migrate()
    lone = Player(store.api("rooms_key"), "lone", store.known["players"]["lone"])
    wind(60)
    work(store.service())
    assert lone.entries()[-1] == ("buy_in", -100)
    for seconds in (90, PAST_GRACE):
        wind(seconds)
        work(store.service())
    assert lone.entries()[-1] == ("cash_out", 100)


@with_rooms
def test_players_are_listed_and_their_days_counted(old_store, name):
    store = old_store(name)
    store.migrate()
    api, service = store.api("rooms_key"), store.service()
    work(service)
    listed = api.get("/v1/players").ok()["players"]
    assert [
        (it["player_id"], it["name"], it["chips"]) for it in listed if it["last_played_at"]
    ] == [("winner", "W", 1010)]
    [guest] = api.get("/v1/players?q=g").ok()["players"]
    assert {it["player_id"] for it in listed} == {"winner", "lone", "playing", guest["player_id"]}
    seated = store.api().get("/v1/players?q=player+2").ok()["players"]
    assert [(it["player_id"], bool(it["last_played_at"])) for it in seated] == [("p2", True)]

    wallets = (api.get(f"/v1/players/{it['player_id']}/wallet/entries").ok() for it in listed)
    entries = sorted(it["id"] for wallet in wallets for it in wallet["entries"])
    assert sorted(it["id"] for it in api.get("/v1/wallets/entries").ok()["entries"]) == entries
    assert service.wallet_reconciler.totals(repair=False) == set()
    api.call("PUT", "/v1/players/lone/limits", body={"daily_loss_limit": 150}).ok()
    table = api.table(game="permanent_bank", wallet=True)
    buy_ins = [table.post("/seats", {"player_id": "lone", "buy_in": it}) for it in (51, 50)]
    assert [it.status for it in buy_ins] == [409, 201]


def test_a_room_keeps_its_pack_rules_when_its_settings_are_put_again(old_store):
    store = old_store()
    store.migrate()
    api = store.api("rooms_key")
    rooms = [put_room(api, it, {"auto_cut": False}).ok() for it in ("casino", "new")]
    assert [it["options"]["joint_cut"] for it in rooms] == [False, True]


def test_a_cluster_is_migrated_on_every_master(old_store, redis):
    store = old_store()
    ledger = {key: it for key, it in store.contents().items() if key.startswith("vingtun:")}
    with ExitStack() as stack:
        cluster = Cluster(stack)
        store = store._replace(redis=SimpleNamespace(url=cluster.url, client=connect(cluster.url)))
        load(store.redis.client, ledger)
        store.migrate(VINGTUN_QUEUE_URL=redis.url)
        assert store.changed_answers() == []
        assert [node.client.keys("*}:read?:*") for node in cluster.masters] == [[]] * 3


def test_a_user_who_may_not_list_connections_is_told_so(old_store, redis):
    store = old_store()
    rights = ("on", ">hush", "~vingtun:*", "~rq:*", "+@all", "-@dangerous", "+info")
    redis.client.execute_command("ACL", "SETUSER", "limited", *rights)
    said = store.migrate(REDIS_URL=redis.url.replace("//", "//limited:hush@", 1))
    assert "an idle web process would not be seen" in said


def migrate_until(store, last, sent):
    """In a process of its own, which is killed just before its `last` request to Redis."""
    send, numbers = AbstractConnection.send_packed_command, count(1)

    def counted(*arguments, **more):
        sent.value = next(numbers)
        if sent.value == last:
            os.kill(os.getpid(), signal.SIGKILL)
        send(*arguments, **more)

    AbstractConnection.send_packed_command = counted
    store.migrate()


def run_until(store, last):
    """How the process ended, and how many requests it had come to."""
    forking = multiprocessing.get_context("fork")
    sent = forking.RawValue("i")
    process = forking.Process(target=migrate_until, args=(store, last, sent))
    process.start()
    process.join()
    return process.exitcode, sent.value


@pytest.mark.parametrize("name", ["a4b52b7", "83e4400-migrated"])
def test_it_may_be_killed_anywhere_and_run_again(old_store, redis, name):
    store = old_store(name)
    # So that each run finds the scripts loaded, and sends the same number of requests.
    store.migrate()
    wanted, states = read_models(redis.client), set()
    redis.client.flushall()
    _, requests = run_until(old_store(name), last=0)
    for last in range(requests - 10, 0, -requests // 12):
        redis.client.flushall()
        assert run_until(old_store(name), last)[0] == -signal.SIGKILL
        has_old, has_new = (bool(redis.client.keys(it)) for it in ("*}:read1:*", "*}:books:*"))
        states.add((has_old, has_new, store.version == 3))
        # As it would lapse in ten seconds.
        redis.client.delete(LEASE)
        store.migrate()
        assert read_models(redis.client) == wanted, last
        assert not list(filter(OLD_KEY.search, store.contents()))
    assert states >= {(True, False, False), (False, True, False), (False, True, True)}
    assert store.changed_answers() == []


def test_it_waits_for_the_lease_of_one_that_was_killed(old_store, redis):
    store = old_store()
    redis.client.set(LEASE, "killed", ex=3)
    assert "Waiting for another migration" in store.migrate()
