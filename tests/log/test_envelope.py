import hashlib
import json

import rfc8785

from service.log.commits import decode_commit, encode_commit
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


def test_stored_commits_give_back_the_same_bytes_with_the_cause_on_the_first_event():
    felt = long_game()
    stored = [decode_commit(encode_commit(commit)).lines(TABLE_ID) for commit in felt.commits]
    assert [line.json for lines in stored for line in lines] == [line.json for line in felt.lines]
    for first, *rest in stored:
        assert json.loads(first.json)["cause"]["action"]["type"]
        assert [json.loads(line.json)["cause"] for line in rest] == [None] * len(rest)
