"""How both pages, the reference client and the card room, make a guest and keep their token."""

import re
import time
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from service.auth.api_keys import create_key, create_public_key, revoke_key
from service.auth.apps import Apps
from tests.browser.released import released, serve_released_page
from tests.browser.visitor import Visitor
from tests.support.api import Api, Table
from tests.support.processes import eventually, procfile_process
from tests.support.rooms import Player, occupancy, put_room
from tests.support.spec import ROOT


class Site:
    """An app with one wallet room, and one of the pages."""

    def __init__(self, deployment):
        self.apps, self.app = Apps(deployment[1].client), uuid4().hex
        self.api = Api(deployment[0], create_key(self.apps, self.app, "operator", sandbox=False))
        put_room(self.api).ok()

    def key(self, chips, **terms):
        """Each key gives its own number of chips, which tells its guests from another's."""
        return create_public_key(self.apps, self.app, False, chips, **terms)

    def guests(self):
        """The chips of each, by id. The leaderboard would leave out those who have not played."""
        return {it["player_id"]: it["chips"] for it in self.api.get("/v1/players").ok()["players"]}

    def play(self, tab, name="Ann"):
        tab.page.get_by_label("Your name").fill(name)
        tab.press(self.play_button)

    def awaits_play(self, tab):
        expect(tab.button(self.play_button)).to_be_enabled()
        expect(tab.page.locator("#wallet")).not_to_contain_text("chips")


class ReferenceClient(Site):
    play_button, after_play, join_button = "Play", "Leave", "Play"
    too_many_tables = re.compile(r"as many tables as one hour allows. Try again in \d+ minutes")

    def open(self, context, key, old=False):
        tab = Visitor(context, "about:blank")
        if old:
            serve_released_page(tab.page, self.api.target)
        tab.page.goto(f"{self.api.target}/#key={key}")
        return tab

    def become_old_guest(self, context, key):
        return self.open(context, key, old=True)


class CardRoom(Site):
    play_button, after_play, join_button = "Play as a guest", "Join main", "Join main"
    too_many_tables = "A player may open 60 tables an hour"

    def open(self, context, key, old=False):
        path = "docs/examples/card_room.html"
        html = released(path) if old else (ROOT / path).read_text()
        html = html.replace("http://127.0.0.1:8000", self.api.target)
        tab, address = Visitor(context, "about:blank"), f"{self.api.target}/card_room.html"
        body = html.replace("YOUR_PUBLIC_KEY", key)
        tab.page.route(address, lambda route: route.fulfill(body=body, content_type="text/html"))
        tab.page.goto(address)
        return tab

    def become_old_guest(self, context, key):
        tab = self.open(context, key, old=True)
        self.play(tab)
        return tab


@pytest.fixture(scope="module", autouse=True)
def projector(deployment):
    with procfile_process("projector", deployment[1].url):
        yield


@pytest.fixture(params=[ReferenceClient, CardRoom])
def site(request, deployment):
    return request.param(deployment)


@pytest.fixture
def context(visit):
    context, errors = visit("about:blank").page.context, []
    context.on("weberror", lambda it: errors.append(it.error))
    yield context
    assert errors == []


def has(tab, chips):
    expect(tab.page.locator("#wallet")).to_contain_text(f"{chips} chips")


def become_guest(site, tab):
    site.play(tab)
    expect(tab.button(site.after_play)).to_be_visible()


def test_the_first_play_makes_a_guest_whom_a_new_key_finds_again(site, context):
    first = site.key(700)
    tab = site.open(context, first)
    site.awaits_play(tab)
    tab.page.reload()
    site.awaits_play(tab)
    assert site.guests() == {}
    become_guest(site, tab)
    [guest] = site.guests()
    balance = site.api.get(f"/v1/players/{guest}/wallet").ok()["balance"]
    revoke_key(site.apps, first)
    for key in (site.key(300), first):
        has(site.open(context, key), balance)
    assert site.guests() == {guest: 700}


@pytest.mark.parametrize("same_key", [True, False])
def test_the_released_pages_guest_is_taken_over_and_no_other_apps(
    site, deployment, context, same_key
):
    other, old_key = type(site)(deployment), site.key(700)
    has(other.become_old_guest(context, other.key(200)), 200)
    site.awaits_play(site.open(context, site.key(300)))
    has(site.become_old_guest(context, old_key), 700)
    revoke_key(site.apps, old_key)
    if same_key:
        has(site.open(context, old_key), 700)
    has(site.open(context, site.key(300)), 700)
    assert (len(site.guests()), len(other.guests())) == (1, 1)


def test_two_released_guests_of_one_app_both_keep_their_wallets(site, context):
    keys = {chips: site.key(chips) for chips in (700, 300)}
    for chips, key in keys.items():
        has(site.become_old_guest(context, key), chips)
    for chips, key in [*keys.items(), (700, site.key(100))]:
        has(site.open(context, key), chips)


def test_a_released_guest_who_starts_again_does_not_come_back(site, context):
    old_key, new_key = site.key(4), site.key(300)
    old_tab = site.become_old_guest(context, old_key)
    has(old_tab, 4)
    old_tab.page.close()
    tab = site.open(context, new_key)
    tab.press("Start again as a new guest")
    site.awaits_play(tab)
    tab.page.reload()
    site.awaits_play(tab)
    become_guest(site, tab)
    assert sorted(site.guests().values()) == [4, 300]


@pytest.mark.parametrize("names", [("Ann", "Ann"), ("Ann", "Bea")])
def test_two_tabs_that_press_play_at_once_make_one_guest(site, context, names):
    key, held = site.key(700), []
    tabs = [site.open(context, key) for _ in names]
    context.route("**/v1/guests", lambda route: held.append(route), times=2)
    for tab, name in zip(tabs, names, strict=True):
        site.play(tab, name)
    eventually(lambda: tabs[0].page.evaluate("true") and len(held) == 2)
    for route in held:
        route.continue_()
    for tab in tabs:
        expect(tab.button(site.after_play)).to_be_visible()
    assert len(site.guests()) == 1


def test_a_key_at_its_cap_says_when_to_come_back(site, context):
    key = site.key(700, max_guests=1)
    site.api.post("/v1/guests", {}, key).ok()
    year = site.api.post("/v1/guests", {}, key).json["retry_at"][:4]
    tab = site.open(context, key)
    site.play(tab)
    expect(tab.notice).to_contain_text(re.compile(f"Come back .*{year}"))
    site.awaits_play(tab)


def open_tables_until_refused(player):
    """Returns with over two minutes of the limit left, in the next hour if need be."""
    while True:
        answer = player.join(new_table=True)
        if answer.status != 429:
            seat = answer.ok()
            Table(player.api, seat["table_id"], "", {1: seat["token"]}).play("1 leave")
        elif (wait := int(answer.headers["Retry-After"])) > 120:
            return
        else:
            time.sleep(wait)


def test_a_join_over_the_hours_limit_says_so_at_once_and_frees_the_page(site, context):
    key = site.key(700)
    guest = site.api.post("/v1/guests", {}, key).ok()
    open_tables_until_refused(Player(site.api, guest["player_id"], guest["token"]))
    eventually(lambda: occupancy(site.api) == (0, 0))
    context.route("**/v1/guests", lambda route: route.fulfill(json=guest))
    tab = site.open(context, key)
    site.play(tab)
    if isinstance(site, CardRoom):
        tab.press(site.join_button)
    expect(tab.notice).to_contain_text(site.too_many_tables)
    expect(tab.notice).not_to_contain_text("Trying again")
    Player.new(site.api, "bob").sit()
    tab.press(site.join_button)
    expect(tab.button("Leave")).to_be_visible()


def test_a_press_just_after_a_refusal_counts_while_the_rooms_are_read_again(deployment, context):
    site, held = ReferenceClient(deployment), []
    tab = site.open(context, site.key(700))
    site.awaits_play(tab)

    def refuse(route):
        context.route("**/v1/rooms", lambda it: held.append(it))
        route.fulfill(status=409, json={"code": "table_full", "detail": "This table is full."})

    context.route("**/v1/rooms/main/seats", refuse, times=1)
    site.play(tab)
    expect(tab.notice).to_contain_text("full")
    expect(tab.page.locator("#home")).to_have_attribute("aria-busy", "false")
