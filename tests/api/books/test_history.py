"""A table's past: `?at=`, and its rounds."""

from random import Random

import pytest

from service.audit.rounds_in_log import rounds_in
from service.audit.story import tell_round
from service.books.models import milestones
from service.log.entries import read_entries
from service.store import keys
from tests.support.long_games import log_of, move, play_rounds
from tests.support.services import project


def timeless(view):
    return view | {"now": None}


@pytest.mark.parametrize("projected", [False, True])
def test_at_gives_each_viewer_what_they_saw_then(api, service, projected):
    table, luck, seen = api.table(3).play("1 start"), Random(1), []
    while move(table, luck)["seq"] < 2 * milestones.MILESTONE_EVENTS + 20:
        viewer = luck.choice([None, 1, 2, 3])
        seen.append((viewer, table.view(viewer)))
    if projected:
        project(service.client)
    for viewer, view in seen:
        assert timeless(table.get(f"?at={view['seq']}", viewer).ok()) == timeless(view)


def test_at_any_event_shows_no_card_before_it_was_shown_but_ones_own(api, service):
    table = api.dealt("T 9", "A K", "2 3 K Q")
    table.play("2 stake 10, 3 stake 10, 1 double, 2 pass, 3 pass, 3 hit, 3 hit, 2 sell_bank")
    table.play("1 bid 5, 3 leave").act(2, "accept_bid", seat=1).ok()
    table.play("1 deal").order("void_round").ok()
    table.order("close").ok()
    project(service.client)
    down = set()
    for event in log_of(table):
        if event["type"] == "card_dealt" and not event["data"]["card"]:
            down.add(event["data"]["seat"])
        elif event["type"] == "card_shown":
            down.remove(event["data"]["seat"])
        for viewer in (None, 1, 2, 3):
            view = table.get(f"?at={event['seq']}", viewer).ok()
            hidden = {s["seat"] for s in view["seats"] for h in s["hands"] if None in h["cards"]}
            assert (hidden, view["hash"], view["now"]) == (
                down - {viewer},
                event["hash"],
                event["at"],
            )


def test_an_old_token_does_not_see_a_later_sittings_cards_in_the_past(api):
    table = api.table(2, auto_cut=True, stacked_packs=[["JS"]])
    old = table.tokens[2]
    table.play("2 leave").seat(player_id="p2")
    seq = table.play("1 start, 1 deal").view()["seq"]
    table.order("void_round").ok()
    assert table.get(f"?at={seq}", old).ok()["seats"][1]["hands"][0]["cards"] == [None]


def test_at_reads_only_from_the_nearest_snapshot(api, redis):
    table = api.table(1)
    for _ in range(600):
        table.buy()
    project(redis.client)
    redis.client.xtrim(keys.stream(table.id), minid=500, approximate=False)
    assert table.get("?at=500").ok()["seats"][0]["balance"] == 498
    assert [table.get(f"?at={seq}").status for seq in (0, 602, 603)] == [422, 200, 422]


def test_the_rounds_index_agrees_with_each_round_and_pages(api, service):
    table = play_rounds(api.table(3), 4)
    table.act(table.view()["banker"], "deal").ok()
    table.order("void_round").ok()
    table.act(table.view()["banker"], "deal").ok()
    project(service.client)
    first, rest = (
        table.get(f"/rounds?{q}", table.watch_token).ok() for q in ("limit=4", "after=4")
    )
    rounds = first["rounds"] + rest["rounds"]
    assert (first["has_more"], rest["has_more"]) == (True, False)
    assert [each["status"] for each in rounds] == ["finished"] * 4 + ["voided", "playing"]
    for summary in rounds:
        detail = table.get(f"/rounds/{summary['round']}").ok()
        nets = {hand["player_id"]: hand["net"] or 0 for hand in detail["hands"]}
        assert {result["player_id"]: result["net"] for result in summary.pop("results")} == nets
        assert summary == {name: detail[name] for name in summary}
    assert [table.get(f"/rounds/{n}").status for n in (0, 7, "x")] == [404] * 3


def test_a_round_in_words_has_names_and_is_the_story_that_the_log_tells(api, service):
    table = api.dealt("T 8", "T 9").play("2 stake 10, 1 pass, 2 leave, 1 stand")
    project(service.client)
    told = table.get("/rounds/1", headers={"Accept": "text/plain"})
    assert "Player 2 wins 10 on a stake of 10: 19 beats the banker's 18." in told.text
    [logged] = rounds_in(read_entries(table.get("/log").text.encode().splitlines()))
    names = {"p1": "Player 1", "p2": "Player 2"}
    assert told.text.splitlines() == tell_round(logged.records, logged.seated, names)
    makers = [(each["action"], each["maker"]) for each in table.get("/rounds/1").ok()["decisions"]]
    assert makers[-3:] == [("pass", "seat"), ("stand", "table"), ("stand", "seat")]


def test_a_round_in_hand_keeps_its_cards_down(api, service):
    table = api.dealt("K 8", "A 9")
    project(service.client)
    assert [hand["cards"] for hand in table.get("/rounds/1", 2).ok()["hands"]] == [[None]] * 2
    assert "KC" not in table.get("/rounds/1", headers={"Accept": "text/plain"}).text
