"""Playing in real browsers."""

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import Visitor, link, seat_link
from tests.support.services import api_of, new_service

DOWN = "A face-down card"
PHONE = {"viewport": {"width": 360, "height": 740}}


@pytest.mark.traffic
def test_two_guests_play_the_private_game_and_sell_the_bank(api, visit):
    packs = [["2C", "JS"], ["3S", "TD", "AH", "8C", "KS"]]
    table = api.table(stacked_packs=packs, starting_chips=100, decision_seconds=600)
    invite = table.post("/invite").ok()["invite_token"]
    north = visit(link(table, invite=invite, watch=table.watch_token))
    north.join("North")
    north.press("Invite a friend")
    east = visit(north.page.get_by_label("The link").input_value(), **PHONE)
    east.join("East")
    north.press("Watch link")
    watcher = visit(north.page.get_by_label("The link").input_value())

    north.press("Start the game")
    east.press("Cut")
    north.sees(2, "Jack of spades")
    expect(north.seat(2)).to_contain_text("Banker")
    east.press("Deal")
    north.press("Cut")
    north.stake(25)
    expect(north.seat(2).get_by_role("timer")).to_have_text("10 min")
    east.sees(2, "10 of diamonds")
    north.sees(1, "Ace of hearts")
    east.press("Double every stake")
    for other, seat, secrets in (
        (north, 2, ['"TD"', "10 of diamonds"]),
        (east, 1, ['"AH"', "ce of hearts"]),
        (watcher, 1, ['"TD"', '"AH"', "10 of diamonds", "ce of hearts"]),
    ):
        other.sees(seat, DOWN)
        expect(other.page.locator("#story")).to_contain_text("East doubles every stake")
        received = other.everything_received()
        assert ('"3S"' in received, [text for text in secrets if text in received]) == (True, [])
    assert '"AH"' in north.everything_received()

    north.press("Redouble")
    expect(watcher.seat(1)).to_contain_text("+200 a natural")
    expect(watcher.seat(2)).to_contain_text("200 as the bank")
    north.press("Sell the bank")
    east.stake(30, "Bid")
    expect(north.page.get_by_role("combobox")).to_have_text("30 from East")
    north.press("Sell")
    expect(watcher.seat(2)).to_contain_text("Banker")
    east.press("Ledger")
    expect(east.page.locator("#ledger")).to_contain_text("East pays 230 chips to North")
    expect(east.page.get_by_role("img", name="Results over 1 round")).to_be_visible()
    assert east.page.evaluate("document.documentElement.scrollWidth") <= 360
    assert (watcher.button("Invite a friend").count(), "vt_" in north.page.url) == (0, False)
    urls = [request.url for each in (north, east, watcher) for request in each.requests]
    assert [url for url in urls if not url.startswith(api.target)] == []


@pytest.mark.traffic
def test_two_players_play_the_casino_game_and_never_receive_the_hole_card(api, visit):
    shoe = ["2C", "8H", "TH", "AS", "8D", "9C", "7D", "3C", "TC", "KC"]
    table = api.table(2, "permanent_bank", stacked_packs=[shoe], next_round_seconds=60)
    one, two = (
        visit(seat_link(table, 1), reduced_motion="no-preference"),
        visit(seat_link(table, 2)),
    )
    one.press("Start the game")
    one.stake(10)
    two.stake(20)
    one.press("Cut")
    expect(one.page.locator("#controls")).to_contain_text("Insurance?")
    one.press("Pass")
    two.press("Insure")
    one.press("Split")
    one.press("Double down")
    expect(one.seat(1).locator("[aria-current=true]").get_by_role("img")).to_have_count(2)
    expect(one.seat(1).locator("[data-hand='1']")).to_have_attribute("aria-current", "true")
    one.press("Stand")
    expect(two.button("Stand")).to_be_visible()
    for visitor in (one, two):
        visitor.sees(0, "Ace of spades", DOWN)
        received = visitor.everything_received()
        assert ['"AS"' in received, '"7D"' in received, "7 of diamonds" in received] == [
            True,
            False,
            False,
        ]
    two.press("Stand")
    one.sees(0, "Ace of spades", "7 of diamonds")
    for words in ("+20 higher than the bank", "0 a tie"):
        expect(two.seat(1)).to_contain_text(words)
    expect(one.seat(2)).to_contain_text("insurance −10")  # noqa: RUF001


def test_cards_move_unless_motion_is_reduced(api, visit):
    table = api.table(2, auto_cut=True, stacked_packs=[["JS"]]).play("1 start")
    lively, calm = (
        visit(seat_link(table, 1), reduced_motion="no-preference"),
        visit(seat_link(table, 2)),
    )
    for visitor in (lively, calm):
        expect(visitor.button("Leave")).to_be_visible()
        visitor.page.evaluate(
            """() => {
                const { animate } = Element.prototype;
                window.moves = [];
                Element.prototype.animate = function (...how) {
                    window.moves.push(this.classList[0]);
                    return animate.apply(this, how);
                };
            }"""
        )
    lively.press("Deal")
    expect(lively.page.locator("#controls")).to_contain_text("Waiting for Player 2")
    expect(calm.button("Stake")).to_be_visible()
    lively.sees(2, DOWN)
    calm.press("Add 20 chips")
    assert lively.page.evaluate("window.moves") == ["cutting", "fan", "fan", *["card"] * 3]
    assert calm.page.evaluate("window.moves") == []


def test_going_offline_or_reloading_comes_back_to_the_same_seat(api, visit):
    table = api.dealt("T 9", "2 3 4")
    visitor = visit(seat_link(table, 2))
    visitor.stake(10)
    expect(visitor.page.locator("#controls")).to_contain_text("Waiting for Player 1")
    visitor.page.context.set_offline(True)
    expect(visitor.notice).to_contain_text("Reconnecting… Your seat is kept.")
    table.play("1 pass")
    visitor.sees(2, "2 of clubs")
    visitor.page.context.set_offline(False)
    visitor.sees(2, "2 of clubs", "3 of clubs")
    expect(visitor.notice).to_be_empty()
    expect(visitor.page.locator("#story li", has_text="Player 1 passes")).to_have_count(1)
    visitor.page.reload()
    visitor.press("Hit")
    visitor.sees(2, "2 of clubs", "3 of clubs", "4 of clubs")


def test_a_move_whose_answer_is_lost_is_made_once(api, visit):
    table = api.dealt("T 9", "2 3 4").play("2 stake 10, 1 pass")
    visitor = visit(seat_link(table, 2))
    visitor.page.route("**/actions", lambda route: route.fetch() and route.abort(), times=1)
    with visitor.page.expect_response("**/actions") as retried:
        visitor.press("Hit")
    assert (retried.value.status, len(table.events(kind="hand_hit"))) == (200, 1)
    expect(visitor.notice).to_be_empty()


def test_a_double_click_draws_one_card(api, visit):
    table = api.dealt("T 9", "2 3 4 5").play("2 stake 10, 1 pass")
    visitor = visit(seat_link(table, 2))
    # With the page's timers held, the second click is within a double click however slow we are.
    expect(visitor.button("Hit")).to_be_enabled()
    visitor.page.evaluate("() => { window.setTimeout = () => 0; }")
    visitor.press("Hit")
    visitor.sees(2, "2 of clubs", "3 of clubs", "4 of clubs")
    expect(visitor.button("Hit")).to_be_disabled()


def test_a_result_stays_in_view_though_the_next_round_has_opened(api, visit):
    options = {"auto_cut": True, "stacked_packs": [["2C", "9H", "KS", "8H", "AS"]]}
    table = api.table(1, "permanent_bank", next_round_seconds=0, **options).play("1 start")
    visitor = visit(seat_link(table, 1))
    visitor.stake(10)
    expect(visitor.seat(1)).to_contain_text("the bank has a natural")
    assert table.view()["round"] == 2
    expect(visitor.button("Stake")).to_be_enabled()
    visitor.sees(1)
    expect(visitor.seat(1)).to_contain_text("Round 1: \u221210 the bank has a natural")
    visitor.press("Pass")
    expect(visitor.seat(1)).not_to_contain_text("natural")


def test_each_tab_keeps_to_its_own_link_and_a_bad_link_loses_no_seat(api, visit):
    table = api.dealt("T 9", "A 8")
    first = visit(seat_link(table, 1))
    first.sees(1, "10 of clubs")
    context = first.page.context
    Visitor(context, seat_link(table, 2)).sees(2, "Ace of clubs")
    Visitor(context, link(table, watch=table.watch_token)).sees(2, DOWN)
    Visitor(context, seat_link(table, 2)[:-4]).reads("#signpost", "This link is not whole")
    Visitor(context, link(table, seat="")).sees(2, "Ace of clubs")
    first.page.reload()
    first.press("Sit out")
    expect(first.button("Sit in")).to_be_visible()
    assert [seat["status"] for seat in table.view()["seats"]] == ["sitting_out", "in_play"]


def test_a_round_can_be_played_by_keyboard_and_a_name_is_only_text(api, visit):
    name = "<img src=x onerror=alert(1)>"
    table = api.table(1, auto_cut=True, stacked_packs=[["JS"], ["3S", "TC", "TD", "8C", "9D"]])
    visitor = visit(link(table, invite=table.post("/invite").ok()["invite_token"]))
    keyboard, heading = visitor.page.keyboard, visitor.page.locator("#controls h2")
    visitor.page.get_by_label("Your name").focus()
    keyboard.type(f"{name}\n")
    for words, keys, then in (
        ("Ready when you are", "Tab Enter", "1 deal"),
        ("Place your stake", "Tab ArrowUp Enter", "1 pass"),
        ("Your turn", "Tab Tab Enter", "1 stand"),
    ):
        expect(heading).to_contain_text(words)
        expect(heading).to_be_focused()
        expect(visitor.button("Leave")).to_be_enabled()
        for key in keys.split():
            keyboard.press(key)
        expect(heading).to_contain_text("Waiting for Player 1")
        table.play(then)
    expect(visitor.seat(2)).to_contain_text("+11 higher than the bank")
    expect(visitor.seat(2)).to_contain_text(name)
    visitor.press("Ledger")
    expect(visitor.page.locator("#ledger")).to_contain_text(f"Player 1 pays 11 chips to {name}")
    assert visitor.page.locator("img").count() == 0


def test_the_page_has_a_strict_policy_and_can_be_turned_off(redis):
    on, off = (api_of(new_service(redis.url, VINGTUN_WEB_CLIENT=it)) for it in ("on", "off"))
    policy = on.get("/", "").headers["Content-Security-Policy"]
    assert (policy.startswith("default-src 'none'"), "unsafe" in policy) == (True, False)
    assert [off.get(path, "").status for path in ("/", "/web/js/main.js")] == [404, 404]
