"""A blackjack bot for a chat channel, with no storage and no rules of play.

    pip install ./clients/python
    KEY=... python chat_bot.py http://127.0.0.1:8000

KEY is an operator key. The bot reads lines of "player: message", and answers `daily`, `bet 25`,
`hit`, `stand`, `balance` and `top`. For a real chat service, replace `main` and `say`.
"""

import hashlib
import os
import re
import sys
import threading
import time
import unicodedata
from collections import deque
from datetime import UTC, datetime
from functools import partial

from vingtun_client import MemoryStore, Seat, Vingtun, VingtunError

DAILY_CHIPS = 500
MIN_BET, MAX_BET = 10, 500
ROOM_PATH = "/v1/rooms/chat"
ROOM = {
    "game": "permanent_bank",
    "private": True,
    "options": {
        "wallet": True,
        # A round waits for every seat's stake, and in a chat most people are away most of the time.
        "max_seats": 1,
        "auto_cut": True,
        # A key that the operator's own bot held would protect nobody, and would need storage.
        "signed_moves": False,
        "insurance": False,
        "round_down": True,
        "min_stake": MIN_BET,
        "max_stake": MAX_BET,
        "decision_seconds": 60,
        "next_round_seconds": 1,
        "unseat_after_seconds": 10,
    },
}

COMMAND = re.compile(r"(daily|hit|stand|balance|top)|bet(?: +(\S{1,20}))?")
PATIENCE_SECONDS = 30
MAX_BACKLOG = 20
OUTCOMES = {"banker_bust": "dealer bust", "banker_natural": "dealer's natural"}
SUITS = dict(zip("CDHS", "♣♦♥♠", strict=True))
# Letters and symbols that are drawn as nothing.
BLANKS = "\u115f\u1160\u3164\uffa0\u2800"
ERRORS = {
    "insufficient_funds": "You cannot cover that bet. See `balance`, or claim your `daily`.",
    "unreachable": "The service is not answering. Check `balance` later.",
}
NO_HAND = "You have no hand in play. Start one with `bet 25`."


def offers(seat: Seat, kind: str) -> bool:
    you = seat.view["you"] or {"prompt": None, "actions": []}
    prompted = you["prompt"]["actions"] if you["prompt"] else []
    return any(offer["type"] == kind for offer in prompted + you["actions"])


def chips_at(seat: Seat) -> int:
    return sum(it["balance"] for it in seat.view["seats"])


def describe(view: dict) -> str:
    [hand] = view["seats"][0]["hands"]
    cards = f"You have {show(hand)}, and the dealer {show(view['dealer'])}."
    if hand["outcome"] is None:
        return f"{cards} `hit` or `stand`?"
    outcome = OUTCOMES.get(hand["outcome"], hand["outcome"])
    return f"{cards} {outcome.capitalize()}: {hand['net']:+} chips."


def show(hand: dict) -> str:
    cards = (c[0].replace("T", "10") + SUITS[c[1]] if c else "??" for c in hand["cards"])
    return " ".join(cards) + (f" ({hand['total']})" if hand["total"] else "")


class Player:
    """Someone in the channel. Each command asks the service where they stand."""

    def __init__(self, service: Vingtun, key: str, chat_name: str):
        self.service, self.name = service, display_name(chat_name)
        self.call = partial(service.request, token=key)
        # A name can be any text and an id cannot. If your chat service has user ids, hash those.
        self.id = "chat:" + hashlib.sha256(chat_name.encode()).hexdigest()[:32]
        self.path = f"/v1/players/{self.id}"

    def join(self, **wish) -> Seat:
        joined = self.call("POST", f"{ROOM_PATH}/seats", body={"player_id": self.id, **wish})
        return self.service.seat(joined["table_id"], joined["token"])

    def resume(self) -> Seat | None:
        try:
            return self.join(resume_only=True)
        except VingtunError as error:
            if error.code != "player_not_seated":
                raise
            return None

    def daily(self) -> str:
        gift = {"amount": DAILY_CHIPS, "reference": f"daily:{datetime.now(UTC).date()}"}
        wallet = self.call("POST", f"{self.path}/wallet/adjustments", body=gift)
        self.call("PUT", f"{self.path}/name", body={"name": self.name})
        claimed = "are claimed" if wallet["applied"] else "were claimed already"
        return f"Today's {DAILY_CHIPS} chips {claimed}. {self.balance()}"

    def balance(self) -> str:
        seat, wallet = self.resume(), self.call("GET", f"{self.path}/wallet")
        # With nothing `at_tables`, the seat was cashed out between the two calls.
        seated = chips_at(seat) if seat and wallet["at_tables"] else 0
        hand = f" {describe(seat.view)}" if seat and offers(seat, "stand") else ""
        return f"You have {wallet['balance'] + seated} chips.{hand}"

    def top(self) -> str:
        rows = self.call("GET", "/v1/leaderboard?limit=5")["players"]
        ranks = (f"{row['rank']}. {row['name'] or 'someone'} {row['chips']}" for row in rows)
        return f"The richest: {', '.join(ranks)}" if rows else "Nobody has chips yet."

    def bet(self, amount: int) -> str:
        give_up = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < give_up:
            # This buys in only if the player has no seat.
            seat = self.join(name=self.name, buy_in=amount)
            if offers(seat, "stand"):
                return f"Finish this hand first. {describe(seat.view)}"
            if offers(seat, "buy_in") and chips_at(seat) < amount:
                seat.act("buy_in", amount=amount - chips_at(seat))
            for kind in ("sit_in", "start"):
                if offers(seat, kind):
                    seat.act(kind)
            if offers(seat, "stake") and (outcome := self.play(seat, "stake", amount=amount)):
                return outcome
            if seat.view["you"]:
                news = {"after": seat.view["seq"], "wait": 5}
                self.call("GET", f"/v1/tables/{seat.table_id}/events", query=news)
        return "Your table is not dealing, so nothing was staked."

    def move(self, kind: str) -> str:
        seat = self.resume()
        if not (seat and offers(seat, kind)):
            return NO_HAND
        return self.play(seat, kind) or "Too late: the table has moved on."

    def play(self, seat: Seat, kind: str, **fields) -> str | None:
        if not (events := seat.act(kind, **fields)):
            return None
        # If the reply was slow, the table as it is now may no longer show the hand.
        if (seq := events[-1]["seq"]) < seat.view["seq"]:
            return describe(self.call("GET", f"/v1/tables/{seat.table_id}?at={seq}"))
        return describe(seat.view)

    def obey(self, command: re.Match) -> str:
        word, amount = command[1], command[2] or ""
        if word in ("hit", "stand"):
            return self.move(word)
        if word:
            return {"daily": self.daily, "balance": self.balance, "top": self.top}[word]()
        if amount.isdecimal() and MIN_BET <= int(amount) <= MAX_BET:
            return self.bet(int(amount))
        return f"Bet a whole number from {MIN_BET} to {MAX_BET}, as in `bet 25`."


def display_name(chat_name: str) -> str:
    """What the service takes as a name: up to 64 characters, one visible and none a control."""
    name = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", "\ufffd", chat_name[:64])
    inked = (it for it in name if unicodedata.category(it)[0] in "LNPS" and it not in BLANKS)
    return name if any(inked) else "someone"


class Channel:
    """Takes each player's commands in order, on a thread that holds up no other player."""

    def __init__(self, service: Vingtun, key: str):
        self.service, self.key, self.lock = service, key, threading.Lock()
        self.backlogs: dict[str, deque[re.Match]] = {}

    def hear(self, chat_name: str, message: str) -> None:
        if not (command := COMMAND.fullmatch(message.strip().lower())):
            return
        player = Player(self.service, self.key, chat_name)
        with self.lock:
            if player.id not in self.backlogs:
                self.backlogs[player.id] = deque([command])
                threading.Thread(target=self.serve, args=(player,)).start()
            elif len(self.backlogs[player.id]) < MAX_BACKLOG:
                self.backlogs[player.id].append(command)
            else:
                say(player, f"That was dropped: {MAX_BACKLOG} of your commands are waiting.")

    def serve(self, player: Player) -> None:
        while command := self.next_command(player):
            try:
                reply = player.obey(command)
            except VingtunError as error:
                reply = ERRORS.get(error.code, error.detail)
            except Exception as error:
                # If this thread died, the player's later commands would wait for ever.
                print(repr(error), file=sys.stderr)
                reply = "Something went wrong. Check `balance`."
            with self.lock:
                say(player, reply)

    def next_command(self, player: Player) -> re.Match | None:
        with self.lock:
            if self.backlogs[player.id]:
                return self.backlogs[player.id].popleft()
            del self.backlogs[player.id]
            return None


def say(player: Player, text: str) -> None:
    print(f"@{player.name} {text}", flush=True)


def main() -> None:
    if len(sys.argv) != 2 or not sys.argv[1].startswith("http") or not os.environ.get("KEY"):
        sys.exit("Usage: KEY=OPERATOR_KEY python chat_bot.py URL")
    service, key = Vingtun(sys.argv[1], store=MemoryStore()), os.environ["KEY"]
    try:
        service.request("PUT", ROOM_PATH, key, ROOM)
    except VingtunError as error:
        sys.exit(f"The room could not be set up. {error.detail}")
    sys.stdin.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.stdout.reconfigure(encoding="utf-8")
    channel = Channel(service, key)
    for line in sys.stdin:
        # The first separator counts, so that no message can speak for another player.
        chat_name, _, message = line.partition(": ")
        if chat_name:
            channel.hear(chat_name, message)


if __name__ == "__main__":
    main()
