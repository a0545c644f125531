"""Long reads wait their turn, or are asked to come back. Moves and short reads do neither."""

import threading

import pytest

from service.books.model import TABLE
from service.server import pacing
from service.server.pacing import Pacer
from service.store import keys
from service.store.connection import connect
from service.store.events.batching import BatchedCommands
from tests.support.long_games import play_rounds
from tests.support.services import api_of, project


@pytest.fixture
def table(api, monkeypatch):
    """A table whose log is long, at limits scaled down to it."""
    monkeypatch.setattr(pacing, "SHORT_ROWS", 40)
    monkeypatch.setattr(pacing, "MOST_FOR_ONE_CREDENTIAL", 2)
    monkeypatch.setattr(pacing, "MOST_READS", 4)
    return play_rounds(api.table(3), 4)


def begin(table, tail, credential):
    """An answer whose body has not been read."""
    headers = {"Authorization": f"Bearer {credential}"}
    reply = table.api.target.test_client().get(table.path + tail, headers=headers, buffered=False)
    assert reply.status_code == 200
    return reply


def test_a_caller_with_its_fill_of_downloads_is_told_to_wait_and_nobody_else_is(table):
    whole = table.get("/log").text
    first, second = (begin(table, "/log", table.watch_token) for _ in range(2))
    for tail in ("/log", "/events?limit=1000"):
        refused = table.get(tail, table.watch_token)
        assert (refused.problem, refused.headers["Retry-After"]) == ((429, "rate_limited"), "5")
    assert len(table.get("/events?limit=3", table.watch_token).ok()["events"]) == 3
    assert table.get("/log", 1).text == whole
    assert first.text == whole
    first.close()
    assert table.get("/log", table.watch_token).text == whole
    second.close()


def test_an_app_with_its_fill_of_readers_gets_503_and_still_moves_and_others_read(table, service):
    held = [begin(table, "/log", it) for it in (table.watch_token, *table.tokens.values())]
    refused = table.get("/log")
    assert (refused.problem, refused.headers["Retry-After"]) == ((503, "unavailable"), "5")
    assert table.get("/log", 1).problem == (429, "rate_limited")
    assert table.buy()["type"] == "chips_moved"
    assert play_rounds(api_of(service, "another").table(3), 2).get("/log").status == 200
    held.pop().close()
    assert table.get("/log").status == 200


def test_a_stream_is_never_refused_and_gives_up_its_place_once_it_is_level(table, monkeypatch):
    monkeypatch.setattr("service.live.following.HEARTBEAT_SECONDS", 0.01)
    streams = [begin(table, "/stream?after=0", table.watch_token) for _ in range(3)]
    bodies = [it.iter_encoded() for it in streams]
    for body in bodies:
        assert b"id: 1:" in next(chunk for chunk in body if chunk.startswith(b"id:"))
    assert table.get("/log", table.watch_token).status == 429
    for body in bodies:
        for _ in range(2):
            next(chunk for chunk in body if chunk.startswith(b"event: heartbeat"))
    assert table.get("/log", table.watch_token).status == 200
    for stream in streams:
        stream.close()


def test_a_long_statement_is_refused_like_any_long_read(table, service):
    project(service.client)
    player = table.api.post("/v1/players/p1/token").ok()["token"]
    held = [begin(table, "/log", table.api.key) for _ in range(2)]
    for path in ("/v1/players/p1/statement", "/v1/ledger/entries", "/v1/reports/daily"):
        assert table.api.get(path).problem == (429, "rate_limited")
    assert table.api.get("/v1/players/me/statement", player).ok()["totals"]["rounds"]
    for reply in held:
        reply.close()


def test_a_read_of_unknown_size_becomes_long_by_what_it_fetches(table):
    held = [begin(table, "/log", table.api.key) for _ in range(2)]
    assert table.api.get("/v1/events?limit=1000").problem == (429, "rate_limited")
    assert len(table.api.get("/v1/events?limit=3").ok()["events"]) == 3
    for reply in held:
        reply.close()
    assert table.api.get("/v1/events?limit=1000").status == 200


def test_a_read_that_fails_gives_up_its_place(table):
    for _ in range(3):
        past = table.get(f"?at={table.view()['seq']}&as_player=nobody")
        assert past.problem == (404, "player_not_seated")
    assert table.get("/log").status == 200


@pytest.mark.parametrize(
    "greedy", [[("app", "greedy")] * 10, [("other", number) for number in range(10)]]
)
def test_callers_and_apps_take_turns_about_however_many_reads_each_has(monkeypatch, greedy):
    monkeypatch.setattr(pacing, "_SLICE_SECONDS", 0)
    monkeypatch.setattr(pacing, "_SHORTEST_REST_SECONDS", 0.002)
    pacer, turns, over = Pacer(), [], threading.Event()
    modest = ("app", "modest")

    def read(caller):
        with pacer.request(*caller).active():
            while not over.is_set():
                pacer.count(1000)
                turns.append(caller)
                if turns.count(modest) == 20:
                    over.set()

    readers = [threading.Thread(target=read, args=(it,)) for it in (modest, *greedy)]
    for reader in readers:
        reader.start()
    for reader in readers:
        reader.join()
    # Ten times as many, if reads and not callers took turns.
    assert len(turns) - turns.count(modest) < 4 * turns.count(modest)


def test_a_client_reports_its_pages_with_the_connection_free_and_never_a_script(redis):
    pages = []
    # With one of its two connections taken, the PING can only use the one that read the page.
    client = connect(redis.url, 2, lambda rows: pages.append((rows, client.ping())))
    client.connection_pool.get_connection()
    client.zadd("index", dict.fromkeys("abcde", 0))
    client.hset("hash", mapping={"a": 1, "b": 2})
    client.zrangebylex("index", "-", "+")
    client.pipeline(transaction=False).zrange("index", 0, 1).zrange("index", 0, 0).execute()
    client.hscan("hash")
    client.pipeline(transaction=False).hmget("hash", "a", "b").execute()
    assert len(BatchedCommands(client)("ZRANGE", "index", 0, -1)) == 5
    assert pages == [(5, True), (3, True), (2, True)]


def test_an_audit_can_give_way_at_every_commit_and_a_move_never_waits(table, service, monkeypatch):
    project(service.client)
    turns = []
    monkeypatch.setattr(pacing, "_SLICE_SECONDS", 0)
    monkeypatch.setattr(pacing._Queue, "wait_for_turn", lambda _, *owner: turns.append(owner))
    audit = table.api.post("/v1/audits", {"table_id": table.id}).json["id"]
    commits = service.client.xlen(keys.stream(table.id))
    with service.pacer.background(audit):
        service.pacer.expect_long()
        service.audits.run(audit)
    assert service.audits.get("test", audit).status == "finished"
    assert len(turns) > 2 * commits
    turns.clear()
    # With no snapshot and no cached copy, the move has to read the whole log.
    service.client.delete(TABLE.key_of(table.id))
    service.cache.slot.cache_clear()
    monkeypatch.setattr(pacing, "SHORT_ROWS", 0)
    assert table.buy()["type"] == "chips_moved"
    assert turns == []
