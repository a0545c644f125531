"""The JavaScript library works out what a view must show, and must never doubt an honest one."""

import json
import subprocess
from pathlib import Path

import msgspec

from tests.support.logs import events
from tests.support.programs import program
from tests.support.random_play import random_play, random_table

JOINT_CUT = {"joint_cut": True, "decks": 4, "decision_seconds": 30, "auto_cut": False}
TABLES = [
    ("rotating_bank", {}),
    ("rotating_bank", {"signed_moves": True, "max_rounds": 9, "unseat_after_seconds": 30}),
    ("permanent_bank", {}),
    ("permanent_bank", {"round_down": True, "min_stake": 5, "max_rounds": 12}),
    ("permanent_bank", {"surrender": "late", "hole_card": True}),
    ("permanent_bank", JOINT_CUT | {"signed_moves": True}),
]
ANSWERS = "accept_bid bid cut deal double double_down hit insure keep_bank pass redouble sell_bank"
ANSWERS += " split stake stand surrender"


def game(seed, name, options):
    """Its events, and after each command the views of the seats that are asked, or a watcher's."""
    felt, views = random_table(seed, 2 + seed % 4, name, **options), {}
    for _ in random_play(felt, seed, 150):
        seats = list(felt.table.prompts) or [None]
        views[felt.table.seq] = [msgspec.to_builtins(felt.view(seat)) for seat in seats]
    return {"events": events(felt), "views": views}


def test_no_honest_view_of_random_play_is_doubted():
    games = [game(seed, *table) for seed in range(3) for table in TABLES]
    command = (program("node"), Path(__file__).parent / "js/honest-views.js")
    result = subprocess.run(command, input=json.dumps(games), capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert sorted(json.loads(result.stdout)) == ANSWERS.split()
