"""Which store a command uses, and the settings that choose it."""

import os

import pytest

from service.settings import Settings, SetupError
from service.store.connection import connect
from service.store.urls import describe
from tests.support.api import Api
from tests.support.commands import vingtun, vingtun_up
from tests.support.processes import SECRET, eventually
from tests.support.services import api_of, new_service

NEED_A_STORE = [
    "migrate --yes",
    "retire-packs",
    "rebuild --check",
    "reseal",
    "replace-secret --yes",
    "archive",
    "keys list",
    "keys revoke 0123456789ab",
    "signing-keys list",
]


@pytest.mark.parametrize("command", NEED_A_STORE)
def test_with_redis_url_forgotten_a_command_fails_and_makes_no_store(home, command):
    refused = vingtun(*command.split(), **home, VINGTUN_SECRET_KEY=SECRET)
    assert (refused.returncode, "REDIS_URL is not set" in refused.stderr) == (1, True)
    assert not home["VINGTUN_DATA_DIR"].exists()


def test_a_check_of_the_wrong_database_is_no_success(api, redis):
    refused = vingtun(
        "rebuild", "--check", REDIS_URL=f"{redis.url}?db=3", VINGTUN_SECRET_KEY=SECRET
    )
    assert (refused.returncode, "holds nothing" in refused.stderr) == (1, True)
    assert refused.stderr.startswith(f"Using the store at {redis.url}?db=3.\n")
    assert connect(f"{redis.url}?db=3").dbsize() == 0


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("redis://me:hush@example.test", "redis://example.test:6379/0"),
        ("rediss://[::1]:7000/2?password=hush&ssl_password=hush", "rediss://[::1]:7000/2"),
        ("unix://:hush@/run/redis.sock", "unix:///run/redis.sock"),
        (
            "redis+sentinel://:hush@a,b:1/main?sentinel_password=hush",
            "redis+sentinel://a:26379,b:1/main/0",
        ),
        ("redis+cluster://:hush@a:1,b:2", "redis+cluster://a:1,b:2/0"),
    ],
)
def test_a_store_is_named_without_its_passwords(url, shown):
    assert describe(url) == shown


def test_settings_saved_on_windows_find_the_same_store(home):
    key = vingtun("keys", "create", "--app", "mine", **home).stdout
    listed = vingtun("keys", "list", **{name: f"{value}\r" for name, value in home.items()})
    assert key[3:15] in listed.stdout
    assert listed.stderr == f"Using the store in {home['VINGTUN_DATA_DIR']}.\n"


def test_a_store_that_such_settings_once_misnamed_is_not_left_behind(home):
    folder = home["VINGTUN_DATA_DIR"]
    vingtun("keys", "create", "--app", "mine", **home)
    folder.rename(f"{folder}\r")
    refused = vingtun("up", **home)
    assert (refused.returncode, folder.exists()) == (1, False)
    assert vingtun("-c", refused.stderr.partition("Rename it: ")[2], program="bash").returncode == 0
    assert "mine" in vingtun("keys", "list", **home).stdout


FULL = {
    "REDIS_URL": "redis://127.0.0.1",
    "VINGTUN_REDIS_OPTIONS": "client_name=cards",
    "VINGTUN_REDIS_CONNECTIONS": "100",
    "VINGTUN_QUEUE_URL": "redis://127.0.0.1/1",
    "VINGTUN_METRICS_TOKEN": SECRET,
    "VINGTUN_SECRET_KEY": SECRET,
    "VINGTUN_OLD_SECRET_KEYS": SECRET,
    "VINGTUN_HOST": "::",
    "PORT": "80",
    "VINGTUN_WEB_WORKERS": "3",
    "VINGTUN_DATA_DIR": "/data",
    "VINGTUN_RATE_LIMIT": "off",
    "VINGTUN_WAIT_REPLICAS": "2",
    "VINGTUN_ACCEPT_DATA_LOSS": "on",
    "VINGTUN_ARCHIVE_URL": "/archive",
    "VINGTUN_ARCHIVE_AFTER_DAYS": "1",
    "VINGTUN_LOG_FORMAT": "text",
    "VINGTUN_ACCESS_LOG": "off",
    "VINGTUN_WEB_CLIENT": "off",
    "VINGTUN_WEBHOOK_ALLOW_PRIVATE": "on",
    "VINGTUN_WEBHOOK_ALLOW_REDIRECTS": "on",
}


def test_every_setting_is_trimmed(monkeypatch):
    padded = {name: f" {value}\t\r\n" for name, value in FULL.items()}
    assert Settings.from_env(padded) == Settings.from_env(FULL)
    monkeypatch.setattr(os, "environ", {"AWS_ACCESS_KEY_ID": "mine\r", "OTHER": " as it is"})
    Settings.from_env()
    assert os.environ == {"AWS_ACCESS_KEY_ID": "mine", "OTHER": " as it is"}


@pytest.mark.parametrize("name", FULL)
@pytest.mark.parametrize("gap", ["\r", "\n", " ", "\nexport "])
def test_a_setting_that_runs_on_into_a_secret_is_refused_without_it(name, gap):
    with pytest.raises(SetupError, match=f"^{name} runs on") as raised:
        Settings.from_env(FULL | {name: f"{FULL[name]}{gap}VINGTUN_SECRET_KEY=hush"})
    assert "hush" not in str(raised.value)


@pytest.mark.parametrize(
    "name", ["PORT", "VINGTUN_LOG_FORMAT", "VINGTUN_ACCESS_LOG", "VINGTUN_HOST"]
)
def test_no_error_quotes_a_value(name):
    with pytest.raises(SetupError, match=name) as raised:
        Settings.from_env({name: "hush hush"})
    assert "hush" not in str(raised.value)


@pytest.mark.parametrize(
    "option",
    [
        "protocol=3",
        "decode_responses=true",
        "decode_responses=false",
        "legacy_responses=false",
        "encoding=utf-16",
        "single_connection_client=true",
        "retry=3",
        "socket_timeout=1",
        "sentinel_password=hush",
        "socket_keepalive=true",
        "host=elsewhere",
        "max_connections=many",
        "socket_read_size=0",
    ],
)
def test_an_option_that_would_not_work_is_refused_at_the_start(option):
    with pytest.raises(SetupError):
        new_service(f"unix:///nowhere?{option}")


def test_the_options_that_are_taken_work(redis):
    options = (
        "db=2&protocol=2&client_name=cards&max_connections=9&timeout=3&health_check_interval=1"
        "&retry_on_timeout=true&socket_timeout=3&socket_connect_timeout=1&socket_read_size=4096"
    )
    table = api_of(new_service(f"{redis.url}?{options}")).dealt("T 9", "T 8")
    assert table.get(f"/events?after={table.view()['seq']}&wait=2").ok()["events"] == []
    assert table.play("2 stake 10").api.get("/readyz").ok()["status"] == "ok"


def test_up_archives_by_itself_into_its_data_folder(home):
    with vingtun_up(**home) as (_, welcome):
        key = welcome.partition("export KEY=")[2].split()[0]
        table = Api(f"http://127.0.0.1:{home['PORT']}", key).table(1)
        table.order("close").ok()
        log = table.get("/log").text
    with vingtun_up(**home, VINGTUN_ARCHIVE_AFTER_DAYS=0):
        archive = home["VINGTUN_DATA_DIR"] / "archive"
        eventually(lambda: table.get("/ledger").status == 200)
        assert vingtun("archive", "--older-than", 0, **home).returncode == 0
        assert [table.id in file.name for file in archive.rglob("*.*")] == [True]
        assert table.get("/log").text == log
    assert "Set VINGTUN_ARCHIVE_URL" in vingtun("archive", **home, VINGTUN_ARCHIVE_URL="off").stderr
