"""Verifying a plain folder of logs."""

import json
import shutil

import pytest

from service.auth.signing import private_key
from service.rules import events as e
from tests.support import logs
from tests.support.days import Game, house_net
from tests.support.folders import problems, run, verified


def overpaid(path):
    log = [json.loads(line) for line in path.read_text().splitlines()[:-1]]
    logs.find(log, "chips_moved", reason="hand")["data"]["amount"] += 2
    path.write_bytes(b"\n".join(logs.rehashed(log)))


def test_logs_are_summed_into_one_report(tmp_path):
    games = [Game(1, seats=2, play="random"), Game(2), Game(3, "rotating_bank", seats=3)]
    for game in games:
        game.play(5).save(tmp_path)
    (tmp_path / "notes.txt").write_text("Not a log.")
    (tmp_path / ".DS_Store").write_text("Nor this.")
    code, report = verified(tmp_path, "--key", logs.HOUSE.public.text)
    assert (code, report["logs"]["sound"], report["logs"]["signature"]) == (0, 3, "pinned")
    assert report["logs"]["events"] == sum(len(list(game.events())) for game in games)
    assert (report["wallets"], report["skipped"]["first"]) == (None, ["notes.txt"])
    casino, private = report["days"]
    net = sum(house_net(game.events()) for game in games[:2])
    assert (casino["rounds"], casino["players"], casino["house_net"]) == (10, 2, net)
    staked = sum(it.stake for it in games[2].events() if isinstance(it, e.HandSettled))
    assert (private["rounds"], private["staked"], private["house_net"]) == (5, staked, 0)
    assert report["totals"] == [{"day": "2027-01-15", "players": 3, "adjustments": None}]
    assert run("verify", tmp_path).stdout.count("too little to tell") == 2


def test_the_worst_verdict_gives_the_exit_code(tmp_path):
    def outcome():
        result = run("verify", tmp_path)
        return result.exit_code, result.stdout.partition(":")[0]

    assert outcome() == (2, "unreadable")
    Game(1).play(2).save(tmp_path)
    assert outcome() == (0, "sound")
    Game(2).play(2).save(tmp_path, close=False)
    assert outcome() == (3, "incomplete")
    (tmp_path / "\x1b[2J.ndjson").write_text("<html>")
    assert outcome() == (2, "unreadable")
    overpaid(false := Game(3).play(5).save(tmp_path))
    assert outcome() == (1, "unsound")
    told = run("verify", tmp_path).stdout
    assert f"{false.name}, event " in told
    assert r"\x1b[2J.ndjson: This is not a Vingtun log" in told


def test_a_table_is_not_counted_twice(tmp_path):
    shutil.copy(Game(1).play(3).save(tmp_path), tmp_path / "z.ndjson")
    code, report = verified(tmp_path)
    assert (code, report["days"][0]["rounds"]) == (2, 3)
    assert "the same table's log" in problems(report)["z.ndjson"]


def test_another_key_is_not_the_houses_word(tmp_path):
    Game(1).play(1).save(tmp_path)
    code, report = verified(tmp_path, "--key", private_key("another").public.text)
    assert (code, report["logs"]["unreadable"]["first"][0]["fault"]["check"]) == (2, "signature")


@pytest.mark.parametrize(
    "felt",
    [
        logs.eventful,
        logs.eventful_casino,
        logs.eventful_joint_cut,
        logs.eventful_signed,
        logs.reshuffled_in_mid_hand,
        *(lambda n=n: logs.random_felt(n, 3, 150, "permanent_bank") for n in range(3)),
    ],
)
def test_every_kind_of_event_is_followed_and_strict_minds_marks(tmp_path, felt):
    (path := tmp_path / "table.ndjson").write_bytes(b"\n".join(logs.lines(felt())))
    for options in ((), ("--strict",)):
        assert (
            run("verify", tmp_path, *options).exit_code == run("verify", path, *options).exit_code
        )


@pytest.mark.parametrize("option", [("--player", "p1"), ("--receipt", "1:" + "0" * 64)])
def test_options_for_a_single_log_are_refused(tmp_path, option):
    result = run("verify", tmp_path, *option)
    assert (result.exit_code, "are for a single log" in result.stderr) == (2, True)
