"""The Procfile, run by a process manager."""

import subprocess
import sys

import pytest
import yaml

from tests.support.api import Api
from tests.support.felt import stack
from tests.support.processes import SECRET, clean_env, eventually, free_port, responds, running
from tests.support.programs import program
from tests.support.spec import ROOT


@pytest.fixture(scope="module")
def port(durable_redis):
    port = free_port()
    env = clean_env(REDIS_URL=durable_redis.url, VINGTUN_SECRET_KEY=SECRET, PORT=port)
    env |= {"VINGTUN_HOST": "127.0.0.1", "VINGTUN_WEB_WORKERS": "1"}
    # A developer's own .env would name another Redis.
    with running((program("honcho"), "--env", "/dev/null", "start"), env=env, cwd=ROOT) as honcho:
        eventually(lambda: responds(f"http://127.0.0.1:{port}"), 60)
        yield port
        assert honcho.poll() is None, "one of the processes ended"


def test_a_round_goes_through_all_four_processes(port, local):
    api = Api(f"http://127.0.0.1:{port}", local.key)
    table = api.dealt("T 8", "T 9").play("2 stake 10, 1 pass, 2 stand, 1 stand")
    # The projector.
    [played] = eventually(lambda: table.get("/rounds").json.get("rounds"))
    assert played["round"] == 1
    # The jobs.
    table.order("close").ok()
    audit = api.post("/v1/audits", {"table_id": table.id}).ok()
    assert eventually(lambda: api.get(f"/v1/audits/{audit['id']}").ok()["verdict"]) == "sound"
    # The timekeeper, which has the bot stake against seat 1's bank.
    table = api.table(1, auto_cut=True, stacked_packs=[["JS"], stack("T 8", "T 9")])
    table.seat(player_id="robot", bot="basic")
    table.play("1 start, 1 deal")
    eventually(lambda: table.events(kind="stake_placed"))


def test_the_compose_files_health_check_tells_a_live_server_from_none(port):
    compose = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())
    _, _, *arguments = compose["services"]["web"]["healthcheck"]["test"]

    def check(port):
        command = (sys.executable, *arguments)
        return subprocess.run(command, env=clean_env(PORT=port), capture_output=True).returncode

    assert (check(port), check(free_port())) == (0, 1)
