from collections import Counter
from random import Random

from service.books import books
from service.books.ledger_view import settle_up
from tests.support.services import project


def test_the_ledger_includes_leavers_and_outlasts_the_table(api, service):
    table = api.dealt("T 8", "T 9", "T 7", starting_chips=20)
    table.play("2 stake 15, 3 stake 40, 1 pass, 2 stand, 3 stand, 1 stand, 2 leave")
    project(service.client)
    ledger = table.get("/ledger", table.watch_token).ok()
    assert {row["account"]: row["balance"] for row in ledger["balances"]} == {
        "cashier": -25, "player:p1": 45, "player:p2": 0, "player:p3": -20,
    }  # fmt: skip
    payments = [{"from": "p3", "to": "p1", "amount": 25}, {"from": "p3", "to": "p2", "amount": 15}]
    assert (ledger["as_of_seq"], ledger["settle_up"]) == (table.view()["seq"], payments)
    table.order("close").ok()
    project(service.client)
    ledger = table.get("/ledger").ok()
    assert ledger["results"] == [
        {"player_id": "p1", "name": "Player 1", "bought_in": 20, "cashed_out": 45, "net": 25},
        {"player_id": "p2", "name": "Player 2", "bought_in": 20, "cashed_out": 35, "net": 15},
        {"player_id": "p3", "name": "Player 3", "bought_in": 20, "cashed_out": 0, "net": -40},
    ]
    assert ledger["settle_up"] == payments


def test_a_leaver_keeps_their_name_in_the_ledger_until_it_is_erased(api, service):
    table = api.table(2, starting_chips=20).play("2 leave")
    table.seat(player_id="p3")
    project(service.client)

    def names():
        return [row["name"] for row in table.get("/ledger", table.watch_token).ok()["results"]]

    assert names() == ["Player 1", "Player 2", None]
    assert api.call("DELETE", "/v1/players/p2/name").status == 204
    assert names() == ["Player 1", None, None]


def test_a_ledger_that_is_behind_says_so_while_play_goes_on(api, service, monkeypatch):
    monkeypatch.setattr(books, "LEDGER_WAIT_SECONDS", 0.05)
    table = api.dealt("T 8", "T 9")
    project(service.client)
    projected = table.view()["seq"]
    table.play("2 stake 10, 1 pass, 2 stand, 1 stand")
    answer = table.get("/ledger")
    assert (answer.problem, answer.headers["Retry-After"]) == ((503, "projection_behind"), "1")
    assert table.get(f"/ledger?min_seq={projected}").ok()["as_of_seq"] == projected


def test_settling_up_clears_every_net_in_fewer_payments_than_people():
    luck = Random(1)
    for _ in range(300):
        nets = {f"p{n}": luck.randint(-5, 5) * 10 for n in range(luck.randint(0, 9))}
        nets["last"] = -sum(nets.values())
        payments, moved = settle_up(nets), Counter()
        for payment in payments:
            assert payment.amount > 0
            moved.update({payment.payer: -payment.amount, payment.payee: payment.amount})
        assert {who: moved[who] for who in nets} == nets
        assert len(payments) < len(nets)
