"""Signing in to the console, and from a complaint to its round, a refund, limits and erasure."""

from datetime import UTC, datetime, timedelta
from unittest.mock import patch
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from service import clock
from service.api.app import create_app
from service.auth.api_keys import create_public_key, revoke_key
from tests.browser.console.desk import MARKUP
from tests.support.api import Api
from tests.support.processes import eventually
from tests.support.rooms import Player, put_room, work
from tests.support.services import api_of, new_key, new_service

NINE = datetime(2026, 3, 3, 21, tzinfo=ZoneInfo("Asia/Tokyo"))


@pytest.fixture(scope="module")
def disputed(api, service):
    """Of two Sams, one lost 10 at each of three tables: before nine, just after it, and later."""
    inside = Api(create_app(service), api.key)
    stacked = [["3C", "TC", "TD", "7C", "9D"]]
    put_room(inside, options={"stacked_packs": stacked}).ok()
    sam, _ = (Player.new(inside, each, name="Sam") for each in ("sam-1", "sam-2"))
    tables = []
    for minutes in (-40, 4, 50):
        at = int((NINE + timedelta(minutes=minutes)).timestamp() * 1000)
        with patch.object(clock, "now", lambda at=at: at):
            tables.append(sam.sit(new_table=True).play("1 start, 1 stake 10, 1 stand"))
            tables[-1].order("close").ok()
        work(service)
    return tables[1]


def test_the_console_has_the_policy_and_the_switch_of_the_page(api, durable_redis):
    policies = [api.get(it, "").headers["Content-Security-Policy"] for it in ("/", "/console")]
    assert policies[0] == policies[1]
    off = api_of(new_service(durable_redis.url, VINGTUN_WEB_CLIENT="off"))
    paths = ("/console", "/console/", "/web/console/js/main.js")
    assert {off.get(path, "").status for path in paths} == {404}


def test_what_is_not_a_key_is_named_and_a_revoked_key_signs_the_tab_out(door, api, service):
    key = new_key(service.client)
    for text, why in (
        (create_public_key(service.apps, "test", True, 0), "That is a public key"),
        (Player.new(api, "tokened", 0).token, "That is a token"),
        (key[:-5], "not whole"),
        (api.table().watch_token, "That is a token"),
    ):
        door.sign_in(text)
        door.reads("[role=alert]", why)
    door.sign_in(f"export KEY={key}")
    door.shows("Today")
    revoke_key(service.apps, key)
    door.go("rooms")
    door.reads("[role=alert]", "It was revoked")
    assert door.page.evaluate("sessionStorage.length") == 0


def test_only_the_tab_keeps_the_key_and_a_reload_and_back_keep_the_screen(desk, api, disputed):
    page = desk.page
    page.keyboard.press("/")
    desk.field("Name or id").fill(api.key)
    desk.shows("Nobody has the name")
    assert api.key not in page.url
    desk.field("Name or id").fill("sam-2")
    expect(desk.rows("Players")).to_have_count(1)
    desk.link("Sam").press("Enter")
    desk.shows("They have played no rounds.")
    page.reload()
    desk.shows("sam-2", "They have played no rounds.")
    page.go_back()
    expect(desk.field("Name or id")).to_have_value("sam-2")
    kept = "async () => [localStorage.length, await indexedDB.databases(), document.cookie]"
    assert page.evaluate(kept) == [0, [], ""]
    desk.press("Sign out")
    assert page.evaluate("sessionStorage.length") == 0


def test_a_name_and_a_time_lead_to_the_round_which_is_refunded_once(desk, api, disputed):
    desk.link("Players").click()
    desk.field("Name or id").fill("SAM")
    desk.field("When").fill("3 March 2026, about nine in the evening")
    expect(desk.rows("Players").filter(has_text="sam-2")).to_contain_text("No rounds")
    expect(desk.rows("Players").first).to_contain_text("3 rounds \u221230")
    desk.rows("Players").first.click()
    nearest = desk.rows("Rounds").filter(has_text="Nearest")
    expect(nearest).to_contain_text("21:04:00")
    expect(nearest.get_by_role("link")).to_be_focused()
    desk.page.keyboard.press("Enter")
    desk.shows("Sam lost 10. Every decision came from their seat.", "lower than the bank")
    assert disputed.id in desk.page.url
    desk.sees(1, "10 of clubs", "7 of clubs")
    desk.field("Step").press("Home")
    desk.sees(1)
    desk.press("Share this round")
    expect(desk.field("The round's link")).to_be_visible()
    assert api.key not in desk.field("The round's link").input_value()

    for done in ("Gave 10 chips to Sam. Their wallet has 980.", "nothing changed"):
        desk.button("Refund").dblclick()
        desk.confirm("Give 10 chips", done)
    assert api.get("/v1/players/sam-1/wallet").ok()["balance"] == 980


def test_a_round_is_replayed_with_only_the_cards_that_its_viewer_saw(desk, api):
    table = api.dealt("T 8", "9 7").play("2 stake 10, 1 pass, 2 stand, 1 stand")
    desk.go(f"tables/{table.id}/rounds/1?as=p2")
    desk.page.get_by_role("button", name="stakes 10").click()
    expect(desk.seat(2).get_by_role("img", name="9 of")).to_be_visible()
    expect(desk.seat(1).get_by_role("img", name="face-down")).to_be_visible()
    desk.page.get_by_label("As seen by").select_option("p1")
    expect(desk.seat(1).get_by_role("img", name="10 of")).to_be_visible()
    expect(desk.seat(2).get_by_role("img", name="face-down")).to_be_visible()


def test_times_are_read_as_people_give_them(door):
    # It is 02:30 on Thursday 5 March.
    meant = {
        "about nine last night": "03-04 21:00",
        "last night": "03-04 21:00",
        "1am last night": "03-05 01:00",
        "midnight last night": "03-05 00:00",
        "half past ten yesterday morning": "03-04 10:30",
        "9ish": "03-04 21:00",
        "09:15": "03-04 09:15",
        "Tuesday 8 p.m.": "03-03 20:00",
        "last thursday at noon": "02-26 12:00",
        "28th Feb 21.30": "02-28 21:30",
        "Mar 1 7pm": "03-01 19:00",
        "2026-03-02 18:05": "03-02 18:05",
        "2026-03-02T12:00:00Z": "03-02 21:00",
        "just now": "03-05 02:30",
        "2 hours ago": "03-05 00:30",
        "3 days ago at 6pm": "03-02 18:00",
    } | dict.fromkeys(("", "25:00", "9:75", "13pm", "30 Feb", "nine on my birthday"))
    script = """async (all) => {
        const { readWhen } = await import("./web/console/js/players/when.js");
        const now = new Date(2026, 2, 5, 2, 30);
        return all.map((it) => readWhen(it, now)?.toLocaleString("sv").slice(5, 16) ?? null);
    }"""
    assert dict(zip(meant, door.page.evaluate(script, list(meant)), strict=True)) == meant


def test_a_refund_whose_reply_is_lost_counts_once_and_its_note_stays_text(desk, api):
    player = Player.new(api, "marked", 5, name=MARKUP)
    desk.go("players/marked?list=wallet")
    desk.press("Refund")
    desk.field("Chips").fill("70")
    desk.field("Note").fill(f"Sorry {MARKUP}")
    with desk.answering("**/adjustments", lambda route: (route.fetch(), route.abort())):
        desk.refused("Give 70 chips", "The connection was lost. It may have been done.")
    expect(desk.field("Chips")).to_be_disabled()
    desk.confirm("Send again", "Their wallet has 75.")
    desk.shows(f"Sorry {MARKUP}")
    assert player.entries() == [("adjustment", 5), ("adjustment", 70)]


def test_limits_are_set_and_lifted_and_one_that_was_not_touched_stands(desk, api):
    player = Player.new(api, "rude", name="Rude")
    desk.go("players/rude?list=limits")
    desk.press("Set limits")
    api.call("PUT", "/v1/players/me/limits", player.token, {"daily_loss_limit": 50}).ok()
    desk.dialog.get_by_role("combobox").select_option("For a week")
    desk.field("Note").fill(MARKUP)
    desk.confirm("Block them", "Set the limits of Rude.")
    desk.shows("Blocked until:", "Loss limit 50", MARKUP)
    expect(desk.rows("Changes of limits")).to_have_count(2)
    until = datetime.fromisoformat(player.get()["limits"]["blocked_until"])
    assert round((until - datetime.now(UTC)) / timedelta(days=1)) == 7
    desk.press("Set limits")
    desk.dialog.get_by_role("combobox").select_option("Lift the block")
    desk.field("Daily loss limit").fill("")
    desk.confirm("Set the limits", "Set the limits")
    expect(desk.rows("Changes of limits")).to_have_count(3)
    assert player.get()["limits"] == {"blocked_until": None, "daily_loss_limit": None}


def test_erasing_says_what_is_in_its_way_and_helps_to_clear_it(desk, api, service, disputed):
    table = Player.new(api, "leaver", name="Leaver").sit(new_table=True)
    desk.go("players/leaver")
    desk.press("Rename")
    desk.field("Name").fill("Gone Soon")
    desk.confirm("Rename them", "Renamed.")
    desk.shows("Gone Soon")
    desk.press("Erase")
    desk.reads("dialog", "cannot be erased yet", f"a seat at {table.id}", "has 900 chips")
    desk.press("Close")
    desk.press("Remove")
    desk.confirm("Remove them", "leaves")
    work(service)
    desk.go("players/leaver")
    desk.press("Erase")
    desk.press("Take them")
    desk.confirm("Take 1,000 chips", "Their wallet has 0.")
    expect(desk.page.get_by_role("definition").first).to_have_text("0")
    desk.press("Erase")
    desk.confirm("Erase for good", "Erased.")
    desk.field("Name or id").fill("gone")
    desk.shows("Nobody has the name or id")


def test_an_outage_is_said_and_passes_and_a_slow_answer_is_not_shown(desk, disputed):
    for handler, words in (
        (lambda route: route.fulfill(status=503), "The service is not answering (503)."),
        (lambda route: route.abort(), "The connection was lost."),
    ):
        with desk.answering("**/v1/players?*", handler):
            desk.go("players?q=sam")
            expect(desk.notice).to_contain_text(words)
    expect(desk.rows("Players")).to_have_count(2)
    expect(desk.notice).to_be_empty()

    held = []
    with desk.answering("**/v1/players?q=sam-1", lambda route: held.append(route)):
        desk.field("Name or id").fill("sam-1")
        eventually(lambda: desk.page.evaluate("0") or held)
        with desk.page.expect_event("requestfailed", lambda it: it.url.endswith("sam-1")):
            desk.field("Name or id").fill("sam-2")
        held[0].abort()
    expect(desk.rows("Players")).to_have_count(1)
    desk.shows("sam-2")
