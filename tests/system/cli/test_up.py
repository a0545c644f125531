import re
import resource
import shutil
import signal
import socket
import stat
import subprocess
import sys
import time

import pytest

from service.auth.api_keys import revoke_key
from service.cli import practice
from service.cli.up import _welcome
from service.store.connection import answers, connect
from tests.support.api import Api
from tests.support.commands import VINGTUN, vingtun, vingtun_up
from tests.support.processes import SECRET, eventually, free_port, responds
from tests.support.services import api_of


def api_from(welcome):
    return Api(re.search(r"http://[\d.:]+\d", welcome)[0], re.search(r"KEY=(\w+)", welcome)[1])


def private_redis(home):
    return connect((home["VINGTUN_DATA_DIR"] / "redis/url").read_text())


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_all_of_it_stops_and_the_tables_are_there_after_a_restart(home, stop):
    with vingtun_up(**home) as (process, welcome):
        table = api_from(welcome).dealt("T 8", "A 9")
        process.send_signal(stop)
        assert process.wait(30) == (-stop if stop == signal.SIGKILL else 0)
    eventually(lambda: not responds(table.api.target) and not answers(private_redis(home)))
    with vingtun_up(**home) as (_, welcome):
        assert "KEY=vk_" not in welcome
        assert table.view(2)["seats"][1]["hands"][0]["cards"] == ["AC"]
        table.play("2 stake 10, 1 pass, 2 stand, 1 stand")
        assert table.get("/ledger").ok()["settle_up"] == [{"from": "p1", "to": "p2", "amount": 10}]


def test_the_private_redis_is_durable_private_and_restarted(home):
    # Too long a path for a socket, and with characters that a URL would misread.
    home["VINGTUN_DATA_DIR"] /= " a folder #1" * 10
    with vingtun_up(**home) as (_, welcome):
        redis, table = private_redis(home), api_from(welcome).table(2)
        wanted = {
            "appendonly": "yes",
            "appendfsync": "always",
            "port": "0",
            "unixsocketperm": "600",
        }
        assert {name: redis.config_get(name)[name] for name in wanted} == wanted
        modes = [(home["VINGTUN_DATA_DIR"] / name).stat().st_mode for name in ("redis", "secret")]
        assert list(map(stat.S_IMODE, modes)) == [0o700, 0o600]
        second = vingtun("up", **home | {"PORT": free_port()})
        assert "Another Vingtun is using" in second.stderr
        redis.shutdown()
        eventually(lambda: table.get().status == 200)


@pytest.mark.skipif(sys.platform != "linux", reason="It limits processes that are running.")
def test_with_no_room_it_says_why_and_stays_unready_until_there_is_some(home):
    with vingtun_up(subprocess.PIPE, **home) as (process, welcome):
        api = api_from(welcome)
        table = api.dealt("T 8", "A 9")
        stake = table.action(2, "stake", amount=10)
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        for pid in (process.pid, private_redis(home).info()["process_id"]):
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (1, usual[1]))
        assert table.post("/actions", stake, 2).status == 503
        news = next(line for line in process.stderr if "Redis stopped" in line)
        assert f"Cannot keep data in {home['VINGTUN_DATA_DIR']} (File too large" in news
        # Longer than the first wait for a restart.
        for _ in range(40):
            assert api.get("/readyz").status == 503
            time.sleep(0.05)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, usual)
        eventually(lambda: api.get("/readyz").status == 200)
        table.post("/actions", stake, 2).ok()


def test_no_room_at_the_start_is_one_sentence(home):
    result = vingtun("-c", f"ulimit -f 1; exec {VINGTUN} up", program="sh", **home)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "File too large" in result.stderr


def test_a_busy_port_is_one_sentence(home):
    with socket.create_server(("127.0.0.1", home["PORT"])):
        result = vingtun("up", **home)
    sentence = (
        f"Error: Port {home['PORT']} is in use; stop what is on it, or set PORT to another.\n"
    )
    assert (result.returncode, result.stderr) == (1, sentence)


def test_a_missing_redis_server_is_one_sentence(home, tmp_path):
    # A copy, since the command also looks for the server beside itself.
    result = vingtun("up", program=shutil.copy(VINGTUN, tmp_path), **home, PATH="/nowhere")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "no redis-server on PATH" in result.stderr


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"REDIS_URL": "unix:///nowhere/socket"}, "set VINGTUN_SECRET_KEY"),
        ({"REDIS_URL": "unix:///nowhere/socket", "VINGTUN_SECRET_KEY": SECRET}, "does not answer"),
        ({"REDIS_URL": "localhost"}, "must begin with redis://"),
        ({"VINGTUN_SECRET_KEY": "short"}, "at least 16 characters"),
        ({"PORT": "eighty"}, "PORT must be a whole number"),
        ({"VINGTUN_DATA_DIR": "/dev/null/data"}, "Cannot keep data"),
    ],
)
def test_a_mistake_in_the_set_up_is_one_sentence(home, settings, words):
    result = vingtun("up", **home | settings)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert words in result.stderr


def test_with_redis_url_no_key_is_printed_and_nothing_is_kept_on_disk(home, api, redis):
    with vingtun_up(**home, REDIS_URL=redis.url, VINGTUN_SECRET_KEY=SECRET) as (_, welcome):
        table = Api(f"http://127.0.0.1:{home['PORT']}", api.key).table(1)
        assert table.get("/ledger").ok()["as_of_seq"] == 2
    assert ("KEY=vk_" in welcome, home["VINGTUN_DATA_DIR"].exists()) == (False, False)


def test_a_secret_from_the_environment_can_give_way_to_the_kept_one(home):
    with vingtun_up(**home, VINGTUN_SECRET_KEY=SECRET) as (_, welcome):
        table = api_from(welcome).dealt("T 8", "A 9")
    assert not (home["VINGTUN_DATA_DIR"] / "secret").exists()
    with vingtun_up(**home, VINGTUN_OLD_SECRET_KEYS=SECRET):
        assert table.view(2)["seats"][1]["hands"][0]["cards"] == ["AC"]


def test_the_link_to_play_lasts_over_restarts_until_its_key_is_revoked(service):
    key = practice.open_rooms(service)
    assert practice.open_rooms(service) == key
    guests = api_of(service)
    token = guests.post("/v1/guests", {}, key).ok()["token"]
    casino, private = guests.get("/v1/rooms", token).ok()["rooms"]
    assert all(casino["options"][name] for name in ("wallet", "joint_cut", "round_down"))
    assert (private["bots"], private["options"].get("wallet")) == (2, None)
    revoke_key(service.apps, key)
    assert guests.get("/v1/rooms", practice.open_rooms(service)).status == 200
    assert guests.get("/v1/rooms", key).status == 401


@pytest.mark.parametrize(("private", "terminal"), [(True, True), (True, False), (False, True)])
def test_the_console_gets_a_key_only_on_a_terminal_and_in_a_private_redis(
    service, monkeypatch, private, terminal
):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    ways = [
        re.search(r"/console, .*\n\n  (.*)", _welcome(service.settings, private))[1] for _ in "12"
    ]
    assert ways[0] == ways[1]
    if private and terminal:
        key = api_of(service).get("/v1/keys/me", ways[0]).ok()
        assert (key["app"], key["role"]) == (practice.APP, "operator")
    else:
        assert ways[0].endswith(f"keys create --app {practice.APP}")
