"""The app-wide books: entries, their CSV, statements, and erasing a name."""

import csv

import pytest

from service.audit.verify import verify
from service.books import books, statements
from service.books import posting_index as postings
from service.rules.instants import to_instant
from tests.support.long_games import log_of, play_rounds
from tests.support.services import api_of, new_service, project

CSV = {"Accept": "text/csv"}


@pytest.fixture
def tables(api, service, wind):
    """Three tables that played in turn over six days, beside another app's."""
    api_of(service, "other").table(2, starting_chips=5)
    made = [api.table(3, starting_chips=100) for _ in range(3)]
    for day, table in enumerate(made * 2):
        wind(86_400)
        play_rounds(table, 2, seed=day)
    made[0].order("close").ok()
    project(service.client)
    return made


def logged_entries(tables):
    moves = (e for table in tables for e in log_of(table) if e["type"] == "chips_moved")
    entries = [
        {
            "id": f"{e['table_id']}:{e['seq']}",
            **{k: e[k] for k in ("at", "table_id", "seq", "round")},
        }
        | e["data"]
        for e in moves
    ]
    return sorted(entries, key=lambda entry: (entry["at"], entry["table_id"], entry["seq"]))


def pages(api, path, query):
    found = [api.get(f"{path}?{query}").ok()]
    while cursor := found[-1]["next_cursor"]:
        found.append(api.get(f"{path}?{query}&cursor={cursor}").ok())
    return found


def test_every_filter_gives_the_logs_own_entries_as_pages_and_as_csv(
    api, tables, wind, monkeypatch
):
    monkeypatch.setattr(postings, "_PAGE", 3)
    monkeypatch.setattr(statements, "_MOST_SCANNED", 8)
    everything, one = logged_entries(tables), tables[1].id
    since, until = (to_instant(wind(0) - days * 86_400_000) for days in (4, 1))
    filters = {
        "": lambda e: True,
        f"table_id={one}": lambda e: e["table_id"] == one,
        "player_id=p2": lambda e: "player:p2" in (e["from"], e["to"]),
        f"player_id=p2&table_id={one}": lambda e: "player:p2" in e.values() and one in e.values(),
        "reason=buy_in": lambda e: e["reason"] == "buy_in",
        f"since={since}&until={until}": lambda e: since <= e["at"] < until,
        f"since={since[:10]}&reason=hand": lambda e: since[:10] < e["at"] and e["reason"] == "hand",
    }
    for query, keep in filters.items():
        expected = list(filter(keep, everything))
        paged = pages(api, "/v1/ledger/entries", f"{query}&limit=5")
        assert [entry for page in paged for entry in page["entries"]] == expected != []
        rows = csv.DictReader(api.get(f"/v1/ledger/entries?{query}", headers=CSV).text.splitlines())
        assert list(rows) == [
            {k: "" if v is None else str(v) for k, v in e.items()} for e in expected
        ]


def test_a_reference_stays_text_in_a_spreadsheet(api, service):
    table = api.table(1, credit_limit=None)
    plain, marked = (
        ["order-7", "1042", "market7"],
        ["-A1", "007", "1e5", "2027-01-05", "MAR1", "TRUE", "9" * 16],
    )
    for reference in plain + marked:
        table.order("buy_in", player_id="p1", amount=1, reference=reference).ok()
    project(service.client)
    answer = api.get("/v1/ledger/entries", headers=CSV)
    cells = [row["reference"] for row in csv.DictReader(answer.text.splitlines())]
    assert cells == plain + [f"'{reference}" for reference in marked]
    assert answer.text.startswith("id,at,table_id,seq,round,from,to,amount,reason,reference\r\n")


def test_a_statement_agrees_with_the_tables_ledgers_and_rounds(api, tables, wind):
    found = pages(api, "/v1/players/p2/statement", "limit=5")
    results = [table.get("/ledger").ok()["results"][1] for table in tables]
    totals = {name: sum(r[name] for r in results) for name in ("bought_in", "cashed_out", "net")}
    listed = [each for page in found for each in page["rounds"]]
    totals |= {"rounds": 12, "bank_sales": totals["net"] - sum(each["net"] for each in listed)}
    assert [page["totals"] for page in found] == [totals, None, None]
    assert [(each["table_id"], each["round"]) for each in listed] == [
        (table.id, number) for pair in ((1, 2), (3, 4)) for table in tables for number in pair
    ]
    for each in listed:
        detail = api.get(f"/v1/tables/{each['table_id']}/rounds/{each['round']}").ok()
        [hand] = (hand for hand in detail["hands"] if hand["player_id"] == "p2")
        assert (each["net"], each["was_banker"]) == (hand["net"], detail["banker"] == each["seat"])
    today = api.get(f"/v1/players/p2/statement?since={to_instant(wind(0))}").ok()
    assert (today["rounds"], today["totals"]["bought_in"]) == (listed[-2:], 0)
    assert api.get("/v1/players/nobody/statement").ok()["totals"]["rounds"] == 0


def test_a_sale_of_the_bank_has_its_own_total(api, service):
    table = api.dealt("T 9", "A K").play("2 stake 10, 1 pass, 2 sell_bank, 1 bid 7")
    table.act(2, "accept_bid", seat=1).ok()
    project(service.client)
    totals = api.get("/v1/players/p2/statement?since=2020-01-01t00:00:00z").ok()["totals"]
    assert (totals["bank_sales"], totals["net"]) == (7, 27)


def test_a_void_is_reversed_by_new_entries(api, service):
    table = api.dealt("T 9", "A K", "T 8").play("2 stake 10, 3 stake 10, 1 pass")
    table.order("void_round").ok()
    project(service.client)
    entries = api.get("/v1/ledger/entries").ok()["entries"]
    assert [(e["reason"], e["to"], e["amount"]) for e in entries] == [
        ("hand", "player:p2", 20), ("void", "player:p1", 20),
    ]  # fmt: skip
    [voided] = api.get("/v1/players/p2/statement").ok()["rounds"]
    assert (voided["voided"], voided["net"]) == (True, 0)
    assert table.order("void_round").problem == (409, "illegal_action")


def test_books_that_are_behind_are_not_served(api, monkeypatch):
    monkeypatch.setattr(books, "LEDGER_WAIT_SECONDS", 0.05)
    table = api.table(1, starting_chips=5)
    for answer in (
        api.get("/v1/ledger/entries"),
        api.get("/v1/ledger/entries", headers=CSV),
        api.get("/v1/players/p1/statement"),
        api.call("DELETE", "/v1/players/p1/name"),
        table.get("/rounds"),
    ):
        assert answer.problem == (503, "projection_behind")


@pytest.mark.parametrize(
    "query",
    [
        "since=Tuesday",
        "since=1798010112000",
        "until=2027-01-01&since=2027-01-02",
        "cursor=1",
        "table_id=x",
        "reason=tip",
    ],
)
def test_a_bad_filter_is_named(api, query):
    answer = api.get(f"/v1/ledger/entries?{query}")
    assert answer.json["errors"][0]["field"] == query.partition("=")[0]


def test_the_books_are_for_the_apps_own_keys(api, service):
    table = api.table(1, starting_chips=5)
    auditor, stranger = api_of(service, role="auditor"), api_of(service, "other")
    project(service.client)
    for path in ("/v1/ledger/entries", "/v1/players/p1/statement"):
        assert (auditor.get(path).json, api.get(path, table.tokens[1]).status) == (
            api.get(path).ok(),
            403,
        )
    assert stranger.get(f"/v1/ledger/entries?table_id={table.id}").status == 404
    assert stranger.get("/v1/players/p1/statement").ok()["totals"]["bought_in"] == 0
    assert auditor.call("DELETE", "/v1/players/p1/name").status == 403


def test_an_erased_name_is_gone_from_every_table_and_process_and_the_log_stays_sound(api, redis):
    elsewhere, other_app = api_of(new_service(redis.url)), api_of(new_service(redis.url), "other")
    closed = api.dealt("T 8", "T 9").play("2 stake 10, 1 pass, 2 stand, 1 stand")
    seated, foreign = api.table(2), other_app.table(2)
    closed.order("close").ok()
    assert seated.via(elsewhere).view()["seats"][1]["name"] == "Player 2"
    project(redis.client)
    assert api.call("DELETE", "/v1/players/p2/name").status == 204
    names = [
        seat["name"] for seat in seated.via(elsewhere).act(1, "sit_out").ok()["table"]["seats"]
    ]
    assert names == [seat["name"] for seat in seated.view()["seats"]] == ["Player 1", None]
    assert closed.get("?at=3").ok()["seats"][1]["name"] is None
    assert "Player 2" not in closed.get("/rounds/1", headers={"Accept": "text/plain"}).text
    assert foreign.view()["seats"][1]["name"] == "Player 2"
    redis.client.config_set("rdbcompression", "no")
    holders = [key for key in redis.client.keys("*") if b"Player 2" in redis.client.dump(key)]
    assert [foreign.id.encode() in key for key in holders] == [True]
    assert verify(closed.get("/log").text.encode().splitlines()).verdict == "sound"
