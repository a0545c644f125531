"""docs/examples/chat_bot.py, as a process, against the real service."""

import subprocess
import sys
import threading
from contextlib import ExitStack
from queue import Queue

import pytest

from tests.browser.examples.relay import relay_to
from tests.support.api import Table
from tests.support.casino import shoe
from tests.support.processes import clean_env, eventually, running
from tests.support.spec import ROOT

COMMAND = (sys.executable, "-I", ROOT / "docs/examples/chat_bot.py")
# The player has 12, and draws to 19. The dealer has 18.
HAND = "T 9 2 9 7 | "
DEALT = "You have 10♣ 2♣ (12), and the dealer 9♣ ??. `hit` or `stand`?"
DRAWN = "You have 10♣ 2♣ 7♣ (19), and the dealer 9♣ ??. `hit` or `stand`?"
WON = "You have 10♣ 2♣ 7♣ (19), and the dealer 9♣ 9♦ (18). Higher: +25 chips."
NO_HAND = "You have no hand in play. Start one with `bet 25`."


class Bot:
    def __init__(self, process):
        self.process, self.lines = process, Queue()
        threading.Thread(target=lambda: [*map(self.lines.put, process.stdout)]).start()

    def tell(self, line):
        self.process.stdin.write(line.encode(errors="surrogateescape") + b"\n")
        self.process.stdin.flush()

    def reply(self):
        return self.lines.get(timeout=30).decode().removesuffix("\n")

    def ask(self, message, player="ann"):
        self.tell(f"{player}: {message}")
        reply = self.reply()
        assert reply.startswith(f"@{player} ")
        return reply.removeprefix(f"@{player} ")


@pytest.fixture
def relay(api):
    with relay_to(api.target) as relay:
        yield relay


@pytest.fixture
def start(api, relay):
    """Starts the bot, stacks the shoe of its room, and gives `ann` her daily chips."""

    started = []

    def start_bot(ranks=HAND, **options):
        env = clean_env(KEY=api.key, no_proxy="127.0.0.1")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        bot = Bot(stack.enter_context(running((*COMMAND, relay.url), env=env, **pipes)))
        claimed = "were claimed already" if started else "are claimed"
        assert bot.ask("daily").startswith(f"Today's 500 chips {claimed}.")
        started.append(bot)
        [room] = api.get("/v1/rooms").ok()["rooms"]
        options = room["options"] | {"stacked_packs": [shoe(ranks)], **options}
        api.call("PUT", "/v1/rooms/chat", body={"game": room["game"], "options": options}).ok()
        return bot

    with ExitStack() as stack:
        yield start_bot


def seat_of_ann(api):
    [row] = [it for it in api.get("/v1/leaderboard").ok()["players"] if it["name"] == "ann"]
    wish = {"player_id": row["player_id"], "resume_only": True}
    seat = api.post("/v1/rooms/chat/seats", wish).ok()
    return Table(api, seat["table_id"], "", {1: seat["token"]})


def test_the_bots_own_room_deals_with_no_cut_to_wait_for(start, api):
    bot = start(stacked_packs=[])
    assert "and the dealer" in bot.ask("bet 25")
    assert "joint_cut" not in seat_of_ann(api).view()["options"]


def test_hit_and_stand_take_a_join_two_reads_and_the_move(start, relay):
    bot = start()
    assert bot.ask("bet 25") == DEALT
    for move, reply in (("hit", DRAWN), ("stand", WON)):
        relay.calls.clear()
        assert bot.ask(move) == reply
        join, _, _, action = relay.calls
        assert '"resume_only":true' in join
        assert f'"type":"{move}"' in action
    assert bot.ask("daily") == "Today's 500 chips were claimed already. You have 525 chips."


def test_a_bot_killed_in_mid_hand_loses_nothing(start, relay):
    first = start()
    first.ask("bet 25")

    def kill(forward):
        forward()
        first.process.kill()

    relay.mishaps['"hit"'] = kill
    first.tell("ann: hit")
    assert first.process.wait(30) == -9
    second = start()
    assert second.ask("balance") == f"You have 500 chips. {DRAWN}"
    assert second.ask("bet 50") == f"Finish this hand first. {DRAWN}"
    assert second.ask("stand") == WON
    assert second.ask("balance") == "You have 525 chips."


def test_a_seat_is_topped_up_to_the_bet_and_never_past_the_wallet(start):
    bot = start(HAND.replace("7", "K") + "A 9 K 9")
    bot.ask("bet 400")
    assert bot.ask("hit").endswith("Bust: -400 chips.")
    assert bot.ask("bet 101").startswith("You cannot cover that bet.")
    assert bot.ask("bet 25").endswith("Natural: +37 chips.")
    assert bot.ask("balance") == "You have 137 chips."
    assert bot.ask("bet 10", "bob").startswith("You cannot cover that bet.")


def test_a_player_who_was_sat_out_or_has_lost_their_seat_just_bets(start, api):
    bot = start("A 9 K 9 | " * 2, decision_seconds=1, unseat_after_seconds=600)
    bot.ask("bet 20")
    table = seat_of_ann(api)
    player_id = table.view()["seats"][0]["player_id"]
    eventually(lambda: table.view()["seats"][0]["status"] == "sitting_out")
    assert bot.ask("hit") == NO_HAND
    assert bot.ask("bet 20").endswith("Natural: +30 chips.")
    table.act(1, "leave").ok()
    assert bot.ask("hit") == NO_HAND
    wallet = api.get(f"/v1/players/{player_id}/wallet").ok()
    assert (wallet["balance"], wallet["at_tables"]) == (560, 0)
    assert bot.ask("bet 20").endswith("Natural: +30 chips.")


def test_a_table_that_moves_on_between_the_look_and_the_move(start, api, relay):
    bot = start()

    def after(action):
        def overtake(forward):
            table = seat_of_ann(api)
            table.act(1, action).ok()
            return forward()

        return overtake

    relay.mishaps['"stake"'] = after("leave")
    assert bot.ask("bet 25") == DEALT
    relay.mishaps['"hit"'] = after("stand")
    assert bot.ask("hit") == "Too late: the table has moved on."
    assert bot.ask("balance") == "You have 475 chips."


def test_a_503_or_a_lost_reply_is_repeated_and_counts_once(start, api, relay):
    bot = start()

    def unavailable(forward):
        forward()
        return 503, {"Retry-After": "0"}, b""

    def lost_until_the_next_round(forward):
        forward()
        eventually(lambda: seat_of_ann(api).view()["round"] == 2)

    relay.mishaps.update({'"buy_in"': unavailable, '"hit"': unavailable})
    relay.mishaps['"stand"'] = lost_until_the_next_round
    assert [bot.ask(message) for message in ("bet 25", "hit", "stand")] == [DEALT, DRAWN, WON]
    assert bot.ask("balance") == "You have 525 chips."
    assert relay.mishaps == {}


def test_one_players_wait_holds_up_nobody_else(start, relay):
    bot = start()
    bot.ask("bet 25")
    release = threading.Event()
    relay.mishaps['"hit"'] = lambda forward: release.wait(30) and forward()
    bot.tell("ann: hit\nann: stand")
    eventually(lambda: not relay.mishaps)
    replies = [bot.ask(message, "bob") for message in ("daily", "bet 25", "hit", "stand")]
    assert replies[1:] == [DEALT, DRAWN, WON]
    bot.tell("\n".join(["ann: top"] * 20))
    assert bot.reply() == "@ann That was dropped: 20 of your commands are waiting."
    release.set()
    assert [bot.reply(), bot.reply()] == [f"@ann {DRAWN}", f"@ann {WON}"]


def test_any_chat_name_is_a_player_of_its_own(start, api):
    bot = start()
    long = "x" * 5000
    names = [
        "me",
        "house",
        "Ann",
        "ann ",
        "Zoë 🂡 李",
        "../a?b",
        "a\x1b\rb",
        "\udcff",
        "\u3164 \u200b",
        long,
        long + "y",
    ]
    for name in names:
        bot.tell(f"{name}: daily\n{name}: bet 25")
        assert bot.reply().endswith("You have 500 chips.")
        assert bot.reply().endswith(DEALT)
    rows = api.get("/v1/leaderboard").ok()["players"]
    assert [row["chips"] for row in rows] == [500] * (len(names) + 1)
    assert {"ann", "house", "Zoë 🂡 李", "a��b", "x" * 64} < {row["name"] for row in rows}


def test_talk_is_ignored_and_a_bad_bet_moves_nothing(start, relay):
    bot = start()
    relay.calls.clear()
    bot.tell("\nhit\n: daily\nann: hit me\nbob: ann: bet 25\nbob: x\rann: bet 25")
    for bet in ("bet", "bet 9", "bet 501", "bet -25", "bet 2.5", "bet ²⁵", "BET lots"):
        assert bot.ask(bet) == "Bet a whole number from 10 to 500, as in `bet 25`."
    assert relay.calls == []
    assert bot.ask("top") == "The richest: 1. ann 500"


def test_a_wrong_key_stops_the_bot_with_the_reason(api):
    env = clean_env(KEY="wrong", no_proxy="127.0.0.1")
    result = subprocess.run(
        (*COMMAND, api.target), env=env, input="", capture_output=True, text=True
    )
    reason = api.get("/v1/rooms", "wrong").json["detail"]
    assert (result.returncode, result.stderr) == (1, f"The room could not be set up. {reason}\n")
