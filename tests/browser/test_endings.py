"""No screen is a dead end: links that do not work, and each way in which a game can end."""

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import link, seat_link
from tests.support.casino import shoe
from tests.support.processes import eventually, procfile_process
from tests.support.rooms import Player, put_room

NOT_WHOLE = "This link is not whole"


def invite_to(table):
    return table.post("/invite").ok()["invite_token"]


@pytest.mark.traffic
def test_each_wrong_link_says_what_happened_and_what_to_do(api, visit):
    table, other = api.table(1), api.table(1)
    whole, visitor = seat_link(table, 1), visit(api.target)
    visitor.reads("#signpost", "open the link that you were sent")
    ended = invite_to(table)
    invite_to(table)
    for address, words in [
        (link(table), "This is a table's address, without an invitation"),
        (whole[:-9], NOT_WHOLE),
        (f"{whole[:-9]}\N{HORIZONTAL ELLIPSIS}", NOT_WHOLE),
        (f"{api.target}/#tab", NOT_WHOLE),
        (link(table, seat=api.key), "This link holds a secret key"),
        (link(other, seat=table.tokens[1]), "This link does not lead to a table"),
        (link(table, invite=ended), "This invite has ended"),
    ]:
        visitor.open(address)
        visitor.reads("#signpost", words, "link")
        expect(visitor.notice).to_be_empty()
    assert [it.url for it in visitor.requests if api.key in str(it.headers)] == []

    visitor.open(whole)
    expect(visitor.button("Leave")).to_be_visible()
    table.post("/players/p1/token").ok()
    visitor.reads("#signpost", "This seat has a new link")


def test_a_replaced_invite_is_named_and_never_passed_on(api, visit):
    table = api.table(1)
    address = link(table, invite=invite_to(table), watch=table.watch_token)
    seated, late = visit(address), visit(address)
    seated.join("Ann")
    expect(late.button("Sit down")).to_be_visible()
    invite_to(table)
    late.reads("#controls", "This invite has ended", "Ask them for a new link", "you can watch")
    seated.press("Invite a friend")
    expect(seated.notice).to_contain_text("Your invite link no longer works")
    for visitor in (seated, late):
        expect(visitor.button("Invite a friend")).to_have_count(0)
    seated.press("Watch link")
    assert "invite" not in seated.page.get_by_label("The link").input_value()


def test_a_full_table_offers_the_next_free_seat_and_a_leaver_sits_again(api, visit):
    table = api.table(2, max_seats=2, starting_chips=70)
    visitor = visit(link(table, invite=invite_to(table)))
    visitor.reads("#controls", "The table is full")
    expect(visitor.button("Invite a friend")).to_have_count(0)
    table.play("2 leave")
    visitor.join("Ann")
    ann = table.view()["seats"][1]["player_id"]
    visitor.press("Leave")
    visitor.reads("dialog", "You leave now, with 70 chips")
    visitor.press("Leave the table")
    visitor.reads("#controls", "You have left the table", "with 70 chips", "you broke even")
    visitor.join("Back")
    assert [seat["player_id"] for seat in table.view()["seats"]] == ["p1", ann]


@pytest.mark.parametrize(
    ("order", "heading"),
    [
        ({"type": "remove_player", "player_id": "p2"}, "The operator removed you"),
        ({"type": "close"}, "The table is closed"),
    ],
)
def test_a_game_that_ended_while_away_is_told_with_its_sum(api, visit, order, heading):
    table = api.dealt("T 9", "T 8", starting_chips=20).play("2 stake 50, 1 pass")
    invite_to(table)
    visitor = visit(seat_link(table, 2))
    expect(visitor.button("Stand")).to_be_visible()
    visitor.page.goto("about:blank")
    table.play("2 stand, 1 stand").post("/actions", order).ok()
    visitor.page.goto(link(table))
    visitor.reads("#controls", heading, "You left owing 30 chips", "you lost 50", "a new link")
    visitor.sees(2, "10 of diamonds", "8 of clubs")
    visitor.page.get_by_role("link", name="Your tables").click()
    visitor.reads("#signpost", "Your recent tables", "The private game")


def test_a_broke_player_is_told_so_and_can_buy_more_or_go(api, visit):
    api.post("/v1/players/p1/wallet/adjustments", {"amount": 44, "reference": "gift"}).ok()
    options = {"wallet": True, "starting_chips": 24, "auto_cut": True, "next_round_seconds": 60}
    table = api.table(1, "permanent_bank", stacked_packs=[shoe("T T 7 9")], **options)
    visitor = visit(seat_link(table.play("1 start, 1 stake 20, 1 stand"), 1))
    visitor.reads("#controls", "You have too few chips to stake", "4 chips", "least stake is 10")
    visitor.press("Buy more chips")
    visitor.stake(21, "Buy in")
    expect(visitor.notice).to_have_text("Your wallet does not have that many chips.")
    visitor.press("Give up the seat")
    visitor.press("Leave the table")
    visitor.reads("#controls", "You left with 4 chips, which went back to your wallet", "lost 20")
    expect(visitor.notice).to_be_empty()


def test_a_removed_guest_sits_again_only_by_a_new_invite(api, visit):
    table = api.table(1)
    visitor = visit(link(table, invite=invite_to(table)))
    visitor.join("Ann")
    table.order("remove_player", player_id=table.view()["seats"][1]["player_id"]).ok()
    visitor.reads("#controls", "The operator removed you", "ask the host for a new link")
    expect(visitor.button("Sit down")).to_have_count(0)
    visitor.open(link(table, invite=invite_to(table)))
    visitor.join("Ann")


@pytest.mark.parametrize("same_tab", [True, False])
def test_a_guest_removed_after_leaving_sits_again_only_by_a_new_invite(api, visit, same_tab):
    table = api.table(1)
    visitor = visit(link(table, invite=invite_to(table)))
    visitor.join("Ann")
    ann = table.view()["seats"][1]["player_id"]
    visitor.leave()
    visitor.reads("#controls", "You have left the table")
    assert table.order("remove_player", player_id=ann).ok()["events"] == []
    visitor.press("Sit down")
    visitor.reads("#controls", "The operator removed you", "ask the host for a new link")
    expect(visitor.button("Sit down")).to_have_count(0)
    assert len(table.view()["seats"]) == 1
    address = link(table, invite=invite_to(table))
    (visitor.page.goto if same_tab else visitor.open)(address)
    visitor.join("Ann")
    expect(visitor.notice).to_be_empty()
    assert table.view()["seats"][1]["player_id"] != ann


def test_an_invite_made_while_a_removed_guest_was_still_leaving_is_new(api, visit):
    table = api.dealt("T 9", "T 8")
    visitor = visit(seat_link(table, 2))
    visitor.leave()
    eventually(lambda: table.events(kind="leave_announced"))
    assert table.order("remove_player", player_id="p2").ok()["events"] == []
    address = link(table, invite=invite_to(table))
    table.play("1 pass, 1 stand")
    visitor.open(address)
    visitor.reads("#controls", "You have left the table")
    visitor.join("Ann")


def test_a_lone_seat_in_a_room_is_told_that_it_may_have_been_away(api, visit, durable_redis):
    put_room(api, "quiet", {"unseat_after_seconds": 10}, game="rotating_bank").ok()
    table = Player.new(api, "ann").sit("quiet")
    visitor = visit(seat_link(table, "me"))
    expect(visitor.button("Leave")).to_be_visible()
    visitor.page.goto("about:blank")
    with procfile_process("timekeeper", durable_redis.url):
        eventually(lambda: table.events(kind="seat_left"), seconds=90)
    visitor.page.goto(link(table))
    visitor.reads("#controls", "You were away too long, or were removed", "back to your wallet")


def test_a_removal_in_a_room_is_told_without_guessing_at_its_cause(api, visit, durable_redis):
    put_room(api, "strict", {"stacked_packs": [shoe("T T 7 9")]}).ok()
    table = Player.new(api, "bea").sit("strict")
    visitor = visit(seat_link(table, "me"))
    # It starts the room's table.
    with procfile_process("timekeeper", durable_redis.url):
        visitor.stake(10)
    expect(visitor.button("Stand")).to_be_visible()
    table.order("remove_player", player_id="bea").ok()
    visitor.reads("#room", "Round 1 is your last at this table")
    visitor.reads("#story", "is being cashed out")
