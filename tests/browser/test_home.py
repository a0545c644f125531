"""The front door: the one link that `vingtun up` prints, and where it leads."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.lobby import CASINO, PRIVATE, UNOPENED, choose, play
from tests.browser.visitor import PHONE, Visitor
from tests.support.api import Api, Table
from tests.support.commands import vingtun, vingtun_up
from tests.support.processes import free_port


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return {"VINGTUN_DATA_DIR": tmp_path_factory.mktemp("data"), "PORT": free_port()}


@pytest.fixture(scope="module")
def front_door(home):
    with vingtun_up(**home) as (_, welcome):
        [link] = re.findall(r"http://\S+#\S+", welcome)
        yield link


@pytest.fixture(scope="module")
def operator(home, front_door):
    key = vingtun("keys", "create", "--app", "vingtun-practice", **home).stdout.strip()
    return Api(front_door.partition("/#")[0], key)


def player_of(visitor):
    visitor.page.reload()
    return visitor.page.evaluate(
        """async () => {
            const { Guest } = await import("./web/js/home/guest.js");
            return (await new Guest(Guest.lastKey()).find()).id;
        }"""
    )


def test_a_guest_plays_a_protected_round_from_their_wallet_and_is_ranked(visit, front_door):
    visitor = visit(front_door, **PHONE)
    page = visitor.page
    visitor.reads("#wallet", UNOPENED)
    page.get_by_role("button", name="Play", exact=True).first.click()
    expect(visitor.notice).to_contain_text("Give a name first")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    play(visitor, "Ann", CASINO)
    expect(visitor.button("Stake")).to_be_visible()

    page.get_by_role("link", name="Vingtun").click()
    visitor.reads("#wallet", "750 chips, and 250 at a table")
    visitor.reads("#in-hand", "Your game in hand")
    visitor.reads("#rank", "After a round")
    expect(page.locator("#leaderboard")).not_to_contain_text("Ann")
    visitor.press("Return to it")
    visitor.stake(25)
    visitor.reads("#story", "Ann opens their share")
    visitor.leave()
    visitor.reads("#controls", "You have left the table", "back to your wallet", "At this table")
    left_with = int(re.search(r"left with (\d+)", page.locator("#controls").inner_text())[1])
    assert left_with - 250 in (-25, 0, 25, 37)
    assert "No fault found\n" in visitor.verify()

    page.get_by_role("link", name="Find another game").click()
    visitor.reads("#wallet", f"{750 + left_with:,} chips")
    visitor.reads("#leaderboard", f"Ann (you){750 + left_with:,}")
    visitor.reads("#rank", "No. ")
    expect(page.locator("#in-hand")).to_be_empty()
    expect(page.get_by_label("Your name")).to_have_value("Ann")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    rounds = page.locator("#past-rounds summary")
    expect(rounds).to_have_text([re.compile(rf"{CASINO} Round 1, staked 25.*\d:\d\d")])
    assert int(rounds.locator("b").inner_text().replace("\N{MINUS SIGN}", "-")) == left_with - 250
    rounds.click()
    visitor.press("Share this round")
    shared = page.get_by_label("The round's link").input_value()
    visitor.press("Replay")
    visitor.reads("#verdict", "checks out")
    assert page.url == shared


def test_the_private_room_has_two_bots_and_leaves_the_wallet_alone(visit, front_door):
    visitor = visit(front_door)
    play(visitor, "Bea", PRIVATE)
    visitor.reads("#felt", "Bot 1", "Bot 2", "you · 500")
    visitor.leave()
    visitor.reads("#controls", "You have left the table")
    first_table = visitor.page.url
    visitor.press("Play again")
    expect(visitor.button("Cut")).to_be_visible()
    assert visitor.page.url != first_table
    # The key is set before the first view, whose events must not be told twice.
    visitor.reads("#story", "Bea sits down")
    expect(visitor.page.locator("#story .key_set")).to_have_count(1)
    visitor.page.goto(front_door)
    expect(visitor.page.locator("#wallet")).to_have_text("Your wallet1,000 chips")


def test_friends_share_a_table_and_a_late_one_is_told_that_it_has_ended(visit, front_door):
    host = visit(front_door)
    choose(host, "Cy", CASINO, "Play with friends")
    expect(host.page.get_by_label("Bots")).to_have_count(0)
    host.press("Open the table")
    link = host.page.get_by_label("The link").input_value()
    expect(host.notice).to_contain_text("It works only on this computer")
    friend = visit(link, **PHONE)
    friend.page.get_by_label("Your name").fill("Di")
    friend.press("Join your friend")
    friend.reads("#felt", "Cy", "Di")
    friend.leave()
    expect(friend.button("Invite a friend")).to_have_count(0)
    host.leave()
    host.reads("#controls", "It has closed")
    expect(host.notice).to_be_empty()

    friend.page.goto(link[:-5])
    expect(friend.notice).to_contain_text("This link was cut short")
    friend.page.goto(link)
    friend.reads("#in-hand", "Your friend's table has ended")
    expect(friend.button("Join your friend")).to_have_count(0)
    play(friend, "Di", CASINO)


def test_friends_choose_their_rules_have_no_bots_and_stay_together(visit, front_door, operator):
    def table_of(visitor):
        return Table(operator, re.search("tbl_[0-9a-f]+", visitor.page.url)[0], "", {})

    def rules(view):
        names = ("max_stake", "decision_seconds", "max_rounds", "bonus", "bank_sale")
        return [view["options"][name] for name in names]

    host = visit(front_door, **PHONE)
    choose(host, "Flo", PRIVATE, "Play with friends")
    field = host.page.get_by_label
    field("Most stake").fill("5")
    host.press("Open the table")
    host.reads("#sheet", "The most stake cannot be below the least")
    field("Most stake").fill("50")
    for label, choice in [
        ("Time to decide", "5 minutes"),
        ("Length of the game", "5 rounds"),
        ("Bonus for five cards", "No bonus"),
        ("Selling the bank", "Not allowed"),
    ]:
        field(label).select_option(label=choice)
    host.press("Open the table")
    expect(field("The link")).to_be_visible()
    host.reads("#felt", "Waiting for players")
    first = table_of(host)
    assert rules(first.view()) == [50, 300, 5, "never", False]

    # The address from the address bar, and not the link that the page offers.
    assert "vt_" not in host.page.url
    friend = visit(host.page.url)
    friend.reads("#in-hand", "A friend invites you", "Stakes 10 to 50", "5 minutes", "5 rounds")
    gold = friend.page.locator("#home button:not(.second, .quiet):visible")
    expect(gold).to_have_text(["Join your friend"])
    friend.page.get_by_label("Your name").fill("Gus")
    friend.press("Join your friend")
    friend.reads("#felt", "Flo", "Gus")
    host.reads("#felt", "Gus")
    expect(host.notice).to_be_empty()
    friend.leave()
    # Even if the table seems to have ended, only its host is given a new one.
    gone = {"status": 404, "code": "not_found", "detail": "No such table."}
    friend.page.route("**/v1/rooms/*/tables/*", lambda route: route.fulfill(status=404, json=gone))
    friend.press("Play again")
    expect(friend.button("Leave")).to_be_visible()
    friend.page.unroute_all()
    assert table_of(friend).id == first.id
    assert [seat["name"] for seat in first.view()["seats"]] == ["Flo", "Gus"]

    first.order("close").ok()
    friend.reads("#controls", "wait for your friend's new link")
    expect(friend.button("Play again")).to_have_count(0)
    host.reads("#controls", "Your friends will need its new link")
    expect(host.page.locator("#felt")).not_to_contain_text("has left")
    host.press("Play again")
    expect(field("The link")).to_be_visible()
    second = table_of(host)
    assert (second.id != first.id, rules(second.view())) == (True, [50, 300, 5, "never", False])
    assert [seat["name"] for seat in second.view()["seats"]] == ["Flo"]
    friend.press("Open a new table")
    expect(friend.page.get_by_label("The link")).to_be_visible()


def test_a_guest_with_an_empty_wallet_or_a_lost_token_starts_again(visit, front_door, operator):
    def play_and_come_back():
        visitor.reads("#wallet", UNOPENED)
        play(visitor, "Eve", PRIVATE)
        visitor.open(front_door)
        visitor.reads("#wallet", "1,000 chips")
        return player_of(visitor)

    visitor = visit(front_door)
    first = play_and_come_back()
    path = f"/v1/players/{first}/wallet/adjustments"
    operator.post(path, {"amount": -996, "reference": "losses"}).ok()
    assert player_of(visitor) == first
    visitor.reads("#rooms", "You need 10 chips in your wallet")
    visitor.press("Start again as a new guest")
    second = play_and_come_back()
    assert second != first
    assert operator.call("DELETE", f"/v1/players/{second}/token").status == 204
    visitor.page.reload()
    expect(visitor.notice).to_contain_text("no longer knows your guest")
    assert play_and_come_back() not in (first, second)


def test_a_shortened_key_says_so_and_leads_back_to_one_that_worked(visit, front_door):
    visitor = visit(front_door)
    visitor.reads("#wallet", UNOPENED)
    other = Visitor(visitor.page.context, front_door[:-9])
    other.reads("#signpost", "This link does not open a game here", "Copy the whole link again")
    other.page.get_by_role("link", name="Find a game").click()
    other.reads("#wallet", UNOPENED)
