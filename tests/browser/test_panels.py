"""What the Verify and Replay panels say, and that it stays true."""

import json

from playwright.sync_api import expect

from tests.browser.visitor import PHONE, seat_link

ROUND = "2 stake 10, 1 pass, 2 stand, 1 stand"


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
    for player in ("p1", "p2"):
        table.order("reissue_token", player_id=player).ok()
    opening = visitor.verify()
    expect(visitor.page.locator("#verify")).not_to_contain_text("moved on")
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
