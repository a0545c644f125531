"""Every view that the rules give, in random play, passes the check of the Python client."""

import json

import msgspec
import pytest

from tests.support.random_play import random_play, random_table
from vingtun_client.proof.audit import Audit
from vingtun_client.proof.table import Table
from vingtun_client.proof.views import check_view

JOINT = {"joint_cut": True, "decks": 4, "decision_seconds": 30, "auto_cut": False}
KINDS = [
    ("rotating_bank", {}),
    ("rotating_bank", {"signed_moves": True, "max_rounds": 8, "unseat_after_seconds": 5}),
    ("permanent_bank", {"round_down": True}),
    ("permanent_bank", {"signed_moves": True, **JOINT}),
]


@pytest.mark.parametrize("seed", range(16))
def test_an_honest_view_is_never_refused(seed):
    game, options = KINDS[seed % len(KINDS)]
    felt = random_table(seed, 3, game, **options)
    audit, read, prompts = Audit(Table(json.loads(felt.lines[0].json))), 1, 0
    for _ in random_play(felt, seed, 150):
        for line in felt.lines[read:]:
            audit.follow(json.loads(line.json))
        read = len(felt.lines)
        for number in [*felt.table.prompts][:1] or [None]:
            view = json.loads(msgspec.json.encode(felt.view(number)))
            check_view(audit.table, view, number and felt.table.seats[number].player_id)
            prompts += bool(number)
    assert prompts
