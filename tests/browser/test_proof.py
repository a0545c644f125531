"""Replay and Verify."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.logs import case, chained, check_logs, serve_log, signed_text
from tests.browser.visitor import PHONE, seat_link
from tests.support.shuffle_vectors import VECTORS
from tests.support.spec import ROOT

ROUND = "2 stake 10, 1 pass, 2 stand, 1 stand"


@pytest.fixture
def played(api, visit):
    """A browser that cut the pack for a round, whose seed is now revealed."""
    packs = [["JS"], ["3S", "TC", "9D", "8C", "KD"]]
    table = api.table(2, stacked_packs=packs, shuffle_every_round=True).play(
        "1 start, 2 cut, 1 deal"
    )
    visitor = visit(seat_link(table, 2))
    visitor.press("Cut")
    expect(visitor.button("Stake")).to_be_visible()
    table.play("2 stake 10, 1 pass, 2 stand, 1 stand")
    expect(visitor.seat(2)).to_contain_text("+10")
    return table, visitor


def test_a_replay_steps_through_what_the_seat_saw(played):
    table, visitor = played
    page, felt = visitor.page, visitor.page.locator("#felt")
    visitor.press("Replay")
    visitor.press("Replay it")
    visitor.reads("#replay", "Replay of round 1")
    page.get_by_role("slider").fill("5")
    visitor.press("Next")
    expect(felt).to_contain_text("Player 2 gets the 9 of diamonds, face down.")
    visitor.sees(1, "A face-down card")
    table.play("1 deal")
    expect(visitor.button("Your turn: back to the table")).to_be_visible()
    visitor.sees(2, "9 of diamonds")
    page.get_by_role("slider").press("End")
    visitor.sees(1, "10 of clubs", "8 of clubs")
    visitor.press("Your turn: back to the table")
    expect(page.locator("#replay")).to_be_hidden()
    visitor.sees(2)


def altering(kind, /, **changes):
    def alter(events):
        [event for event in events if event["type"] == kind][-1]["data"].update(changes)
        return events

    return alter


def test_verify_passes_the_true_log_and_fails_each_altered_one(played):
    table, visitor = played
    findings = visitor.verify()
    for words in (
        "No fault found",
        "2 shuffles matched",
        "6 cards",
        "1 cut with a random number from your seat",
        "Not checked",
        "every result and payment follows",
        "stacked 2",
    ):
        assert words in findings
    true_log = table.get("/log").text.splitlines()
    for forge, words in [
        (altering("stake_placed", amount=11), "do not match its hash"),
        (lambda log: log[:5] + log[6:], "does not follow"),
        (lambda log: [*log[:3], 5], "Event 4"),
        (lambda log: chained(altering("card_shown", card="9H")(log)), "the shuffle gives 9D"),
        (lambda log: chained(altering("card_dealt", position=9)(log)), "not the next"),
        (
            lambda log: chained(altering("shuffle_revealed", seed="0" * 64)(log)),
            "not the one committed",
        ),
        (
            lambda log: chained(altering("pack_cut", entropy="")(log)),
            "its entropy is not the one that was asked for",
        ),
        (lambda log: chained(altering("hand_settled", paid=1)(log)), "A receipt shows an event"),
    ]:
        serve_log(visitor, signed_text(forge([json.loads(line) for line in true_log])))
        findings = visitor.verify()
        assert ("This log is not sound" in findings, words in findings) == (True, True), findings
    serve_log(visitor, signed_text([json.loads(line) for line in true_log[:-3]]))
    assert visitor.verify().startswith("History was lost or changed")


def test_the_pages_shuffle_and_checks_agree_with_the_vectors_and_the_golden_logs(api, visit):
    page = visit(api.target).page
    orders = page.evaluate(
        """async (vectors) => {
            const { shuffled } = await import("./sdk/src/proof/shuffle.js");
            return Promise.all(vectors.map((each) => shuffled(each.cards.split(" "), each)));
        }""",
        VECTORS,
    )
    assert [" ".join(order) for order in orders] == [vector["order"] for vector in VECTORS]
    logs = [path.read_text() for path in sorted((ROOT / "tests/golden").glob("*/*.ndjson"))]
    found = check_logs(page, [case(map(json.loads, log.splitlines())) for log in logs])
    assert [(each["events"], each["counts"]["sealed_shuffles"]) for each in found] == [
        (log.count("\n"), 0) for log in logs
    ]


def test_verify_fails_a_cut_that_was_made_at_another_position(api, visit):
    table = api.table(2).play("1 start")
    visitor = visit(seat_link(table, 2))

    def moved(route):
        route.continue_(post_data=json.dumps(route.request.post_data_json | {"position": 7}))

    visitor.page.route("**/actions", moved)
    visitor.press("Cut")
    visitor.reads("#controls", "Play has stopped")
    assert "The log has your move, but not as you sent it" in visitor.verify()


def test_a_closed_casino_table_verifies_and_replays_at_phone_width(api, visit):
    table = api.table(7, "permanent_bank", stacked_packs=[["2C", *["9C", "9D", "9H", "9S"] * 4]])
    visitor = visit(seat_link(table, 1), viewport={"width": 360, "height": 740})
    table.play("1 start, " + ", ".join(f"{seat} stake 10" for seat in range(1, 8)))
    visitor.press("Cut")
    expect(visitor.button("Stand")).to_be_visible()
    table.play(", ".join(f"{seat} stand" for seat in range(1, 8))).order("close").ok()
    expect(visitor.page.locator("#controls h2")).to_have_text("The table is closed")
    visitor.press("Replay")
    visitor.press("Replay it")
    visitor.page.get_by_role("slider").press("End")
    expect(visitor.seat(7)).to_contain_text("a tie")
    findings = visitor.verify()
    assert [words in findings for words in ("No fault found", "17 cards", "1 cut")] == [True] * 3
    assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 360


def test_an_honest_private_game_opens_calmly_and_its_result_says_when_it_is_old(api, visit):
    table = api.dealt("T 8", "T 9").play(ROUND)
    visitor = visit(seat_link(table, 2))
    visitor.press("Verify")
    visitor.press("Verify this table")
    visitor.reads("#verify", "Checked at", "as far as round 1")
    findings = visitor.page.locator("#verify [role=status]")
    opening = findings.inner_text()
    assert opening.startswith("No fault found\n")
    assert [it in opening for it in ("you trust the host", "protect", "mark")] == [
        True,
        False,
        False,
    ]
    findings.get_by_text("Where the server's word was taken").click()
    assert "Round 1: the shuffle had no random number of yours." in findings.inner_text()

    table.play("1 deal")
    visitor.reads("#verify", "This result is from", "as far as round 1. The table has moved on")
    visitor.press("Verify this table")
    visitor.reads("#verify", "Checked at", "as far as round 2")
    expect(visitor.page.locator("#verify")).not_to_contain_text("moved on")
    for player in ("p1", "p2"):
        table.tokens[player] = table.post(f"/players/{player}/token").ok()["token"]
    visitor.open(seat_link(table, "p2"))
    opening = visitor.verify()
    for words in (
        "Rounds 1 to 2: the shuffle had no random number of yours.",
        "Round 2: the operator took a new token for Player 1.",
        "Round 2: the operator took a new token for you.",
        "A longer log answers that",
    ):
        assert words in opening


def test_the_saved_file_has_the_receipts_and_a_log_that_reaches_them(api, visit):
    table = api.dealt("T 8", "T 9").play(ROUND)
    visitor = visit(seat_link(table, 2))
    page = visitor.page
    visitor.press("Verify")
    with page.expect_download() as download:
        visitor.press("Save the log and your receipts")
    first, log = download.value.path().read_text().split("\n", 1)
    assert json.loads(first) == {"v": 3, "receipts": [table.view()["receipt"]]}
    assert log == table.get("/log?signed=true").text

    page.route("**/log?*", lambda route: route.fulfill(status=403, json={"code": "forbidden"}))
    visitor.press("Save the log and your receipts")
    with page.expect_download() as download:
        visitor.press("Save only your receipts")
    assert json.loads(download.value.path().read_text())["receipts"] == [table.view()["receipt"]]


def test_with_large_text_the_replay_covers_nothing(api, visit):
    visitor = visit(seat_link(api.dealt("T 8", "T 9").play(f"{ROUND}, 1 deal"), 2), **PHONE)
    page = visitor.page
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    visitor.press("Replay")
    visitor.press("Replay it")
    visitor.reads("#replay", "Step 1 of")
    boxes = page.locator("#replay :is(h2, button, input, p), #bar button").evaluate_all(
        "(all) => all.map((it) => it.getBoundingClientRect().toJSON()).filter((it) => it.width)"
    )
    assert len(boxes) > 6
    for index, one in enumerate(boxes):
        assert one["right"] <= 390
        for other in boxes[:index]:
            across = min(one["right"], other["right"]) - max(one["left"], other["left"])
            down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
            assert min(across, down) <= 0, (one, other)
