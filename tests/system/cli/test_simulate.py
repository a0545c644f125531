"""`vingtun simulate`."""

import json

import pytest
from click.testing import CliRunner

from service.cli import main
from tests.support.commands import on_a_terminal, vingtun


def test_the_casino_game_as_json():
    flags = ("-o", "surrender=late", "-o", "natural_pays=6:5", "-o", "decks=2", "--seats", 3)
    result = vingtun("simulate", "permanent_bank", "--rounds", 1000, "--json", *flags)
    assert (result.returncode, result.stderr) == (0, "")
    odds = json.loads(result.stdout)
    assert (odds["rounds"], odds["options"]["decks"], odds["tenures"]) == (1000, 2, None)
    assert sum(it["hands"] for it in odds["outcomes"].values()) == odds["hands"] > 3000
    assert 0 < odds["outcomes"]["surrendered"]["percent"] < odds["outcomes"]["push"]["percent"]
    edge = odds["edge_percent"]
    assert edge["low"] < edge["mean"] < edge["high"]
    assert odds["round_worth"]["chips"]["mean"] == pytest.approx(30 * edge["mean"] / 100)


def test_the_private_game_says_what_the_bank_is_worth():
    result = vingtun("simulate", "rotating_bank", "--rounds", 500)
    for words in (
        "500 rounds",
        "A round is worth",
        "A tenure is worth",
        "worst run",
        "tie_to_bank",
    ):
        assert words in result.stdout


def test_a_wallet_table_has_the_odds_of_any_table_with_no_credit():
    def edge(option):
        flags = f"--rounds 100 --processes 1 --json -o starting_chips=100 -o {option}"
        result = CliRunner().invoke(main, ["simulate", "permanent_bank", *flags.split()])
        return json.loads(result.stdout)["edge_percent"]

    assert edge("wallet=true") == edge("credit_limit=0")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("poker", "'poker' is not one of"),
        ("permanent_bank -o decks", "'decks' is not NAME=VALUE"),
        ("permanent_bank -o decks=1 -o decks=2", "'decks' is given twice"),
        ("permanent_bank -o decks=9", "options.decks: Must be greater than or equal to 1 and less"),
        ("permanent_bank -o hole_card=no", "options.hole_card: Must be true or false"),
        ("permanent_bank -o bonus=never", "options.bonus: Unknown field"),
        ("permanent_bank -o min_stake=5", "options.min_stake: Must be a multiple of 2"),
        ("permanent_bank -o credit_limit=0", "options.starting_chips: With credit_limit"),
        ("permanent_bank -o wallet=true", "options.starting_chips: With wallet, must cover"),
        ('permanent_bank -o stacked_packs=[["AS"]]', "Only a sandbox"),
        ("permanent_bank --seats 8", "seats: Must be from 1 to max_seats, 7"),
        ("rotating_bank --seats 1", "seats: Must be from 2"),
        ("rotating_bank --rounds 99", "100<=x<=1000000000"),
    ],
)
def test_bad_input_is_named(arguments, words):
    result = CliRunner().invoke(main, ["simulate", *arguments.split()])
    assert (result.exit_code in (1, 2), result.stdout, words in result.stderr) == (True, "", True)


def test_a_terminal_is_shown_a_progress_bar():
    assert b"100%" in on_a_terminal("simulate", "permanent_bank", "--rounds", "100")
