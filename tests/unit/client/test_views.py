"""Every view that the rules give, in random play, passes the check of the Python client."""

import json

import msgspec
import pytest

from service.rules.engine import new_table
from service.rules.evolve import evolve
from service.rules.views import Names, table_view
from tests.support.felt import OPENING, TABLE_ID
from tests.support.random_play import random_play, random_table
from vingtun_client.proof.audit import Audit
from vingtun_client.proof.evolve import table_at_opening
from vingtun_client.proof.table import Table
from vingtun_client.proof.views import check_view

JOINT = {"joint_cut": True, "decks": 4, "decision_seconds": 30, "auto_cut": False}
KINDS = [
    ("rotating_bank", {}),
    ("rotating_bank", {"signed_moves": True, "max_rounds": 8, "unseat_after_seconds": 5}),
    ("permanent_bank", {"round_down": True}),
    ("permanent_bank", {"signed_moves": True, **JOINT}),
]


def as_json(view):
    return json.loads(msgspec.json.encode(view))


@pytest.mark.parametrize("seed", range(12))
def test_an_honest_view_is_never_refused_from_event_1_or_from_a_rounds_opening(seed):
    game, options = KINDS[seed % len(KINDS)]
    felt = random_table(seed, 3, game, **options)
    created, shadow = json.loads(felt.lines[0].json), new_table(TABLE_ID, felt.events[0], OPENING)
    whole, latecomer = Audit(Table(created)), None
    for _ in random_play(felt, seed, 150):
        for event, line in zip(felt.events[shadow.seq :], felt.lines[shadow.seq :], strict=True):
            evolve(shadow, event)
            logged = json.loads(line.json)
            if latecomer and logged["type"] == "seat_taken":
                account = f"player:{event.player_id}"
                latecomer.table.balances[account] = whole.table.balances[account]
            for audit in filter(None, (whole, latecomer)):
                audit.follow(logged)
            if logged["type"] == "round_opened" and logged["round"] % 3 == 1:
                then = as_json(table_view(shadow, "", Names(None, {}), None, None, 0))
                latecomer = Audit(table_at_opening(created, logged, then))
        number = next(iter(felt.table.prompts), None)
        view = as_json(felt.view(number))
        for audit in filter(None, (whole, latecomer)):
            check_view(audit.table, view, number and felt.table.seats[number].player_id)
    assert latecomer
