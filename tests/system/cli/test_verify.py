import json

import pytest
from click.testing import CliRunner

from service.cli import main
from tests.support.commands import on_a_terminal, vingtun
from tests.support.logs import (
    HOUSE,
    eventful,
    eventful_joint_cut,
    events,
    find,
    lines,
    receipt_for,
    rehashed,
    signed,
)

LOG = b"\n".join(lines(eventful())) + b"\n"
RECEIPT = str(eventful().commits[-1].head)


def verify(content, *options):
    return CliRunner().invoke(main, ["verify", "-", *options], content, catch_exceptions=False)


def overpaid():
    log = events(eventful())
    find(log, "chips_moved", reason="hand")["data"]["amount"] = 90
    return b"\n".join(rehashed(log))


@pytest.mark.parametrize(
    ("content", "code", "verdict", "words"),
    [
        (LOG, 0, "sound", "p2 (event 10)"),
        (overpaid(), 1, "unsound", "the rules give amount 80, but the log has amount 90"),
        (LOG[:-20], 2, "unreadable", "is torn"),
        (b"\n".join(LOG.splitlines()[:45]), 3, "incomplete", "card order unchecked:     1\n"),
    ],
    ids=range(4),
)
def test_each_verdict_has_its_exit_code(content, code, verdict, words):
    told, data = verify(content), verify(content, "--json")
    assert (told.exit_code, data.exit_code) == (code, code)
    assert told.stdout.startswith(f"{verdict}: ")
    assert words in told.stdout
    assert json.loads(data.stdout)["verdict"] == verdict


def test_the_names_in_the_json_are_kept():
    report = json.loads(verify(overpaid(), "--json").stdout)
    assert set(report) >= {
        "verdict", "summary", "fault", "table_id", "game", "sandbox", "events", "rounds",
        "shuffles", "head", "receipts_matched", "shuffles_without_entropy", "stacked_shuffles",
        "discarded_shuffles", "sealed_shuffles", "sealed_rounds", "voided_rounds",
        "reissued_tokens",
    }  # fmt: skip
    assert set(report["fault"]) >= {"check", "seq", "line", "detail"}
    assert report["stacked_shuffles"] == {"count": 2, "first": [1, 2]}


def test_every_receipt_given_is_checked():
    assert verify(LOG, "--receipt", RECEIPT.upper()).exit_code == 0
    assert verify(LOG, "--receipt", "5:" + "a" * 64, "--receipt", RECEIPT).exit_code == 1


@pytest.mark.parametrize(
    "receipt", ["17", "0:" + "0" * 64, RECEIPT[:-1], "9" * 5000 + ":"], ids=len
)
def test_a_malformed_receipt_is_refused(receipt):
    result = verify(LOG, "--receipt", receipt)
    assert (result.exit_code, "64 hex digits" in result.stderr) == (2, True)


def test_a_player_checks_a_signed_log_against_their_receipts():
    log = lines(eventful_joint_cut())
    options = ["--key", HOUSE.public.text + "\r", "--receipt", str(receipt_for(log[:30]))]
    result = verify(b"\n".join(signed(log)), *options, "--player", "p1")
    assert result.exit_code == 0
    assert result.stdout.splitlines()[0].endswith("p1 played 3 rounds: 2 protected, 1 mark.")
    assert "round 1, seat 2: share_withheld" in result.stdout
    assert verify(b"\n".join(log), *options).exit_code == 2
    assert "proves nothing" in verify(b"\n".join(signed(log))).stdout


@pytest.mark.parametrize(("events_kept", "code", "strictly"), [(None, 0, 4), (45, 3, 4), (5, 3, 3)])
def test_strict_turns_a_mark_into_4(events_kept, code, strictly):
    log = b"\n".join(LOG.splitlines()[:events_kept])
    assert (verify(log).exit_code, verify(log, "--strict").exit_code) == (code, strictly)
    assert verify(log, "--strict", "--receipt", "999:" + "a" * 64).exit_code == 1


SIGNED = str(receipt_for(lines(eventful())))


@pytest.mark.parametrize(
    ("option", "value", "words"),
    [
        ("--key", "vk_an_api_key", "8 hex digits"),
        ("--key", HOUSE.public.text[:-1], "44 characters"),
        ("--key", "vingtun+00000000" + HOUSE.public.text[16:], "id does not fit"),
        ("--receipt", SIGNED[:-1], "92 characters"),
        ("--receipt", SIGNED[:-2] + "B=", "ends as no base64 does"),
        ("--player", "p9", "never sat at this table"),
    ],
)
def test_a_malformed_option_is_named(option, value, words):
    result = verify(LOG, option, value)
    assert (result.exit_code, words in result.stderr, result.stdout) == (2, True, "")
    assert "vk_" not in result.stderr


def test_a_missing_file_is_unreadable(tmp_path):
    result = CliRunner().invoke(main, ["verify", str(tmp_path / "none")])
    assert (result.exit_code, "No such file" in result.stderr) == (2, True)


def test_it_reads_a_pipe_and_no_settings(tmp_path):
    nonsense = {"REDIS_URL": "nonsense", "PORT": "none", "VINGTUN_DATA_DIR": tmp_path / "data"}
    result = vingtun("verify", "-", stdin=LOG.decode(), **nonsense)
    assert (result.returncode, result.stderr) == (0, "")
    assert not nonsense["VINGTUN_DATA_DIR"].exists()


def test_a_progress_bar_is_for_a_long_file_and_a_terminal(tmp_path):
    short, long = tmp_path / "short", tmp_path / "long"
    short.write_bytes(LOG)
    long.write_bytes(LOG + (b" " * 1023 + b"\n") * 5000)
    assert b"Verifying" in on_a_terminal("verify", long)
    assert on_a_terminal("verify", short) == b""
    assert vingtun("verify", long).stderr == ""


@pytest.mark.parametrize("command", ["verify", "replay"])
def test_an_offline_command_imports_none_of_the_server(command):
    result = vingtun(command, "-", stdin=LOG.decode(), PYTHONPROFILEIMPORTTIME=1)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert (result.returncode, "service.log.entries" in imported) == (0, True)
    assert not imported & {"flask", "redis", "gevent", "marshmallow", "requests"}
