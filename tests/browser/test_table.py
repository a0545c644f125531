"""Chips, keys and motion at the table, and that what it says is so."""

from playwright.sync_api import expect

from tests.browser.visitor import PHONE, seat_link
from tests.support.casino import shoe
from tests.support.felt import stack

MINUS = "\N{MINUS SIGN}"
# What each flight began and ended over, as a seat's number.
_WATCH_CHIPS = """() => {
    const { animate } = Element.prototype;
    window.slides = [];
    Element.prototype.animate = function (frames, timing) {
        const felt = document.querySelector("#felt").getBoundingClientRect();
        const seatAt = (place) => {
            const [x, y] = place.split(" ").map(parseFloat);
            return document.elementFromPoint(felt.x + x, felt.y + y).closest(".seat")?.dataset.seat;
        };
        if (this.matches(".sliding")) window.slides.push(frames.translate.slice(0, 2).map(seatAt));
        return animate.call(this, frames, timing);
    };
}"""


def stop_time(visitor):
    """From now on the page's pauses end only when the test says."""
    expect(visitor.button("Leave")).to_be_enabled()
    visitor.pause_clock()


def test_a_stake_is_made_of_chips_and_a_hand_is_played_by_single_keys(api, visit):
    table = api.dealt("T 9", "2 3 4 2 5")
    visitor = visit(seat_link(table, 2))
    page, amount = visitor.page, visitor.page.get_by_role("spinbutton")
    for chip, total in ((50, "50"), (20, "70"), (50, "100")):
        visitor.press(f"Add {chip} chips")
        expect(amount).to_have_value(total)
        expect(visitor.seat(2).locator(".spot")).to_have_text(total)
    visitor.press("Clear")
    expect(visitor.seat(2).locator(".chip")).to_have_count(0)
    page.keyboard.type("331\n")
    visitor.reads("#story", "Player 2 stakes 45")
    table.play("1 pass")
    for key, total in (("h", 5), ("h", 9), ("h", 11), ("s", 16)):
        visitor.reads("#controls", f"Your turn: {total}")
        expect(visitor.button("Hit")).to_be_enabled()
        hit, stand = (
            visitor.button(name).evaluate("(it) => getComputedStyle(it).backgroundImage")
            for name in ("Hit", "Stand")
        )
        assert hit != stand
        if key == "s":
            stop_time(visitor)
        page.keyboard.press(key)
    visitor.reads("#story", "Player 2 stands")
    visitor.reads(".moment", "Card bonus!")


def test_a_move_is_offered_while_the_cards_are_still_moving(api, visit):
    table = api.dealt("T 9", "2 3 4").play("2 stake 10")
    visitor = visit(seat_link(table, 2), reduced_motion="no-preference")
    stop_time(visitor)
    table.play("1 pass")
    visitor.reads("#controls", "Your turn: 5")
    expect(visitor.page.locator("#felt")).to_have_attribute("aria-busy", "true")
    visitor.press("Hit")
    visitor.sees(2, "2 of clubs", "3 of clubs", "4 of clubs")


def test_chips_slide_to_each_winner(api, visit):
    table = api.dealt("T 8", "T 9", "T 7").play("2 stake 10, 3 stake 10, 1 pass, 2 stand, 3 stand")
    visitor = visit(seat_link(table, 1), reduced_motion="no-preference")
    expect(visitor.button("Stand")).to_be_visible()
    visitor.page.evaluate(_WATCH_CHIPS)
    visitor.press("Stand")
    expect(visitor.seat(1)).to_contain_text("0 as the bank")
    expect(visitor.page.locator("#felt")).to_have_attribute("aria-busy", "false")
    assert visitor.page.evaluate("window.slides") == [["3", "1"], ["1", "2"]]


def test_each_moment_is_called_and_no_news_of_the_bank_is_hidden(api, visit):
    table = api.dealt("T 8", "A K", "2 3 2 4 5", starting_chips=15)
    visitor = visit(seat_link(table.play("2 stake 10, 3 stake 10"), 1), **PHONE)
    visitor.reads(".pack", "Cut at 26")
    stop_time(visitor)
    table.play("1 pass")
    visitor.reads(".moment", "A natural!")
    table.play("3 hit, 3 hit, 3 hit, 3 stand")
    visitor.reads(".moment", "A new banker")
    visitor.page.clock.run_for(5000)
    visitor.reads(".remark", "You are out of chips")
    visitor.reads(".caption", "Player 2 takes the bank with that natural")
    table.play("2 sell_bank, 1 bid 5, 3 pass, 2 keep_bank")
    visitor.reads(".remark", "Player 2 keeps the bank, so no bid is paid")

    # The banker's own result, and everyone's reason, outlast the deal.
    table.play("2 deal")
    expect(visitor.seat(1)).to_contain_text(f"Round 1: {MINUS}40 as the bank")
    expect(visitor.seat(2)).to_contain_text("+20 a natural")
    expect(visitor.seat(3)).to_contain_text("+20 bonus for five cards")
    visitor.press("Stake")
    expect(visitor.page.locator(".earlier")).to_have_count(0)


def test_nobody_is_waited_for_once_they_have_moved_and_a_hard_21_is_not_told_to_hit(api, visit):
    table = api.dealt("T 8", "7 7 7", "T 9").play("2 stake 10, 3 stake 10, 1 pass, 2 hit")
    visitor = visit(seat_link(table, 2))
    visitor.reads("#controls", "Your turn: 21", "You can only stand")
    expect(visitor.page.locator("#controls")).not_to_contain_text("Hit")
    stop_time(visitor)
    table.play("2 stand")
    visitor.reads(".moment", "Three sevens!")
    table.play("3 stand, 1 stand")
    visitor.reads("#controls", "Waiting for Player 1 to deal", "(bonus for three sevens)")
    # The result is held on the felt, but the banker has dealt.
    table.play("1 deal")
    visitor.reads("#controls", "Place your stake")
    visitor.sees(2, "7 of clubs", "7 of diamonds", "7 of hearts")
    expect(visitor.seat(1)).not_to_contain_text("to deal")


def test_a_name_that_changes_during_play_is_drawn_anew(api, visit):
    table = api.table(0, auto_cut=True, stacked_packs=[["JS"], stack("T 9", "T 8")])
    for player_id, name in (("erased", "Edwin"), ("p2", "Fay")):
        table.seat(player_id=player_id, name=name)
    visitor = visit(seat_link(table.play("1 start, 1 deal, 2 stake 10"), 2))
    visitor.reads("#controls", "Waiting for Edwin")
    assert api.call("DELETE", "/v1/players/erased/name").status < 300
    table.play("1 pass, 2 stand")
    visitor.reads("#controls", "Waiting for Seat 1")
    expect(visitor.seat(1)).to_have_accessible_name("Seat 1")


def test_no_round_is_promised_that_will_not_come_and_sitting_out_keeps_the_focus(api, visit):
    options = {"auto_cut": True, "next_round_seconds": 60, "stacked_packs": [shoe("T T T 9")]}
    table = api.table(1, "permanent_bank", **options).play("1 start, 1 stake 40, 1 stand")
    visitor = visit(seat_link(table, 1))
    page, room = visitor.page, visitor.page.locator("#play")
    visitor.reads("#play", "Next in", "The next round is about to begin")
    table.order("pause").ok()
    visitor.reads("#controls", "The table is paused")
    expect(room).not_to_contain_text("Next in")
    table.order("resume").ok()
    visitor.reads("#play", "Next in")

    visitor.button("Sit out").press("Enter")
    visitor.reads("#controls", "You are sitting out")
    expect(room).not_to_contain_text("Next in")
    expect(visitor.button("Sit in")).to_be_enabled()
    expect(visitor.button("Sit in")).to_be_focused()
    page.keyboard.press("Enter")
    expect(visitor.button("Sit out")).to_be_focused()

    visitor.press("Ledger")
    visitor.reads("#ledger", "Player 1 has won 40 chips from the house")
    expect(page.locator("#ledger")).not_to_contain_text("pays")
    visitor.leave()
    visitor.reads("#controls", "You have left the table")
    expect(page.locator("#controls h2")).to_be_focused()
