"""Running `vingtun verify` on a folder, in the test's own process."""

import json

from click.testing import CliRunner

from service.cli import main


def run(*arguments, **env):
    return CliRunner(env=env).invoke(main, list(map(str, arguments)), catch_exceptions=False)


def verified(folder, *options):
    """The exit code and the report."""
    result = run("verify", folder, "--json", *options)
    return result.exit_code, json.loads(result.stdout)


def problems(report):
    return {it["file"]: it["detail"] for it in report["problems"]["first"]}
