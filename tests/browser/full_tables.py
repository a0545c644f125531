"""A whole round at a full table of each game, stopping wherever there is something to look at.

Each stop is a phase's name, the seat that looks, and the button that it is offered, if any.
"""

from tests.support.casino import shoe
from tests.support.felt import stack

NAMES = [
    "Alexandra Whitcombe",
    "Sam",
    "Alexandra Whitfield",
    "Sam",
    "\u05d3\u05d5\u05d3",
    "Bartholomew",
    "Jo",
    "Wilhelmina",
    "Christopher",
    "Maximilian",
]


def _seated(api, game, seats, **options):
    table = api.table(0, game, max_seats=seats, starting_chips=500, decision_seconds=600, **options)
    for number, name in enumerate(NAMES[:seats], 1):
        table.seat(player_id=f"p{number}", name=name)
    return table


def _each(table, seats, move):
    table.play(", ".join(f"{seat} {move}" for seat in seats))


def private_table(api):
    """Seat 4 is dealt a natural, and so offers the bank for sale."""
    hands = ["T 8", "T 9", "2 3 2 4 5", "A K", "9 7", "K 6 Q", "7 7 7", "Q 8", "J 9", "J 5 6"]
    return _seated(api, "rotating_bank", 10, stacked_packs=[["JS"], stack(*hands)])


def private_round(table):
    """Seat 1 has the bank."""
    table.play("1 start")
    yield "cut for the bank", 10, "Cut"
    table.play("10 cut, 1 deal")
    yield "cut", 10, "Cut"
    table.play("10 cut")
    yield "stake", 10, "Stake"
    _each(table, range(2, 11), "stake 70")
    yield "double", 1, "Double every stake"
    table.play("1 double")
    _each(table, range(2, 10), "pass")
    yield "redouble", 10, "Redouble"
    table.play("10 pass, 2 stand, 3 hit, 3 hit, 3 hit, 3 stand, 5 stand, 6 hit")
    table.play("7 hit, 7 stand, 8 stand, 9 stand")
    yield "hand", 10, "Stand"
    table.play("10 hit, 10 stand")
    yield "bank's hand", 1, "Stand"
    table.play("1 stand")
    yield "showdown", 10, None
    table.play("4 sell_bank")
    yield "bid", 10, "Bid"
    _each(table, (1, 2, 3, *range(5, 11)), "bid 30")
    yield "sale", 4, "Sell"


def casino_table(api):
    """Seats 2 and 7 are dealt pairs. Seat 7 splits to four hands."""
    cards = shoe("T 9 A 5 T 7 8 A | 9 9 K 6 6 T 8 6 | T 2 T | 9 | K | 8 8 3 9 T 2 4 5 T")
    options = {"stacked_packs": [cards], "surrender": "late", "next_round_seconds": 60}
    return _seated(api, "permanent_bank", 7, **options)


def casino_round(table):
    table.play("1 start")
    yield "stake", 7, "Stake"
    _each(table, range(1, 8), "stake 20")
    table.play("1 cut, 1 insure, 2 insure")
    _each(table, range(3, 7), "pass")
    yield "insurance", 7, "Insure"
    table.play("7 insure, 1 stand, 2 split, 2 stand, 2 hit, 4 double_down, 5 hit, 6 stand")
    yield "hand", 7, "Surrender"
    table.play("7 split, 7 split, 7 split, 7 double_down, 7 stand, 7 hit, 7 hit, 7 stand")
    yield "fourth hand", 7, "Stand"
    table.play("7 stand")
    yield "showdown", 7, None
