"""The Python client's loop, at a service with real processes."""

import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.api.client.playing import FAIR, kinds_of_mark, move, prompt_in, started
from tests.api.client.relay import relay_to
from tests.support.commands import run
from tests.support.processes import eventually
from tests.support.spec import ROOT
from vingtun_client import Vingtun, VingtunError, witness


def open_room(api, name, game, **options):
    body = {"game": game, "options": {"wallet": True, **options}}
    api.call("PUT", f"/v1/rooms/{name}", body=body).ok()


def play(seat, rounds):
    """The loop that the README shows. Gives the ids of the prompts that it saw."""
    answered = []
    for view in seat:
        if view["round"] > rounds:
            seat.leave()
        elif prompt := prompt_in(view):
            assert prompt["actions"] != [{"type": "cut"}]
            answered += [prompt["id"]] if move(seat, view) else []
    return answered


def test_the_readmes_program_runs_as_it_is_written_and_again_as_the_same_guest(live, tmp_path):
    open_room(live, "casino", "permanent_bank", next_round_seconds=0)
    [program] = re.findall(
        r"```python\n(.*?)```", (ROOT / "clients/python/README.md").read_text(), re.S
    )
    given = f"url, public_key = {live.target!r}, {live.public_key!r}\n"
    for _ in range(2):
        assert run(sys.executable, "-c", given + program, cwd=tmp_path) == "3 protected rounds\n"
    assert [it["name"] for it in live.get("/v1/leaderboard").ok()["players"]] == ["Ann"]


@pytest.mark.parametrize("game", ["permanent_bank", "rotating_bank"])
def test_three_guests_play_in_a_room_and_each_answers_each_prompt_once(live, game):
    open_room(live, "main", game, **{"next_round_seconds": 0} if game == "permanent_bank" else {})
    service = Vingtun(live.target)
    seats = [service.guest(live.public_key, name).join("main") for name in ("Ann", "Bob", "Cy")]
    with ThreadPoolExecutor() as pool:
        answered = list(pool.map(play, seats, [4] * 3))
    for seat, ids in zip(seats, answered, strict=True):
        report = seat.verify()
        assert (seat.view["you"], report["fault"]) == (None, None)
        assert len(set(ids)) == len(ids) >= 3
        assert kinds_of_mark(report) <= {"default", "no_own_entropy"}
        assert game == "rotating_bank" or report["rounds_protected"] >= 3


@pytest.mark.parametrize(("refuses", "way"), [([], "/socket"), ([b"/socket"], "/stream")])
def test_a_lost_connection_is_resumed_with_no_gap(live, refuses, way):
    table = live.table(1)
    with relay_to(live.target) as relay:
        relay.refuses = refuses
        watcher = Vingtun(relay.url).seat(table.id, table.watch_token)
        views, seen = iter(watcher), []
        start = next(views)["seq"]
        for connections in (1, 2, 3):
            eventually(lambda due=connections: relay.count(way) == due)
            table.buy()
            next(views)
            seen += watcher.events
            relay.cut()
            last = [table.buy() for _ in range(3)][-1]
            while watcher.view["seq"] < last["seq"]:
                next(views)
                seen += watcher.events
        table.order("close").ok()
        for _ in views:
            seen += watcher.events
    assert (watcher.view["status"], seen) == ("closed", table.events()[start:])
    assert relay.count("/stream" if way == "/socket" else "/socket") == 0


def test_a_busy_loop_opens_its_share_and_then_gets_the_newest_view_and_every_event(
    live, monkeypatch
):
    monkeypatch.setattr(witness, "_TRAIL", 4)
    table = started(live, 2, **FAIR)
    with Vingtun(live.target).seat(table.id, table.tokens[1]) as seat:
        views = iter(seat)
        start = next(views)["seq"]
        seat.act("stake", amount=10)
        table.act(2, "pass").ok()
        eventually(lambda: table.events(kind="share_given"))
        seat.refresh()
        assert next(views)["seq"] == table.view()["seq"]
        assert seat.events == table.events()[start:]


@pytest.mark.parametrize("restarts", [False, True])
def test_a_program_with_no_loop_opens_its_share_and_then_stops_following(live, restarts):
    table = started(live, 2, **FAIR)
    seat = Vingtun(live.target).seat(table.id, table.tokens[1])
    seat.act("stake", amount=10)
    if restarts:
        seat.close()
        Vingtun(live.target).seat(table.id, table.tokens[1])
    table.act(2, "pass").ok()
    eventually(lambda: table.events(kind="share_given"))
    eventually(lambda: not any(table.id in it.name for it in threading.enumerate()))


def test_no_token_reaches_a_debug_log(live, caplog):
    caplog.set_level("DEBUG")
    table = live.table(1)
    with Vingtun(live.target).seat(table.id, table.tokens[1]) as seat:
        views = iter(seat)
        next(views)
        table.buy()
        next(views)
    assert table.id in caplog.text
    assert not any(part in caplog.text for part in ("hello", table.tokens[1][-12:]))


def test_an_open_prompt_stays_in_view_until_it_is_answered(live):
    table = started(live, 2, **FAIR)
    with Vingtun(live.target).seat(table.id, table.tokens[1]) as seat:
        views = iter(seat)
        prompt = prompt_in(next(views))
        table.buy()
        assert prompt_in(next(views)) == prompt is not None
        seat.act("stake", amount=10)
        assert prompt_in(next(views)) is None


def test_closing_ends_the_loop_and_its_thread_and_keeps_the_seat(live):
    table = live.table(1)
    seat = Vingtun(live.target).seat(table.id, table.tokens[1])
    views = iter(seat)
    next(views)
    threading.Timer(0.05, seat.close).start()
    assert list(views) == []
    eventually(lambda: not any(table.id in it.name for it in threading.enumerate()))
    assert next(iter(seat))["you"]["seat"] == 1
    seat.close()


def test_a_revoked_token_ends_the_loop_with_its_error(live):
    table = live.table(1)
    views = iter(Vingtun(live.target).seat(table.id, table.tokens[1]))
    next(views)
    table.post("/players/p1/token").ok()
    with pytest.raises(VingtunError, match="token_revoked"):
        list(views)
