"""What a player had is kept: over a reload, a lost reply, many tabs and a server that is busy."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import Visitor, link, seat_link
from tests.support.felt import stack

ROUND = "2 stake 10, 1 pass, 2 stand, 1 stand"
BUSY = {"status": 503, "headers": {"Retry-After": "1"}, "json": {"code": "unavailable"}}


def three_rounds_dealt(api):
    """Seat 2 will win the first, lose the second and win the third."""
    rounds = [stack("T 8", "T 9"), stack("T 8", "T 7"), stack("T 6", "T 9")]
    options = {"auto_cut": True, "shuffle_every_round": True}
    return api.table(2, stacked_packs=[["JS"], *rounds], **options).play("1 start, 1 deal")


def test_a_reload_keeps_the_story_and_the_last_result(api, visit):
    table = three_rounds_dealt(api)
    visitor = visit(seat_link(table, 1))
    visitor.reads("#controls", "Waiting for Player 2")
    table.play(f"{ROUND}, 1 deal, 2 stake 10")
    visitor.reads("#story", "Player 1 sits down", "Round 2 begins")
    expect(visitor.button("Double every stake")).to_be_visible()
    story = visitor.page.locator("#story li")
    told = story.all_inner_texts()
    visitor.page.reload()
    expect(story).to_have_text(told)
    assert (told[-1], told.count("Player 2 +10: higher than the bank.")) == (
        "Player 1 sits down.",
        1,
    )
    expect(visitor.seat(1)).to_contain_text("Round 1: \N{MINUS SIGN}10")


def test_your_own_watch_link_does_not_lose_your_seat(api, visit):
    table = api.dealt("T 9", "A 8")
    visitor, watch = visit(seat_link(table, 2)), link(table, watch=table.watch_token)
    expect(visitor.button("Stake")).to_be_visible()
    with visitor.page.expect_event("load"):
        visitor.page.goto(watch)
    expect(visitor.button("Stake")).to_be_visible()
    tab = Visitor(visitor.page.context, watch)
    tab.reads("#controls", "It is your turn at this table")
    tab.sees(2, "A face-down card")
    tab.press("Back to your seat")
    tab.sees(2, "Ace of clubs")


def test_a_seat_whose_reply_was_lost_is_found_again_after_a_reload(api, visit):
    table = api.table(1)
    visitor = visit(link(table, invite=table.post("/invite").ok()["invite_token"]))
    visitor.page.route("**/seats", lambda route: route.fetch() and route.abort())
    visitor.page.get_by_label("Your name").fill("Ann")
    visitor.press("Sit down")
    visitor.reads("#felt", "Ann")
    visitor.page.goto("about:blank")
    visitor.page.unroute_all(behavior="ignoreErrors")
    assert api.call("DELETE", f"{table.path}/invite").status == 204
    visitor.page.goto(link(table))
    expect(visitor.button("Leave")).to_be_visible()
    assert [seat["name"] for seat in table.view()["seats"]] == ["Player 1", "Ann"]


def test_seven_tabs_all_follow_play_and_any_can_move(api, visit):
    table = api.dealt("T 9", "2 3 4").play("2 stake 10, 1 pass")
    tabs = [visit(seat_link(table, 2))]
    while len(tabs) < 7:
        expect(tabs[-1].button("Hit")).to_be_visible()
        tabs.append(Visitor(tabs[0].page.context, seat_link(table, 2)))
    tabs[0].press("Hit")
    for tab in tabs:
        tab.sees(2, "2 of clubs", "3 of clubs", "4 of clubs")
        expect(tab.page.locator("#story li", has_text="Player 2 hits")).to_have_count(1)


def test_the_ledger_names_leavers_forgets_the_erased_and_outlasts_a_503(api, visit):
    table = three_rounds_dealt(api).play(ROUND)
    table.seat(player_id="gone", name="Gwen")
    table.play("3 leave")
    visitor = visit(link(table, watch=table.watch_token))
    visitor.reads("#story", "Gwen leaves")
    visitor.press("Ledger")
    visitor.reads("#ledger", "Gwen", "Player 1 pays 10 chips to Player 2")
    visitor.page.route("**/ledger", lambda route: route.fulfill(**BUSY))
    assert api.call("DELETE", "/v1/players/gone/name").status == 204
    table.play(f"1 deal, {ROUND}")
    visitor.reads("aside", "This is not up to date")
    visitor.page.unroute("**/ledger")
    visitor.reads("#ledger", "Nobody owes anything", "A player")
    expect(visitor.page.locator("#panel-trouble")).to_be_empty()
    visitor.page.reload()
    visitor.reads("#story", "Seat 3 leaves")
    assert "Gwen" not in visitor.page.content() + visitor.stored()


def test_the_replay_keeps_its_round_and_its_counter_keeps_to_the_felt(api, visit):
    table = three_rounds_dealt(api).play(f"{ROUND}, 1 deal, {ROUND}")
    visitor = visit(seat_link(table, 2))
    page = visitor.page
    visitor.press("Replay")
    picker = page.get_by_role("combobox")
    expect(picker).to_have_value("2")
    table.play(f"1 deal, {ROUND}")
    results = ["3: you +10", "2: you \N{MINUS SIGN}10", "1: you +10"]
    timed = [re.compile(rf"^{re.escape(it)}, .*\d:\d\d") for it in results]
    expect(picker.get_by_role("option")).to_have_text(timed)
    expect(picker).to_have_value("2")

    visitor.press("Replay it")
    visitor.reads("#replay", "Step 1 of")
    page.route("**/*?at=*", lambda route: route.fulfill(status=503))
    visitor.press("Next")
    visitor.reads("#replay", "Step 2 did not come. This is still step 1.")
    expect(page.get_by_role("slider")).to_have_value("1")
    page.unroute("**/*?at=*")
    visitor.press("Next")
    visitor.reads("#replay", "Step 2 of")
    visitor.reads("#felt", "cards are shuffled")


@pytest.mark.traffic
def test_a_busy_server_is_asked_again_when_it_says_and_a_refused_stream_stops_nothing(api, visit):
    table = api.dealt("T 9", "T 8")
    visitor = visit("about:blank")
    page = visitor.page
    visitor.refuse_sockets()
    page.route("**/stream?*", lambda route: route.fulfill(**BUSY | {"status": 429}))
    page.goto(seat_link(table, 2))
    expect(visitor.button("Stake")).to_be_visible()
    table.play(ROUND)
    visitor.reads("#story", "Player 2 \N{MINUS SIGN}10")

    page.clock.install()
    slow = {"status": 429, "headers": {"Retry-After": "30"}, "json": {"code": "rate_limited"}}
    page.route("**/log?*", lambda route: route.fulfill(**slow), times=1)
    visitor.press("Verify")
    with page.expect_event("requestfinished", lambda request: "/log?" in request.url):
        visitor.press("Verify this table")
    page.clock.fast_forward(10_000)
    assert len([it for it in visitor.requests if "/log?" in it.url]) == 1
    page.clock.fast_forward(31_000)
    visitor.reads("#verify", "No fault found")


def test_a_refusal_is_taken_down_when_its_prompt_has_gone(api, visit):
    table = api.dealt("T 9", "T 8")
    visitor = visit(seat_link(table, 2))
    refusal = {"status": 409, "json": {"code": "illegal_action", "detail": "Not that one."}}
    visitor.page.route("**/actions", lambda route: route.fulfill(**refusal))
    visitor.stake(10)
    expect(visitor.notice).to_have_text("You cannot do that just now.")
    table.play("2 stake 10")
    expect(visitor.notice).to_be_empty()
