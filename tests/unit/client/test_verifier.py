"""The Python client's verifier, held to `vingtun verify`."""

import base64
import hashlib
import io
import json

import msgspec
import pytest

from service.audit.verify import verify
from service.auth.signing import private_key
from tests.support import logs
from tests.support.felt import TABLE_ID
from tests.support.forgeries import forgeries
from tests.support.logs import HOUSE, KEYS, events, find, lines, receipt_for, rehashed, signed
from tests.support.random_play import random_play, random_table
from tests.support.signing import ANN, FORGER
from tests.support.spec import ROOT
from vingtun_client import add_luck, verify_log
from vingtun_client.proof.signatures import Pen, is_player_key, is_signed_move

PINS = [HOUSE.public.text]
VECTORS = json.loads((ROOT / "tests/data/move-vectors.json").read_text())
EVENTFUL = (
    logs.eventful,
    logs.eventful_casino,
    logs.eventful_joint_cut,
    logs.eventful_signed,
    logs.reshuffled_in_mid_hand,
)


def assert_same_report(log, player_id=None, player_keys=()):
    ours = verify_log(log, keys=PINS, player_id=player_id, player_keys=player_keys)
    theirs = msgspec.to_builtins(verify(log, (), KEYS, player_id, player_keys))
    assert ours["fault"] is None
    assert ours.pop("summary").startswith(theirs.pop("summary"))
    assert ours == theirs


@pytest.mark.parametrize("table", EVENTFUL)
def test_an_eventful_log_has_the_services_report(table):
    log = lines(table())
    for player in ((), ("p1",), ("p1", [ANN.key]), ("p2",), ("nobody",)):
        assert_same_report(signed(log), *player)
    for length in range(1, len(log), len(log) // 8):
        assert_same_report(signed(log[:length]), "p1")


@pytest.mark.parametrize("seed", range(12))
def test_a_random_log_has_the_services_report(seed):
    joint = {"joint_cut": True, "decks": 4, "decision_seconds": 30, "auto_cut": False}
    game, options = [("rotating_bank", {}), ("permanent_bank", {}), ("permanent_bank", joint)][
        seed % 3
    ]
    felt = random_table(seed, 3, game, signed_moves=True, **options)
    for _ in random_play(felt, seed, 120):
        pass
    assert_same_report(signed(lines(felt)), "p1", [ANN.key] * (seed % 2))


@pytest.mark.parametrize("path", sorted((ROOT / "tests/golden").glob("v*/log-*.ndjson"))[::3])
def test_a_released_log_has_the_services_verdict(path):
    with path.open("rb") as file:
        assert verify_log(file)["verdict"] == verify(path.read_bytes().splitlines()).verdict


WEIGHTY = ("card_", "chips_", "hand_", "insurance_", "share_", "stake", "pack_cut", "bid_a")


@pytest.mark.parametrize("table", EVENTFUL[:4])
def test_no_card_stake_or_payment_can_be_altered_or_dropped(table):
    log = events(table())
    firsts = {it["type"]: n for n, it in reversed(list(enumerate(log)))}
    accepted = [
        (kind, how)
        for kind, n in firsts.items()
        if kind.startswith(WEIGHTY)
        for how, forged in forgeries(log, n)
        if how.startswith(("alter", "drop")) and how != "alter reference"
        if verify_log(rehashed(forged))["verdict"] != "unsound"
    ]
    assert accepted == []


@pytest.mark.parametrize(
    ("forge", "check"),
    [
        (lambda action, _: action.pop("signature"), "rules"),
        (lambda action, prompt: action.update(FORGER.signed(TABLE_ID, prompt, action)), "conduct"),
        (lambda action, _: action.update(amount=20), "conduct"),
    ],
)
def test_a_move_that_its_key_did_not_sign_is_unsound(forge, check):
    log = events(logs.eventful_signed())
    stake = find(log, "stake_placed", seat=1)
    action = stake["cause"]["action"]
    forge(action, log[action["prompt_id"] - 1]["hash"])
    report = verify_log(signed(rehashed(log)), keys=PINS, player_id="p1")
    assert (report["verdict"], report["signature"]) == ("unsound", "pinned")
    assert (report["fault"]["check"], report["fault"]["seq"]) == (check, stake["seq"])
    assert (report["rounds_protected"], report["protected"]) == (0, None)


def test_a_bidder_cannot_be_asked_again_while_the_seller_decides():
    log = events(logs.eventful())
    asked = next(it for it in log if it["data"].get("kind") == "accept_bid")
    again = {"prompt_id": asked["seq"] + 1, "seat": 3, "kind": "bid"}
    forged = [*log[: asked["seq"]], asked | {"data": asked["data"] | again}]
    assert "`bid` prompt" in verify_log(rehashed(forged))["summary"]


def test_the_move_vectors():
    pen, place = Pen(VECTORS["seed"]), (VECTORS["table_id"], VECTORS["prompt_hash"])
    assert pen.key == VECTORS["key"]
    for action in VECTORS["signed"]:
        assert pen.signed(*place, action | {"signature": ""}) == action
        assert is_signed_move(pen.key, *place, action)
    assert not any(is_signed_move(pen.key, *place, it) for it in VECTORS["refused"].values())
    assert is_player_key(pen.key)
    assert not any(map(is_player_key, VECTORS["weak_keys"]))


def outcome(log, **evidence):
    report = verify_log(log, **evidence)
    return report["verdict"], report["fault"] and report["fault"]["check"], report["signature"]


def test_only_what_a_pinned_key_signed_is_held_against_the_house():
    log, stranger = lines(logs.eventful_joint_cut()), private_key("a stranger's secret")
    assert outcome(log) == ("sound", None, "none")
    assert outcome(signed(log, stranger)) == ("sound", None, "unpinned")
    assert outcome(log, keys=PINS, receipts=[str(receipt_for(log))]) == ("sound", None, "pinned")
    for unproven in (
        log,
        signed(log, stranger),
        signed(log[:5] + log[6:]),
        [*log, *signed(log[:9])[-1:]],
    ):
        assert outcome(unproven, keys=PINS) == ("unreadable", "signature", "none")
    assert outcome(log[:5] + log[6:]) == ("unsound", "chain", "none")


def test_a_receipt_shows_a_fork_or_a_log_that_stops_short():
    log = lines(logs.eventful_joint_cut())
    other = [str(receipt_for(lines(logs.eventful_signed())[:9]))]
    assert outcome(signed(log), keys=PINS, receipts=other) == ("unsound", "fork", "pinned")
    report = verify_log(signed(log[:5]), keys=PINS, receipts=[str(receipt_for(log))])
    assert (report["receipts_unchecked"], report["marks"]["first"][0]["kind"]) == (1, "unfinished")


def test_a_log_as_windows_saves_it_reads_like_a_clean_one():
    log = signed(lines(logs.eventful_signed()))
    saved = b"\xef\xbb\xbf" + b"\r\n\r\n".join(log)
    assert verify_log(saved) == verify_log(io.BytesIO(saved)) == verify_log(log)


@pytest.mark.parametrize("text", [b"", b"<html>", b"[]", b"{}", b"\xff", b'{"v":2}', b"[" * 10**5])
def test_what_is_no_log_is_unreadable(text):
    assert outcome(text) == ("unreadable", "format", "none")


def test_later_rules_are_unreadable_and_not_unsound():
    log = events(logs.eventful())
    log[0]["data"]["rules_version"] = 4
    report = verify_log(rehashed(log))
    assert (report["verdict"], "newer" in report["summary"]) == ("unreadable", True)


def test_a_key_that_anyone_could_sign_for_is_refused():
    typed = b"\x01" + (1).to_bytes(32, "little")
    key_id = hashlib.sha256(b"vingtun\n" + typed).hexdigest()[:8]
    with pytest.raises(ValueError, match="anyone could sign"):
        verify_log(b"", keys=[f"vingtun+{key_id}+{base64.b64encode(typed).decode()}"])


def test_luck_that_no_one_table_shows_adds_up():
    one = {"withheld": 1, "withheld_lost": 1, "others": 19, "others_lost": 9}
    assert [add_luck(*[one] * tables)["beyond_luck"] for tables in (0, 10, 20)] == [0, 0, 1]
