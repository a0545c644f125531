"""An app with closed tables of both games, whose play overlaps and spans hours."""

from random import Random
from typing import NamedTuple

import msgspec
import pytest

from service import clock
from service.bots.strategies import choose
from service.rules.actions import AnyAnswer, Cause
from service.rules.instants import to_instant
from service.tables.commands import Command
from service.tables.timekeeping import turn_due
from service.tables.viewer import Viewer
from tests.golden.dump import dump
from tests.support.services import api_of, new_service, project

MOVE_SECONDS = 20


def started(api, game, seats):
    table = api.table(seats, game, starting_chips=10**6)
    table.order("start").ok()
    return table


def next_move(command, loaded, now):
    if not loaded.table.prompts:
        return turn_due(loaded, now)
    seat = loaded.table.seats[min(loaded.table.prompts)]
    choice = choose("basic", Viewer(loaded, seat).view(), Random(loaded.head.seq))
    return Cause("seat", seat.number, msgspec.convert(choice, AnyAnswer))


def play_together(service, wind, *lengths):
    """Turn and turn about, and each closes at its number of events. Far quicker than by HTTP."""
    playing = list(lengths)
    while playing:
        wind(MOVE_SECONDS)
        for table, enough in playing:
            state = service.writer.execute(Command(table.id), next_move).loaded.table
            if state.seq >= enough and not (state.closing or state.closed):
                table.order("close").ok()
        playing = [it for it in playing if not service.cache.current(it[0].id).table.closed]


def make_history(api, service, wind, events):
    """The tables, of which the last is open. The first has `events`, and the third one round."""
    long, casino = started(api, "rotating_bank", 4), started(api, "permanent_bank", 2)
    play_together(service, wind, (long, events), (casino, events // 8))
    short = api.dealt("T 8", "T 9", starting_chips=100, credit_limit=None)
    short.order("buy_in", player_id="p1", amount=5, reference="r").ok()
    short.play("2 stake 10, 1 pass, 2 stand, 1 stand")
    still_open = api.table(2, starting_chips=50)
    short.post("/actions", {"type": "close"}, idempotency_key="closing").ok()
    project(service.client)
    return long, casino, short, still_open


def table_reads(table, who):
    view = table.view()
    seq, rounds = view["seq"], view["round"]
    tails = ["", "/ledger", "/rounds", f"/rounds?after={rounds // 2}&limit=3"]
    tails += [f"/rounds/{number}" for number in sorted({1, rounds // 2 + 1, rounds})]
    tails += [f"?at={at}" for at in (1, 20, 250, 499, 501, 2499, 2500, 2501, seq) if at <= seq]
    tails += [f"/events?after={after}&limit=25" for after in (0, 490, seq - 3) if after < seq]
    return [(table.path + tail, who) for tail in tails]


def book_reads(tables, began, now):
    """With periods that begin and end in the middle of play."""
    since, until = (to_instant(began + (now - began) * part // 7) for part in (1, 5))
    paths = ["tables", "tables?status=closed", f"tables?since={since}&until={until}&limit=1"]
    paths += [
        f"reports/daily?since={to_instant(began)[:10]}&until={to_instant(now + 86_400_000)[:10]}"
    ]
    for period in ("", f"&since={since}&until={until}"):
        paths += [f"players/{who}/statement?limit=30{period}" for who in ("p1", "p3")]
        filters = ("", "&player_id=p2", f"&table_id={tables[0].id}", "&reason=cash_out")
        paths += [f"ledger/entries?limit=60{each}{period}" for each in filters]
    return [(f"/v1/{path}", None) for path in paths]


class Recorded(NamedTuple):
    store: dict
    key: str
    tables: tuple
    began: int
    now: int


def record(redis, events):
    """Played once, and loaded by each test that wants it."""
    redis.client.flushall()
    service, times = new_service(redis.url), [clock.now()]
    api = api_of(service)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clock, "now", lambda: times[-1])
        tables = make_history(api, service, lambda s: times.append(times[-1] + s * 1000), events)
    return Recorded(dump(redis.client), api.key, tables, times[0], times[-1])
