import hashlib
import json

import msgspec
import pytest
import rfc8785

from service.log.stored import packed, read_commit
from tests.support.felt import TABLE_ID
from tests.support.random_play import random_play, random_table
from tests.support.spec import check_schema


def long_game():
    felt = random_table(5, seats=4)
    list(random_play(felt, 5, moves=600))
    return felt


def test_hashes_agree_with_an_independent_rfc_8785():
    prev, last_round = "0" * 64, 0
    for seq, line in enumerate(long_game().lines, 1):
        event = json.loads(line.json)
        check_schema(event, "Event")
        digest = event.pop("hash")
        last_round += event["type"] == "round_opened"
        assert (event["seq"], event["prev"], event["round"]) == (seq, prev, last_round)
        assert digest == hashlib.sha256(rfc8785.dumps(event)).hexdigest()
        prev = digest


@pytest.mark.parametrize("form", [msgspec.json.encode, packed])
def test_stored_commits_give_back_the_same_bytes_with_the_cause_on_the_first_event(form):
    felt = long_game()
    stored = [read_commit(form(commit)).lines(TABLE_ID) for commit in felt.commits]
    assert [line.json for lines in stored for line in lines] == [line.json for line in felt.lines]
    for first, *rest in stored:
        assert json.loads(first.json)["cause"]["action"]["type"]
        assert [json.loads(line.json)["cause"] for line in rest] == [None] * len(rest)


def test_a_packed_commit_that_is_cut_short_or_of_an_unknown_form_is_damaged():
    whole = packed(long_game().commits[20])
    for size in range(len(whole) - 1):
        with pytest.raises(msgspec.DecodeError):
            read_commit(whole[:size])
    with pytest.raises(msgspec.DecodeError):
        read_commit(b"\x03" + whole[1:])
