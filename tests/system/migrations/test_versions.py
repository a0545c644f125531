"""Each process works on a store of this release's version, and on no other."""

import subprocess

import pytest

from service.store import keys
from tests.golden.dump import dump
from tests.support.api import Api
from tests.support.commands import vingtun
from tests.support.processes import SECRET, eventually, free_port, procfile_process, web_server

NEWER = (503, "needs_newer_release")


def last_words(name, url, **settings):
    """The status and the errors of a line of the Procfile that stops by itself."""
    listen = {"VINGTUN_HOST": "127.0.0.1", "PORT": free_port(), "VINGTUN_WEB_WORKERS": 1}
    with procfile_process(name, url, subprocess.PIPE, **listen, **settings) as process:
        said = process.communicate(timeout=60)[1].decode()
    return process.returncode, said


def test_an_empty_redis_starts_at_version_3_with_no_step(redis):
    with web_server(redis.url) as (url, _):
        assert Api(url, "").get("/readyz", "").status == 200
    assert redis.client.get(keys.STORE_VERSION) == b"3"


@pytest.mark.parametrize(
    ("process", "name"),
    [
        ("web", "a4b52b7"),
        ("projector", "83e4400"),
        ("timekeeper", "83e4400-migrated"),
        ("jobs", "a4b52b7"),
    ],
)
def test_a_process_refuses_an_older_store_and_names_the_command(old_store, redis, process, name):
    store = old_store(name)
    before = store.contents()
    status, said = last_words(process, redis.url)
    assert (bool(status), "run `vingtun migrate`" in said, "Traceback" in said) == (
        True,
        True,
        False,
    )
    assert store.contents() == before


@pytest.mark.parametrize(
    "command",
    [
        "keys create --app new",
        "keys list",
        "rebuild",
        "archive",
        "retire-packs",
        "replace-secret --yes",
    ],
)
def test_a_command_refuses_an_older_store_too(old_store, command):
    store = old_store("a4b52b7")
    before = store.contents()
    result = store.vingtun(*command.split())
    assert (result.exit_code, "run `vingtun migrate`" in result.stderr) == (1, True)
    assert store.contents() == before


def test_a_web_process_that_starts_on_a_later_store_is_unready(api, redis):
    redis.client.set(keys.STORE_VERSION, 4)
    before = dump(redis.client)
    with web_server(redis.url) as (url, _):
        later = Api(url, api.key)
        assert later.get("/readyz", "").problem == NEWER
        assert later.post("/v1/tables", {"game": "rotating_bank"}).problem == NEWER
    assert dump(redis.client) == before


def test_running_processes_notice_that_the_store_has_moved_on(api, redis, wind):
    table = api.table(1)
    with procfile_process("projector", redis.url, subprocess.PIPE) as projector:
        eventually(lambda: redis.client.exists(keys.membership("projector")))
        redis.client.set(keys.STORE_VERSION, 4)
        assert b"version 4" in projector.communicate(timeout=60)[1]
    wind(2)
    assert {it.problem for it in (api.get("/readyz"), table.get(), table.order("close"))} == {NEWER}


def test_migrate_says_so_when_it_is_given_an_empty_redis(redis):
    result = vingtun("migrate", "--yes", REDIS_URL=redis.url)
    assert (result.returncode, "nothing to migrate" in result.stderr) == (0, True)
    # A store made here would let `rebuild --check` pass on the wrong Redis.
    assert (result.stdout, redis.client.dbsize()) == ("", 0)


def test_migrate_leaves_a_later_store_alone(api, redis):
    redis.client.set(keys.STORE_VERSION, 4)
    before = dump(redis.client)
    result = vingtun("migrate", REDIS_URL=redis.url, VINGTUN_SECRET_KEY=SECRET)
    assert (result.returncode, "version 4" in result.stderr) == (1, True)
    assert dump(redis.client) == before
