"""The library's verifier beside `vingtun verify`, on the same true and forged logs."""

import json
from urllib.parse import urlsplit

import msgspec
import pytest

from service.audit.luck import chance
from service.audit.verify import verify
from service.auth.signing import private_key
from tests.browser.logs import case, chained, check_logs, receipt_for, signed_text
from tests.support.felt import Felt, played, staked
from tests.support.forgeries import TABLES, forgeries
from tests.support.joint_cut import joint_table, opened, pledged, stood
from tests.support.logs import (
    eventful,
    eventful_casino,
    eventful_signed,
    events,
    fault_in,
    find,
    lines,
    rehashed,
    reshuffled_in_mid_hand,
)
from tests.support.random_play import random_play, random_table
from tests.support.signing import ANN
from tests.support.spec import ROOT, SPEC

JOINT_CUT = {"joint_cut": True, "decks": 4, "decision_seconds": 30, "auto_cut": False}
MATCH = {"max_rounds": 6, "unseat_after_seconds": 30}
SIGNED = {"signed_moves": True}
SHARED = "verdict fault table_id game sandbox events rounds head marks player_id rounds_played"
SHARED += " rounds_protected protected marked luck player_keys"
RANDOM_TABLES = [
    ("rotating_bank", {}),
    ("rotating_bank", MATCH),
    ("permanent_bank", {}),
    ("permanent_bank", MATCH | {"round_down": True, "natural_pays": "3:2", "min_stake": 5}),
    ("permanent_bank", JOINT_CUT),
    ("permanent_bank", JOINT_CUT | MATCH),
    ("permanent_bank", JOINT_CUT | SIGNED),
    ("rotating_bank", SIGNED),
]

# What only playing the table again contradicts, apart from the order of a command's events.
NEEDS_A_REPLAY = {
    "bank_passed": {"alter reason"},
    "card_turned": {"alter seat"},
    "intermission_began": {"drop", "repeat", "repeat within its command"},
    "pack_retired": {"alter reason"},
    "phase_entered": {"alter phase", "drop", "repeat", "repeat within its command"},
    "prompt_opened": {"alter kind"},
    "sale_lapsed": {"alter reason"},
    "seat_sat_out": {"alter seat"},
}

_VECTORS = """async ([groups, vectors]) => {
    const { table_id, prompt_hash, seed, key, signed, refused, weak_keys } = vectors;
    const { base64, fromBase64, fromHex } = await import("./sdk/src/bytes.js");
    const { isSigned, isWeak, sign } = await import("./sdk/src/proof/ed25519.js");
    const { chance } = await import("./sdk/src/proof/results.js");
    const { moveText } = await import("./sdk/src/proof/signatures.js");
    const secret = base64(fromHex(`302e020100300506032b657004220420${seed}`));
    const text = (action) => moveText(table_id, prompt_hash, action);
    const check = (it) => isSigned(fromBase64(key), fromBase64(it.signature), text(it));
    return {
        chances: groups.map(([withheld, withheld_lost, others, others_lost]) =>
            chance({ withheld, withheld_lost, others, others_lost })),
        signatures: await Promise.all(signed.map((it) => sign({ secret }, text(it)))),
        signed: await Promise.all(signed.map(check)),
        refused: await Promise.all(Object.values(refused).map(check)),
        weak: weak_keys.map((it) => isWeak(fromBase64(it))),
    };
}"""


@pytest.fixture(scope="module")
def page(browser):
    """A page that can import the client's modules, with no service behind it."""

    def serve(route):
        path = urlsplit(route.request.url).path
        file = ROOT / "clients" / path[1:].replace("sdk/", "js/")
        route.fulfill(**({"body": ""} if path == "/" else {"path": file}))

    page = browser.new_page()
    page.route("**", serve)
    page.goto("https://vingtun.test/")
    return page


def check(page, log, **kept):
    return check_logs(page, [case(log, **kept)])[0]


def heading(report):
    assert report["verdict"] == "unreadable"
    return report["summary"].partition(". ")[0]


def assert_agree(page, logs, keys=()):
    """Each is some lines and a player. Both verifiers must pass it, and count it alike."""
    cases = [case(map(json.loads, log), playerId=player, playerKeys=keys) for log, player in logs]
    for (log, player), found in zip(logs, check_logs(page, cases), strict=True):
        report = json.loads(msgspec.json.encode(verify(log, player_id=player, player_keys=keys)))
        assert report["fault"] is None
        assert {it: found[it] for it in SHARED.split()} == {it: report[it] for it in SHARED.split()}


@pytest.mark.parametrize(("game", "options"), RANDOM_TABLES)
def test_random_play_passes_with_the_same_marks_results_and_luck(page, game, options):
    felt = random_table(3, 4, game, **options)
    list(random_play(felt, 3, 120))
    assert_agree(page, [(lines(felt), player) for player in (None, "p1", "p2")])
    assert_agree(page, [(lines(felt), "p2")], keys=[ANN.key])


def test_the_marks_are_the_same_wherever_a_log_stops(page):
    logs = [
        (log[:length], player)
        for log in (lines(table()) for table in TABLES)
        for length in [*range(15, len(log), 15), len(log)]
        for player in (None, "p2")
    ]
    assert_agree(page, logs)
    assert_agree(page, [(lines(eventful_signed()), "p1")], keys=[ANN.key])


def test_the_test_of_luck_and_the_move_vectors_agree(page):
    groups = [(60, 60, 1140, 547), (20, 20, 380, 182), (0, 0, 9, 4), (7, 3, 0, 0), (30, 14, 90, 44)]
    vectors = json.loads((ROOT / "tests/data/move-vectors.json").read_text())
    found = page.evaluate(_VECTORS, [groups, vectors])
    assert found["chances"] == pytest.approx([chance(*each) for each in groups], rel=1e-6, abs=0)
    assert found["signatures"] == [action["signature"] for action in vectors["signed"]]
    assert (found["signed"], found["refused"]) == ([True] * 4, [False] * 3)
    assert found["weak"] == [True] * len(vectors["weak_keys"])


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
def test_only_a_forgery_that_moves_no_chip_passes_and_none_against_a_receipt(page, table):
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
            assert heading(found) == "This needs a newer client"
        elif found["verdict"] != "unsound":
            assert found["fault"] is None
            passed.append(case(changed, receipts=[receipt_for(log[-1])], fresh=True))
            fault = verify(rehashed(changed)).fault
            expected = how.startswith("reorder") or how in NEEDS_A_REPLAY.get(kind, ())
            assert not fault or (fault.check == "rules" and expected), (kind, how, fault)
    assert passed
    for found in check_logs(page, passed):
        assert found["fault"]["check"] == "fork"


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
    assert "seed" in check(page, chained(log))["fault"]["detail"]
    for event in log:
        if event["data"].get("card"):
            event["data"]["card"] = "AS"
    assert check(page, chained(log))["verdict"] == "unsound"


def test_a_move_that_its_seats_key_did_not_sign_is_unsound_to_both(page):
    for name, value in [("amount", 20), ("signature", None), ("signature", "A" * 86 + "==")]:
        log = events(eventful_signed())
        staked = find(log, "stake_placed", seat=1)
        staked["data"] |= {name: value} if name == "amount" else {}
        action = staked["cause"]["action"] | {name: value}
        staked["cause"]["action"] = {key: it for key, it in action.items() if it is not None}
        fault, found = fault_in(log), check(page, chained(log))["fault"]
        assert (found["check"], found["seq"]) == (fault.check, staked["seq"])


def test_a_seat_buys_in_only_for_itself_and_only_from_a_wallet(page):
    felt = Felt(2, wallet=True, starting_chips=50)
    felt.act(1, "buy_in", player_id="p1", amount=50, reference="debit-1")
    assert_agree(page, [(lines(felt), "p1")])
    plain = Felt(2)
    plain.operator("buy_in", player_id="p1", amount=50, reference="debit-1")
    for table, seat, words in [(felt, 2, "another player is in seat 2"), (plain, 1, "a wallet")]:
        log = events(table)
        log[-1]["cause"] |= {"by": "seat", "seat": seat}
        assert words in check(page, chained(log))["fault"]["detail"]


def test_what_is_no_whole_log_of_the_houses_is_named_and_never_passed(page):
    log = events(eventful_casino())
    text, later = signed_text(log), events(eventful())
    later[0]["data"] |= {"rules_version": 4, "new_member": 1}
    unreadable = [
        ("", "The download was cut short"),
        (text[:5000], "The download was cut short"),
        (text.rpartition("\n")[0], "The download was cut short"),
        ("<!doctype html><p>Sign in", "What came is not a log"),
        ('{"code":"not_found"}', "What came is not a log"),
        (signed_text(chained(later)), "This needs a newer client"),
        (signed_text(log, private_key("somebody else's secret")), "The signing key has changed"),
    ]
    found = check_logs(page, [case(log, text=text) for text, _ in unreadable])
    assert list(map(heading, found)) == [words for _, words in unreadable]
    true, other = (receipt_for(event).rpartition(":")[2] for event in (log[-1], log[0]))
    found = check(page, log, text=text.replace(true, other))
    assert found["verdict"] == "unreadable"
    assert found["fault"]["detail"] == "The log's signature is false."


def test_the_page_knows_each_word_that_the_spec_lets_an_event_have(page):
    known = page.evaluate("import('./sdk/src/proof/forms.js').then(({ WORDS }) => WORDS)")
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
