"""Programs that only some tests need. `.ci/run` installs them all."""

import os
import shutil

import pytest

from tests.support.processes import PATH


def program(*names):
    """The path of the first that is installed. Without one the test is skipped, except in CI."""
    for name in names:
        if path := shutil.which(name, path=f"{PATH}{os.pathsep}/usr/sbin"):
            return path
    assert "CI" not in os.environ, f"{names[0]} is not installed"
    pytest.skip(f"needs {names[0]}")
