"""Blocks and loss limits."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from service.players.limits import MOST_OWN_CHANGES_A_DAY
from service.rules.instants import to_instant
from tests.support.rooms import (
    Killed,
    Player,
    before,
    die_at,
    play_round,
    put_room,
    put_stacked_room,
    work,
)
from tests.support.services import project

LATER, LATEST = "2100-01-01T00:00:00.000Z", "2200-01-01T00:00:00.000Z"
BLOCKED, LIMITED = (403, "player_blocked"), (409, "loss_limit_reached")


def limit(player, own=False, **body):
    return player.api.call("PUT", f"/v1/players/{player.id}/limits", own and player.token, body)


@pytest.fixture
def ann(api, wind):
    """It is noon."""
    wind((86_400_000 * 1.5 - wind(0) % 86_400_000) / 1000)
    put_stacked_room(api, "T T | 7 9")
    return Player.new(api, "ann")


def test_an_operator_sets_any_limit_and_each_change_is_kept(api, wind, ann):
    key_id = api.get("/v1/keys/me").ok()["id"]
    limit(ann, blocked_until="2100-01-01", note="Abuse in the chat").ok()
    limit(ann, True, daily_loss_limit=50, note="For my own good").ok()
    lifted = limit(ann, blocked_until=None).ok()
    assert lifted == limit(ann, blocked_until=None).ok()
    assert lifted == {"blocked_until": None, "daily_loss_limit": 50}
    first = api.get("/v1/players/ann/limits?limit=2").ok()
    rest = api.get(f"/v1/players/ann/limits?cursor={first['next_cursor']}").ok()
    assert (first["daily_loss_limit"], rest["next_cursor"]) == (50, None)
    assert [tuple(it.values()) for it in first["changes"] + rest["changes"]] == [
        (to_instant(wind(0)), "operator", key_id, None, None, 50),
        (to_instant(wind(0)), "player", None, "For my own good", LATER, 50),
        (to_instant(wind(0)), "operator", key_id, "Abuse in the chat", LATER, None),
    ]
    own = [(it["key_id"], it["note"]) for it in ann.get("/limits")["changes"]]
    assert own == [(None, None), (None, "For my own good"), (None, None)]


def test_a_player_can_only_tighten(ann, wind):
    limit(ann, True, blocked_until=None, daily_loss_limit=100).ok()
    limit(ann, True, blocked_until=LATER).ok()
    looser = [{"daily_loss_limit": it} for it in (101, None)]
    looser += [{"blocked_until": it} for it in ("2099-01-01", "2001-01-01", None)]
    looser += [{"blocked_until": LATEST, "daily_loss_limit": 101}]
    assert {limit(ann, True, **it).problem for it in looser} == {(403, "forbidden")}
    tighter = {"blocked_until": LATEST, "daily_loss_limit": 0}
    assert limit(ann, True, **tighter).ok() == tighter


def test_a_player_cannot_undo_a_change_that_races_with_theirs(ann, service, monkeypatch):
    before(monkeypatch, service.limits, "_set", lambda: limit(ann, daily_loss_limit=10).ok())
    assert limit(ann, True, daily_loss_limit=500).problem == (403, "forbidden")


def test_a_players_own_changes_are_limited_for_a_day(ann, wind):
    for amount in range(MOST_OWN_CHANGES_A_DAY):
        limit(ann, True, daily_loss_limit=1000 - amount).ok()
    assert limit(ann, True, daily_loss_limit=5).problem == (409, "limit_reached")
    wind(86_400)
    limit(ann, True, daily_loss_limit=5).ok()


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"note": "Only this"},
        {"blocked_until": "tomorrow"},
        {"blocked_until": 1798010112000},
        {"daily_loss_limit": -1},
        {"daily_loss_limit": 5, "note": "x" * 501},
    ],
)
def test_bad_limits_are_refused(ann, body):
    assert limit(ann, **body).problem == (422, "invalid_request")
    assert ann.get("/limits")["changes"] == []


def test_a_blocked_player_gets_no_seat_or_chips_until_the_block_ends(api, ann, wind):
    put_room(api, "free", {"wallet": False}).ok()
    plain, paid = api.table(), api.table(game="permanent_bank", wallet=True, starting_chips=50)
    until = to_instant(wind(0) + 5000)
    limit(ann, blocked_until=until).ok()
    attempts = [
        ann.join,
        lambda: ann.join("free"),
        lambda: api.post("/v1/rooms/free/seats", {"player_id": "ann"}),
        lambda: plain.post("/seats", {"player_id": "ann"}),
        lambda: paid.post("/seats", {"player_id": "ann"}),
        lambda: api.call("PUT", "/v1/players/me/name", ann.token, {"name": "Rude"}),
    ]
    assert {(it().problem, it().json["retry_at"]) for it in attempts} == {(BLOCKED, until)}
    assert ann.entries() == [("adjustment", 1000)]
    wind(5)
    assert [it().status for it in attempts] == [201, 201, 200, 201, 201, 204]


def test_a_blocked_player_finishes_the_round_leaves_and_can_still_read(api, service, ann):
    table, idle = ann.sit(), api.table()
    idle.seat(player_id="ann")
    table.play("1 start, 1 stake 10")
    limit(ann, blocked_until=LATER).ok()
    assert (idle.view()["seats"], table.view()["seats"][0]["status"]) == ([], "leaving")
    assert table.post("/actions", {"type": "buy_in", "amount": 5}, 1).problem == BLOCKED
    table.play("1 stand")
    work(service), project(service.client)
    assert (table.view()["seats"], ann.wallet()) == ([], (990, 0))
    assert len(ann.get("/statement")["rounds"]) == 1


def test_a_repeat_of_a_buy_in_that_landed_before_the_block_is_not_refused_as_blocked(api, ann):
    table, seat = api.table(credit_limit=0), {"player_id": "ann", "buy_in": 50, "reference": "r"}
    first = table.post("/seats", seat, idempotency_key="k").ok()
    limit(ann, blocked_until=LATER).ok()
    assert table.post("/seats", seat, idempotency_key="k").ok() == first
    assert table.post("/seats", seat).problem == (409, "duplicate_reference")


def test_a_block_just_before_the_debit_stops_it(ann, service, monkeypatch):
    before(monkeypatch, service.wallets, "debit", lambda: limit(ann, blocked_until=LATER).ok())
    assert (ann.join().problem, ann.entries()) == (BLOCKED, [("adjustment", 1000)])


def test_a_seat_that_lands_just_after_the_block_is_taken_away(ann, service, monkeypatch):
    before(monkeypatch, service.writer, "execute", lambda: limit(ann, blocked_until=LATER).ok())
    table = ann.sit()
    work(service)
    assert (table.view()["seats"], ann.wallet()) == ([], (1000, 0))


def test_the_sweeper_unseats_a_player_whose_block_was_cut_short(ann, service, monkeypatch):
    table = ann.sit()
    work(service)
    die_at(monkeypatch, service.player_seats, "remove")
    with pytest.raises(Killed):
        limit(ann, blocked_until=LATER)
    work(service)
    assert table.view()["seats"] == []


def test_a_debit_may_not_take_the_days_loss_past_the_limit(ann, service, wind):
    limit(ann, daily_loss_limit=105).ok()
    table = play_round(ann, service)
    top_up = {"type": "buy_in", "amount": 6}
    assert table.post("/actions", top_up, 1).problem == LIMITED
    table.post("/actions", top_up | {"amount": 5}, 1).ok()
    # No sweeper has credited this cash-out, and an adjustment is neither a win nor a loss.
    table.play("1 leave")
    ann.adjust(500, "gift").ok()
    refused = ann.join(buy_in=96)
    assert (refused.problem, refused.json["retry_at"][10:]) == (LIMITED, "T00:00:00.000Z")
    assert "for 95 more" in refused.json["detail"]
    ann.sit(buy_in=95).play("1 leave")
    work(service)
    wind(12 * 3600)
    assert (ann.join(buy_in=106).problem, ann.join(buy_in=105).status) == (LIMITED, 201)


def test_a_limit_counts_what_was_lost_before_it_was_set(ann, service):
    play_round(ann, service).play("1 leave")
    limit(ann, daily_loss_limit=100).ok()
    assert (ann.join(buy_in=91).problem, ann.join(buy_in=90).status) == (LIMITED, 201)


def test_racing_debits_from_two_processes_stop_at_the_limit(apis):
    player = Player.new(apis[0], "racer")
    limit(player, daily_loss_limit=350).ok()
    tables = [apis[n % 2].table(game="permanent_bank", wallet=True) for n in range(12)]
    with ThreadPoolExecutor(12) as pool:
        seat = {"player_id": "racer", "buy_in": 100}
        answers = sorted(pool.map(lambda it: it.post("/seats", seat).status, tables))
    assert (answers, player.wallet()) == ([201] * 3 + [409] * 9, (700, 300))


def test_a_join_over_the_limit_opens_no_table(ann, service):
    limit(ann, daily_loss_limit=5).ok()
    assert (ann.join().problem, service.client.keys("*}:log:*")) == (LIMITED, [])


def test_a_waiting_player_whose_limit_forbids_a_new_buy_in_is_not_moved(api, ann):
    put_room(api, "pair", game="rotating_bank", options={"max_seats": 2}).ok()
    others = [Player.new(api, name) for name in "bcd"]
    own, left, kept, left_too = (it.sit("pair") for it in (ann, *others))
    for table in (left, left_too):
        table.post("/actions", {"type": "leave"}, "me").ok()
    limit(ann, daily_loss_limit=5).ok()
    assert ann.join("pair").ok()["table_id"] == own.id != kept.id
    limit(ann, daily_loss_limit=100).ok()
    assert ann.join("pair").ok()["table_id"] == kept.id


def test_a_blocked_player_cannot_rename_themselves_by_joining(ann):
    ann.sit(name="Ann").play("1 start, 1 stake 10")
    limit(ann, blocked_until=LATER).ok()
    ann.join(resume_only=True, name="Rude").ok()
    assert ann.api.get("/v1/players?q=ann").ok()["players"][0]["name"] == "Ann"
