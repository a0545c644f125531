"""A round's link: sharing it, and what a stranger who opens it sees."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.logs import HOUSE
from tests.browser.visitor import PHONE, seat_link
from tests.support.commands import vingtun
from tests.support.proofs import KEY, carried_shoe, cases, proof_of

ROUND = "2 stake 10, 1 pass, 2 stand, 1 stand"


@pytest.fixture(scope="module")
def closed(api):
    """A table at which seat 2 won 10, and the link of that round."""
    table = api.dealt("T 8", "T 9").play(ROUND)
    table.order("close").ok()
    return table, f"{api.target}/#proof={table.get('/rounds/1/proof').ok()['proof']}"


def share(visitor):
    visitor.press("Share this round")
    return visitor.page.get_by_label("The round's link")


def compare(visitor, key):
    visitor.page.get_by_label("Paste the house's key").fill(key)


def test_a_player_is_told_when_to_come_back_and_then_shares_a_round_under_a_pinned_key(api, visit):
    table = api.dealt("T 8", "T 9").play(ROUND)
    visitor = visit(seat_link(table, 2), permissions=["clipboard-read", "clipboard-write"])
    visitor.press("Replay")
    share(visitor)
    visitor.reads("#rounds", "Round 1 opened on", "Not yet.", "Come back when a round has been")
    expect(visitor.page.locator("#rounds")).not_to_contain_text("seed")
    table.order("retire_pack").ok()
    link = share(visitor).input_value()
    assert link == f"{api.target}/#proof={table.get('/rounds/1/proof').ok()['proof']}"
    table.buy()
    visitor.press("Copy the link")
    visitor.reads("#rounds", "Copied.")
    assert visitor.page.evaluate("navigator.clipboard.readText()") == link
    visitor.open(link)
    visitor.reads("#verdict", "Round 1 checks out", "this browser has pinned")


@pytest.mark.traffic
def test_a_stranger_on_a_phone_gets_the_verdict_and_the_round_and_asks_for_no_table(
    closed, visit, tmp_path
):
    visitor = visit(closed[1], **PHONE)
    page = visitor.page
    visitor.reads("#verdict", "Round 1 checks out", "cards were stacked", "this site lists")
    visitor.sees(1, "10 of clubs", "8 of clubs")
    expect(visitor.seat(2)).to_contain_text("+10")
    assert not re.search("NaN|undefined|owes", page.locator("#proof").text_content())
    for part in (page.locator("#felt"), page.get_by_text("What this does not prove")):
        expect(part).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    visitor.press("Restart")
    visitor.reads("#felt", "Round 1 begins.")
    page.get_by_role("slider").fill("5")
    visitor.reads("#felt", "Seat 1 gets a face-down card.")
    visitor.sees(2)
    visitor.press("Next")
    visitor.sees(2, "A face-down card")

    visitor.reads("#proof .key", HOUSE.public.text, "somewhere other than this link")
    compare(visitor, KEY)
    visitor.reads("#verdict", "Round 1 is not signed with your key")
    compare(visitor, HOUSE.public.text[:-1])
    visitor.reads("#proof .key", "not a whole key")
    compare(visitor, json.dumps({"keys": [KEY, HOUSE.public.text]}))
    visitor.reads("#verdict", "Round 1 checks out", "is the key that you pasted")
    asked = [it for it in visitor.requests if "/v1/" in it.url]
    assert [it.url.partition("/v1/")[2] for it in asked] == ["signing-keys"]
    assert "authorization" not in asked[0].headers
    assert "vingtun+" not in visitor.stored()

    page.get_by_text("Check it without this page").click()
    with page.expect_download() as download:
        visitor.press("Save the proof")
    visitor.reads(
        "#proof", f".venv/bin/vingtun verify ~/Downloads/{download.value.suggested_filename}"
    )
    checked = vingtun("verify", download.value.path(), "--key", HOUSE.public.text, "--json")
    assert json.loads(checked.stdout)["verdict"] == "sound"


def test_no_other_link_is_said_to_check_out_and_a_cut_one_is_called_that(api, closed, visit):
    named = {it.name: f"{api.target}/#proof={it.text}" for it in cases()}
    visitor = visit("about:blank")
    for link, words, is_drawn in [
        (closed[1][:-40], "This link was cut short", False),
        (f"{api.target}/#proof", "This link was cut short", False),
        (named["too large inflated"], "limit of 1 MiB", False),
        (named["an altered event"], "This proof has been altered", False),
        (named["false: a payment"], "Round 2 is false, whoever made it", True),
        (f"{api.target}/#proof={proof_of(carried_shoe(), 2)}", "but who signed it?", True),
    ]:
        visitor.open(link)
        visitor.reads("#verdict", words)
        visitor.reads("#proof", "One round cannot show", "somewhere other than")
        assert visitor.page.locator("#felt").is_visible() == is_drawn, words


def test_it_needs_no_storage_and_no_answer_from_the_service(closed, visit):
    visitor = visit("about:blank")
    visitor.page.add_init_script(
        """for (const name of ["localStorage", "sessionStorage", "indexedDB"])
            Object.defineProperty(window, name, { get() { throw new Error("blocked"); } });"""
    )
    visitor.page.route("**/v1/**", lambda route: route.fulfill(status=503))
    visitor.page.goto(closed[1])
    visitor.reads("#proof", "Round 1 adds up, but who signed it?", "did not give its keys")
    compare(visitor, HOUSE.public.text)
    visitor.reads("#verdict", "Round 1 checks out")


def test_over_plain_http_a_round_is_shared_and_shown_as_unchecked(closed, visit):
    table, link = closed
    visitor = visit(seat_link(table, 2).replace("127.0.0.1", "plain.test"))
    visitor.press("Replay")
    expect(share(visitor)).to_have_value(link := link.replace("127.0.0.1", "plain.test"))
    assert visitor.page.evaluate("navigator.clipboard") is None
    visitor.press("Copy the link")
    visitor.reads("#rounds", "Copied.")
    visitor.open(link)
    visitor.reads("#verdict", "This browser cannot check the round", "unchecked")
    visitor.sees(1, "10 of clubs", "8 of clubs")
