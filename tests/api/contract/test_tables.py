"""Creating, viewing and listing tables."""

import pytest

from tests.support.services import api_of, project


def test_a_new_table_has_every_option_filled_in(api):
    body = {"game": "rotating_bank", "name": "Fridays <b>", "options": {"min_stake": 5}}
    answer = api.post("/v1/tables", body)
    table = answer.json["table"]
    assert (answer.status, table["name"], table["status"]) == (201, "Fridays <b>", "waiting")
    assert table["options"] == {
        "min_stake": 5, "max_stake": 100, "max_seats": 7, "credit_limit": None,
        "starting_chips": 0, "decision_seconds": 30, "idle_close_seconds": 86_400,
        "auto_cut": False, "shuffle_every_round": False, "stacked_packs": [],
        "bonus": "always", "bank_sale": True,
    }  # fmt: skip
    [created] = api.get(f"/v1/tables/{table['id']}/events").json["events"]
    assert created["data"] == {
        "game": "rotating_bank", "rules_version": 1, "sandbox": True, "options": table["options"],
    }  # fmt: skip


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"min_stake": 0}, "min_stake"),
        ({"min_stake": 101}, "max_stake"),
        ({"max_stake": 10**9 + 1}, "max_stake"),
        ({"max_seats": 11}, "max_seats"),
        ({"max_seats": 1}, "max_seats"),
        ({"credit_limit": -1}, "credit_limit"),
        ({"decision_seconds": 0.5}, "decision_seconds"),
        ({"auto_cut": 1}, "auto_cut"),
        ({"auto_cut": "null"}, "auto_cut"),
        ({"bonus": "sometimes"}, "bonus"),
        ({"decks": 6}, "decks"),
        ({"stacked_packs": [["JS", "JS\n"]]}, "stacked_packs.0.1"),
        ({"stacked_packs": [[]] * 101}, "stacked_packs"),
    ],
)
def test_a_bad_option_is_named(api, options, field):
    answer = api.post("/v1/tables", {"game": "rotating_bank", "options": options})
    assert answer.problem == (422, "invalid_request")
    assert [error["field"] for error in answer.json["errors"]] == [f"options.{field}"]


def test_only_a_sandbox_stacks_packs(service):
    live = api_of(service, "live", sandbox=False)
    body = {"game": "rotating_bank", "options": {"stacked_packs": [["JS"]]}}
    assert live.post("/v1/tables", body).json["errors"][0]["field"] == "options.stacked_packs"
    assert live.table().view()["sandbox"] is False


def test_each_viewer_sees_only_their_own_card(api):
    table = api.dealt("K 9", "A 6")

    def hands(who):
        return [(s["hands"][0]["cards"], s["hands"][0]["total"]) for s in table.view(who)["seats"]]

    assert hands(1) == [(["KC"], 10), ([None], None)]
    assert hands(2) == [([None], None), (["AC"], 11)]
    assert hands(None) == hands(table.watch_token) == [([None], None)] * 2
    assert table.view()["you"] is None
    offers = table.view(2)["you"]["prompt"]["actions"]
    assert offers == [{"type": "stake", "min": 10, "max": 100, "step": 1}]


def listed(api, query=""):
    return [table["id"] for table in api.get(f"/v1/tables?{query}").ok()["tables"]]


def test_the_lobby_filters_and_follows_changes(api, service):
    empty, playing, closed = api.table(), api.dealt("T 9", "T 8"), api.table(1)
    api_of(service, "other").table(1)
    project(service.client)
    assert set(listed(api, "player_id=p1")) == {playing.id, closed.id}
    closed.order("close").ok()
    project(service.client)
    assert set(listed(api, "game=rotating_bank")) == {empty.id, playing.id, closed.id}
    assert listed(api, "status=waiting") == [empty.id]
    assert listed(api, "status=closed") == [closed.id]
    assert listed(api, "player_id=p1") == listed(api, "status=playing&player_id=p2") == [playing.id]


def test_the_lobby_pages_across_partitions_newest_first(api, service):
    made = {api.table().id for _ in range(25)}
    project(service.client)
    pages = [api.get("/v1/tables?limit=10").json]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(api.get(f"/v1/tables?limit=10&cursor={cursor}").json)
    tables = [table for page in pages for table in page["tables"]]
    times = [table["created_at"] for table in tables]
    assert [len(page["tables"]) for page in pages] == [10, 10, 5]
    assert ({table["id"] for table in tables}, times) == (made, sorted(times, reverse=True))
    assert pages[0]["up_to_date"]


def test_the_lobby_says_when_it_is_behind(api):
    api.table()
    assert api.get("/v1/tables").json == {"tables": [], "next_cursor": None, "up_to_date": False}


@pytest.mark.parametrize("game", ["rotating_bank", "permanent_bank"])
def test_only_an_option_that_is_on_makes_a_table_version_2(api, game):
    off = {"max_rounds": None, "unseat_after_seconds": None}
    off |= {"round_down": False} if game == "permanent_bank" else {}
    [plain] = api.table(game=game).events()
    [sent] = api.table(game=game, **off).events()
    assert (sent["data"], sent["cause"]) == (plain["data"], plain["cause"])
    assert plain["data"]["rules_version"] == 1
    for name in off:
        value = True if name == "round_down" else 5
        table = api.table(game=game, **off | {name: value})
        options = plain["data"]["options"] | {name: value}
        assert table.events()[0]["data"] == plain["data"] | {"rules_version": 2, "options": options}
        assert table.view()["options"] == options


@pytest.mark.parametrize(
    "options",
    [
        {"max_rounds": 0},
        {"max_rounds": False},
        {"max_rounds": 10**6 + 1},
        {"unseat_after_seconds": 0},
        {"unseat_after_seconds": 31_536_001},
        {"round_down": 1},
        {"round_down": "null"},
    ],
    ids=str,
)
def test_a_later_option_has_its_limits(api, options):
    refused = api.post("/v1/tables", {"game": "permanent_bank", "options": options})
    assert [error["field"] for error in refused.json["errors"]] == [f"options.{n}" for n in options]
