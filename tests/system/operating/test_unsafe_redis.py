"""With nothing set, the service does not write to a Redis that is known to lose data."""

import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from service.api.app import create_app
from service.auth.api_keys import create_public_key
from service.store.durability import UnsafeToWrite
from tests.golden.dump import dump
from tests.support.api import Api
from tests.support.commands import run, vingtun
from tests.support.processes import (
    SECRET,
    RedisServer,
    eventually,
    free_port,
    procfile_process,
    running,
)
from tests.support.programs import program
from tests.support.rooms import Player, put_room
from tests.support.servers import replicated, sentinel
from tests.support.services import api_of, new_service
from tests.support.spec import SPEC
from workers.outages import Outages

NO_CONFIG = ("--rename-command", "CONFIG", "")


@pytest.mark.parametrize("process", ["web", "projector", "timekeeper", "jobs"])
def test_no_process_starts_on_a_stock_redis(process):
    with RedisServer("--appendonly", "no") as redis:
        with procfile_process(process, redis.url, subprocess.PIPE, PORT=free_port()) as started:
            said = started.stderr.read().decode()
            assert started.wait() != 0
        assert "\n  appendonly yes\n  appendfsync always\n" in said
        assert ("Traceback" in said, redis.client.dbsize()) == (False, 0)


def test_gunicorn_stops_cleanly_when_every_web_process_has_refused():
    def children():
        listed = run("ps", "-A", "-o", "ppid=", "-o", "stat=", cwd="/").splitlines()
        return [state[0] for parent, state in map(str.split, listed) if int(parent) == master.pid]

    with (
        RedisServer("--appendonly", "no") as redis,
        procfile_process("web", redis.url, subprocess.PIPE, PORT=free_port()) as master,
    ):
        # Held up, the master finds that both have exited before it can stop either.
        eventually(lambda: len(children()) == 2)
        master.send_signal(signal.SIGSTOP)
        try:
            eventually(lambda: children() == ["Z", "Z"])
        finally:
            master.send_signal(signal.SIGCONT)
        assert "Traceback" not in master.stderr.read().decode()
        assert master.wait() == 4


@pytest.mark.parametrize(
    ("flags", "line"),
    [
        (("--maxmemory-policy", "volatile-lru", *NO_CONFIG), "maxmemory-policy noeviction"),
        (("--maxmemory-policy", "allkeys-lru"), "maxmemory-policy noeviction"),
        (("--appendonly", "no", *NO_CONFIG), "appendonly yes"),
        (("--appendfsync", "everysec"), "appendfsync always"),
        (("--no-appendfsync-on-rewrite", "yes"), "no-appendfsync-on-rewrite no"),
    ],
)
def test_a_command_refuses_it_too_unless_the_loss_is_accepted(flags, line):
    with RedisServer(*flags) as redis:
        settings = {"REDIS_URL": redis.url, "VINGTUN_SECRET_KEY": SECRET, "PORT": free_port()}
        for command in (["up"], ["keys", "create", "--app", "mine"]):
            refused = vingtun(*command, **settings)
            assert (refused.returncode, f"\n  {line}\n" in refused.stderr) == (1, True)
        assert redis.client.dbsize() == 0
        assert vingtun(*command, **settings, VINGTUN_ACCEPT_DATA_LOSS="on").returncode == 0


def test_a_replica_makes_up_for_a_missing_file_but_not_for_eviction(wind):
    with replicated(1) as (master, _):
        master.do("CONFIG SET appendonly no")
        service = new_service(master.url)
        service.durability.require_at_start()
        table = api_of(service).table(1)
        master.do("CONFIG SET maxmemory-policy volatile-lru")
        wind(1)
        assert table.order("pause").problem == (503, "unavailable")


def test_every_kind_of_write_stops_while_redis_is_unsafe_and_reads_go_on(wind):
    with RedisServer() as redis:
        service = new_service(
            redis.url, VINGTUN_WEBHOOK_ALLOW_PRIVATE="on", VINGTUN_RATE_LIMIT="off"
        )
        api, hook = api_of(service), {"url": "http://127.0.0.1/"}
        put_room(api).ok()
        table, ann = api.table(2), Player.new(api, "ann", name="Ann")
        table.post("/invite").ok()
        public_key = create_public_key(service.apps, "test", False, guest_chips=5, max_guests=5)
        hook_id = api.post("/v1/webhooks", hook).ok()["id"]
        names = {"table_id": table.id, "webhook_id": hook_id, "name": "main"}
        bodies = {
            "/v1/rooms/{name}": {"game": "permanent_bank"},
            "/v1/rooms/{name}/seats": {"player_id": "ann"},
            "/v1/players/{player_id}/wallet/adjustments": {"amount": 5, "reference": "gift"},
            "/v1/players/{player_id}/name": {"name": "Annie"},
            "/v1/players/{player_id}/limits": {"daily_loss_limit": 5},
            "/v1/tables": {"game": "permanent_bank"},
            "/v1/tables/{table_id}/actions": {"type": "pause"},
            "/v1/webhooks": hook,
        }
        redis.client.config_set("maxmemory-policy", "allkeys-lru")
        wind(1)
        assert "noeviction" in api.get("/readyz").json["detail"]
        before = dump(redis.client)

        for path, methods in SPEC["paths"].items():
            for method in methods.keys() & {"post", "put", "delete"}:
                url = path.format(**names, player_id="p1" if "tables" in path else "ann")
                who = public_key if path == "/v1/guests" else None
                body = None if method == "delete" else bodies.get(path, {})
                answer = api.call(method.upper(), url, who, body)
                assert answer.problem == (503, "unavailable"), (method, path)
                assert "noeviction" in answer.json["detail"]
        assert dump(redis.client) == before
        assert (table.view()["seq"], ann.wallet()) == (4, (1000, 0))
        # So the clock holds back, as in any outage.
        with pytest.raises(UnsafeToWrite):
            Outages(service.deadlines, service.durability).step()

        redis.client.config_set("maxmemory-policy", "noeviction")
        wind(1)
        assert (table.buy()["seq"], api.get("/readyz").status) == (5, 200)


@pytest.mark.parametrize("behind_sentinel", [True, False])
def test_with_its_replica_cut_off_redis_takes_no_chips(behind_sentinel, wind):
    with ExitStack() as stack:
        master, replica = stack.enter_context(replicated(1))
        url = stack.enter_context(sentinel(master)) if behind_sentinel else master.url
        ann = Player.new(api_of(new_service(url)), "ann")
        replica.cut_off()
        eventually(lambda: master.client.info("replication")["connected_slaves"] == 0)
        wind(1)
        # A process that never saw the replica knows of it too.
        for api in (ann.api, Api(create_app(new_service(url)), ann.api.key)):
            assert ann._replace(api=api).adjust(500, "bonus").problem == (503, "unavailable")
            unready = api.get("/readyz")
            assert (unready.status, "0 of the 1 replicas" in unready.json["detail"]) == (503, True)
        assert ann.wallet() == (1000, 0)

        opted_out = Api(create_app(new_service(url, VINGTUN_WAIT_REPLICAS="0")), ann.api.key)
        ann._replace(api=opted_out).adjust(1, "at-own-risk").ok()
        replica.mend_link()
        eventually(lambda: wind(1) and ann.api.get("/readyz").status == 200)
        assert ann.adjust(500, "bonus").ok()["balance"] == 1501


def test_a_replica_that_hangs_is_missed_within_seconds():
    with replicated(1) as (master, replica):
        api = api_of(new_service(master.url))
        api.table()
        replica.hang()
        eventually(lambda: api.get("/readyz").status == 503)
        assert master.client.info("replication")["connected_slaves"] == 1


def test_a_revoked_key_is_not_reported_gone_until_a_replica_knows():
    with replicated(1) as (master, replica):
        settings = {"REDIS_URL": master.url}
        key = vingtun("keys", "create", "--app", "mine", **settings).stdout.strip()
        replica.cut_off()
        refused = vingtun("keys", "revoke", key, **settings)
        assert (refused.returncode, refused.stdout, "replicas" in refused.stderr) == (1, "", True)


@pytest.mark.parametrize("way", [("--rdb", "/dev/stdout"), ("--replica",)])
def test_a_backup_is_no_replica(way, wind):
    # The delay keeps a snapshot's connection waiting. A stream of commands stays by itself.
    with RedisServer("--repl-diskless-sync-delay", "60" if "--rdb" in way else "0") as redis:
        table = api_of(new_service(redis.url)).dealt("T 9", "T 8")
        backup = (
            Path(program("redis-server")).resolve().with_name("redis-cli"),
            "-s",
            redis.socket,
            *way,
        )
        with running(backup, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            state = "wait_bgsave" if "--rdb" in way else "online"
            eventually(lambda: redis.client.info().get("slave0", {}).get("state") == state)
            wind(1)
            table.play("2 stake 10")
        wind(1)
        table.play("1 pass")
        assert table.events(kind="round_voided") == []
