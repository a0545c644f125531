import json
import re

from click.testing import CliRunner

from service.cli import main
from tests.support.felt import Felt
from tests.support.logs import eventful, events, find, lines, rehashed

LOG = lines(eventful())


def replay(log, *options):
    arguments = ["replay", "-", *map(str, options)]
    return CliRunner().invoke(main, arguments, b"\n".join(log), catch_exceptions=False)


def told(result):
    return re.findall(r"^Round (\d+), opened", result.stdout, re.MULTILINE)


def test_it_tells_every_round_or_the_one_asked_for():
    every, one = replay(LOG), replay(LOG, "--round", 4)
    assert (every.exit_code, told(every)) == (0, ["1", "2", "3", "4"])
    assert (one.exit_code, told(one)) == (0, ["4"])
    assert "guest cuts at 20. The entropy is luck-" in every.stdout
    assert "Time ran out, so the clock decided." in one.stdout


def test_a_seat_is_told_its_own_card():
    assert "p2 gets AC face down." in replay(LOG, "--round", 1, "--seat", 2).stdout
    assert "p2 gets a card face down." in replay(LOG, "--round", 1, "--seat", 3).stdout


def test_a_round_that_is_not_there_is_an_error_that_says_which_are():
    result = replay(LOG, "--round", 9)
    assert (result.exit_code, "Its last is round 4." in result.stderr) == (2, True)
    assert replay(lines(Felt(2))).stdout == "No round is opened in this log.\n"


def test_the_story_stops_at_a_broken_or_torn_line():
    broken, torn = replay(LOG[:99] + LOG[100:]), replay([*LOG[:99], LOG[99][:40]])
    assert (broken.exit_code, told(broken), "event 100" in broken.stderr) == (1, ["1"], True)
    assert (torn.exit_code, told(torn), "is torn" in torn.stderr) == (2, ["1"], True)


def test_events_that_no_table_could_make_are_still_told():
    log = events(eventful())
    find(log, "hand_settled")["data"]["seat"] = 9
    find(log, "round_opened")["data"]["seats"] = []
    assert told(replay(rehashed(log))) == ["1", "2", "3", "4"]


def test_control_characters_never_reach_the_terminal():
    log = events(eventful())
    find(log, "chips_moved", reason="hand")["data"] |= {"reason": "void", "to": "\x7f"}
    hostile = json.dumps(log[0] | {"\x1b]0;title\x07": 1}).encode()
    for result in (replay(rehashed(log)), replay([hostile])):
        assert "\\x" in result.output
        assert result.output.replace("\n", "").isprintable()
