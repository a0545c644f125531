"""`make run` on a machine whose Redis is old, and the pins for Macs."""

import shutil
import subprocess
import sys

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from service.cli.private_redis import _find_server
from tests.support.spec import ROOT


def stand_in(path, output):
    """A program that prints this, and notes how it was called."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\necho "$@" >> {path}.calls\necho "{output}"\n')
    path.chmod(0o755)


@pytest.mark.parametrize(
    ("on_path", "in_apt", "status", "installs"),
    [
        ("6.0.16", "5:6.0.16-1ubuntu1", 1, False),
        (None, "5:6.0.16-1ubuntu1", 1, False),
        ("6.0.16", "5:7.0.15-1", 0, True),
        ("10.0.0", "5:6.0.16-1ubuntu1", 0, False),
    ],
)
def test_an_old_redis_is_neither_accepted_nor_installed(
    tmp_path, on_path, in_apt, status, installs
):
    tools = tmp_path / "bin"
    stand_in(tools / "apt-cache", f"  Candidate: {in_apt}")
    stand_in(tools / "apt-get", "")
    stand_in(tools / "id", "0")
    if on_path:
        stand_in(tools / "redis-server", f"Redis server v={on_path} sha=00000000:0")
    for name in ("sed", "cat", "ln"):
        (tools / name).symlink_to(shutil.which(name))
    command = ("/bin/sh", ROOT / "deploy/install-redis.sh", tmp_path)
    result = subprocess.run(command, env={"PATH": str(tools)}, capture_output=True, text=True)
    assert (result.returncode, (tools / "apt-get.calls").exists()) == (status, installs)
    assert ("install micromamba" in result.stderr) == bool(status)


def test_an_old_redis_on_path_gives_way_to_the_one_that_make_installed(tmp_path, monkeypatch):
    stand_in(tmp_path / "system/redis-server", "Redis server v=6.0.16 sha=0")
    stand_in(tmp_path / "venv/redis-server", "Redis server v=8.8.0 sha=0")
    monkeypatch.setenv("PATH", str(tmp_path / "system"))
    monkeypatch.setattr(sys, "argv", [str(tmp_path / "venv/vingtun")])
    assert _find_server() == str(tmp_path / "venv/redis-server")


@pytest.mark.parametrize("file", ["requirements.txt", "requirements-dev.txt"])
@pytest.mark.parametrize(("name", "first_without"), [("cryptography", "49"), ("gevent", "25.6")])
def test_an_intel_mac_is_pinned_to_releases_that_have_wheels(file, name, first_without):
    mac = {"sys_platform": "darwin", "platform_machine": "x86_64", "python_full_version": "3.11.9"}
    pins = map(Requirement, (ROOT / file).read_text().splitlines())
    [[pin]] = (it.specifier for it in pins if it.name == name and it.marker.evaluate(mac))
    assert Version(pin.version) < Version(first_without)
