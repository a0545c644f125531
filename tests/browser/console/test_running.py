"""The console's day, tables, rooms and books, for an operator and for an auditor."""

from unittest.mock import patch

import pytest
from playwright.sync_api import expect

from service import clock
from service.api.app import create_app
from tests.browser.console.desk import MARKUP
from tests.browser.visitor import PHONE
from tests.support.api import Api
from tests.support.receiver import receiver
from tests.support.rooms import Player, play_round, put_room, put_stacked_room
from tests.support.services import new_key

HOUR = 3_600_000
AUDITORS_BUTTONS = {
    *("14 days", "30 days", "90 days", "Rounds", "Wallet", "Changes of limits"),
    *("Open", "Stuck", "Closed", "Save as CSV", "Show more", "Audit", "Order an audit"),
    *("Previous", "Next", "Restart", "Share this round"),
}


@pytest.fixture(scope="module")
def played(api, service):
    """A player with markup for a name has lost 10, and sits on."""
    put_stacked_room(api, "T T 7 9")
    return play_round(Player.new(api, "marked", name=MARKUP), service)


def room_of(api, name):
    return next((it for it in api.get("/v1/rooms").ok()["rooms"] if it["name"] == name), None)


def test_every_list_says_so_when_an_app_has_nothing(door, service):
    door.sign_in(new_key(service.client, "empty"))
    door.shows("Nobody has played today.", "has no players yet", "vingtun-practice")
    for screen, words in {
        "players": "no players yet",
        "tables": "No table is open.",
        "tables?show=closed": "No table has closed.",
        "rooms": "There are no rooms.",
        "books": "no such entries",
        "books/ledger": "no such entries",
        "books/audits": "No audit was ordered",
        "books/webhooks": "There are no webhooks.",
        "rooms/lost/edit": "There is no room called lost.",
        "players/nobody": "No player is listed with this id.",
        "players/..": "Nothing has the id",
        "%E0%A4": "No such screen",
    }.items():
        door.go(screen)
        door.shows(words)


def test_today_has_the_days_figures_in_words_too_and_what_readyz_warns_of(desk, played):
    warning = {"code": "nearly_full", "detail": "Redis is nearly full."}
    ready = {"status": "at_risk", "warnings": [warning]}
    with desk.answering("**/readyz", lambda route: route.fulfill(json=ready)):
        desk.go("today")
        desk.shows("At risk. Redis is nearly full.", MARKUP)
    desk.press("30 days")
    chart = desk.page.get_by_role("img", name="House's result, over 30 days: highest 10 on")
    expect(chart.locator("rect")).to_have_count(30)
    desk.page.get_by_text("The charts as figures").click()
    # Not the first row, which it no longer is if midnight has just passed.
    day = desk.rows("Days").filter(has_text="+10")
    assert day.locator("td").all_inner_texts()[1:] == ["1", "1", "10", "+10"]
    stopped = {"code": "unavailable", "detail": "Writes are stopped."}
    with desk.answering("**/readyz", lambda route: route.fulfill(status=503, json=stopped)):
        desk.go("today")
        desk.shows("Not ready.", "Writes are stopped.")


def test_stuck_tables_are_told_from_those_that_wait(door, service):
    api = Api(create_app(service), new_key(service.client, "stuck"))
    then = clock.now() - HOUR
    with patch.object(clock, "now", lambda: then):
        late = api.dealt("T 8", "9 7", decision_seconds=30)
        held = api.dealt("T 8", "9 7")
        waiting = api.table(1)
    thinking = api.dealt("T 8", "9 7")
    door.sign_in(api.key)
    door.link("2 stuck").click()
    expect(door.rows("Tables")).to_have_count(2)
    door.press("Open")
    states = ((late, "Stuck"), (held, "Held up"), (waiting, "Waiting"), (thinking, "Playing"))
    for table, state in states:
        expect(door.rows("Tables").filter(has_text=table.id[4:10])).to_contain_text(state)
    door.go(f"tables/{late.id}")
    door.shows("Is the timekeeper running?")


def test_a_table_is_watched_paused_voided_and_closed_each_once(desk, api):
    table = api.dealt("T 8", "9 7", "8 7")
    desk.go(f"tables/{table.id}")
    desk.sees(2, "A face-down card")
    table.play("2 stake 10")
    desk.shows("Player 2 stakes 10")
    desk.button("Close").dblclick()
    desk.press("Cancel")
    for button, verb, done in (
        ("Pause", "Pause the table", "Paused."),
        ("Void round 1", "Void the round", "voided"),
        ("Resume", "Resume the table", "Resumed."),
    ):
        desk.press(button)
        desk.confirm(verb, done)
    expect(desk.rows("Rounds")).to_contain_text(["Voided"])
    desk.rows("Seats").filter(has_text="Player 3").get_by_role("button").click()
    desk.confirm("Remove them", "Player 3 leaves")
    expect(desk.rows("Seats")).to_have_count(2)
    desk.press("Close")
    desk.confirm("Close the table", "The table closes")
    desk.shows("Closed")
    causes = [it["cause"] for it in table.events() if it.get("cause")]
    orders = [it["action"]["type"] for it in causes if it["by"] == "operator"]
    assert orders[-5:] == ["pause", "void_round", "resume", "remove_player", "close"]


def test_a_void_that_comes_too_late_spares_the_next_round(desk, api):
    table = api.dealt("T 8", "9 7")
    desk.go(f"tables/{table.id}")
    desk.press("Void round 1")
    table.play("2 stake 10, 1 pass, 2 stand, 1 stand, 1 deal")
    desk.refused("Void the round", "Round 1 has ended meanwhile.")
    assert table.events(kind="round_voided") == []


def test_a_room_is_made_closed_and_deleted_and_never_made_over_another(desk, api, played):
    desk.go("rooms")
    desk.link("New room").click()
    desk.field("Name").fill("main")
    desk.press("Make the room…")
    desk.refused("Make the room", "There is already a room called main.")
    desk.press("Cancel")
    desk.field("Name").fill("parlour")
    desk.page.get_by_label("Game").select_option("The private game")
    desk.field("Bots").first.fill("2")
    desk.press("Make the room…")
    desk.refused("Make the room", "Bots: Must be 0")
    desk.press("Cancel")
    desk.page.get_by_label("Chips come from wallets").select_option("No")
    desk.press("Make the room…")
    desk.confirm("Make the room", "Made the room parlour.")
    made = room_of(api, "parlour")
    assert (made["game"], made["bots"], made["options"]["signed_moves"]) == (
        "rotating_bank",
        2,
        True,
    )
    row = desk.rows("Rooms").filter(has_text="parlour")
    row.get_by_role("button", name="Close").click()
    desk.confirm("Close the room", "Closed parlour.")
    assert room_of(api, "parlour") == made | {"open": False}
    expect(row).to_contain_text("Closed")
    row.get_by_role("button", name="Delete").click()
    desk.confirm("Delete the room", "Deleted parlour.")
    assert room_of(api, "parlour") is None


def test_the_defaults_that_the_form_shows_are_the_services(door, api):
    script = """async (room) => {
        const { GROUPS, valueAt } = await import("./web/console/js/rooms/settings.js");
        return Object.values(GROUPS).flat()
            .filter((it) => "usual" in it && (it.game ?? room.game) === room.game)
            .map((it) => [it.path, it.usual, valueAt(room, it.path) ?? false]);
    }"""
    for game in ("permanent_bank", "rotating_bank"):
        room = api.call("PUT", "/v1/rooms/plain", body={"game": game}).ok()
        shown = door.page.evaluate(script, room)
        assert shown
        assert [path for path, usual, real in shown if usual != real] == []


def test_editing_a_room_keeps_what_is_not_shown_and_what_changed_meanwhile(desk, api):
    hidden = {"penetration": 40, "idle_close_seconds": 99, "signed_moves": False, "max_hands": 2}
    settings = {"host_may_set": ["penetration", "min_stake"], "open": False, "private": True}
    put_room(api, "odd", hidden, **settings).ok()
    desk.go("rooms/odd/edit")
    desk.field("Maximum stake").first.fill("60")
    desk.field("Usual buy-in").fill("300")
    desk.page.get_by_role("checkbox", name="Minimum stake").uncheck()
    desk.page.get_by_role("checkbox", name="Rounds in a match").check()
    room = put_room(api, "odd", hidden | {"decks": 8}, **settings).ok()
    desk.press("Save…")
    desk.reads("dialog", "Maximum stake: 100 → 60")
    desk.confirm("Save the changes", "Changed odd.")
    room["options"] |= {"max_stake": 60, "starting_chips": 300}
    room["buy_in"]["default"] = 300
    assert room_of(api, "odd") == room | {"host_may_set": ["penetration", "max_rounds"]}


def test_entries_are_filtered_and_saved(desk, api, played):
    body = {"amount": 7, "reference": "gift", "note": f"For {MARKUP}"}
    api.post("/v1/players/marked/wallet/adjustments", body).ok()
    desk.go("books?first=2020-01-01&last=2999-01-01")
    expect(desk.rows("Entries")).to_have_count(3)
    desk.page.get_by_label("Reason").select_option("Adjustment")
    expect(desk.rows("Entries")).to_have_count(2)
    desk.shows(f"For {MARKUP}")
    expect(desk.link(MARKUP)).to_have_count(2)
    with desk.page.expect_download() as saving:
        desk.press("Save as CSV")
    lines = saving.value.path().read_text().splitlines()
    assert (len(lines), "gift" in lines[2]) == (3, True)
    desk.go("books/ledger?first=2020-01-01&last=2999-01-01&reason=hand")
    desk.rows("Entries").filter(has_text="The house").get_by_role("link", name="Round 1").click()
    desk.sees(1, "10 of clubs", "7 of clubs")


def test_a_webhook_is_added_once_and_shows_its_deliveries(desk, api, service):
    with receiver(lambda _: 500) as hook:
        desk.go("books/webhooks")
        desk.press("Add a webhook")
        desk.field("Address").fill(hook.url)
        desk.field("Types of event").fill("table_created")
        desk.confirm("Add it", "The webhook is added.")
        assert desk.field("Secret").input_value().startswith("whsec_")
        desk.press("Close")
        [made] = api.get("/v1/webhooks").ok()["webhooks"]
        api.table()
        service.webhook_sender.deliver(made["id"])
    desk.link(hook.url).click()
    expect(desk.rows("Deliveries").first).to_contain_text("Will retry")
    desk.press("Delete")
    desk.confirm("Delete it", "deleted")
    desk.shows("There are no webhooks.")


def test_an_auditor_on_a_phone_has_no_control_but_orders_an_audit(door, api, service, played):
    wide = door.page.viewport_size
    door.page.set_viewport_size(PHONE["viewport"])
    door.sign_in(new_key(service.client, role="auditor"))
    door.reads("#who", "Auditor")
    for screen, words in {
        "today": MARKUP,
        "players/marked": "In seat 1",
        "tables": MARKUP,
        f"tables/{played.id}": "Finished",
        f"tables/{played.id}/rounds/1?as=marked": f"{MARKUP} lost 10.",
        "rooms": "From wallets",
        "rooms/main/edit": "cannot change rooms",
        "books?first=2020-01-01": "Buy-in",
        "books/webhooks": "A webhook sends",
        "books/audits": "No audit was ordered",
    }.items():
        door.go(screen)
        door.shows(words)
        controls = door.page.locator("#screen :is(button, .button):not(.story *)")
        assert set(controls.all_text_contents()) <= AUDITORS_BUTTONS
        assert door.page.evaluate("document.documentElement.scrollWidth - innerWidth") == 0
    door.page.set_viewport_size(wide)
    door.press("Order an audit")
    door.confirm("Order the audit", "The audit is ordered.")
    door.shows("Queued.")
    [audit] = api.get("/v1/audits").ok()["audits"]
    service.audits.run(audit["id"])
    door.shows("Sound so far.", played.id)
