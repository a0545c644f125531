"""A statement's order and its CSV, and the filters of the books that can never match."""

import csv

import pytest

from service.books import posting_index, statements
from service.rules.instants import to_instant
from tests.support.rooms import Player
from tests.support.services import api_of, new_service, project

STATEMENT, CSV = "/v1/players/p2/statement", {"Accept": "text/csv"}


def paged(api, query):
    first = page = api.get(f"{STATEMENT}?{query}").ok()
    rounds = page["rounds"]
    while cursor := page["next_cursor"]:
        page = api.get(f"{STATEMENT}?{query}&cursor={cursor}").ok()
        rounds = rounds + page["rounds"]
    return first["totals"], rounds


def test_newest_first_is_the_reverse_while_tables_are_archived(redis, tmp_path, wind, monkeypatch):
    monkeypatch.setattr(posting_index, "_PAGE", 2)
    monkeypatch.setattr(statements, "PAGE", 3)
    service = new_service(redis.url, VINGTUN_ARCHIVE_URL=str(tmp_path))
    api, times = api_of(service), []
    tables = [api.dealt("T 8", "T 9") for _ in range(3)]
    for table in tables * 4:
        times.append(to_instant(wind(700)))
        table.order("void_round").ok()
        table.play("1 deal")
    for table in tables:
        table.order("void_round").ok()
        table.order("close").ok()
    project(redis.client)
    wind(1)
    periods = {it: paged(api, it) for it in ("", f"since={times[2]}&until={times[9]}")}
    assert [[it["ended_at"] for it in rounds][:12] for _, rounds in periods.values()] == [
        times,
        times[2:9],
    ]
    backwards = posting_index.Span(newest_first=True)
    whole, begun = (service.statements._postings.of_player("test", "p2", backwards) for _ in "12")
    whole, first, archiving = list(whole), next(begun), service.archiver.run(0)
    for archived in range(4):
        for period, (totals, rounds) in periods.items():
            assert paged(api, f"order=newest&limit=4&{period}") == (totals, rounds[::-1])
        assert archived == 3 or next(archiving).archived
    assert [first, *begun] == whole
    rows = csv.DictReader(
        api.get(f"{STATEMENT}?order=newest&limit=1", headers=CSV).text.splitlines()
    )
    assert [(it["table_id"], int(it["round"])) for it in rows] == [
        (it["table_id"], it["round"]) for it in reversed(periods[""][1])
    ]


def test_a_player_downloads_their_statement_as_csv(api, redis, wind):
    table = api.dealt("T 8", "T 9").play("2 stake 10, 1 pass, 2 stand, 1 stand")
    project(redis.client)
    answer = api.get("/v1/players/me/statement", Player.new(api, "p2").token, headers=CSV)
    assert answer.text.splitlines() == [
        "table_id,game,round,ended_at,seat,was_banker,voided,staked,net",
        f"{table.id},rotating_bank,1,{to_instant(wind(0))},2,false,false,10,10",
    ]
    table.buy()
    assert api.get(STATEMENT, headers=CSV).problem == (503, "projection_behind")
    assert api.get(f"{STATEMENT}?order=latest").status == 422


@pytest.mark.parametrize(
    ("path", "cure"),
    [
        ("ledger/entries?player_id=cashier", "reason=buy_in"),
        ("ledger/entries?player_id=player:p1", "Leave out `player:`"),
        ("ledger/entries?player_id=house&reason=buy_in", "Leave out `player_id`"),
        ("players/cashier/statement", "reason=buy_in"),
        ("players/player:p1/statement", "Leave out `player:`"),
        ("tables?player_id=house", "game=permanent_bank"),
        ("tables?player_id=p1&status=closed", "/statement"),
    ],
)
def test_a_filter_that_can_never_match_is_refused_with_its_cure(api, redis, path, cure):
    api.table(1, starting_chips=5)
    project(redis.client)
    answer = api.get(f"/v1/{path}")
    assert (answer.status, cure in answer.text) == (422, True)


@pytest.mark.parametrize("player_id", ["cashier", "player:p1"])
def test_a_player_whose_id_looks_like_an_account_has_only_their_own(api, redis, player_id):
    api.table(1, starting_chips=5).seat(player_id=player_id, buy_in=7)
    project(redis.client)
    entries = api.get(f"/v1/ledger/entries?player_id={player_id}").ok()["entries"]
    assert [it["to"] for it in entries] == [f"player:{player_id}"]
    assert api.get(f"/v1/players/{player_id}/statement").ok()["totals"]["bought_in"] == 7


@pytest.mark.parametrize("player_id", ["cashier", "player:42"])
def test_such_a_player_who_has_never_sat_down_has_empty_books(api, player_id):
    api.post(f"/v1/players/{player_id}/token", {}).ok()
    assert api.get(f"/v1/ledger/entries?player_id={player_id}").ok()["entries"] == []
    assert api.get(f"/v1/players/{player_id}/statement").ok()["rounds"] == []
