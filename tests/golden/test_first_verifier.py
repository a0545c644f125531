"""The first release's own `vingtun verify`, which people already hold, reads today's logs."""

import subprocess

import pytest

from tests.support.casino import shoe
from tests.support.processes import clean_env
from tests.support.releases import FIRST_RELEASE, extract, in_history


@pytest.fixture(scope="module")
def first_verify(tmp_path_factory):
    if not in_history(FIRST_RELEASE):
        pytest.skip(f"needs commit {FIRST_RELEASE} in the git history")
    command = extract(FIRST_RELEASE, tmp_path_factory.mktemp("first")).vingtun("verify", "-")

    def verify(table):
        log = table.get("/log").text
        return subprocess.run(command, input=log, env=clean_env(), capture_output=True, text=True)

    return verify


def private_round(api, **options):
    return api.dealt("T 8", "T 9", **options).play("2 stake 10, 1 pass, 2 stand, 1 stand")


def casino_round(api, **options):
    packs = [shoe("8 A | 8 7 | T T")]
    table = api.table(1, "permanent_bank", auto_cut=True, stacked_packs=packs, **options)
    return table.play("1 start, 1 stake 10, 1 insure, 1 split, 1 stand, 1 stand")


@pytest.mark.parametrize("play", [private_round, casino_round])
def test_a_plain_tables_log_is_sound(api, first_verify, play):
    table = play(api, max_rounds=None)
    table.order("close").ok()
    result = first_verify(table)
    assert (result.returncode, result.stdout.partition(":")[0]) == (0, "sound")


def test_a_version_2_log_is_unreadable_and_needs_a_newer_vingtun(api, first_verify):
    result = first_verify(private_round(api, max_rounds=1))
    assert (result.returncode, result.stdout.partition(":")[0]) == (2, "unreadable")
    assert "rules_version 2" in result.stdout
    assert "Use a newer Vingtun." in result.stdout
