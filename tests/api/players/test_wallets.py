import csv
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.rooms import Player
from tests.support.services import api_of


def test_an_unknown_player_has_nothing(api):
    assert api.get("/v1/players/nobody/wallet").ok() == {
        "player_id": "nobody",
        "balance": 0,
        "at_tables": 0,
        "in_play": 0,
    }
    assert api.get("/v1/players/nobody/wallet/entries").ok() == {"entries": [], "next_cursor": None}


def test_a_reference_counts_once_for_each_player_of_each_app(api, service):
    ann, bob = Player.new(api, "ann", 0), Player.new(api, "bob", 0)
    elsewhere = Player.new(api_of(service, app="other"), "ann", 0)
    for player in (ann, ann, bob, elsewhere):
        assert player.adjust(50, "daily:2027-01-05").ok()["balance"] == 50
    for amount in (51, -50):
        assert ann.adjust(amount, "daily:2027-01-05").problem == (409, "reference_conflict")
    assert ann.entries() == [("adjustment", 50)]


def test_taking_too_much_uses_up_no_reference(api):
    ann = Player.new(api, "ann", 100)
    assert ann.adjust(-101, "payout").problem == (409, "insufficient_funds")
    assert ann.adjust(-100, "payout").ok()["balance"] == 0
    assert ann.adjust(-100, "payout").ok()["balance"] == 0


def test_an_idempotency_key_is_held_to_its_first_body(api):
    ann = Player.new(api, "ann", 0)
    for _ in range(2):
        assert ann.adjust(5, "a", idempotency_key="k").ok()["balance"] == 5
    assert ann.adjust(5, "b", idempotency_key="k").problem == (422, "idempotency_key_reused")
    assert ann.wallet() == (5, 0)


@pytest.mark.parametrize(
    ("amount", "reference", "field"),
    [
        (0, "r", "amount"),
        (10**12 + 1, "r", "amount"),
        (-(10**12) - 1, "r", "amount"),
        (1.5, "r", "amount"),
        ("5", "r", "amount"),
        (True, "r", "amount"),
        (5, "", "reference"),
        (5, None, "reference"),
        (5, "a b", "reference"),
        (5, "r" * 65, "reference"),
    ],
)
def test_a_bad_adjustment_names_its_field_and_moves_nothing(api, amount, reference, field):
    ann = Player.new(api, "ann", 10)
    refused = ann.adjust(amount, reference)
    assert (refused.status, refused.json["errors"][0]["field"]) == (422, field)
    assert ann.entries() == [("adjustment", 10)]


def test_the_house_has_no_wallet_and_no_token(api):
    assert Player(api, "house", "").adjust(5, "r").problem == (422, "invalid_request")
    assert api.post("/v1/players/house/token").problem == (422, "invalid_request")


def test_a_wallet_takes_adjustments_up_to_its_limit(api, monkeypatch):
    monkeypatch.setattr("service.players.wallets.MAX_BALANCE", 100)
    ann = Player.new(api, "ann", 100)
    assert ann.adjust(1, "more").problem == (409, "limit_reached")
    assert ann.adjust(-1, "less").ok()["balance"] == 99


def test_racing_withdrawals_never_take_a_wallet_below_zero(apis):
    players = [Player(api, "racer", "") for api in apis]
    players[0].adjust(100, "opening").ok()
    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(lambda n: players[n % 2].adjust(-10, f"out:{n}"), range(20)))
    assert sorted(it.status for it in answers) == [200] * 10 + [409] * 10
    assert apis[0].get("/v1/players/racer/wallet").ok()["balance"] == 0


def test_entries_come_in_pages_and_as_csv_that_a_spreadsheet_leaves_alone(api):
    player = Player.new(api, "-A1", 0)
    for amount, reference in ((100, "first"), (-30, "2027-01-05"), (5, "third")):
        player.adjust(amount, reference).ok()
    first = player.get("/wallet/entries?limit=2")
    rest = player.get(f"/wallet/entries?limit=2&cursor={first['next_cursor']}")
    assert [it["balance"] for it in first["entries"] + rest["entries"]] == [100, 70, 75]
    assert rest["next_cursor"] is None
    text = api.get("/v1/players/-A1/wallet/entries?limit=1", headers={"Accept": "text/csv"}).text
    header, *rows = csv.reader(text.splitlines())
    assert (
        ",".join(header) == "id,at,amount,balance,reason,reference,table_id,player_id,note,key_id"
    )
    assert len(rows) == 3
    assert [rows[1][0], *rows[1][2:7]] == ["'-A1:2", "-30", "70", "adjustment", "'2027-01-05", ""]
    assert rows[1][7:9] == ["'-A1", ""]


def test_the_leaderboard_counts_chips_at_tables_and_pages_across_partitions(api):
    for n in range(1, 31):
        Player.new(api, f"p{n}", n * 10, name=f"N{n}")
    api.table(game="permanent_bank", wallet=True).seat(player_id="p30", buy_in=200)
    rows, cursor = [], ""
    while cursor is not None:
        page = api.get("/v1/leaderboard?limit=7" + (cursor and f"&cursor={cursor}")).ok()
        rows, cursor = rows + page["players"], page["next_cursor"]
    assert rows == [
        {"rank": 31 - n, "player_id": f"p{n}", "name": f"N{n}", "chips": n * 10}
        for n in range(30, 0, -1)
    ]


def test_a_player_token_sees_no_id_on_the_leaderboard_but_its_own(api, service):
    Player.new(api, "richest", 900, name="R")
    ann = Player.new(api, "ann", 500)
    Player.new(api, "poorest", 100)
    first = api.get("/v1/leaderboard?limit=1", ann.token)
    cursor = first.ok()["next_cursor"]
    rest = api.get(f"/v1/leaderboard?cursor={cursor}", ann.token).ok()["players"]
    assert first.ok()["players"] == [{"rank": 1, "player_id": None, "name": "R", "chips": 900}]
    assert [(it["rank"], it["player_id"]) for it in rest] == [(2, "ann"), (3, None)]
    for client, text in ((api_of(service, app="other"), cursor), (api, cursor[:-9]), (api, "x")):
        assert client.get(f"/v1/leaderboard?cursor={text}").problem == (422, "invalid_request")
