"""Full tables, on a phone either way up and on a desktop.

`SCREENSHOTS=FOLDER` keeps a picture of each phase.
"""

import os

import pytest
from playwright.sync_api import expect

from tests.browser import full_tables
from tests.browser.visitor import PHONE, seat_link

SIZES = (PHONE["viewport"], {"width": 720, "height": 390}, {"width": 1280, "height": 800})
GAMES = {
    "private": (full_tables.private_table, full_tables.private_round),
    "casino": (full_tables.casino_table, full_tables.casino_round),
}

# Those that are off the screen, cut off by what holds them, or covered.
_OUT_OF_SIGHT = """(selector) => [...document.querySelectorAll(selector)].filter((element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    const seat = element.closest(".seat") ?? element;
    // Not the very corners, which may be round.
    const [x, y] = [Math.min(width / 4, 10), Math.min(height / 4, 10)];
    const corners = [[left + x, top + y], [left + width - x, top + height - y]];
    return !corners.every((corner) => seat.contains(document.elementFromPoint(...corner)));
}).map((element) => element.ariaLabel ?? element.textContent)"""
_CUT_SHORT = """(selector) => [...document.querySelectorAll(selector)].filter(
    (it) => it.scrollHeight > it.clientHeight + 1 || it.scrollWidth > it.clientWidth + 1
).map((element) => element.textContent)"""
_PLACES = """[...document.querySelectorAll("button")]
    .filter((it) => ["Hit", "Stand", "Sit out", "Leave"].includes(it.textContent))
    .map((it) => [it.textContent, JSON.stringify(it.getBoundingClientRect())])"""
# A split seat's hands lie where its spot was.
_SEATS = """[...document.querySelectorAll(".plate, .seat:not(.split) .spot")].map((it) => {
    const { left, right, top } = it.getBoundingClientRect();
    const name = `${it.closest(".seat").dataset.seat} ${it.classList[0]}`;
    return [name, Math.round((left + right) / 2), Math.round(top)];
})"""
# By the size on the screen, since a card's letters are scaled with it.
_SMALL_TEXT = """[...document.querySelectorAll("header *, #play *")].filter((it) => {
    const written = [...it.childNodes].some((node) => node.data?.trim()) || it.dataset.words;
    if (!written || !it.getBoundingClientRect().width) return false;
    const { c, d } = it.getScreenCTM?.() ?? { c: 0, d: 1 };
    return parseFloat(getComputedStyle(it).fontSize) * Math.hypot(c, d) < 11.95;
}).map((it) => it.dataset.words ?? it.textContent)"""
# The letters of each plate that are neither cut off nor under an ellipsis.
_NAMES_AS_SEEN = """[...document.querySelectorAll(".who")].map((who) =>
    [...who.querySelectorAll("span")].map((span) => {
        const cut = span.scrollWidth > span.clientWidth;
        const edge = span.getBoundingClientRect().right - (cut ? 12 : -1);
        return [...span.textContent].filter((_, index) => {
            const range = new Range();
            range.setStart(span.firstChild, index);
            range.setEnd(span.firstChild, index + 1);
            return range.getBoundingClientRect().right <= edge;
        }).join("");
    }).join("")
)"""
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


def assert_in_sight(page):
    parts = ".seat :is(.card, .total, .plate), #play button:not([hidden])"
    assert page.evaluate(_OUT_OF_SIGHT, parts) == []
    assert page.evaluate(_CUT_SHORT, ".middle, #controls :is(h2, .help, button)") == []
    assert page.evaluate(_SMALL_TEXT) == []
    size = page.evaluate("[scrollY, document.documentElement.scrollWidth]")
    assert size == [0, page.viewport_size["width"]]


@pytest.mark.parametrize("game", ["private", "casino"])
def test_every_seat_and_move_is_in_sight_can_be_read_and_never_moves(api, visit, game):
    make_table, play_round = GAMES[game]
    table = make_table(api)
    visitor, viewer, places, spots = visit("about:blank", **PHONE), None, set(), {}
    for number, (phase, seat, move) in enumerate(play_round(table)):
        if seat != viewer:
            visitor.open(seat_link(table, viewer := seat))
        page, prompt = visitor.page, table.view(seat)["you"]["prompt"] or {"id": ""}
        expect(page.locator("[data-prompt]")).to_have_attribute("data-prompt", str(prompt["id"]))
        expect(page.locator("#felt")).to_have_attribute("aria-busy", "false")
        if move == "Sell":
            bids = page.get_by_role("option").all_inner_texts()
            assert {"30 from A…Whitcombe", "30 from A…Whitfield"} < set(bids)
        if move:
            expect(visitor.button(move)).to_be_visible()
        else:
            visitor.reads("#controls", "Round 1: you won")
        for size in reversed(SIZES) if number % 2 else SIZES:
            page.set_viewport_size(size)
            assert_in_sight(page)
            for name, *place in page.evaluate(_SEATS):
                assert spots.setdefault((seat, size["width"], name), place) == place, (phase, name)
            places |= {(size["width"], *place) for place in page.evaluate(_PLACES)}
            if folder := os.environ.get("SCREENSHOTS"):
                page.screenshot(path=f"{folder}/{game}-{size['width']}-{number}-{phase}.png")
    assert sorted(place[:2] for place in places) == sorted(
        (size["width"], name) for size in SIZES for name in ("Hit", "Leave", "Sit out", "Stand")
    )


def test_players_can_be_told_apart_and_their_order_is_given(api, visit):
    table = full_tables.private_table(api)
    list(full_tables.private_round(table))
    visitor = visit(seat_link(table, 10), **PHONE)
    visitor.reads("#felt", "Sam (seat 2)", "Sam (seat 4)", "Alexandra Whitfield")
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
    visitor.reads("#ledger", "chips to Sam (seat 2)", "chips to Sam (seat 4)")


def test_long_names_are_never_cut_to_the_same_text(api, visit):
    long = "Wolfeschlegelsteinhausen"
    names = [f"{long} Senior", long, f"{long}berger", *full_tables.NAMES[0:3:2]]
    names += ["Maximilian Anderson 1", "Maximilian Bergstrom 1", "Maximilian Bergstrom 2"]
    names += ["Maximilian Anderson 2", "Maximiliane"]
    table = api.table(0, max_seats=10)
    for number, name in enumerate(names):
        table.seat(player_id=f"p{number}", name=name)
    visitor = visit(seat_link(table, 1))
    visitor.reads("#felt", *names)
    for size in SIZES:
        visitor.page.set_viewport_size(size)
        seen = visitor.page.evaluate(_NAMES_AS_SEEN)
        assert len(set(seen)) == len(names), seen


def test_large_text_leaves_the_moves_and_the_replay_clear_of_the_other_buttons(api, visit):
    table = api.dealt("T 9", "T 8").play("2 stake 10, 1 pass, 2 stand, 1 stand, 1 deal")
    visitor = visit("about:blank", **PHONE)
    page = visitor.page
    page.context.new_cdp_session(page).send("Page.setFontSizes", {"fontSizes": {"standard": 24}})
    visitor.open(seat_link(table, 2))
    expect(visitor.button("Stake")).to_be_visible()
    assert page.evaluate("getComputedStyle(document.body).fontSize") == "24px"
    for panel in ("#controls", "#replay"):
        if panel == "#replay":
            visitor.press("Replay")
            visitor.press("Replay it")
            visitor.reads(panel, "Step 1 of")
        for size in SIZES:
            page.set_viewport_size(size)
            bar = page.locator("#bar").bounding_box()
            for control in page.locator(f"{panel} :is(button, input)").all():
                box = control.bounding_box()
                assert box["y"] + box["height"] <= bar["y"], (panel, size)
                assert box["x"] + box["width"] <= size["width"], (panel, size)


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
