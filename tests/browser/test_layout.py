"""Full tables, on a phone and on a desktop. `SCREENSHOTS=FOLDER` keeps a picture of each phase."""

import os

import pytest
from playwright.sync_api import expect

from tests.browser import full_tables
from tests.browser.visitor import PHONE, seat_link

SIZES = (PHONE["viewport"], {"width": 1280, "height": 720})
GAMES = {
    "private": (full_tables.private_table, full_tables.private_round, 1),
    "casino": (full_tables.casino_table, full_tables.casino_round, 0),
}

# Those that are off the screen, cut off by what holds them, or covered.
_OUT_OF_SIGHT = """(selector) => [...document.querySelectorAll(selector)].filter((element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    const seat = element.closest(".hand") ?? element;
    const corners = [[left + 4, top + 4], [left + width - 4, top + height - 4]];
    return !corners.every((corner) => seat.contains(document.elementFromPoint(...corner)));
}).map((element) => element.ariaLabel ?? element.textContent)"""
_CUT_SHORT = """(selector) => [...document.querySelectorAll(selector)].filter(
    (it) => it.scrollHeight > it.clientHeight + 1 || it.scrollWidth > it.clientWidth + 1
).map((element) => element.textContent)"""
_PLACES = """[...document.querySelectorAll("button")]
    .filter((it) => ["Hit", "Stand", "Sit out", "Leave"].includes(it.textContent))
    .map((it) => [it.textContent, JSON.stringify(it.getBoundingClientRect())])"""
_RESULT_IS_UNDER_CARDS = """[...document.querySelectorAll(".split .hand")].map((hand) => {
    const [cards, result] = [".fan", ".result"].map(
        (part) => hand.querySelector(part).getBoundingClientRect()
    );
    return result.top >= cards.bottom && result.left < cards.right && cards.left < result.right;
})"""
# The left edge of each character, in the order in which they were written.
_LEFT_EDGES = """(line, text) => [...text].map((_, index) => {
    const [range, start] = [new Range(), line.textContent.indexOf(text) + index];
    range.setStart(line.firstChild, start);
    range.setEnd(line.firstChild, start + 1);
    return range.getBoundingClientRect().left;
})"""


def assert_in_sight(page, *seats):
    hands = ", ".join(f'[data-seat="{seat}"] :is(.card, .total, .result)' for seat in seats)
    assert page.evaluate(_OUT_OF_SIGHT, f"{hands}, #controls button") == []
    assert page.evaluate(_CUT_SHORT, ".name, #controls :is(.help, button)") == []
    size = page.evaluate("[scrollY, document.documentElement.scrollWidth]")
    assert size == [0, page.viewport_size["width"]]


@pytest.mark.parametrize("game", ["private", "casino"])
def test_your_hand_the_banks_and_the_moves_are_in_sight_and_never_move(api, visit, game):
    make_table, play_round, bank = GAMES[game]
    table = make_table(api)
    visitor, viewer, places = visit("about:blank", **PHONE), None, set()
    for number, (phase, seat, move) in enumerate(play_round(table)):
        if seat != viewer:
            visitor.open(seat_link(table, viewer := seat))
        page, prompt = visitor.page, table.view(seat)["you"]["prompt"] or {"id": ""}
        expect(page.locator("[data-prompt]")).to_have_attribute("data-prompt", str(prompt["id"]))
        if move:
            expect(visitor.button(move)).to_be_visible()
        else:
            visitor.reads("#controls", "Round 1: you won")
        for size in reversed(SIZES) if number % 2 else SIZES:
            page.set_viewport_size(size)
            assert_in_sight(page, seat, bank)
            places |= {(size["width"], *place) for place in page.evaluate(_PLACES)}
            if folder := os.environ.get("SCREENSHOTS"):
                page.screenshot(path=f"{folder}/{game}-{size['width']}-{number}-{phase}.png")
    assert sorted(place[:2] for place in places) == [
        (size["width"], name) for size in SIZES for name in ("Hit", "Leave", "Sit out", "Stand")
    ]


def test_players_can_be_told_apart_and_their_order_is_given(api, visit):
    table = full_tables.private_table(api)
    list(full_tables.private_round(table))
    visitor = visit(seat_link(table, 10), **PHONE)
    visitor.reads(".others", "Sam (seat 2)", "Sam (seat 4)", "Alexandra Whitfield")
    expect(visitor.page.locator(".order")).to_have_text(
        [f"plays {place}" for place in ("1st", "2nd", "3rd", *(f"{n}th" for n in range(4, 10)))]
    )
    # Seat 4 has won the bank, but the round on the felt is still seat 1's.
    expect(visitor.seat(2)).to_contain_text("1st")
    loss = "\N{MINUS SIGN}140:"
    line = visitor.page.locator("#story li", has_text=f"{full_tables.NAMES[4]}\u2069 {loss}")
    edges = line.evaluate(_LEFT_EDGES, loss)
    assert edges == sorted(edges)
    visitor.press("Ledger")
    visitor.reads("#ledger", "pays Sam (seat 2)", "pays Sam (seat 4)")


def test_a_split_hands_result_is_under_it(api, visit):
    table = full_tables.casino_table(api)
    list(full_tables.casino_round(table))
    visitor = visit(seat_link(table, 7), **PHONE)
    expect(visitor.seat(7).locator(".result b")).to_have_text(["+40", "+20", "+20", "+20"])
    assert visitor.page.evaluate(_RESULT_IS_UNDER_CARDS) == [True] * 6
    visitor.press("Ledger")
    expect(visitor.page.get_by_role("row", name="The house")).to_contain_text("\N{MINUS SIGN}180")


def test_a_second_tap_cannot_leave_and_leaving_says_its_cost(api, visit):
    table = api.dealt("T 9", "T 8", starting_chips=100)
    player, banker = (visit(seat_link(table, seat), **PHONE) for seat in (2, 1))
    player.press("Leave")
    player.reads("dialog", "the table stakes 10 for you")
    table.play("2 stake 25, 1 pass")
    player.reads("dialog", "Your hand stands as it is, and your stake of 25 is still won or lost")
    player.press("Stay")
    banker.press("Leave")
    banker.reads("dialog", "You hold the bank. The table plays it for you")

    stand = player.button("Stand").bounding_box()
    player.press("Stand")
    player.reads("#controls", "Waiting for Player 1")
    expect(player.button("Leave")).to_be_enabled()
    player.page.mouse.click(stand["x"] + stand["width"] / 2, stand["y"] + stand["height"] / 2)
    expect(player.page.get_by_role("dialog")).to_be_hidden()
    assert [seat["status"] for seat in table.view()["seats"]] == ["in_play", "in_play"]
