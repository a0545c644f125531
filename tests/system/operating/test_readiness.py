"""Warnings about a Redis that could lose the ledger."""

import pytest

from service.cli.stores import open_store
from service.settings import Settings, SetupError
from service.store import risks
from tests.support.processes import DURABLE, PATH, RedisServer, eventually, procfile_process
from tests.support.services import api_of, new_service

CARELESS = {"VINGTUN_ACCEPT_DATA_LOSS": "on"}


@pytest.mark.parametrize(
    ("flags", "warnings"),
    [
        ("", {}),
        ("--appendonly no", {"not_durable": "appendonly yes"}),
        ("--appendfsync everysec", {"not_durable": "appendfsync always"}),
        ("--no-appendfsync-on-rewrite yes", {"not_durable": "on-rewrite no"}),
        (
            "--maxmemory-policy volatile-lru --appendfsync no",
            {"may_evict": "noeviction", "not_durable": "appendfsync always"},
        ),
        ("--maxmemory 1gb", {}),
        ("--rename-command CONFIG elsewhere", {"cannot_tell": "CONFIG GET"}),
        ("--user default on nopass ~* +@all -info", {"cannot_tell": "does not say"}),
    ],
)
def test_readyz_names_each_risk_and_its_cure(flags, warnings):
    with RedisServer(*DURABLE, *flags.split()) as redis:
        ready = api_of(new_service(redis.url, **CARELESS)).get("/readyz", "").ok()
    assert ready["status"] == ("at_risk" if warnings else "ok")
    assert [it["code"] for it in ready["warnings"]] == list(warnings)
    assert all(warnings[it["code"]] in it["detail"] for it in ready["warnings"])


def test_a_change_to_a_running_redis_is_noticed(durable_redis, wind):
    api = api_of(new_service(durable_redis.url, **CARELESS))
    assert api.get("/readyz").ok()["status"] == "ok"
    durable_redis.client.config_set("appendfsync", "no")
    wind(2)
    assert api.get("/readyz").ok()["status"] == "at_risk"


def test_a_redis_that_is_nearly_full_is_a_warning_before_it_refuses_anything():
    with RedisServer(*DURABLE) as redis:
        api = api_of(new_service(redis.url))
        redis.client.setrange("ballast", 30_000_000, "x")
        redis.client.config_set("maxmemory", redis.client.info()["used_memory"] * 10 // 9)
        assert [it["code"] for it in api.get("/readyz").ok()["warnings"]] == ["nearly_full"]
        assert api.table(1).view()["seq"] == 2


@pytest.mark.parametrize("login", ["", "?password=wrong"])
def test_a_command_says_when_redis_refuses_the_login(login):
    with RedisServer() as redis:
        redis.client.config_set("requirepass", "right")
        settings = Settings.from_env({"REDIS_URL": redis.url + login})
        with pytest.raises(SetupError, match="refuses the login"), open_store(settings):
            pass


def test_a_worker_that_starts_before_redis_warns_once_it_is_there(tmp_path):
    path = tmp_path / "log"
    with RedisServer("--appendonly", "no") as redis, path.open("w") as log:
        redis.kill()
        with procfile_process("projector", redis.url, stderr=log, **CARELESS):
            eventually(lambda: "keeps trying" in path.read_text())
            redis.start()
            eventually(lambda: "THE LEDGER IS AT RISK (not_durable)" in path.read_text())


def test_a_redis_that_is_too_old_is_a_warning_and_stops_a_command(monkeypatch, tmp_path):
    monkeypatch.setattr(risks, "OLDEST_VERSION", 99)
    monkeypatch.setenv("PATH", PATH)
    with RedisServer(*DURABLE) as redis:
        [warning] = api_of(new_service(redis.url)).get("/readyz").ok()["warnings"]
        assert warning["code"] == "too_old"
        for env in ({"REDIS_URL": redis.url}, {"VINGTUN_DATA_DIR": str(tmp_path)}):
            settings = Settings.from_env(env)
            with pytest.raises(SetupError, match="too old"), open_store(settings, may_be_new=True):
                pass
