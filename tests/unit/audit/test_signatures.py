import base64
import hashlib
import json
from random import Random

import pytest

from service.audit.verify import verify
from service.auth.signing import private_key
from service.log.commits import Head
from service.log.entries import read_entries
from service.log.receipts import parse_key, parse_receipt
from tests.support.felt import TABLE_ID, played
from tests.support.logs import (
    HOUSE,
    KEYS,
    closed,
    events,
    find,
    lines,
    receipt_for,
    rehashed,
    signed,
)

STRANGER = private_key("somebody else's secret")
TRUE = lines(closed(played("T 8", "T 9")))
OTHER = lines(closed(played("T 9", "T 8")))


def outcome(log, *receipts, keys=KEYS):
    report = verify(log, receipts, keys)
    return report.verdict, report.fault and report.fault.check, report.signature


def overpaid():
    log = events(closed(played("T 8", "T 9")))
    find(log, "chips_moved", reason="hand")["data"]["amount"] = 90
    return rehashed(log)


NOT_ITS_WORD = ("unreadable", "signature", "none")
FORK = ("unsound", "fork", "pinned")


def test_the_published_key_and_signature():
    key = private_key("0123456789abcdef")
    head = Head(10, "5e1839a66adb988b4403da8b69f4166c656071fd8715e6ca70d6c9a0c4206724")
    assert key.public.text == "vingtun+cba1a1b7+AQl8hD8z9TkIqwgIOQ+3LagXJStMUf9HZwTkIliQvpjh"
    text = (
        f"{head}:y6Ght1dW42BuW9HhzDQZ88nmckXG4mdUMRFMQcZHV6BgQShE8lQSGCTmSrBqefAKcTpJ6D3Gq/QPJ9FE"
        "tOJ9gLIXGgE="
    )
    assert str(key.sign(TABLE_ID, head)) == text
    assert parse_key(key.public.text).signed(TABLE_ID, parse_receipt(text))


def test_only_a_key_that_the_reader_brings_pins_a_log():
    assert outcome(signed(TRUE)) == ("sound", None, "pinned")
    assert outcome(signed(TRUE), keys=[]) == ("sound", None, "unpinned")
    assert outcome(TRUE, keys=[]) == ("sound", None, "none")
    assert outcome(signed(TRUE, STRANGER)) == outcome(TRUE) == NOT_ITS_WORD


def test_a_receipt_for_the_last_event_signs_a_log_that_has_no_signature_line():
    assert outcome(TRUE, receipt_for(TRUE)) == ("sound", None, "pinned")
    assert outcome(TRUE, receipt_for(TRUE[:-1])) == NOT_ITS_WORD


def test_a_signed_log_reads_like_any_other_however_it_was_saved():
    saved = [line + b"\r\n" for line in [*signed(TRUE), b"", b" "]]
    assert outcome(saved) == ("sound", None, "pinned")
    assert list(read_entries(saved)) == list(read_entries(TRUE))


def test_receipts_under_an_earlier_secret_need_its_key():
    log, old = signed(TRUE), receipt_for(TRUE[:9], STRANGER)
    assert verify(log, [old], [*KEYS, STRANGER.public]).receipts_matched == 1
    assert STRANGER.public.id.hex() in verify(log, [old], KEYS).summary


def test_a_house_that_signs_two_histories_has_forked():
    assert outcome(signed(OTHER), receipt_for(TRUE[:20])) == FORK
    assert verify(signed(OTHER), [receipt_for(TRUE[:20])], KEYS).fault.seq == 20
    assert outcome(signed(TRUE), HOUSE.sign(TABLE_ID, Head(len(TRUE) + 5, "0" * 64))) == FORK


def test_two_receipts_are_a_fork_with_no_signed_log_and_beyond_its_end():
    pair = receipt_for(TRUE[:20]), receipt_for(OTHER[:20])
    assert outcome(TRUE[:3], *pair)[:2] == FORK[:2]
    assert outcome(TRUE, pair[1], receipt_for(TRUE)) == FORK


def test_an_open_log_that_stops_short_of_a_receipt_is_an_earlier_export():
    report = verify(signed(TRUE[:3]), [receipt_for(TRUE), receipt_for(TRUE[:2])], KEYS)
    assert (report.verdict, report.receipts_matched, report.receipts_unchecked) == (
        "incomplete",
        1,
        1,
    )
    assert [mark.kind for mark in report.marks.first] == ["unfinished"]


def test_a_false_event_counts_against_the_house_only_if_it_signed_it():
    assert outcome(signed(overpaid())) == ("unsound", "rules", "pinned")
    assert outcome(overpaid()) == outcome([*overpaid(), signed(TRUE)[-1]]) == NOT_ITS_WORD
    assert outcome(overpaid(), keys=[]) == ("unsound", "rules", "none")


@pytest.mark.parametrize(
    "change",
    [
        lambda log: [*log[:5], *log[6:]],
        lambda log: [*log[:-2], log[-1]],
        lambda log: [*log[:5], log[5].replace(b'"round":0', b'"round":1'), *log[6:]],
        lambda log: [*log[:5], log[5].replace(b'"round":', b'"round":7,"round":'), *log[6:]],
        lambda log: [*log[:5], log[5].replace(b'"hash":"', b'"hash":"0'), *log[6:]],
        lambda log: [*log[:5], log[5].replace(b'"hash":"', b'"hash":[],"x":"'), *log[6:]],
        lambda log: [*log[:-1], log[-2], log[-1]],
        lambda log: [*log, log[3]],
        lambda log: [*log[:-1], b"{", log[-1]],
    ],
)
def test_no_change_to_a_signed_file_frames_the_house(change):
    assert outcome(change(signed(TRUE)), receipt_for(TRUE))[0] == "unreadable"


@pytest.mark.parametrize("keys", [KEYS, []], ids=["pinned", "unpinned"])
@pytest.mark.parametrize("log", [TRUE, signed(TRUE), signed(TRUE, STRANGER)], ids=range(3))
def test_no_forged_receipt_or_key_makes_an_honest_log_unsound(log, keys):
    luck, true = Random(1), receipt_for(TRUE[:20])
    false_head = receipt_for(OTHER[:20]).head
    by_a_stranger = STRANGER.sign(TABLE_ID, false_head)
    forged = [
        by_a_stranger,
        by_a_stranger._replace(key_id=true.key_id),
        STRANGER.sign(TABLE_ID, Head(9999, false_head.hash)),
        true._replace(head=false_head),
        true._replace(head=Head(19, true.head.hash)),
        true._replace(head=false_head, signature=luck.randbytes(64)),
        HOUSE.sign("tbl_" + "1" * 20, false_head),
    ]
    for receipt in forged:
        assert outcome(log, true, receipt, keys=keys)[:2] == NOT_ITS_WORD[:2]
        assert outcome(log, receipt, keys=keys)[:2] == NOT_ITS_WORD[:2]


def test_a_bad_signature_is_refused_though_its_hash_is_right():
    bad = receipt_for(TRUE[:20])._replace(signature=bytes(64))
    assert outcome(signed(TRUE), bad) == outcome(signed(TRUE), bad, keys=[]) == NOT_ITS_WORD


@pytest.mark.parametrize("keys", [KEYS, []])
@pytest.mark.parametrize("seq", [20, 9999])
def test_a_wrong_unsigned_receipt_is_only_its_holders_word(seq, keys):
    report = verify(signed(TRUE), [Head(seq, "0" * 64)], keys)
    assert (report.verdict, report.fault.check) == ("unsound", "receipt")
    assert "only its holder's word" in report.summary


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"key": None}, "needs a `receipt` and a `key`"),
        ({"receipt": 7}, "needs a `receipt` and a `key`"),
        ({"key": "vingtun+"}, "8 hex digits"),
        ({"receipt": "1:2:3"}, "64 hex digits"),
        ({"receipt": str(receipt_for(TRUE).head)}, "has no signature"),
        ({"v": 3}, "Use a newer Vingtun"),
    ],
)
def test_a_malformed_signature_line_is_named(change, words):
    line = json.dumps(json.loads(signed(TRUE)[-1]) | change).encode()
    fault = verify([*TRUE, line]).fault
    assert (fault.line, words in fault.detail) == (len(TRUE) + 1, True)


def test_a_signature_line_comes_last_and_after_some_events():
    assert "should be the last" in verify([*signed(TRUE[:5]), *TRUE[5:]]).summary
    assert "holds no events" in verify(signed(TRUE)[-1:]).summary


@pytest.mark.parametrize(
    "point",
    [
        "01" + "00" * 31,
        "00" * 31 + "80",
        "ee" + "ff" * 30 + "7f",
        "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05",
        "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac03fa",
    ],
)
def test_a_key_that_anyone_could_sign_with_is_refused(point):
    typed = bytes.fromhex("01" + point)
    key_id = hashlib.sha256(b"vingtun\n" + typed).hexdigest()[:8]
    with pytest.raises(ValueError, match="small order"):
        parse_key(f"vingtun+{key_id}+{base64.b64encode(typed).decode()}")
