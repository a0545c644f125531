"""The casino game over the API, with the projector and the timekeeper."""

import json

import pytest

from service.audit.verify import verify
from service.rules.instants import to_millis
from tests.support.casino import shoe
from tests.support.services import project
from workers.timekeeper import Timekeeper


def casino(api, ranks, seats, **options):
    table = api.table(
        seats, "permanent_bank", auto_cut=True, stacked_packs=[shoe(ranks)], **options
    )
    return table.play("1 start")


def verdict(table):
    return verify(table.get("/log").text.encode().splitlines()).verdict


def test_a_round_is_paid_by_the_house_and_settled_up_with_it(api, service):
    table = casino(api, "8 T A 8 6 6 | 3 9 | T", seats=2).play("1 stake 20, 2 stake 10")
    table.play("1 insure, 2 pass, 1 split, 1 double_down")
    view = table.view(1)
    assert (view["dealer"]["cards"], view["you"]["prompt"]["hand"]) == (["AC", None], 1)
    assert view["seats"][0]["insurance"] == {"stake": 10, "net": -10}
    assert not any("private" in event for who in (1, 2, None) for event in table.events(who))
    table.play("1 stand, 2 stand").order("close").ok()
    project(service.client)
    ledger = table.get("/ledger").ok()
    assert {row["account"]: row["balance"] for row in ledger["balances"]} == {
        "cashier": 50, "house": -40, "player:p1": 0, "player:p2": -10,
    }  # fmt: skip
    assert ledger["settle_up"] == [
        {"from": "house", "to": "p1", "amount": 40},
        {"from": "p2", "to": "p1", "amount": 10},
    ]
    assert verdict(table) == "sound"


def test_the_past_keeps_the_hole_card_down_until_it_was_shown(api, service):
    table = casino(api, "8 A 8 6 | 3 9 | T", seats=1, next_round_seconds=0)
    table.play("1 stake 10, 1 insure, 1 split, 1 double_down, 1 stand")
    project(service.client)
    [shown] = table.events(kind="card_shown")
    for seq in range(1, table.view()["seq"] + 1):
        dealer = table.get(f"?at={seq}", 1).ok()["dealer"]
        assert seq >= shown["seq"] or "6C" not in (dealer["cards"] if dealer else ())
    assert table.get(f"?at={shown['seq']}", 1).ok()["dealer"]["cards"] == ["AC", "6C"]
    rounds = table.get("/rounds").ok()["rounds"]
    assert [(it["status"], it["banker"], [r["net"] for r in it["results"]]) for it in rounds] == [
        ("finished", 0, [25]),
        ("playing", 0, []),
    ]
    assert [hand["net"] for hand in table.get("/rounds/1").ok()["hands"]] == [-25, 20, 10]
    assert table.get("/rounds/2").ok()["decisions"] == []


def test_the_private_game_has_no_dealer(api):
    view = api.dealt("T 9", "T 8").play("2 stake 10, 1 pass").view(2)
    assert (view["dealer"], view["next_round_at"], view["you"]["prompt"]["hand"]) == (None, None, 0)


@pytest.mark.parametrize(
    ("game", "options", "field"),
    [
        ("permanent_bank", {"decks": 9}, "decks"),
        ("permanent_bank", {"max_seats": 8}, "max_seats"),
        ("permanent_bank", {"bonus": "never"}, "bonus"),
        ("permanent_bank", {"min_stake": 5}, "min_stake"),
        ("rotating_bank", {"decks": 1}, "decks"),
        ("rotating_bank", {"max_seats": 1}, "max_seats"),
    ],
)
def test_each_game_takes_only_its_own_options(api, game, options, field):
    answer = api.post("/v1/tables", {"game": game, "options": options})
    assert (answer.status, answer.json["errors"][0]["field"]) == (422, f"options.{field}")


def test_the_timekeeper_ends_the_intermission_on_time(api, service, wind):
    table, timekeeper = casino(api, "T T 9 8", seats=1, max_seats=1), Timekeeper(service)
    due = table.play("1 stake 10, 1 stand").view()["next_round_at"]
    wind(2.999)
    timekeeper.step()
    assert table.view()["seats"][0]["hands"][0]["outcome"] == "higher"
    assert wind(0.001) == to_millis(due)
    timekeeper.step()
    view = table.view(1)
    assert (view["round"], view["you"]["prompt"]["kind"]) == (2, "stake")


@pytest.mark.parametrize(("strategy", "seconds"), [("basic", 0), ("random", 2)])
def test_bots_play_beside_a_person_and_stop_with_them(api, service, wind, strategy, seconds):
    table = api.table(1, "permanent_bank", decision_seconds=30, next_round_seconds=seconds)
    timekeeper = Timekeeper(service)
    table.seat(bot=strategy)
    table.play("1 start")
    while (view := table.view(1))["round"] < 5:
        if prompt := view["you"]["prompt"]:
            kind = {"insurance": "pass", "hand": "stand"}.get(prompt["kind"], prompt["kind"])
            table.act(1, kind, **({"amount": 10} if kind == "stake" else {})).ok()
        wind(1)
        timekeeper.step()
    table.play("1 leave")
    for _ in range(40):
        wind(1)
        timekeeper.step()
    assert (table.view()["round"], table.view()["status"]) == (5, "waiting")
    table.order("close").ok()
    causes = [json.loads(line)["cause"] for line in table.get("/log").text.splitlines()]
    assert sum(cause["by"] == "bot" for cause in causes if cause) >= 5
    assert not any(cause["action"]["type"] == "time_out" for cause in causes if cause)
    assert verdict(table) == "sound"


def test_a_seat_that_did_not_stake_was_in_no_round(api, service):
    options = {"auto_cut": True, "stacked_packs": [["2C", "AC", "9C", "KC", "8C"]]}
    table = api.table(2, "permanent_bank", next_round_seconds=0, **options)
    table.play("1 start, 2 pass, 1 stake 10").order("close").ok()
    project(service.client)
    listed = [
        [it["seat"] for it in each["results"]] for each in table.get("/rounds").ok()["rounds"]
    ]
    told = [[it["seat"] for it in table.get(f"/rounds/{n}").ok()["players"]] for n in (1, 2)]
    assert listed == told == [[1], []]
    totals = [api.get(f"/v1/players/{who}/statement").ok()["totals"] for who in ("p1", "p2")]
    assert [each["rounds"] for each in totals] == [1, 0]


def test_a_stand_that_was_never_asked_for_is_not_told_as_a_default(api, service):
    options = {"auto_cut": True, "stacked_packs": [["2C", "TC", "9C", "6C", "8C", "5C"]]}
    table = api.table(1, "permanent_bank", **options).play("1 start, 1 stake 10, 1 hit")
    project(service.client)
    story = table.get("/rounds/1", headers={"Accept": "text/plain"}).text
    assert "Player 1 stands, with nothing to choose." in story
