"""The container and Prometheus files, as far as they can be checked with no engine to run them."""

import json
import re
import shutil
import subprocess

import pytest
import yaml

from service.settings import ArchivePlace, Settings
from service.store.risks import report_of
from tests.support.processes import SECRET, RedisServer, clean_env
from tests.support.programs import program
from tests.support.spec import ROOT

DEPLOY = ROOT / "deploy"
KUSTOMIZATION = yaml.safe_load((DEPLOY / "kubernetes/kustomization.yaml").read_text())
MANIFESTS = [DEPLOY / "kubernetes" / name for name in KUSTOMIZATION["resources"]]
PROCESSES = ("web", "projector", "timekeeper", "jobs")
SECRETS = {"VINGTUN_SECRET_KEY": SECRET, "REDIS_PASSWORD": "for-tests"}


def compose_config(folder, settings):
    """On a copy, beside a .env of the test's own."""
    shutil.copy(DEPLOY / "compose.yaml", folder)
    (folder / ".env").write_text("".join(f"{name}={it}\n" for name, it in settings.items()))
    command = (program("docker-compose"), "config", "--format", "json")
    env = {name: it for name, it in clean_env().items() if name not in SECRETS}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def compose_services(folder, **settings):
    result = compose_config(folder, SECRETS | settings)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["services"]


def kubernetes_containers():
    objects = [each for path in MANIFESTS for each in yaml.safe_load_all(path.read_text())]
    pods = [each["spec"]["template"]["spec"] for each in objects if "template" in each["spec"]]
    return {it["name"]: it for pod in pods for it in pod["containers"]}


@pytest.fixture(params=["compose", "kubernetes"])
def commands(request, tmp_path):
    """What each container runs, by name. None is the image's own command."""
    if request.param == "compose":
        return {name: it["command"] for name, it in compose_services(tmp_path).items()}
    return {name: it.get("command") for name, it in kubernetes_containers().items()}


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


@pytest.mark.parametrize("settings", [{}, {"VINGTUN_ARCHIVE_URL": ""}], ids=["unset", "blank"])
def test_compose_archives_to_a_volume_that_every_process_has(tmp_path, settings):
    services, image = compose_services(tmp_path, **settings), (DEPLOY / "Dockerfile").read_text()
    for name in PROCESSES:
        [volume] = services[name]["volumes"]
        place = Settings.from_env(services[name]["environment"]).archive
        assert (volume["source"], place) == ("archive", ArchivePlace(None, volume["target"]))
        assert f"--mode 0700 --owner vingtun --group vingtun {place.path}\n" in image


@pytest.mark.parametrize("url", ["s3://logs/old", "off"])
def test_compose_keeps_an_operators_own_choice_of_archive(tmp_path, url):
    services = compose_services(tmp_path, VINGTUN_ARCHIVE_URL=url)
    assert {services[name]["environment"]["VINGTUN_ARCHIVE_URL"] for name in PROCESSES} == {url}


def test_compose_rotates_the_log_of_every_service(tmp_path):
    rotating = {"driver": "json-file", "options": {"max-size": "20m", "max-file": "5"}}
    found = {name: it.get("logging") for name, it in compose_services(tmp_path).items()}
    assert found == dict.fromkeys((*PROCESSES, "redis"), rotating)


def test_every_pod_of_the_service_requires_an_archive():
    required = {"configMapKeyRef": {"name": "vingtun", "key": "VINGTUN_ARCHIVE_URL"}}
    for name in PROCESSES:
        settings = kubernetes_containers()[name]["env"]
        assert {"name": "VINGTUN_ARCHIVE_URL", "valueFrom": required} in settings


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
