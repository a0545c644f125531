"""The page's Verify beside `vingtun verify`, on the same true and forged logs."""

import json
from urllib.parse import urlsplit

import msgspec
import pytest

from service.audit.verify import verify
from service.auth.signing import private_key
from tests.browser.logs import case, chained, check_logs, receipt_for, signed_text
from tests.support.felt import Felt, played, staked
from tests.support.forgeries import TABLES, forgeries
from tests.support.joint_cut import joint_table, opened, pledged, stood
from tests.support.logs import (
    eventful,
    eventful_casino,
    events,
    find,
    lines,
    rehashed,
    reshuffled_in_mid_hand,
)
from tests.support.random_play import random_play, random_table
from tests.support.spec import ROOT, SPEC

JOINT_CUT = {"joint_cut": True, "decks": 4, "decision_seconds": 30, "auto_cut": False}
MATCH = {"max_rounds": 6, "unseat_after_seconds": 30}
RANDOM_TABLES = [
    ("rotating_bank", {}),
    ("rotating_bank", MATCH),
    ("permanent_bank", {}),
    ("permanent_bank", MATCH | {"round_down": True, "natural_pays": "3:2", "min_stake": 5}),
    ("permanent_bank", JOINT_CUT),
    ("permanent_bank", JOINT_CUT | MATCH),
]

# What only the rules of play contradict, apart from the order of a command's events.
NEEDS_THE_RULES = {
    "bank_passed": {"alter reason"},
    "card_dealt": {"alter seat", "drop"},
    "card_turned": {"alter seat"},
    "hand_settled": {"alter outcome"},
    "intermission_began": {"drop", "repeat", "repeat within its command"},
    "pack_retired": {"alter reason"},
    "phase_entered": {"alter phase", "drop", "repeat", "repeat within its command"},
    "prompt_opened": {"alter kind"},
    "sale_lapsed": {"alter reason"},
    "seat_sat_out": {"alter reason", "alter seat"},
    "stakes_doubled": {"alter stakes"},
}


@pytest.fixture(scope="module")
def page(browser):
    """A page that can import the client's modules, with no service behind it."""

    def serve(route):
        path = urlsplit(route.request.url).path
        route.fulfill(**({"body": ""} if path == "/" else {"path": ROOT / "clients" / path[1:]}))

    page = browser.new_page()
    page.route("**", serve)
    page.goto("https://vingtun.test/")
    return page


def check(page, log, **kept):
    return check_logs(page, [case(log, **kept)])[0]


def assert_agree(page, logs, **kept):
    """Each is some lines and a player. Both verifiers must pass it, and count it alike."""
    cases = [case(map(json.loads, log), player=player, **kept) for log, player in logs]
    for (log, player), found in zip(logs, check_logs(page, cases), strict=True):
        report = verify(log, player_id=player)
        assert (report.fault, found.get("fault"), found.get("unreadable")) == (None, None, None)
        assert len(found["marks"]) == report.marks.count
        assert found["marks"][:100] == msgspec.to_builtins(report.marks.first)
        rounds = {"played": report.rounds_played, "protected": report.rounds_protected}
        assert found["rounds"] == (rounds if player else None)


@pytest.mark.parametrize(("game", "options"), RANDOM_TABLES)
def test_random_play_passes_with_all_that_a_seat_was_shown_and_has_the_same_marks(
    page, game, options
):
    felt = random_table(3, 4, game, **options)
    views = [msgspec.to_builtins(felt.view(2)) for _ in random_play(felt, 3, 120)]
    assert_agree(page, [(lines(felt), player) for player in (None, "p2")], views=views)


def test_the_marks_are_the_same_wherever_a_log_stops(page):
    logs = [
        (log[:length], player)
        for log in (lines(table()) for table in TABLES)
        for length in [*range(15, len(log), 15), len(log)]
        for player in (None, "p2")
    ]
    assert_agree(page, logs)


def test_rare_but_honest_logs_pass(page):
    idle = staked("T 2 4 3", "T 9", decision_seconds=None)
    idle.time_out()
    rich = Felt(1)
    while not rich.table.closed:
        rich.operator("buy_in", player_id="p1", amount=10**12)
    bidder_gone = played("T 8", "A K", "T 9").play("2 sell_bank, 3 bid 5, 3 leave")
    reissued = opened(pledged(joint_table(seed=1, insurance=False)))
    reissued.operator("reissue_token", player_id="p1")
    stood(reissued)
    discarded = played("T 8", "T 9")
    discarded.operator("retire_pack")
    felts = [idle, rich, bidder_gone, reissued, discarded, reshuffled_in_mid_hand()]
    assert_agree(page, [(lines(felt), "p1") for felt in felts])


def places_to_forge(log):
    """The first and the last event of each type."""
    first, last = ({e["type"]: e["seq"] - 1 for e in order} for order in (log[::-1], log))
    return sorted({*first.values(), *last.values()})


@pytest.mark.parametrize("table", TABLES)
def test_only_a_forgery_of_the_rules_of_play_passes_and_none_against_a_receipt(page, table):
    log = events(table())
    forged = [
        (log[n]["type"], how, chained(changed))
        for n in places_to_forge(log)
        for how, changed in forgeries(log, n)
    ]
    passed = []
    results = check_logs(page, [case(changed) for _, _, changed in forged])
    for (kind, how, changed), found in zip(forged, results, strict=True):
        if how in ("alter game", "alter rules_version"):
            assert found == {"unreadable": "This needs a newer page"}
        elif "fault" not in found:
            passed.append(case(changed, receipts=[receipt_for(log[-1])]))
            fault = verify(rehashed(changed)).fault
            expected = how.startswith("reorder") or how in NEEDS_THE_RULES.get(kind, ())
            assert not fault or (fault.check == "rules" and expected), (kind, how, fault)
    assert passed
    for found in check_logs(page, passed):
        assert found["fault"].startswith("This browser was shown")


@pytest.mark.parametrize("table", TABLES)
def test_a_closed_log_of_aces_with_no_seeds_is_false(page, table):
    log = [event for event in events(table()) if event["type"] != "shuffle_revealed"]
    moved = {event["seq"]: seq for seq, event in enumerate(log, 1)}
    for event in log:
        for part in (event["data"], (event["cause"] or {}).get("action", {})):
            if "prompt_id" in part:
                part["prompt_id"] = moved[part["prompt_id"]]
            if "prompt_ids" in part:
                part["prompt_ids"] = [moved[each] for each in part["prompt_ids"]]
    assert "seed" in check(page, chained(log))["fault"]
    for event in log:
        if event["data"].get("card"):
            event["data"]["card"] = "AS"
    assert "fault" in check(page, chained(log))


@pytest.mark.parametrize(
    ("seat", "change", "words"),
    [
        (0, {"cards": ["2D", "8C"]}, "the screen showed 2D, 8C for seat 1"),
        (1, {"net": 20}, "a result for seat 2 that is not the log's"),
    ],
)
def test_what_was_on_screen_must_be_the_logs(page, seat, change, words):
    felt = played("T 8", "T 9")
    view = msgspec.to_builtins(felt.view(2))
    assert check(page, events(felt), views=[view])["roundsSeen"] == 1
    view["seats"][seat]["hands"][0] |= change
    assert words in check(page, events(felt), views=[view])["fault"]


def test_a_face_down_card_must_turn_out_to_be_the_one_that_its_holder_saw(page):
    felt = staked("T 8", "T 9")
    view = json.loads(msgspec.json.encode(felt.view(2)))
    view["seats"][1]["hands"][0]["cards"][0] = "AH"
    found = check(page, events(felt.play("2 stand, 1 stand")), views=[view])
    assert "the screen showed this card as AH" in found["fault"]


def test_a_seat_buys_in_only_for_itself_and_only_from_a_wallet(page):
    felt = Felt(2, wallet=True, starting_chips=50)
    felt.act(1, "buy_in", player_id="p1", amount=50, reference="debit-1")
    assert_agree(page, [(lines(felt), "p1")])
    assert check(page, events(felt), player="p1")["unsent"] == []
    plain = Felt(2)
    plain.operator("buy_in", player_id="p1", amount=50, reference="debit-1")
    for table, seat, words in [(felt, 2, "another player is in seat 2"), (plain, 1, "a wallet")]:
        log = events(table)
        log[-1]["cause"] |= {"by": "seat", "seat": seat}
        assert words in check(page, chained(log))["fault"]


def test_what_is_no_whole_log_of_the_houses_is_named_and_never_passed(page):
    log = events(eventful_casino())
    text, later = signed_text(log), events(eventful())
    later[0]["data"] |= {"rules_version": 3, "new_member": 1}
    unreadable = [
        ("", "The download was cut short"),
        (text[:5000], "The download was cut short"),
        (text.rpartition("\n")[0], "The download was cut short"),
        ("<!doctype html><p>Sign in", "What came is not a log"),
        ('{"code":"not_found"}', "What came is not a log"),
        (signed_text(chained(later)), "This needs a newer page"),
        (signed_text(log, private_key("somebody else's secret")), "The signing key has changed"),
    ]
    found = check_logs(page, [case(log, text=text) for text, _ in unreadable])
    assert found == [{"unreadable": heading} for _, heading in unreadable]
    true, other = (receipt_for(event).rpartition(":")[2] for event in (log[-1], log[0]))
    found = check(page, log, text=text.replace(true, other))
    assert found == {"fault": "The log's signature is false."}


def test_the_page_knows_each_word_that_the_spec_lets_an_event_have(page):
    known = page.evaluate("import('./web/js/proof/forms.js').then(({ WORDS }) => WORDS)")
    assert {
        f"{kind.title().replace('_', '')}Data": (member, words.split())
        for kind, (member, words) in known.items()
    } == {
        name: (member, sorted(rule["enum"]))
        for name, schema in SPEC["components"]["schemas"].items()
        for member, rule in schema.get("properties", {}).items()
        if name.endswith("Data") and "enum" in rule
    }


def test_the_story_says_why_a_seat_that_was_out_of_play_went(page):
    felt = Felt(3, unseat_after_seconds=30).play("3 sit_out")
    felt.time_out()
    told = page.evaluate(
        """async ([event, view]) => (await import("./web/js/words/events.js"))
            .sentence(event, view)""",
        [find(events(felt), "leave_announced"), msgspec.to_builtins(felt.view())],
    )
    assert told == "Seat 3 has been out of play too long, and is cashed out."
