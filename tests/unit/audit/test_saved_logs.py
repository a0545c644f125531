"""A signed log saved in one file with a player's receipts, as both verifiers read it."""

import json

import msgspec
import pytest

from service.audit.verify import verify
from tests.support.felt import played
from tests.support.logs import HOUSE, KEYS, closed, lines, receipt_for, signed
from tests.support.proofs import STRANGER
from vingtun_client import verify_log

LOG, OTHER = lines(closed(played("T 8", "T 9"))), lines(closed(played("T 9", "T 8")))
MID_ROUND = 25


def saved(log, *receipts, **others):
    return [json.dumps({"v": 3, "receipts": list(map(str, receipts)), **others}).encode(), *log]


@pytest.fixture(params=["service", "library"])
def judge(request):
    if request.param == "service":
        return lambda log, *kept: msgspec.to_builtins(verify(log, kept, KEYS))
    return lambda log, *kept: verify_log(log, keys=[HOUSE.public.text], receipts=map(str, kept))


def test_saved_receipts_count_once_beside_those_that_are_given(judge):
    first, second, third = (receipt_for(LOG[:end]) for end in (1, 9, 20))
    report = judge(saved(signed(LOG), first, second, second), second, third)
    assert (report["verdict"], report["receipts_matched"]) == ("sound", 3)


def test_a_saved_receipt_shows_a_fork(judge):
    fault = judge(saved(signed(LOG), receipt_for(OTHER[:20])))["fault"]
    assert (fault["check"], fault["seq"]) == ("fork", 20)


def test_the_file_cannot_name_a_key_to_trust_or_a_player(judge):
    theirs = saved(signed(LOG, STRANGER), keys=[STRANGER.public.text])
    assert judge(theirs)["fault"]["check"] == "signature"
    assert judge(saved(signed(LOG), player_id="p1"))["player_id"] is None


@pytest.mark.parametrize(
    "file",
    [
        saved(signed(LOG), "20:" + "0" * 64),
        saved(signed(LOG), receipt_for(OTHER[:20], STRANGER)),
        [b'{"v":3,"receipts":[7]}', *signed(LOG)],
        saved(saved(signed(LOG))),
        [*LOG[:5], *saved(signed(LOG)[5:])],
        saved([]),
    ],
    ids=["unsigned", "a stranger's", "not text", "twice", "in the middle", "alone"],
)
def test_bad_receipts_make_it_unreadable_and_never_unsound(judge, file):
    assert judge(file)["verdict"] == "unreadable"


def test_the_report_says_that_a_longer_log_answers_unfinished(judge):
    prefix, whole = judge(signed(LOG[:MID_ROUND])), judge(signed(LOG))
    assert [it["kind"] for it in prefix["marks"]["first"]] == ["unfinished"]
    assert ["A longer log answers" in it["summary"] for it in (prefix, whole)] == [True, False]
