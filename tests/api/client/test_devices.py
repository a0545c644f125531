"""Hundreds of rounds at an honest house, which no device or process may accuse."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.api.client.playing import FAIR, kinds_of_mark, move, started
from tests.api.client.rival import play
from tests.support.processes import running
from tests.support.spec import ROOT
from vingtun_client import FileStore, MemoryStore, Vingtun

RIVAL = ROOT / "tests/api/client/rival.py"


def test_two_processes_two_devices_restarts_and_a_cleared_store(live):
    table = started(live, **FAIR)

    def seat_on(store):
        return Vingtun(live.target, store=store).seat(table.id, table.tokens[1])

    # Two processes race for every prompt, with different stakes.
    laptop, phone = FileStore(), MemoryStore()
    command = (sys.executable, RIVAL, live.target, table.id, table.tokens[1], "70")
    with running(command, stdout=subprocess.PIPE, text=True) as rival:
        rival.stdout.readline()
        ours, theirs = play(seat_on(laptop), 70, amount=10), int(rival.stdout.readline())
    report = seat_on(laptop).verify()
    assert (ours + theirs, report["rounds_protected"], report["marks"]["count"]) == (70, 70, 0)

    # The program is started afresh for each move.
    while (seat := seat_on(laptop)).view["round"] <= 80:
        move(seat, seat.view)
    assert seat.verify()["rounds_protected"] == 80

    # Two devices race, each with a key of its own.
    with ThreadPoolExecutor() as pool:
        list(pool.map(play, [seat_on(laptop), seat_on(phone)], [120] * 2, [10, 20]))

    # The store is cleared under a seat in play, at any point of a round.
    seat = seat_on(phone)
    while seat.view["round"] <= 200:
        move(seat, seat.view)
        if seat.view["seq"] % 3 == 0:
            phone.texts.clear()

    for report in (seat_on(laptop).verify(), seat.verify()):
        assert (report["fault"], report["signature"], report["rounds_played"]) == (
            None,
            "pinned",
            200,
        )
        assert kinds_of_mark(report) <= {"other_key", "key_changed"}
        assert not report["luck"]["beyond_luck"]
