"""What a buildpack does: it installs requirements.txt, and runs the Procfile in the checkout."""

import http.client
import json
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from service import __version__
from service.cli.stack import _listen
from service.settings import Settings
from tests.support.api import Api
from tests.support.page import assert_serves_the_page
from tests.support.processes import SECRET, clean_env, eventually, free_port, responds, running
from tests.support.spec import ROOT

needs_ipv6 = pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="needs IPv6")
FIELDS = "%(r)s|%(q)s|%(f)s|%({authorization}i)s|%({raw_uri}e)s|%(s)s"


@pytest.fixture(scope="module")
def slug(tmp_path_factory, durable_redis):
    """Options that run a shell's line in a copy of the source, which Python has not installed."""
    folder = tmp_path_factory.mktemp("slug")
    subprocess.run((sys.executable, "-m", "venv", "--without-pip", folder / "python"), check=True)
    [packages] = (folder / "python").glob("lib/*/site-packages")
    for each in Path(sysconfig.get_path("purelib")).iterdir():
        if "vingtun" not in each.name:
            (packages / each.name).symlink_to(each)
    gunicorn = folder / "python/bin/gunicorn"
    gunicorn.write_text('#!/bin/sh\nexec python -m gunicorn "$@"\n')
    gunicorn.chmod(0o755)
    for name in ("service", "workers", "clients"):
        shutil.copytree(ROOT / name, folder / "app" / name)
    env = clean_env(REDIS_URL=durable_redis.url, VINGTUN_SECRET_KEY=SECRET, PYTHONPATH="")
    env["PATH"] = f"{folder}/python/bin:{env['PATH']}"
    return {"env": env, "cwd": folder / "app", "shell": True, "text": True}


@pytest.fixture(scope="module")
def web(slug, tmp_path_factory):
    """Yields the web process's port, its master, and the folder of its `out` and `err`."""
    port, logs = free_port(), tmp_path_factory.mktemp("logs")
    env = slug["env"] | {
        "PORT": str(port),
        "VINGTUN_HOST": "::1" if socket.has_dualstack_ipv6() else "127.0.0.1",
        "VINGTUN_WEB_WORKERS": "1",
        "GUNICORN_CMD_ARGS": f"--access-logfile - --access-logformat '{FIELDS}' --log-level info",
    }
    line = (ROOT / "Procfile").read_text().splitlines()[0].removeprefix("web: ")
    url = f"http://{Settings.from_env(env).address}"
    with (
        (logs / "out").open("w") as out,
        (logs / "err").open("w") as err,
        running(f"exec {line}", **slug | {"env": env}, stdout=out, stderr=err) as master,
    ):
        eventually(lambda: responds(url))
        yield url, master, logs


def test_a_key_is_made_and_the_api_described_with_nothing_installed(slug, web):
    key = subprocess.check_output("python -m service keys create --app mine", **slug).strip()
    api = Api(web[0], key)
    assert api.table(1).view()["seq"] == 2
    connection = http.client.HTTPConnection(web[0].removeprefix("http://"))
    connection.request("GET", "/openapi.yaml")
    assert f"version: {__version__}\n" in connection.getresponse().read().decode()
    assert subprocess.check_output("python -m service --version", **slug).split()[-1] == __version__


def test_the_page_is_served_from_the_copy(web):
    assert_serves_the_page(web[0])


def test_nothing_at_the_root_makes_it_look_like_a_node_app():
    assert not (ROOT / "package.json").exists()


def test_gunicorns_access_log_has_no_query_and_no_credential(web):
    url, _, logs = web
    connection = http.client.HTTPConnection(url.removeprefix("http://"))
    headers = {"Referer": "https://a.example/page?token=hush", "Authorization": "Bearer hush"}
    connection.request("GET", "/lost/vt_hush?token=%76t_hush", headers=headers)
    assert connection.getresponse().status == 404
    eventually(lambda: "/lost" in (logs / "out").read_text())
    assert (logs / "out").read_text().splitlines()[-1].split("|") == [
        *("GET /lost/[credential] HTTP/1.1", "-", "https://a.example/page", "-"),
        *("/lost/[credential]", "404"),
    ]


def test_gunicorns_own_lines_are_still_ours_after_a_reload(web):
    _, master, logs = web
    master.send_signal(signal.SIGHUP)

    def boots():
        return [it for it in (logs / "err").read_text().splitlines() if "Booting worker" in it]

    eventually(lambda: len(boots()) == 2)
    assert json.loads(boots()[1])["logger"] == "gunicorn.error"


def test_an_idle_connection_outlasts_that_of_any_known_proxy(slug):
    line = "gunicorn --config python:service.gunicorn_config --print-config no_app:app"
    (slug["cwd"] / "no_app.py").write_text("app = print")
    printed = subprocess.check_output(line, **slug).splitlines()
    [seconds] = (int(it.split()[-1]) for it in printed if it.startswith("keepalive "))
    assert seconds > 600


@pytest.mark.parametrize("host", ["::", "[::]"])
def test_every_address_may_be_written_with_or_without_brackets(host):
    assert Settings.from_env({"VINGTUN_HOST": host}).address == "[::]:8000"


@needs_ipv6
def test_vingtun_up_on_every_address_takes_both_kinds():
    port = free_port()
    with _listen(Settings.from_env({"VINGTUN_HOST": "::", "PORT": str(port)})) as listener:
        assert listener.getsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY) == 0
