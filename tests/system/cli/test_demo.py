import subprocess
import sys

from tests.support.commands import vingtun, vingtun_up
from tests.support.page import assert_serves_the_page
from tests.support.processes import clean_env, eventually, responds, running
from tests.support.spec import ROOT


def test_the_demo_plays_on_a_running_service_and_leaves_no_key(home):
    with vingtun_up(**home):
        result = vingtun("demo", "--rounds", 2, **home)
        assert "vingtun-demo" not in vingtun("keys", "list", **home).stdout
    assert (result.returncode, result.stderr) == (
        0,
        f"Using the store in {home['VINGTUN_DATA_DIR']}.\n",
    )
    assert f":{home['PORT']}." in result.stdout
    assert ("Round 2" in result.stdout, "Round 3" in result.stdout) == (True, False)
    assert result.stdout.index("The ledger") < result.stdout.index("The audit\nsound: ")


def test_a_demo_with_a_service_of_its_own_leaves_the_shells_redis_alone(home, redis):
    deployment = {
        "REDIS_URL": redis.url,
        "VINGTUN_QUEUE_URL": redis.url,
        "VINGTUN_WAIT_REPLICAS": 1,
    }
    result = vingtun("demo", "--rounds", 1, **home, **deployment)
    assert (result.returncode, redis.client.keys("*")) == (0, [])


def test_a_wheel_runs_the_demo_and_serves_the_page_outside_the_checkout(home, tmp_path):
    site = tmp_path / "site"
    install = ("-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--target")
    subprocess.run((sys.executable, *install, site, ROOT), check=True)
    env = clean_env(**home, PYTHONPATH=site)

    def run(*command):
        return subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)

    where = run(sys.executable, "-c", "import service, workers; print(service, workers)")
    assert where.stdout.count(str(site)) == 2
    assert (site / "clients/web/js/main.js").exists()
    result = run(site / "bin/vingtun", "demo")
    assert (result.returncode, result.stderr.count("\n")) == (0, 1)
    assert "The ledger" in result.stdout
    assert not home["VINGTUN_DATA_DIR"].exists()
    with running((site / "bin/vingtun", "up"), env=env, cwd=tmp_path):
        url = f"http://127.0.0.1:{home['PORT']}"
        eventually(lambda: responds(url))
        assert_serves_the_page(url)
