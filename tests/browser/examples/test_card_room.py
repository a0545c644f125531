"""docs/examples/card_room.html, on an origin of its own, in Chromium, against the real service."""

import re
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pytest
from playwright.sync_api import expect

from tests.browser.examples.relay import serving
from tests.support.api import Api, Table
from tests.support.casino import shoe
from tests.support.processes import SECRET, clean_env, eventually, procfile_process
from tests.support.rooms import Player, put_room
from tests.support.services import new_key
from tests.support.spec import ROOT

# The player has 12, and draws to 19. The dealer has 18.
HAND = "T 9 2 9 7"


@pytest.fixture(scope="module")
def api(deployment):
    address, redis = deployment
    with procfile_process("projector", redis.url):
        yield Api(address, new_key(redis.client, "sandbox", "operator", sandbox=True))


@pytest.fixture(scope="module")
def page_file(deployment, api, tmp_path_factory):
    """The room and the page, made by the README's own commands."""
    folder = tmp_path_factory.mktemp("site")
    section = (ROOT / "README.md").read_text().partition("## A game with no server")[2]
    script = re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]
    script = script.replace(".venv/bin/", "").replace("/tmp/", f"{folder}/")
    settings = {"KEY": api.key, "REDIS_URL": deployment[1].url, "VINGTUN_SECRET_KEY": SECRET}
    subprocess.run(
        ("bash", "-euc", script.replace("http://127.0.0.1:8000", api.target)),
        env=clean_env(no_proxy="127.0.0.1", **settings),
        cwd=ROOT,
        check=True,
    )
    page = folder / "card_room.html"
    page.write_text(page.read_text().replace("http://127.0.0.1:8000", api.target))
    return page


@pytest.fixture(scope="module")
def site(page_file):
    with serving(partial(SimpleHTTPRequestHandler, directory=page_file.parent)) as server:
        yield f"{server.url}/{page_file.name}"


@pytest.fixture
def arrive(visit, site):
    return lambda address=site, **settings: visit(address, **settings)


def open_room(api, name, ranks=HAND, **options):
    """Its results stay in view, since no next round comes in the time of a test."""
    options = {"stacked_packs": [shoe(ranks)], "next_round_seconds": 60, **options}
    put_room(api, name, options).ok()


def become_guest(visitor, name="Ann"):
    visitor.page.get_by_label("Your name").fill(name)
    visitor.press("Play as a guest")
    has_in_wallet(visitor, 1000)
    return visitor


def send(visitor, label, number):
    visitor.page.get_by_label(f"{label}: how many").fill(str(number))
    visitor.press(label)


def has_in_wallet(visitor, chips):
    expect(visitor.page.locator("#wallet")).to_have_text(f"Wallet: {chips} chips")


def leaders(api):
    return api.get("/v1/leaderboard").ok()["players"]


def place(visitor, name="Ann"):
    return visitor.page.get_by_role("group", name=name, exact=True)


def test_the_readmes_page_plays_from_a_file_with_a_signed_share(api, arrive, page_file):
    ann = become_guest(arrive(page_file.as_uri()))
    with ann.page.expect_response("**/seats") as joined:
        ann.press("Join main")
    table = Table(api, joined.value.json()["table_id"], "", {})
    assert table.view()["options"]["joint_cut"]
    ann.press("Stake")
    expect(place(ann).locator(".card")).to_have_count(2)
    [share] = table.events(kind="share_given")
    assert (share["cause"]["by"], "signature" in share["cause"]["action"]) == ("seat", True)
    expect(ann.notice).to_be_empty()


def test_a_guest_plays_reloads_leaves_and_still_has_their_chips(api, arrive, site):
    open_room(api, "reload")
    ann = become_guest(arrive())
    ann.press("Join reload")
    send(ann, "Stake", 20)
    expect(place(ann, "Dealer").locator(".card")).to_have_text(["9♣", "?"])
    ann.page.reload()
    expect(place(ann).locator(".card")).to_have_text(["10♣", "2♣"])
    has_in_wallet(ann, 900)
    ann.press("Hit")
    ann.press("Stand")
    expect(place(ann)).to_contain_text("Total 19 · Stake 20 · Higher +20")
    ann.press("Leave")
    has_in_wallet(ann, 1020)
    eventually(lambda: [it["chips"] for it in leaders(api)][:1] == [1020])
    ann.page.reload()
    has_in_wallet(ann, 1020)
    expect(ann.page.get_by_role("listitem").first).to_have_text("Ann: 1020")
    assert not site.startswith(api.target)
    assert api.key not in ann.page.content()


def test_a_lost_reply_makes_one_guest_one_buy_in_and_one_card(api, arrive):
    open_room(api, "lossy")
    ann, replies, notices = arrive(), [], []

    def lose_every_first_reply(route):
        key = route.request.headers.get("idempotency-key")
        if not key or re.search('"(stake|set_key)"', route.request.post_data):
            return route.continue_()
        reply = route.fetch()
        first = key not in dict(replies)
        replies.append((key, reply.json()))
        if first:
            return route.abort()
        notices.append(ann.notice.inner_text())
        return route.fulfill(response=reply)

    ann.page.route(re.compile("/(guests|seats|actions)$"), lose_every_first_reply)
    become_guest(ann).press("Join lossy")
    ann.press("Stake")
    ann.press("Hit")
    expect(place(ann).locator(".card")).to_have_text(["10♣", "2♣", "7♣"])
    expect(ann.button("Stand")).to_be_enabled()
    expect(ann.notice).to_be_empty()
    has_in_wallet(ann, 900)
    assert notices == [f"No answer from {api.target}. Trying again…"] * 3
    assert (len(replies), len(dict(replies))) == (6, 3)
    assert replies[0][1]["player_id"] == replies[1][1]["player_id"]


def test_an_empty_wallet_is_explained_and_a_guest_can_start_again(api, arrive):
    open_room(api, "steep", max_stake=1000)
    ann = become_guest(arrive())
    send(ann, "Join steep", 1000)
    send(ann, "Stake", 1000)
    ann.press("Stand")
    expect(place(ann)).to_contain_text("0 chips · Cannot cover")
    send(ann, "Buy in", 10)
    expect(ann.notice).to_contain_text("Your wallet does not have that many chips.")
    ann.press("Leave")
    expect(ann.page.get_by_text("You need 10 chips to sit here.").first).to_be_visible()
    expect(ann.button("Join steep")).to_have_count(0)
    ann.press("Start again as a new guest")
    become_guest(ann)


def test_guests_share_a_table_on_a_phone_and_names_stay_text(api, arrive):
    open_room(api, "shared")
    name = "<img src=x onerror=alert(1)>" + "W" * 36
    ann = become_guest(arrive(viewport={"width": 390, "height": 800}))
    ann.press("Join shared")
    stake = ann.page.get_by_label("Stake: how many")
    stake.fill("42")
    other = become_guest(arrive(), name)
    other.press("Join shared")
    expect(place(ann, name).get_by_role("heading")).to_have_text(name)
    expect(other.page.get_by_role("status")).to_have_text("Waiting for Ann.")
    expect(stake).to_have_value("42")
    assert ann.page.locator("img").count() == 0
    assert ann.page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_page_recovers_from_a_failed_stream_a_closed_table_and_an_ended_token(api, arrive):
    open_room(api, "rough")
    ann = become_guest(arrive())
    ann.page.evaluate("delete window.WebSocket")
    ann.page.route("**/stream?*", lambda route: route.fulfill(status=503), times=1)
    with ann.page.expect_response("**/seats") as joined:
        ann.press("Join rough")
    seat = joined.value.json()
    expect(ann.button("Stake")).to_be_enabled()
    api.post(f"/v1/tables/{seat['table_id']}/actions", {"type": "close"}).ok()
    expect(ann.button("Join rough")).to_be_visible()
    has_in_wallet(ann, 1000)
    api.call("DELETE", f"/v1/players/{seat['player_id']}/token").ok()
    ann.page.evaluate("localStorage['vingtun:vpk_damaged'] = 'undefined'")
    ann.page.reload()
    expect(ann.notice).to_contain_text("no longer knows your guest")
    become_guest(ann)


def test_a_closed_room_a_limit_and_a_break_are_told_and_ties_share_a_rank(api, arrive):
    open_room(api, "limited")
    put_room(api, "dark", open=False).ok()
    twins = [Player.new(api, name, 5000) for name in ("castor", "pollux")]
    ann = arrive()
    with ann.page.expect_response("**/guests") as made:
        become_guest(ann)
    ann.reads("#rooms", "darkThis room is closed for now")
    expect(ann.button("Join dark")).to_have_count(0)
    assert ann.page.locator("li").evaluate_all("(all) => all.map((it) => it.value)")[:2] == [1, 1]
    for twin in twins:
        twin.adjust(-5000, "spent").ok()
    path = f"/v1/players/{made.value.json()['player_id']}/limits"
    for limits, words in [
        ({"daily_loss_limit": 5}, "That would pass your daily loss limit"),
        ({"blocked_until": "2099-06-15"}, re.compile("You are on a break from play until .*2099")),
    ]:
        api.call("PUT", path, body=limits).ok()
        ann.press("Join limited")
        expect(ann.notice).to_contain_text(words)
