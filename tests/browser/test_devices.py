"""An honest house is never accused, whatever the player does with tabs, devices and storage."""

import json
import re

from playwright.sync_api import expect

from service.auth.signing import private_key
from tests.browser.joint_tables import joint_table
from tests.browser.logs import HOUSE
from tests.browser.released import serve_released_page
from tests.browser.visitor import Visitor, link, seat_link
from tests.support.processes import losing_writes

# The library by itself, which is far quicker than the page with its pauses for results.
PLAY = """async ([tableId, token, lastRound]) => {
    const { Vingtun } = await import("./sdk/vingtun.js");
    const seat = await new Vingtun(location.origin).seat(tableId, token);
    window.played = (async () => {
        for await (const { round, you } of seat) {
            if (round > lastRound) break;
            const kind = you?.prompt?.kind;
            if (kind === "stake") await seat.act(kind, { amount: 10 + 2 * window.tab });
            else if (kind) await seat.act("stand");
        }
        return seat.verify();
    })();
}"""


def play_until(last_round, table, *visitors):
    """They all answer every prompt, each with a stake of its own. Gives the first one's report."""
    for number, visitor in enumerate(visitors):
        visitor.page.evaluate(f"window.tab = {number}")
        visitor.page.evaluate(PLAY, [table.id, table.tokens[1], last_round])
    reports = [visitor.page.evaluate("window.played") for visitor in visitors]
    assert {report["verdict"] for report in reports} == {"incomplete"}
    return reports[0]


def clear_storage(visitor):
    origin = visitor.page.evaluate("location.origin")
    browser = visitor.page.context.new_cdp_session(visitor.page)
    browser.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"})


def test_two_tabs_a_second_device_a_reload_and_cleared_storage(api, visit):
    table = joint_table(api, 1, next_round_seconds=0)
    tab, phone = visit(api.target), visit(api.target)
    other_tab = Visitor(tab.page.context, api.target)
    assert play_until(12, table, tab, other_tab)["rounds_protected"] == 12
    tab.page.reload()
    assert play_until(16, table, phone)["rounds_protected"] == 4
    assert play_until(20, table, tab, other_tab)["rounds_protected"] == 16
    clear_storage(phone)
    assert play_until(22, table, phone)["rounds_protected"] == 2

    tab.open(seat_link(table, 1))
    findings = tab.verify()
    assert re.match(r"No fault found\n+.+\n+16 of your 22 rounds protected", findings)
    assert re.search(r"Protected\t16\t.*\nMarked\t6\t", findings)
    assert re.search(r"Rounds .*13.*: a move is logged as yours, and was not from this", findings)
    assert "This browser cannot know who made a move that it did not sign" in findings
    tab.reads("#story", "Player 1 sets the key that signs their moves")
    expect(tab.page.locator(".warning")).to_have_count(0)


def test_a_move_pressed_offline_and_answered_on_another_device_only_came_too_late(api, visit):
    table = joint_table(api, 2)
    laptop, phone = visit(seat_link(table, 1)), visit(seat_link(table, 1))
    expect(laptop.button("Stake")).to_be_visible()
    laptop.page.context.set_offline(True)
    laptop.stake(50)
    phone.stake(20)
    phone.reads("#controls", "Waiting for Player 2")
    laptop.page.context.set_offline(False)
    laptop.reads("#story", "Player 1 stakes 20")
    table.play("2 pass")
    laptop.reads("#story", "Player 1 opens their share")
    assert laptop.verify().startswith("No fault found\n")
    assert len(table.events(kind="key_set")) == 1
    expect(laptop.page.locator(".warning")).to_have_count(0)


def test_a_failover_that_loses_a_move_is_told_as_that_and_play_goes_on(api, visit, durable_redis):
    table = joint_table(api, 2)
    visitor = visit(seat_link(table, 1))
    assert visitor.verify().startswith("No fault found")
    with losing_writes(durable_redis):
        visitor.stake(10)
        visitor.reads("#controls", "Waiting for Player 2")
    table.play("2 pass")
    visitor.reads("#fairness", "history was lost or changed", "failover")
    visitor.reads("#verify", "a warning since you last verified")
    expect(visitor.page.locator("#verify [role=status]")).to_be_empty()
    visitor.press("Send again: Stake 10")
    visitor.reads("#story", "Player 1 opens their share")
    findings = visitor.verify()
    assert findings.startswith("History was lost or changed")
    assert "caught the server out" not in findings


def test_the_released_pages_seat_keys_and_receipts_still_count(api, visit):
    table = joint_table(api, 1, signed_moves=False, next_round_seconds=60)
    old = visit("about:blank")
    serve_released_page(old.page, api.target)
    old.page.goto(seat_link(table, 1))
    old.stake(10)
    old.reads("#story", "Player 1 opens their share")
    old.page.goto(api.target)
    name = f"vingtun-evidence:{table.id}"
    [*_, receipt] = json.loads(old.page.evaluate("(it) => localStorage[it]", name))["receipts"]
    earlier_key = private_key("an earlier secret").public.text
    keys = [HOUSE.public.text, earlier_key]
    old.page.evaluate("(it) => localStorage['vingtun-keys'] = JSON.stringify(it)", keys)
    old.page.unroute_all(behavior="ignoreErrors")

    old.open(api.target)
    old.reads("#signpost", "Your recent tables")
    records = library_records(old, table)
    assert (receipt in records["receipts"], records["keys"]) == (True, keys)
    old.open(link(table))
    expect(old.button("Leave")).to_be_visible()
    assert old.verify().startswith("No fault found\n")


def library_records(visitor, table):
    script = "(id) => import('./web/js/service.js').then(({ vingtun }) => vingtun.records(id))"
    return visitor.page.evaluate(script, table.id)


def test_verify_says_when_withheld_shares_cost_more_than_luck_explains(api, visit):
    results = {"rounds": 20, "wins": 0, "losses": 20, "net": -200}
    luck = {"withheld": 20, "withheld_lost": 20, "others": 380, "others_lost": 182}
    changes = {"rounds_played": 400, "marked": results, "luck": luck | {"beyond_luck": True}}
    table = joint_table(api, 1)
    visitor = visit(seat_link(table, 1))
    expect(visitor.button("Stake")).to_be_visible()
    told = visitor.page.evaluate(
        """async ([id, token, changes]) => {
            const { vingtun } = await import("./web/js/service.js");
            const { tellFindings } = await import("./web/js/panels/findings.js");
            const report = await vingtun.verify(id, token, { playerId: "p1" });
            return tellFindings({ ...report, ...changes }, null, []).map((it) => it?.textContent);
        }""",
        [table.id, table.tokens[1], changes],
    )
    assert told[0] == "No fault found in the log itself"
    assert any("lost 20 of the 20 rounds" in it and "beyond luck" in it for it in told if it)
