"""The main path in Firefox and WebKit."""

import os
import re

import pytest

from tests.browser.webdriver import firefox, webkit
from tests.support.commands import vingtun_up
from tests.support.processes import eventually, free_port

MOVES = ("Cut", "Deal", "Stand", "Keep the bank")
# The next stake is offered before the felt shows a result, and a prompt can come between two
# presses. So each condition is part of the search for the button.
IN_ROUND_ONE = '//body[.//*[@id="title"][contains(., "round 1 ")]]'
WITH_NO_STAKE = '//*[@id="controls"][not(.//button[.="Stake"])]'


@pytest.fixture
def front_door(tmp_path):
    with vingtun_up(VINGTUN_DATA_DIR=tmp_path, PORT=free_port()) as (_, welcome):
        yield re.search(r"http://\S+#\S+", welcome)[0]


def play_a_round(browser, room, picture):
    def settled():
        if browser.text(".own :is(.result, .earlier)"):
            return True
        any(browser.try_to_press(*move) for move in moves)
        return False

    stake = ("Stake", IN_ROUND_ONE if room == "casino" else "")
    moves = [stake, *((move,) for move in MOVES), ("Pass", WITH_NO_STAKE)]
    browser.press("Play", within=f'//*[@data-room="{room}"]')
    eventually(settled, seconds=90)
    if folder := os.environ.get("SCREENSHOTS"):
        browser.screenshot(f"{folder}/{picture}-{room}.png")
    browser.send("/refresh")
    browser.reads("#story", "Round 1 begins")
    browser.press("Leave")
    browser.press("Leave the table")
    browser.reads("#controls", "At this table you")


def verify(browser):
    browser.press("Verify")
    browser.press("Verify this table")
    browser.reads("#verify", "Not checked")
    findings = browser.text("#verify")
    assert "No fault found\n" in findings
    assert "every result and payment follows" in findings
    assert "This browser has no Ed25519" not in findings
    return findings


@pytest.mark.parametrize("launch", [firefox, webkit])
def test_a_guest_plays_and_verifies_both_games(front_door, launch):
    with launch() as browser:
        print(launch.__name__, browser.version)
        browser.send("/url", url=front_door)
        browser.reads("#wallet", "when you first play")
        browser.type("Your name", "Ann")
        play_a_round(browser, "casino", launch.__name__)
        left_with = int(re.search(r"left with (\d+)", browser.text("#controls"))[1])
        findings = verify(browser)
        assert "1 of your 1 round protected" in findings, findings
        browser.press("Find another game")
        browser.reads("#wallet", f"{750 + left_with:,} chips")
        play_a_round(browser, "private", launch.__name__)
        verify(browser)
