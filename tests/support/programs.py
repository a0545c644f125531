"""Programs that only some tests need. `.ci/run` installs them all."""

import os
import shutil

import pytest

from tests.support.processes import PATH
from tests.support.spec import ROOT


def program(*names):
    """The path of the first that is installed. Without one the test is skipped, except in CI."""
    for name in names:
        if path := shutil.which(name, path=f"{PATH}{os.pathsep}/usr/sbin"):
            return path
    return _lacking(names[0])


def npm_package(name):
    """The folder of one that tests/browser/package.json lists."""
    folder = ROOT / "tests/browser/node_modules" / name
    return folder if folder.exists() else _lacking(name)


def _lacking(name):
    assert "CI" not in os.environ, f"{name} is not installed"
    pytest.skip(f"needs {name}")
