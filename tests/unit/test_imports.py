"""No test imports another test's module, and every harness that is run by hand still imports."""

import ast
import importlib
import pkgutil
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]


def imported_tests(source):
    """The lines that import a test's module or a conftest, or anything from one."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
            parts = ".".join(names).split(".")
            if any(part.startswith("test_") or part == "conftest" for part in parts):
                yield node.lineno


def test_no_test_imports_another_tests_module():
    found = [
        f"{path.relative_to(TESTS.parent)}:{line}"
        for path in sorted(TESTS.rglob("*.py"))
        if "node_modules" not in path.parts
        for line in imported_tests(path.read_text())
    ]
    assert not found, "Move what these import to tests/support:\n" + "\n".join(found)


@pytest.mark.parametrize(
    "line",
    [
        "from tests.unit.test_a import helper",
        "from tests.unit import test_a",
        "import tests.unit.test_a as a",
        "from .test_a import helper",
        "from . import test_a",
        "from tests.conftest import api",
        "def late(): import test_a",
    ],
)
def test_each_form_of_import_is_noticed(line):
    assert list(imported_tests(f"from tests.support import api\n{line}")) == [2]


def test_every_harness_imports():
    found = pkgutil.walk_packages([str(TESTS / "harness")], "tests.harness.")
    assert "tests.harness.outages" in [importlib.import_module(it.name).__name__ for it in found]
