"""The home page of an app of one's own: wallets, names, limits, rooms, and what can go wrong."""

import re
import time

import pytest
from playwright.sync_api import expect

from service.api.problems import STATUS
from service.rules.games import GAMES
from tests.browser.lobby import CASINO, PRIVATE, UNOPENED, Site, choose, play
from tests.browser.visitor import PHONE, Visitor, link
from tests.support.processes import eventually, procfile_process
from tests.support.rooms import Player, put_room, put_stacked_room

PARLOUR = {"wallet": False, "max_seats": 2, "decision_seconds": 600}


@pytest.fixture(scope="module")
def timekeeper(api, durable_redis):
    with procfile_process("timekeeper", durable_redis.url):
        yield


@pytest.fixture
def site(api, durable_redis, timekeeper):
    return Site(api.target, durable_redis)


def stake_and_stand(table, amount):
    def asked(kind):
        return eventually(lambda: (table.view("me")["you"]["prompt"] or {}).get("kind") == kind)

    asked("stake")
    table.act("me", "stake", amount=amount).ok()
    table.act("me", "stand").ok()


@pytest.mark.traffic
def test_a_link_carries_a_wallet_and_loses_neither(site, visit):
    put_stacked_room(site.api, "T T 7 9")
    ann, bob = site.guest("Ann"), site.guest("Bob")
    ann.adjust(200, "gift").ok()
    laptop = site.as_guest(visit, ann)
    laptop.press("Use on another device")
    laptop.reads("#sheet", "Anyone who has this link can play as you")
    assert ann.token not in laptop.page.content()
    laptop.press("Show the link")
    carried = laptop.page.get_by_label("Your wallet's link").input_value()
    assert carried == site.link_of(ann)
    laptop.press("Done")

    phone = site.as_guest(visit, bob)
    phone.open(carried)
    phone.reads("#signpost", "Ann700 chips", "Bob500 chips", "Neither is lost")
    assert phone.page.url == site.home
    phone.press("Keep the one in use")
    phone.reads("#wallet", "500 chips")
    assert ann.token not in phone.stored()
    phone.open(carried)
    phone.press("Use the link's wallet")
    phone.reads("#wallet", "700 chips")
    expect(phone.page.get_by_label("Your name")).to_have_value("Ann")

    # Each device signs with a key of its own, and the table takes both.
    play(laptop, "Ann", CASINO)
    laptop.stake(10)
    table = site.table_of(laptop)
    phone.press("Switch wallet")
    phone.press("Use this one")
    phone.reads("#wallet", "500 chips")
    phone.page.reload()
    expect(phone.page.get_by_label("Your name")).to_have_value("Bob")
    phone.press("Switch wallet")
    phone.press("Use this one")
    phone.press("Return to it")
    phone.press("Stand")
    eventually(lambda: len(table.events(kind="key_set")) == 2)
    for visitor in (laptop, phone):
        assert not [it for it in visitor.requests if "vpt_" in it.url.partition("#")[0]]


def test_a_wallet_link_that_is_cut_ended_or_another_apps_changes_nothing(
    site, visit, durable_redis
):
    put_room(site.api).ok()
    ann, gone = site.guest("Ann"), site.guest("Gone")
    site.api.call("DELETE", f"/v1/players/{gone.id}/token").ok()
    alien = Site(site.api.target, durable_redis).guest("Al")
    visitor = site.as_guest(visit, ann)
    for address, words in [
        (site.link_of(gone)[:-3], "This link is not whole"),
        (site.link_of(gone), "This link no longer opens a wallet"),
        (site.link_of(alien), "This link no longer opens a wallet"),
    ]:
        visitor.open(address)
        if alien.token in address:
            visitor.press("Use the link's wallet")
        visitor.reads("#signpost", words)
        assert visitor.page.url == site.home
    visitor.open(site.link_of(ann))
    expect(visitor.notice).to_contain_text("already has that wallet")
    expect(visitor.page.get_by_label("Your name")).to_have_value("Ann")
    expect(visitor.button("Switch wallet")).to_have_count(0)


def test_lost_chips_are_not_at_a_table_and_rank_and_rounds_follow(site, visit):
    options = {"max_stake": 250, "starting_chips": 250, "next_round_seconds": 0}
    put_stacked_room(site.api, " ".join(["T T 7 9"] * 8), **options)
    for number in range(11):
        Player.new(site.api, f"rich{number}", 900 if number < 2 else 800 - number, name="W" * 64)
    ann = site.guest("Ann")
    table = ann.sit()
    for _ in range(7):
        stake_and_stand(table, 10)
    visitor = site.as_guest(visit, ann)
    page = visitor.page
    visitor.reads("#wallet", "250 chips, and 180 at a table")
    rounds = page.locator("#past-rounds summary")
    expect(rounds).to_have_count(6)
    visitor.press("Earlier rounds")
    expect(rounds).to_have_count(7)

    stake_and_stand(table, 180)
    expect(page.locator("#wallet")).to_have_text("Your wallet250 chips")
    expect(rounds.locator("small")).to_have_text(
        [f"Round {n}, staked {180 if n == 8 else 10}" for n in range(8, 0, -1)]
    )
    visitor.reads("#rank", "No. 12")
    ranks = [1, 1, *range(3, 11), 12]
    expect(page.locator("#leaderboard .rank")).to_have_text(list(map(str, ranks)))
    visitor.reads("#leaderboard", "Ann (you)250", "Chips at a table count as of the last round")
    page.set_viewport_size(PHONE["viewport"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    rounds.first.click()
    visitor.press("Replay")
    visitor.reads("#past-rounds", "would give away cards that are still to be dealt")


def test_an_edited_name_outlasts_a_reload_and_reaches_the_server(site, visit):
    put_room(site.api).ok()
    visitor = visit(site.home)
    name = visitor.page.get_by_label("Your name")
    name.fill("An")
    visitor.page.reload()
    expect(name).to_have_value("An")

    ann = site.guest("Ann")
    visitor.open(site.link_of(ann))
    visitor.press("Use the link's wallet")
    expect(name).to_have_value("Ann")
    name.fill("Annie")
    visitor.page.reload()
    expect(name).to_have_value("Annie")
    visitor.reads("#naming", "Saved")
    assert ann.get()["name"] == "Annie"

    name.fill("\N{ZERO WIDTH SPACE}")
    name.press("Enter")
    expect(visitor.notice).to_contain_text("Your name is not changed. That name will not do.")
    site.api.call("PUT", f"/v1/players/{ann.id}/name", body={"name": "Elsewhere"}).ok()
    visitor.page.reload()
    expect(name).to_have_value("Elsewhere")


def test_a_player_sets_a_loss_limit_and_takes_a_break_after_being_asked(site, visit):
    # The day's losses must not be forgotten half way.
    eventually(lambda: -time.time() % 86_400 > 120, seconds=125)
    put_stacked_room(site.api, "T T 7 9", starting_chips=250, next_round_seconds=60)
    ann = site.guest("Ann")
    visitor = site.as_guest(visit, ann)
    for answer, limit in [("Cancel", None), ("Set the limit", 60)]:
        visitor.press("Limits and breaks")
        visitor.page.get_by_label("Most chips to lose in a day").fill("60")
        visitor.press("Set a limit")
        visitor.reads("#sheet", "Lose at most 60 chips a day?", "You cannot raise or remove")
        visitor.press(answer)
        expect(visitor.page.locator("#sheet")).to_be_hidden()
        assert ann.get("/limits")["daily_loss_limit"] == limit
    visitor.reads("#wallet", "Daily loss limit: 60")

    play(visitor, "Ann", CASINO)
    assert ann.wallet() == (440, 60)
    visitor.stake(20)
    visitor.press("Stand")
    visitor.leave()
    visitor.press("Play again")
    expect(visitor.button("Stake")).to_be_visible()
    assert ann.wallet() == (440, 40)
    visitor.press("More chips")
    visitor.page.get_by_role("dialog").get_by_role("spinbutton").fill("10")
    visitor.press("Buy in")
    expect(visitor.notice).to_contain_text("That would take you past your daily loss limit")

    tab = Visitor(visitor.page.context, site.home)
    tab.press("Limits and breaks")
    tab.page.get_by_label("For how long").select_option(label="A week")
    tab.press("Take a break")
    assert ann.get("/limits")["blocked_until"] is None
    tab.press("Start the break")
    tab.reads("#in-hand", "You are on a break from play until")
    # The round that is open is still theirs to finish.
    visitor.reads("#story", "Ann is being cashed out")
    expect(visitor.page.locator("#room")).not_to_contain_text(re.compile("away too long|removed"))
    visitor.press("Pass")
    expect(tab.button("Play")).to_be_disabled()
    visitor.reads("#controls", "You are on a break from play until", "You left with 40 chips")
    expect(visitor.button("Play again")).to_have_count(0)


def test_a_room_that_closes_says_so_at_its_table_its_card_and_its_invitation(site, visit):
    put_room(site.api, options={"max_seats": 1}).ok()
    visitor = visit(site.home)
    play(visitor, "Ann", CASINO)
    friend = visit(visitor.page.url, **PHONE)
    friend.reads("#in-hand", "The table is full")
    expect(friend.button("Join your friend")).to_be_disabled()
    put_room(site.api, options={"max_seats": 1}, open=False).ok()
    visitor.reads("#controls", "This game is closed for now", "back to your wallet")
    expect(visitor.button("Play again")).to_have_count(0)
    friend.reads("#in-hand", "Your friend's game is closed for now")
    friend.reads("#rooms", "This game is closed for now")
    expect(friend.page.locator("#home button:visible")).to_have_count(0)


@pytest.mark.parametrize("away", [False, True])
def test_the_page_follows_a_lone_player_who_is_moved(site, visit, away):
    put_room(site.api, options=PARLOUR, game="rotating_bank").ok()
    ann, (bob, cy) = site.guest("Ann"), (Player.new(site.api, it, name=it) for it in ("Bob", "Cy"))
    bobs_seat = bob.sit()
    visitor = site.as_guest(visit, ann)
    play(visitor, "Ann", PRIVATE)
    first, address = site.table_of(visitor), visitor.page.url
    second, held = cy.sit(), []
    if away:
        visitor.page.route("**/seats", lambda route: held.append(route))
    bobs_seat.act("me", "leave").ok()
    if away:
        # The move is made, and the page is reloaded before it hears of that.
        eventually(lambda: visitor.page.evaluate("true") and held)
        visitor.page.goto("about:blank")
        visitor.page.unroute_all(behavior="ignoreErrors")
        eventually(lambda: ann.join(move_only=True).ok()["table_id"] == second.id)
        visitor.page.goto(address)
    visitor.reads("#felt", "Cy", "Ann")
    if not away:
        visitor.page.reload()
    expect(visitor.button("Leave")).to_be_visible()
    assert site.table_of(visitor).id == second.id != first.id


def test_a_host_is_asked_about_any_option_and_told_what_stands_in_the_way(site, visit):
    for game, kind in GAMES.items():
        names = [*kind.options.__struct_fields__, "bots"]
        put_room(site.api, game, {"wallet": False}, game=game, bots=2, host_may_set=names).ok()
    ann = site.guest("Ann")
    visitor = site.as_guest(visit, ann)
    for title, kind in [(PRIVATE, GAMES["rotating_bank"]), (CASINO, GAMES["permanent_bank"])]:
        visitor.page.keyboard.press("Escape")
        choose(visitor, "Ann", title, "Play with friends")
        # All but `stacked_packs`, and with the bots.
        fields = visitor.page.locator("#sheet label")
        expect(fields).to_have_count(len(kind.options.__struct_fields__))
        assert not re.search("_|null|undefined|true|false", " ".join(fields.all_text_contents()))
    field = visitor.page.get_by_label
    field("Least stake").fill("11")
    visitor.press("Open the table")
    visitor.reads("#sheet", "“Least stake” does not go with the other rules")
    field("Least stake").fill("20")
    field("Bots").select_option(label="1 bot")
    elsewhere = ann.sit("permanent_bank", new_table=True, bots=0)
    visitor.press("Open the table")
    visitor.reads("#sheet", "You have a seat at another table of this game. Go back and leave")
    elsewhere.act("me", "leave").ok()
    eventually(lambda: ann.join("permanent_bank", resume_only=True).status == 404)
    visitor.press("Open the table")
    visitor.reads("#felt", "Bot 1")
    view = site.table_of(visitor).view()
    assert (view["options"]["min_stake"], len(view["seats"])) == (20, 2)


def test_no_refusal_is_shown_in_the_servers_words(api, visit):
    table = api.table(1)
    visitor = visit(link(table, invite=table.post("/invite").ok()["invite_token"]))
    visitor.page.get_by_label("Your name").fill("  ")
    visitor.press("Sit down")
    expect(visitor.notice).to_have_text(re.compile("^That name will not do"))
    said = visitor.page.evaluate(
        """async (statuses) => {
            const { VingtunError } = await import("./sdk/vingtun.js");
            const { refusalWords } = await import("./web/js/words/troubles.js");
            const problem = { retry_at: "2099-06-15T12:00:00Z" };
            const errors = Object.entries(statuses).map(
                ([code, status]) => [code, new VingtunError(code, "DETAIL", { status, problem })],
            );
            errors.push(["bug", new TypeError("DETAIL")]);
            return Object.fromEntries(errors.map(([code, error]) => [code, refusalWords(error)]));
        }""",
        STATUS,
    )
    assert [code for code, words in said.items() if re.search("DETAIL|_|`", words)] == []
    assert re.match("You are on a break from play until .*2099", said["player_blocked"])
    assert "closed for now" in said["room_closed"]
    assert "still leaving your last table" in said["seat_leaving"]


BLOCKS = (
    "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException(); } })",
    "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError'); }",
    "IDBFactory.prototype.open = () => { throw new DOMException('', 'SecurityError'); }",
)


def test_blocked_or_damaged_storage_never_leaves_only_the_title(site, visit):
    put_room(site.api).ok()
    visitor, table = visit(site.home), site.api.table(1)
    visitor.reads("#wallet", UNOPENED)
    for block, address in zip(
        BLOCKS, (site.home, link(table, seat=table.tokens[1])) * 2, strict=False
    ):
        tab = Visitor(visitor.page.context, "about:blank")
        tab.page.add_init_script(block)
        tab.page.goto(address)
        tab.reads("#signpost", "Allow cookies and site data")
        assert (tab.page.url, tab.errors) == (address, [])
    names = ("vingtun-home", "vingtun-name", "vingtun-converted", f"vingtun:{table.id}")
    visitor.page.evaluate("(names) => names.map((it) => localStorage.setItem(it, '{'))", names)
    visitor.page.reload()
    visitor.reads("#wallet", UNOPENED)


def test_a_server_that_is_away_on_the_first_visit_is_named_and_waited_for(site, visit):
    put_room(site.api).ok()
    visitor = visit("about:blank")
    page, sign = visitor.page, visitor.page.get_by_text("The server is busy, or out of reach")
    page.route("**/home/*.js", lambda route: route.fulfill(status=503))
    page.goto(site.home)
    expect(sign).to_be_visible()
    page.unroute_all()
    page.route("**/v1/**", lambda route: route.fulfill(status=503))
    page.reload()
    expect(visitor.notice).to_contain_text("The server is not answering")
    expect(sign).to_be_visible()
    page.unroute_all()
    expect(visitor.button("Play")).to_be_visible()
    expect(visitor.notice).to_be_empty()

    page.route("**/table/page.js", lambda route: route.fulfill(status=503), times=1)
    choose(visitor, "Ann", CASINO)
    visitor.reads("#signpost", "The page did not load")
    visitor.press("Try again")
    expect(visitor.button("Leave")).to_be_visible()
    assert "dynamically imported module" in visitor.errors.pop()


def test_a_mistyped_path_is_a_page_that_keeps_the_rest_of_the_link(site, visit):
    put_room(site.api).ok()
    visitor = visit(site.home.replace("/#", "/games/play/#"))
    visitor.reads("#signpost", "There is no page at this address")
    visitor.page.get_by_role("link", name="Go to the card room").click()
    visitor.reads("#wallet", UNOPENED)
