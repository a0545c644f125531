"""Upgrading with the earlier releases' own processes: none may run while the store is migrated."""

import subprocess

import pytest

from service.migrations import old_processes
from service.store import keys
from tests.golden.record_in_flight import RecordingApi
from tests.support.api import Api
from tests.support.commands import vingtun, vingtun_up
from tests.support.processes import clean_env, eventually, free_port, responds, running
from tests.support.releases import FIRST_RELEASE, SECOND_RELEASE

each_release = pytest.mark.parametrize("commit", [FIRST_RELEASE, SECOND_RELEASE])


def refused(store, *flags):
    result = store.vingtun("migrate", *flags)
    assert (result.exit_code, store.version) == (1, 1), result.output
    assert store.redis.client.keys("*}:read1:*")
    return result.stderr


@pytest.fixture
def _impatient(monkeypatch):
    monkeypatch.setattr(old_processes, "_STOPPING_SECONDS", -60)


@each_release
def test_an_idle_web_process_is_seen_until_it_stops(old_store, release, monkeypatch, commit):
    store, address = old_store(commit), f"127.0.0.1:{free_port()}"
    env = clean_env(**store.settings, VINGTUN_WEB_WORKERS=1)
    with running(release(commit).web(address), env=env), monkeypatch.context() as patch:
        eventually(lambda: responds(f"http://{address}"))
        patch.setattr(old_processes, "_STOPPING_SECONDS", 0)
        # By the end of its wait, the last request is too long ago to be seen.
        assert "in use by a Python program connected from" in refused(store)
    store.migrate()


@pytest.mark.usefixtures("_impatient")
@pytest.mark.parametrize(
    ("commit", "worker"),
    [(FIRST_RELEASE, "projector"), (SECOND_RELEASE, "timekeeper"), (FIRST_RELEASE, "jobs")],
)
def test_a_worker_is_seen_even_with_connections_ignored(old_store, release, redis, commit, worker):
    store = old_store(commit)
    # So that nothing is sent to the recorded receiver's port, which another program may now have.
    redis.client.delete(keys.webhooks("test"), keys.webhook(store.known["webhook"]["id"]))
    with running(release(commit).worker(worker), env=clean_env(**store.settings)):
        eventually(lambda: redis.client.keys("*:roster:*") or redis.client.keys("rq:workers"))
        assert f"a {worker}" in refused(store, "--ignore-connections")


def test_up_migrates_the_redis_that_it_is_given(old_store, redis):
    store, port = old_store(), free_port()
    redis.client.delete(keys.webhooks("test"), keys.webhook(store.known["webhook"]["id"]))
    with vingtun_up(**store.settings, PORT=port, VINGTUN_WEB_WORKERS=1):
        api = Api(f"http://127.0.0.1:{port}", store.known["rooms_key"])
        assert (api.get("/v1/players/winner/wallet").ok()["balance"], store.version) == (1010, 3)


@each_release
def test_up_takes_over_the_private_redis_of_an_earlier_up(release, tmp_path, commit):
    home = {"VINGTUN_DATA_DIR": tmp_path, "PORT": free_port(), "VINGTUN_WEB_WORKERS": 1}
    url, output = f"http://127.0.0.1:{home['PORT']}", {"stdout": subprocess.PIPE, "text": True}
    with running(release(commit).vingtun("up"), env=clean_env(**home), **output) as process:
        key = next(line for line in process.stdout if "export KEY=" in line).partition("=")[2]
        table = RecordingApi(url, key.strip()).dealt("T 8", "T 9").play("2 stake 10")
        if commit == SECOND_RELEASE:
            too_soon = vingtun("migrate", **home)
            assert (too_soon.returncode, "a projector" in too_soon.stderr) == (1, True)
    with vingtun_up(**home):
        table = table.via(Api(url, key.strip())).play("1 pass, 2 stand, 1 stand")
        assert table.get("/ledger").ok()["settle_up"] == [{"from": "p1", "to": "p2", "amount": 10}]
        assert table.events(kind="round_voided") == []
