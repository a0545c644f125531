"""A store takes only processes that have a secret which it knows."""

import subprocess

import pytest

from service.settings import SetupError
from tests.golden.dump import dump
from tests.support.commands import vingtun
from tests.support.processes import SECRET, eventually, free_port, procfile_process
from tests.support.services import api_of, new_service

STRANGER = "a-secret-from-somewhere-else"


@pytest.mark.parametrize("process", ["web", "projector", "timekeeper", "jobs"])
def test_a_process_with_another_secret_does_not_start_and_writes_nothing(api, redis, process):
    api.table()
    before, settings = dump(redis.client, ["*"]), {"VINGTUN_SECRET_KEY": STRANGER}
    with procfile_process(process, redis.url, subprocess.PIPE, PORT=free_port(), **settings) as it:
        said = it.stderr.read().decode()
        assert it.wait() != 0
    assert ("does not know VINGTUN_SECRET_KEY" in said, STRANGER in said) == (True, False)
    assert dump(redis.client, ["*"]) == before


@pytest.mark.parametrize("command", ["up", "retire-packs", "signing-keys list"])
def test_nor_does_a_command_run_with_it(api, redis, command):
    api.table()
    before, settings = dump(redis.client), {"REDIS_URL": redis.url, "PORT": free_port()}
    refused = vingtun(*command.split(), **settings, VINGTUN_SECRET_KEY=STRANGER)
    assert (refused.returncode, "replace-secret" in refused.stderr) == (1, True)
    assert dump(redis.client) == before


def test_one_that_started_while_redis_was_away_is_unready_and_serves_nobody(api, redis):
    table = api.table(1)
    stranger = table.via(api_of(new_service(redis.url, VINGTUN_SECRET_KEY=STRANGER)))
    assert {stranger.api.get("/readyz").status, stranger.get("", 1).status} == {503}
    assert stranger.order("pause").status == 503
    assert len(api.get("/v1/signing-keys").ok()["keys"]) == 1


def test_a_worker_stops_once_its_secret_is_withdrawn(api, redis):
    api.table()
    with procfile_process("timekeeper", redis.url, subprocess.PIPE) as worker:
        eventually(lambda: redis.client.exists("vingtun:roster:timekeeper"))
        leak = {"VINGTUN_SECRET_KEY": STRANGER, "VINGTUN_OLD_SECRET_KEYS": SECRET}
        assert vingtun("replace-secret", "--yes", REDIS_URL=redis.url, **leak).returncode == 0
        assert ("withdrawn" in worker.stderr.read().decode(), worker.wait()) == (True, 1)


def test_a_lost_secret_can_be_replaced_and_its_receipts_still_count(api, redis):
    api.table()
    settings = {"REDIS_URL": redis.url, "VINGTUN_SECRET_KEY": STRANGER}
    assert vingtun("replace-secret", stdin="n\n", **settings).returncode == 1
    assert vingtun("replace-secret", "--yes", **settings).returncode == 0
    assert len(vingtun("signing-keys", "list", **settings).stdout.split()) == 2
    assert "has this secret already" in vingtun("replace-secret", "--yes", **settings).stderr


@pytest.mark.parametrize(("command", "old"), [("reseal", SECRET), ("replace-secret --yes", "")])
def test_a_process_left_with_the_secret_before_a_change_is_refused(api, redis, command, old):
    api.table()
    settings = {"VINGTUN_SECRET_KEY": STRANGER, "VINGTUN_OLD_SECRET_KEYS": old}
    assert vingtun(*command.split(), REDIS_URL=redis.url, **settings).returncode == 0
    before = dump(redis.client)
    for stale in ({}, {"VINGTUN_OLD_SECRET_KEYS": "one-that-nobody-else-has"}):
        with pytest.raises(SetupError, match="only an earlier secret"):
            new_service(redis.url, **stale).store_check.require()
    assert dump(redis.client) == before
    new_service(redis.url, VINGTUN_SECRET_KEY=STRANGER).store_check.require()

    back = {"VINGTUN_SECRET_KEY": SECRET, "VINGTUN_OLD_SECRET_KEYS": STRANGER}
    assert vingtun("reseal", REDIS_URL=redis.url, **back).returncode == 0
    new_service(redis.url).store_check.require()


@pytest.mark.parametrize(
    ("new", "leaked"), [(STRANGER, f"{SECRET}x"), (SECRET, STRANGER)], ids=["mistyped", "swapped"]
)
def test_a_leak_is_not_reported_mended_while_its_secret_still_counts(api, redis, new, leaked):
    api.table()
    before = dump(redis.client)
    settings = {"VINGTUN_SECRET_KEY": new, "VINGTUN_OLD_SECRET_KEYS": leaked}
    refused = vingtun("replace-secret", "--yes", REDIS_URL=redis.url, **settings)
    assert (refused.returncode, "does not know any" in refused.stderr) == (1, True)
    assert dump(redis.client) == before


def test_the_private_redis_gets_a_new_secret_and_forgets_the_leaked_one(tmp_path):
    home = {"VINGTUN_DATA_DIR": tmp_path}
    vingtun("keys", "create", "--app", "mine", **home)
    leaked, [leaked_key] = (tmp_path / "secret").read_text(), listed(home)
    assert vingtun("replace-secret", "--yes", **home).returncode == 0
    assert leaked not in (tmp_path / "secret").read_text()
    assert [key == leaked_key for key in listed(home)] == [False]
    refused = vingtun("retire-packs", **home, VINGTUN_OLD_SECRET_KEYS=leaked)
    assert "withdrawn" in refused.stderr


def test_the_private_redis_outlives_a_file_that_has_the_wrong_secret(tmp_path):
    home = {"VINGTUN_DATA_DIR": tmp_path}
    vingtun("keys", "create", "--app", "mine", **home)
    [lost_key] = listed(home)
    (tmp_path / "secret").write_text(STRANGER)
    refused = vingtun("replace-secret", "--yes", **home, VINGTUN_OLD_SECRET_KEYS=SECRET)
    assert (refused.returncode, (tmp_path / "secret").read_text()) == (1, STRANGER)
    assert vingtun("replace-secret", "--yes", **home).returncode == 0
    assert [key == lost_key for key in listed(home)] == [False, True]


def listed(home):
    return vingtun("signing-keys", "list", **home).stdout.split()
