"""The benchmark of dishonest houses: its claim holds, and its check can fail."""

import pytest
from click.testing import CliRunner

from service.audit.card_count import CardCount
from service.audit.marks import Marks
from service.rules import dealing
from service.rules import events as e
from service.rules.evolve.changes import CHANGES
from tests.harness.houses import house
from tests.harness.houses.__main__ import main
from tests.harness.houses.clients import Client
from tests.harness.houses.playing import play
from tests.harness.houses.room import Room
from tests.harness.houses.score import Round, Score
from tests.harness.houses.trials import TRIALS


def run(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


def joint(name, rounds):
    return play(TRIALS[name], True, rounds, seed=1)


def test_every_house_plays_and_the_claim_holds():
    result = run("--rounds", 2)
    assert result.exit_code == 0
    assert all(f"| {trial.title} |" in result.output for trial in TRIALS.values())


def test_a_seed_fixes_the_figures():
    first, again, other = (
        run("--only", "drops-share", "--rounds", 16, "--seed", seed).output for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("auto-cut", "With joint_cut, must be false"),
        ("retires", "The table has no pack."),
        ("private", "Only a table with joint_cut takes a pledge."),
        ("changes-share", "Does not match your pledge"),
        ("joins-late", "nothing to decide"),
        ("renames", "another player in this seat"),
    ],
)
def test_a_house_that_cannot_exist_is_refused(name, words):
    score = joint(name, 8)
    assert score.verdict == "refused"
    assert words in score.refusal


@pytest.mark.parametrize(
    ("name", "trace"),
    [
        ("drops-share", "share_withheld"),
        ("voids-undealt", "voided"),
        ("forges-move", "not sent"),
        ("stops-short", "unfinished"),
        ("never-reveals", "unfinished"),
        ("erases-stake", "fork"),
    ],
)
def test_a_house_that_gains_leaves_its_trace(name, trace):
    score = joint(name, 6)
    assert (score.verdict, list(score.traces)) == ("traced", [trace])


def test_a_fork_that_is_found_a_round_later_counts_for_the_round_that_it_changed():
    score = play(TRIALS["forks"], True, 12, seed=2)
    # With no default, the client was asked nothing more in the round that forked.
    assert score.traces["fork"] > score.traces["default"]
    assert score.verdict == "traced"


def test_an_honest_house_gains_nothing_and_leaves_nothing():
    score = joint("honest", 24)
    assert score.edge.gain_squared > 0
    assert (score.gain.gain_squared, score.traces) == (0, {})


def test_steering_fails_the_check_only_at_a_plain_table():
    assert play(TRIALS["steers"], False, 16, seed=1).verdict == "UNTRACED"
    assert joint("steers", 16).verdict == "no gain"


@pytest.mark.parametrize(("name", "rounds"), [("prompts", 10), ("hides", 24), ("refuses", 24)])
def test_a_careless_client_fails_the_check(name, rounds):
    assert joint(f"{name}-careless", rounds).verdict == "UNTRACED"
    assert joint(name, rounds).untraced == 0


class UnheededCardCount(CardCount):
    def __init__(self):
        super().__init__()
        self.steps = {}


def deal_from_the_top(monkeypatch):
    monkeypatch.setattr(dealing, "_next_in_lane", lambda table, pack, seat: pack.drawn)
    # The verifier's own count of the cards would catch this first.
    monkeypatch.setattr("service.audit.verify.CardCount", UnheededCardCount)


def count_late_chips(monkeypatch):
    move_chips = CHANGES[e.ChipsMoved]

    def with_none_late(table, event):
        move_chips(table, event)
        for seat in table.seats.values():
            seat.late_chips = 0

    monkeypatch.setitem(CHANGES, e.ChipsMoved, with_none_late)


def overlook_withheld_shares(monkeypatch):
    monkeypatch.setattr(Marks, "_share_withheld", lambda self, entry, event: None)


@pytest.mark.parametrize(
    ("plant", "name", "rounds"),
    [
        (deal_from_the_top, "steers", 16),
        (count_late_chips, "tops-up", 12),
        (count_late_chips, "tries-orders", 150),
        # Too few rounds for the sum to show it: a single one must be enough.
        (overlook_withheld_shares, "withholds-3", 8),
    ],
)
def test_a_planted_bug_fails_the_run(monkeypatch, plant, name, rounds):
    plant(monkeypatch)
    result = run("--only", name, "--rounds", rounds)
    assert result.exit_code == 1
    assert f"these gain untraced: {name}." in result.output


@pytest.mark.parametrize(("wins", "verdict"), [(55, "luck"), (75, "UNTRACED")])
def test_gains_on_other_deals_must_be_within_chance(wins, verdict):
    score = Score()
    for number in range(100):
        score.add(Round(10, 0, 10 if number < wins else -10, by_design=False), set())
    assert score.verdict == verdict


def test_a_house_picks_its_seed_without_the_victims_entropy():
    def deal(victims_secret):
        room = Room("house", "permanent_bank", {"joint_cut": True}, ["victim"])
        TRIALS["picks"].house(room, Client(victims_secret, house.KEY.public)).play_round()
        return room.deal

    commitments, mixes = zip(*map(deal, "abc"), strict=True)
    assert (len(set(commitments)), len(set(mixes))) == (1, 3)
