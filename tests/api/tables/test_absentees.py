"""Snapshots and ledgers leave out those who have left, and every answer stays as it was."""

from collections import Counter, defaultdict
from itertools import islice
from random import Random

import pytest

from service.books.model import TABLE
from service.books.models.ledger import ABSENTEES
from tests.support.books import differences
from tests.support.long_games import log_of, move
from tests.support.services import api_of, new_service, project


@pytest.fixture(autouse=True)
def _short_segments(monkeypatch):
    for module in ("models.milestones", "reading"):
        monkeypatch.setattr(f"service.books.{module}.MILESTONE_EVENTS", 10)
    monkeypatch.setattr("service.books.segments.SEGMENT_EVENTS", 100)


def forgetful(service):
    """Has the process load its tables again, from snapshots that are up to date."""
    project(service.client)
    service.cache.slot.cache_clear()


def with_a_debtor(api):
    """p2 has left owing 10, after a new token had ended the one that is given here."""
    table = api.dealt("K K", "9 9", starting_chips=0)
    stolen = table.tokens[2]
    table.tokens[2] = table.post("/players/p2/token").ok()["token"]
    table.play("2 stake 10, 1 pass, 2 stand, 1 stand, 2 leave")
    assert table.events(kind="seat_left")[0]["data"]["owes"] == 10
    return table, stolen


def stored(redis, table, field):
    return redis.client.hget(TABLE.key_of(table.id), field)


@pytest.mark.parametrize("rows", ["kept", "lost"])
def test_a_debt_and_an_ended_token_outlast_being_forgotten(api, service, redis, rows):
    table, stolen = with_a_debtor(api)
    forgetful(service)
    assert b"p2" not in stored(redis, table, "ledger")
    assert service.cache.current(table.id).table.debts == {}
    if rows == "lost":
        redis.client.delete(ABSENTEES.key_of(table.id))
    assert table.get("", stolen).problem == (401, "token_revoked")
    table.seat(player_id="p2", buy_in=3)
    for _ in range(2):
        assert table.view()["seats"][1]["balance"] == -7
        assert table.get("", stolen).problem == (401, "token_revoked")
        forgetful(service)


def test_later_departures_do_not_make_up_for_lost_ones(api, service, redis):
    table, stolen = with_a_debtor(api)
    forgetful(service)
    assert service.cache.current(table.id).table.forgotten == 1
    redis.client.delete(ABSENTEES.key_of(table.id))
    table.seat(player_id="p3")
    table.order("remove_player", player_id="p3").ok()
    project(redis.client)
    assert redis.client.zcard(ABSENTEES.key_of(table.id)) == 1
    assert table.get("", stolen).problem == (401, "token_revoked")
    table.seat(player_id="p2", buy_in=3)
    assert table.view()["seats"][1]["balance"] == -7


def test_a_debt_that_was_paid_is_not_recalled_again(api, service):
    table, _ = with_a_debtor(api)
    forgetful(service)
    table.seat(player_id="p2", buy_in=10)
    table.play("2 leave").seat(player_id="p2", buy_in=1)
    assert table.view()["seats"][1]["balance"] == 1


def test_a_ledger_that_lacks_someone_is_refused_until_a_rebuild(api, service, redis):
    table, _ = with_a_debtor(api)
    project(redis.client)
    whole = table.get("/ledger").ok()
    assert whole["settle_up"] == [{"from": "p2", "to": "p1", "amount": 10}]
    redis.client.delete(ABSENTEES.key_of(table.id))
    assert table.get("/ledger").problem == (503, "projection_behind")
    assert differences(service) == ["The ledger: 1 row differs from the log."]
    list(service.reconciler.everything(repair=True))
    assert table.get("/ledger").ok() == whole


def test_what_a_move_rewrites_does_not_grow_with_the_visitors(api, redis):
    table, sizes = api.table(1), []
    for visitor in range(10, 40):
        table.seat(player_id=f"v{visitor}")
        table.post(f"/players/v{visitor}/token").ok()
        table.order("remove_player", player_id=f"v{visitor}").ok()
        project(redis.client)
        sizes.append(len(stored(redis, table, "snapshot") + stored(redis, table, "ledger")))
    assert max(sizes) - min(sizes) < 10


def come_and_go(table, service, seed):
    """Play in which a few people keep leaving, some of them in debt, and coming back."""
    luck = Random(seed)
    while True:
        view = table.view()
        seated = [seat["player_id"] for seat in view["seats"]]
        away = [it for it in ("p1", "p2", "p3", "p4", "p5") if it not in seated]
        if away and (len(seated) < 2 or luck.random() < 0.15):
            table.seat(player_id=luck.choice(away), buy_in=luck.choice((0, 0, 30)))
        elif luck.random() < 0.15:
            table.order("remove_player", player_id=luck.choice(seated))
        elif view["waiting_on"]:
            move(table, luck)
        else:
            table.order("start").ok()
        if luck.random() < 0.15:
            forgetful(service)
        yield


def answers(table):
    """The ledger, and the table just after each seating."""
    seatings = [event["seq"] for event in log_of(table) if event["type"] == "seat_taken"]
    return [table.get("/ledger").ok(), *(table.get(f"?at={seq}").ok() for seq in seatings)]


def ledger_of(events):
    """Each player's balance, buy-ins and cash-outs, from the events alone."""
    sums = defaultdict(Counter)
    for it in (event["data"] for event in events if event["type"] == "chips_moved"):
        for account, sign in ((it["from"], -1), (it["to"], 1)):
            sums[account].update({"balance": sign * it["amount"], it["reason"]: it["amount"]})
    return sums


def test_a_table_that_forgets_answers_as_one_that_forgets_nobody(redis, tmp_path, wind):
    settings = {"VINGTUN_ARCHIVE_URL": str(tmp_path), "VINGTUN_RATE_LIMIT": "off"}
    service = new_service(redis.url, **settings)
    table = api_of(service).table(2, auto_cut=True, starting_chips=0)
    list(islice(come_and_go(table, service, 1), 150))
    table.order("void_round")
    table.order("close").ok()
    project(redis.client)
    assert any(event["data"].get("owes") for event in log_of(table))
    assert differences(service) == []
    ledger, *views = forgetting = answers(table)
    sums = ledger_of(log_of(table))
    assert [it["balance"] for it in ledger["balances"]] == [
        sums[it["account"]]["balance"] for it in ledger["balances"]
    ]
    for result in ledger["results"]:
        own = sums[f"player:{result['player_id']}"]
        assert (result["bought_in"], result["cashed_out"]) == (own["buy_in"], own["cash_out"])

    assert [it.archived for it in service.archiver.run(0)] == [True]
    assert (answers(table), differences(service)) == (forgetting, [])

    # With no snapshot to start from, a view is folded from the first event, and forgets nobody.
    service.history._models.snapshot_before = lambda *_: None
    assert answers(table)[1:] == views
