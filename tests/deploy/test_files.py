"""The container and Prometheus files, as far as they can be checked with no engine to run them."""

import json
import re
import shutil
import subprocess

import pytest
import yaml

from service.store.risks import report_of
from tests.support.processes import SECRET, RedisServer, clean_env
from tests.support.programs import program
from tests.support.spec import ROOT

DEPLOY = ROOT / "deploy"
KUSTOMIZATION = yaml.safe_load((DEPLOY / "kubernetes/kustomization.yaml").read_text())
MANIFESTS = [DEPLOY / "kubernetes" / name for name in KUSTOMIZATION["resources"]]
SECRETS = {"VINGTUN_SECRET_KEY": SECRET, "REDIS_PASSWORD": "for-tests"}


def compose_config(folder, settings):
    """On a copy, beside a .env of the test's own."""
    shutil.copy(DEPLOY / "compose.yaml", folder)
    (folder / ".env").write_text("".join(f"{name}={it}\n" for name, it in settings.items()))
    command = (program("docker-compose"), "config", "--format", "json")
    env = {name: it for name, it in clean_env().items() if name not in SECRETS}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


@pytest.fixture(params=["compose", "kubernetes"])
def commands(request, tmp_path):
    """What each container runs, by name. None is the image's own command."""
    if request.param == "compose":
        result = compose_config(tmp_path, SECRETS)
        assert (result.returncode, result.stderr) == (0, "")
        return {name: it["command"] for name, it in json.loads(result.stdout)["services"].items()}
    objects = [each for path in MANIFESTS for each in yaml.safe_load_all(path.read_text())]
    pods = [each["spec"]["template"]["spec"] for each in objects if "template" in each["spec"]]
    return {it["name"]: it.get("command") for pod in pods for it in pod["containers"]}


def test_the_containers_run_what_the_procfile_does(commands):
    procfile = re.sub(r"env VINGTUN_HOST=\S+ ", "", (ROOT / "Procfile").read_text())
    lines = (line.split(": ") for line in procfile.splitlines())
    default = json.loads(re.search(r"^CMD (.*)", (DEPLOY / "Dockerfile").read_text(), re.M)[1])
    ours = {name: it or default for name, it in commands.items() if name != "redis"}
    assert ours == {name: line.split() for name, line in lines}


def test_redis_as_it_is_set_up_there_puts_no_ledger_at_risk(commands):
    *flags, last_flag, _ = commands["redis"][1:]
    assert last_flag == "--requirepass"
    with RedisServer(*flags) as redis:
        assert report_of(redis.client).risks == []


@pytest.mark.parametrize("missing", SECRETS)
def test_the_compose_file_has_no_default_for_a_secret(missing, tmp_path):
    result = compose_config(tmp_path, SECRETS | {missing: ""})
    assert result.returncode != 0
    assert missing in result.stderr


def test_the_manifests_fit_the_schemas_of_kubernetes():
    command = (program("kubernetes-validate"), "--strict", *MANIFESTS)
    result = subprocess.run(command, capture_output=True, text=True)
    # A kind that it does not know is only a warning.
    assert {line.split()[0] for line in result.stdout.splitlines()} == {"INFO"}, result.stdout
    assert result.returncode == 0


def test_the_alerts_name_only_metrics_and_labels_that_the_service_has(service):
    service.metrics.requests.labels("get_table", "503").inc()
    service.metrics.deliveries.labels("given_up").inc()
    labels = {
        sample.name: set(sample.labels)
        for family in service.monitor.collect()
        for sample in family.samples
    }
    alerts = (DEPLOY / "prometheus/alerts.yml").read_text()
    named = re.findall(r"(vingtun_\w+)(?:\{(.*?)\})?", alerts)
    assert named
    for metric, matchers in named:
        assert set(re.findall(r"(\w+)[=!]", matchers)) <= labels[metric]
