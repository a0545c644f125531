"""The client's part of a fair deal, against an honest server and against one that lies."""

import json
import re
import shlex

import pytest
from playwright.sync_api import expect

from service.auth.signing import private_key
from tests.browser.joint_tables import joint_table, sent, stand_to_the_end
from tests.browser.logs import HOUSE, receipt_for, serve_log
from tests.browser.visitor import PHONE, seat_link
from tests.support.commands import vingtun
from tests.support.joint_cut import pledge_for
from tests.support.processes import eventually
from tests.support.spec import ROOT

STRANGER = private_key("somebody else's secret")


def sent_again_and_again(visitor, least):
    """The one move that the page has sent. The library also repeats it with each view it gets."""
    moves = sent(visitor)
    assert moves == [moves[0]] * max(len(moves), least)
    return moves[0]


def refuse_moves(visitor):
    problem = {"code": "illegal_action", "detail": "Not that one."}

    def refuse(route):
        if "prompt_id" in route.request.post_data_json:
            return route.fulfill(status=409, json=problem)
        return route.continue_()

    visitor.page.route("**/actions", refuse)


def show_only(visitor, table, view):
    """Reload, to a server that gives this view, and whose stream says nothing."""
    visitor.refuse_sockets()
    visitor.page.route("**/stream?*", lambda route: None)
    visitor.page.route(f"**{table.path}", lambda route: route.fulfill(json=view))
    visitor.page.reload()


def save(visitor, button, folder):
    with visitor.page.expect_download() as download:
        visitor.press(button)
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def test_a_joint_cut_round_is_played_protected_and_saved_for_the_command(api, visit, tmp_path):
    wallet = {"amount": 500, "reference": "gift"}
    api.post("/v1/players/p1/wallet/adjustments", wallet).ok()
    table = joint_table(
        api, 1, max_rounds=1, round_down=True, min_stake=5, wallet=True, starting_chips=100
    )
    visitor = visit(seat_link(table, 1), **PHONE)
    page = visitor.page
    expect(page.locator("#title")).to_contain_text("last round of the match")
    expect(page.locator("#controls")).to_contain_text("Any fraction of a chip goes to the house")
    visitor.press("More chips")
    page.get_by_role("dialog").get_by_role("spinbutton").fill("50")
    visitor.press("Buy in")
    expect(visitor.seat(1)).to_contain_text("150")
    visitor.stake(25)
    stand_to_the_end(visitor)
    for words in ("opens their share of the cut", "That was the last round of the match"):
        expect(page.locator("#story")).to_contain_text(words)
    findings = visitor.verify()
    for words in ("No fault found\n", "1 of your 1 round protected", "No marks", "1 joint cut"):
        assert words in findings
    assert re.search(r"Protected\t1\t[01]\t[01]\t\S+\nMarked\t0\t0\t0\t0", findings)

    log = save(visitor, "Save the log and your receipts", tmp_path)
    command = page.locator("#verify pre").inner_text()
    program, verb, name, *options = shlex.split(command.replace("\\\n", ""))
    assert (name, f"{program} " in (ROOT / "README.md").read_text()) == (
        f"~/Downloads/{log.name}",
        True,
    )
    assert (program, [it for it in options if "--receipt" in it]) == (".venv/bin/vingtun", [])
    assert f"--player-key={table.events(kind='key_set')[0]['data']['key']}" in options
    report = json.loads(vingtun(verb, log, *options, "--json").stdout)
    assert (report["verdict"], report["signature"]) == ("sound", "pinned")
    assert (report["rounds_protected"], report["receipts_matched"]) == (1, 1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    serve_log(visitor, "<!doctype html><h1>Sign in to this network</h1>")
    assert "A web page came in its place" in visitor.verify()
    page.clock.install()
    page.route("**/log?*", lambda route: None)
    with page.expect_request("**/log?*"):
        visitor.press("Verify this table")
    page.clock.fast_forward(16_000)
    expect(page.locator("#verify")).to_contain_text("The server is not answering")


@pytest.mark.traffic
def test_a_share_is_opened_only_for_a_signed_commitment_and_a_withheld_one_is_a_mark(api, visit):
    table = joint_table(api, 2)
    visitor = visit(seat_link(table, 1))
    page = visitor.page
    visitor.stake(10)
    expect(page.locator("#controls")).to_contain_text("Waiting for Player 2")
    early = table.view(1)
    visitor.refuse_sockets()
    page.route("**/stream?*", lambda route: None)
    page.reload()
    # Or the page's first view could be the true one, for which it rightly opens its share.
    expect(page.locator("#controls")).to_contain_text("Waiting for Player 2")
    table.act(2, "stake", amount=10, pledge=pledge_for(table.id, 1, 2)).ok()
    true = table.view(1)
    asked = true["you"]["prompt"]
    unsigned = receipt_for(table.events()[-1], STRANGER)
    for lie, words in [
        (early | {"you": true["you"]}, "shows the prompt as"),
        (early | {"you": true["you"] | {"prompt": asked | {"id": early["seq"]}}}, "the prompt"),
        (true | {"receipt": unsigned}, "signature on the table is false"),
    ]:
        show_only(visitor, table, lie)
        visitor.reads("#fairness", words)
        visitor.reads("#controls", "Play has stopped")
    assert [move["type"] for move in sent(visitor)] == ["stake"]

    page.unroute_all(behavior="ignoreErrors")
    page.reload()
    expect(page.locator("#story")).to_contain_text("Player 1 opens their share")
    table.act(2, "leave").ok()
    expect(page.locator("#story")).to_contain_text("Player 2 opens no share")
    table.order("close").ok()
    stand_to_the_end(visitor, "The table is closed")
    findings = visitor.verify()
    for words in ("0 of your 1 round protected", "Round 1: the share of seat 2 was not opened"):
        assert words in findings


@pytest.mark.traffic
def test_no_move_is_made_on_offers_totals_cards_or_options_that_are_not_the_logs(api, visit):
    view = {"phase": ""}
    while view["phase"] != "drawing":
        table = joint_table(api, 1).play("1 stake 10, 1 cut")
        view = table.view(1)
    visitor = visit(seat_link(table, 1))
    prompt, hand = view["you"]["prompt"], view["seats"][0]["hands"][0]
    cards = ["2C" if hand["cards"][0] != "2C" else "3C", hand["cards"][1]]
    fewer = [offer for offer in prompt["actions"] if offer["type"] != "double_down"]
    for part, lie, words in [
        (hand, {"cards": cards}, "shows the cards of seat 1"),
        (prompt, {"actions": fewer}, "shows the choices"),
        (hand, {"total": hand["total"] + 1}, "shows the total"),
        (view["options"], {"dealer_hits_soft_17": True}, "shows the option dealer_hits_soft_17"),
    ]:
        true = dict(part)
        part |= lie
        show_only(visitor, table, view)
        visitor.reads("#fairness", words)
        expect(visitor.page.locator("#controls button")).to_have_text(["Leave the table"])
        part |= true
    assert sent(visitor) == []
    findings = visitor.verify()
    assert findings.startswith("This browser caught the server out")
    assert f'shows the cards of seat 1 as ["{cards[0]}"' in findings
    visitor.press("Leave the table")
    eventually(lambda: table.events(kind="seat_left"))


def answer_elsewhere(table):
    table.post("/actions", {"type": "set_key", "key": None}, 1).ok()
    return table.act(1, "pass")


@pytest.mark.parametrize(
    ("instead", "words"),
    [
        (lambda table: table.order("void_round"), "No marks"),
        (answer_elsewhere, "cannot know who made a move that it did not sign"),
    ],
)
@pytest.mark.traffic
def test_a_refused_answer_can_only_be_repeated_and_nobody_is_accused(api, visit, instead, words):
    table = joint_table(api, 1)
    visitor = visit(seat_link(table, 1))
    refuse_moves(visitor)
    visitor.stake(20)
    expect(visitor.notice).to_have_text("You cannot do that just now.")
    expect(visitor.page.locator("#controls .moves button").first).to_have_text(
        "Send again: Stake 20"
    )
    expect(visitor.page.locator("#controls .moves button")).to_have_count(1)
    visitor.press("Send again: Stake 20")
    expect(visitor.notice).to_have_text("You cannot do that just now.")
    assert len(sent_again_and_again(visitor, 2)["pledge"]) == 64
    instead(table).ok()
    findings = visitor.verify()
    assert (findings.startswith("No fault found\n"), words in findings) == (True, True)


@pytest.mark.traffic
def test_a_refused_cut_is_sent_again_unchanged_after_a_reload(api, visit):
    table = api.table(2).play("1 start")
    visitor = visit(seat_link(table, 2))
    refuse_moves(visitor)
    visitor.press("Cut")
    expect(visitor.notice).to_have_text("You cannot do that just now.")
    with visitor.page.expect_response("**/actions"):
        visitor.page.reload()
    with visitor.page.expect_response("**/actions"):
        visitor.press("Send again: Cut at 26")
    assert len(sent_again_and_again(visitor, 3)["entropy"]) == 32
    visitor.reads("#fairness", "a host who holds a seat can still know the cards")
    table.order("close").ok()
    findings = visitor.verify()
    assert "the order of 1 shuffle that you did not cut" in findings
    assert "This table does not have moves signed" in findings


@pytest.mark.traffic
def test_the_first_key_is_pinned_and_only_the_player_can_accept_another(api, visit):
    table = joint_table(api, 1)
    visitor = visit(api.target)
    page, keys = visitor.page, {"keys": [STRANGER.public.text]}
    page.route("**/signing-keys", lambda route: route.fulfill(json=keys), times=1)
    page.goto(seat_link(table, 1))
    expect(page.locator("#fairness")).to_contain_text(f"changed, to {HOUSE.public.id.hex()}")
    visitor.reads("#controls", "makes no move until you trust it")
    assert "The signing key has changed" in visitor.verify()
    visitor.press("Trust the new key")
    expect(visitor.button("Stake")).to_be_visible()
    visitor.reads("#verify", "The table has moved on, so verify again")
    assert "No fault found" in visitor.verify()
    assert sent(visitor) == []


def test_the_first_releases_evidence_still_counts_even_with_no_ed25519(api, visit):
    table = api.table(2).play("1 start, 2 cut")
    head = table.view()
    commitment = table.events(kind="shuffle_committed")[0]["data"]["commitment"]
    cut = {"commitment": commitment, "position": 26, "entropy": ""}
    kept = {"receipts": [f"{head['seq']}:{head['hash']}"], "disputed": [], "cuts": {"1": cut}}
    visitor = visit(api.target)
    page = visitor.page
    page.evaluate(
        "(item) => localStorage.setItem(...item)", [f"vingtun:{table.id}", json.dumps(kept)]
    )
    page.add_init_script(
        """const real = crypto.subtle.importKey.bind(crypto.subtle);
        crypto.subtle.importKey = (...given) =>
            given[2] === "Ed25519" ? Promise.reject(new Error("unknown")) : real(...given);"""
    )
    page.goto(seat_link(table, 2))
    findings = visitor.verify()
    for words in ("No fault found\n", "The log has 1 receipt", "This browser has no Ed25519"):
        assert words in findings
    kept["disputed"], other = [f"2:{'0' * 64}"], api.table(1)
    page.evaluate(
        "(item) => localStorage.setItem(...item)", [f"vingtun:{other.id}", json.dumps(kept)]
    )
    with page.expect_event("load"):
        page.goto(seat_link(other, 1))
    assert visitor.verify().startswith("History was lost or changed")
