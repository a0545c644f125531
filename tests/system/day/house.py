"""A service on a port of its own, with a clock that the test sets and answers that it can spoil."""

import threading
from contextlib import contextmanager
from email.utils import formatdate
from random import Random
from types import SimpleNamespace
from wsgiref.simple_server import WSGIRequestHandler, make_server

import pytest
from werkzeug import Request, Response

from service import clock
from service.day import remote
from service.players.wallet_state import Owner
from service.rules.instants import to_millis
from tests.support.folders import run
from tests.support.long_games import move
from tests.support.processes import RedisServer
from tests.support.rooms import Player, before, put_room
from tests.support.services import api_of, new_key, new_service, project
from workers.sweeper import Sweeper
from workers.timekeeper import Timekeeper

SINCE, UNTIL = "2027-01-05", "2027-01-06"


class _Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(app):
    with make_server("127.0.0.1", 0, app, handler_class=_Quiet) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class House:
    def __init__(self, redis, patch):
        self.patch, self.luck = patch, Random(1)
        self.set_clock("2027-01-04T23:50")
        patch.setattr(clock, "now", lambda: self.now)
        self.waits, self.asked = [], []
        patch.setattr(remote, "time", SimpleNamespace(sleep=self.waits.append))
        self.redis, self.service = redis, new_service(redis.url)
        self.api, self.key = api_of(self.service), new_key(redis.client, role="auditor")
        # It is given each request and the true answer, and may give another.
        self.meddle = lambda request, answer: None

    def __call__(self, environ, start_response):
        request = Request(environ)
        self.asked.append(request.full_path)
        if request.path in ("/v1/tables", "/v1/reports/daily"):
            project(self.service.client)
        answer = Response.from_app(self.api.target, environ, buffered=True)
        answer = self.meddle(request, answer) or answer
        answer.headers["Date"] = formatdate(self.now / 1000, usegmt=True)
        return answer(environ, start_response)

    def set_clock(self, instant):
        self.now = to_millis(instant)

    def download(self, folder, since=SINCE, until=UNTIL, url=None, key=None):
        self.asked.clear()
        self.waits.clear()
        period = ("--since", since, "--until", until)
        return run("download", url or self.url, *period, folder, VINGTUN_KEY=key or self.key)

    def logs_asked(self):
        return [path.split("/")[3] for path in self.asked if "/log?" in path]

    def sweep(self):
        Sweeper(self.service).step()

    def wallet_table(self):
        return self.api.table(0, "permanent_bank", wallet=True, auto_cut=True, next_round_seconds=0)

    def debit(self, player_id, table_id, amount=50):
        """A buy-in whose process dies after the debit. Gives what refunds it."""
        debit = (Owner("test", player_id), table_id, f"deb_{player_id}")
        self.service.wallets.debit(*debit, amount)
        return lambda: self.service.wallets.give_up(*debit)

    def sit_across(self, midnight, table, player_id):
        """The debit comes before midnight, and the buy-in at it."""
        before(self.patch, self.service.writer, "execute", lambda: self.set_clock(midnight))
        table.seat(player_id=player_id, buy_in=300)

    def play(self, table, moves):
        for _ in range(moves):
            view = table.view()
            if view["waiting_on"]:
                move(table, self.luck)
            else:
                table.order("start").ok()


@contextmanager
def open_house():
    with RedisServer() as redis, pytest.MonkeyPatch.context() as patch:
        house = House(redis, patch)
        with serving(house) as house.url:
            yield house


def close(table):
    table.order("void_round")
    table.order("close").ok()


def play_three_days(house):
    """The middle one has every case that can lie across its edges. Gives the main table."""
    api, names = house.api, ("ann", "bob", "cat", "dan", "eve", "fay", "gus", "hal", "ida")
    players = {name: Player.new(api, name, 5_000) for name in names}
    main, early, unused, side = (house.wallet_table() for _ in range(4))
    close(unused)
    main.seat(player_id="ann", buy_in=2_000)
    side.seat(player_id="dan", buy_in=400)
    early.seat(player_id="bob", buy_in=200)
    house.play(main, 4)
    close(early)
    refund = house.debit("eve", main.id)
    house.sit_across("2027-01-05", side, "cat")

    refund()
    house.sweep()
    house.set_clock("2027-01-05T10:00")
    house.play(main, 12)
    main.order("buy_in", player_id="ann", amount=100).ok()
    house.debit("hal", "tbl_" + "f" * 20)()
    house.play(main, 6)
    main.order("remove_player", player_id="ann").ok()
    main.order("void_round")
    house.sweep()
    for amount in (25, -10, 7):
        players["ann"].adjust(amount, f"bonus{amount}").ok()
    main.seat(player_id="ann", buy_in=1_000)
    put_room(api).ok()
    in_room = players["ida"].sit()
    close(in_room)
    house.sweep()
    for game in ("rotating_bank", "permanent_bank"):
        _play_with_a_bot(house, game)

    house.set_clock("2027-01-05T23:59:59.999")
    house.play(main, 2)
    side.order("remove_player", player_id="dan").ok()
    refund = house.debit("fay", main.id)
    house.sit_across("2027-01-06", side, "gus")
    refund()
    house.play(main, 4)
    close(main)
    close(side)
    house.set_clock("2027-01-06T03:00")
    return main


def _play_with_a_bot(house, game):
    options = {"next_round_seconds": 0} if game == "permanent_bank" else {}
    table = house.api.table(1, game, auto_cut=True, starting_chips=500, **options)
    table.seat(player_id="robot", bot="basic")
    while (view := table.view())["round"] < 4:
        if not view["waiting_on"] or view["waiting_on"][0]["seat"] == 1:
            house.play(table, 1)
        else:
            house.now += 3_000
            Timekeeper(house.service).step()
    close(table)
