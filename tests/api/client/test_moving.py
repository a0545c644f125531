"""A seat that waits alone is moved, and its loop goes on at the new table."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.api.client.playing import kinds_of_mark, move, prompt_in
from tests.support.processes import eventually
from tests.support.rooms import Player, put_room
from vingtun_client import MemoryStore, Vingtun


@pytest.fixture
def apart(live):
    """The players `a` and `c`, who wait at two tables, and their seats."""
    put_room(live, game="rotating_bank", options={"max_seats": 2, "auto_cut": False}).ok()
    tokens = [Player.new(live, name).token for name in "abcd"]
    players = [Vingtun(live.target, store=MemoryStore()).player(it) for it in tokens]
    seats = [it.join("main") for it in players]
    for seat in seats[1::2]:
        seat.leave()
    eventually(lambda: all(seat.refresh()["status"] == "waiting" for seat in seats[1::2]))
    yield players[::2], seats[::2]
    for seat in seats:
        seat.close()


def play_a_round(seat):
    for view in seat:
        assert (bool(view["you"]), view["id"]) == (True, seat.table_id)
        if any(it["type"] == "round_ended" for it in seat.events):
            return seat.verify()
        if prompt_in(view):
            move(seat, view)
    raise AssertionError("The loop ended.")


def test_two_loops_meet_and_play(apart):
    players, seats = apart
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(play_a_round, seats, timeout=60))
    assert seats[0].table_id == seats[1].table_id
    # Only one of the two cuts the pack. Any other mark would be for a key that was set late.
    assert kinds_of_mark(reports[0]) | kinds_of_mark(reports[1]) == {"no_own_entropy"}
    assert [it.wallet()["at_tables"] for it in players] == [100, 100]


def test_a_loop_follows_a_seat_that_another_process_moved(apart):
    (a, _), (seat, other) = apart
    views = iter(seat)
    next(views)
    eventually(lambda: a.request("POST", "/v1/rooms/main/seats", {})["table_id"] == other.table_id)
    view = next(it for it in views if it["id"] == other.table_id or not it["you"])
    assert (bool(view["you"]), seat.table_id) == (True, other.table_id)


def test_refresh_moves_a_seat_and_leaving_is_for_good(apart):
    (a, _), (seat, other) = apart
    eventually(lambda: seat.refresh()["id"] == other.table_id)
    seat.leave()
    assert not list(seat)[-1]["you"]
    eventually(lambda: a.wallet()["at_tables"] == 0)
