"""A plain loop, which a test runs in a thread or, as a program, in another process."""

import sys

from vingtun_client import Vingtun


def play(seat, last_round, amount):
    """Answers every prompt that it is shown, and gives how many of its stakes were taken."""
    stakes = 0
    for view in seat:
        prompt = view["you"]["prompt"]
        if view["round"] > last_round:
            seat.close()
        elif prompt and prompt["kind"] == "stake":
            stakes += bool(seat.act("stake", amount=amount))
        elif prompt:
            seat.act("stand" if prompt["kind"] == "hand" else "pass")
    return stakes


if __name__ == "__main__":
    url, table_id, token, last_round = sys.argv[1:]
    seat = Vingtun(url).seat(table_id, token)
    print("ready", flush=True)
    print(play(seat, int(last_round), amount=20))
