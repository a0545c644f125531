"""The Python client as a package: it installs, stands alone, and its types are fresh."""

import shutil
import sys

import pytest

from tests.support.commands import run
from tests.support.spec import ROOT

PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation")
PROBE = """
import sys
sys.modules["service"] = None
import vingtun_client
print(vingtun_client.__file__, vingtun_client.verify_log(b"")["verdict"])
"""


@pytest.mark.parametrize("source", ["path", "wheel"])
def test_it_installs_and_needs_nothing_of_the_service(tmp_path, source):
    package = shutil.copytree(ROOT / "clients/python", tmp_path / "checkout")
    if source == "wheel":
        run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", cwd=package)
        [package] = package.glob("dist/vingtun_client-*-py3-none-any.whl")
    run(*PIP, "install", *OFFLINE, "--no-compile", "--target", "site", package, cwd=tmp_path)
    installed = tmp_path / "site/vingtun_client"
    output = run(sys.executable, "-c", PROBE, cwd=installed.parent)
    assert output == f"{installed / '__init__.py'} unreadable\n"
    assert (installed / "py.typed").exists()


def test_its_types_are_those_of_the_spec():
    """If not, run `make openapi`."""
    run("datamodel-codegen", "--check", cwd=ROOT)
