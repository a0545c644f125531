"""The benchmark of dishonest houses: its claim holds, and its check can fail."""

import pytest
from click.testing import CliRunner

from service.rules import dealing
from service.rules import events as e
from service.rules.evolve.changes import CHANGES
from tests.harness.houses.__main__ import main
from tests.harness.houses.playing import play
from tests.harness.houses.room import Room
from tests.harness.houses.score import Round, Score
from tests.harness.houses.trials import TRIALS
from vingtun_client import add_luck
from vingtun_client.proof import cards, offers
from vingtun_client.proof.marks import Marks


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
    ],
)
def test_a_house_that_cannot_exist_is_refused(name, words):
    score = joint(name, 8)
    assert score.verdict == "refused"
    assert words in score.refusal


@pytest.mark.parametrize(
    ("name", "traces"),
    [
        ("drops-share", {"share_withheld"}),
        ("voids-undealt", {"voided"}),
        ("forges-move", {"cheating", "unsound"}),
        ("rekeys", {"key_changed", "other_key"}),
        ("rekeys-early", {"other_key"}),
        ("stops-short", {"unfinished"}),
        ("never-reveals", {"unfinished"}),
        ("erases-stake", {"fork", "history_changed"}),
    ],
)
def test_a_house_that_gains_leaves_its_trace(name, traces):
    score = joint(name, 6)
    assert (score.verdict, score.traces.keys()) == ("traced", traces)


def test_a_forged_bid_marks_the_round_that_it_is_counted_in():
    score = play(TRIALS["forges-bid"], False, 24, seed=1)
    assert (score.verdict, score.traces) == ("traced", {"other_key": score.gained})


def test_a_raised_stake_never_gets_the_share():
    score = joint("raises", 4)
    assert (score.edge.gain_squared, score.traces["share_withheld"]) == (0, 4)


@pytest.mark.parametrize(
    ("name", "rounds", "seed"), [("prompts", 2, 1), ("hides", 12, 1), ("options", 12, 3)]
)
def test_a_lie_in_a_view_is_caught(name, rounds, seed):
    score = play(TRIALS[name], True, rounds, seed)
    assert (score.traces["cheating"] > 0, score.untraced) == (True, 0)


def test_a_refused_double_gets_no_second_choice_from_either_tab():
    score = joint("refuses", 24)
    assert (score.verdict, score.traces) == ("traced", {"default": score.gained})


def test_withholding_on_big_swings_is_beyond_luck_and_poor_connections_are_not():
    """The counts of one table are taken 30 times, to stand for a long run."""
    lucks = (joint(name, 24).luck for name in ("withholds-rarely", "loses-shares"))
    added = [add_luck(*[luck] * 30) for luck in lucks]
    assert [(it["withheld"] > 0, it["beyond_luck"]) for it in added] == [
        (True, True),
        (True, False),
    ]


def test_the_reports_of_several_tables_are_added():
    score = joint("withholds-1", 30)
    assert score.luck["withheld"] == score.marked["rounds"] == score.traces["share_withheld"] > 0
    assert score.luck["others"] == score.protected["rounds"] == 30 - score.marked["rounds"]
    assert score.protected["net"] + score.marked["net"] == -score.edge.gain


def test_an_honest_house_gains_nothing_and_leaves_nothing():
    score = joint("honest", 24)
    assert score.edge.gain_squared > 0
    assert (score.gain.gain_squared, score.traces) == (0, {})


def test_steering_fails_the_check_only_at_a_plain_table():
    assert play(TRIALS["steers"], False, 16, seed=1).verdict == "UNTRACED"
    assert joint("steers", 16).verdict == "no gain"


def deal_from_the_top(monkeypatch):
    monkeypatch.setattr(dealing, "_next_in_lane", lambda table, pack, seat: pack.drawn)
    # The client's own count of the cards would catch this first.
    monkeypatch.setattr(cards, "_next_in_lane", lambda table, pack, seat: len(pack.drawn))


def count_late_chips(monkeypatch):
    move_chips = CHANGES[e.ChipsMoved]

    def with_none_late(table, event):
        move_chips(table, event)
        for seat in table.seats.values():
            seat.late_chips = 0

    def can_add(table, number, amount):
        table.seats[number].late_chips = 0
        return clients_own(table, number, amount)

    clients_own = offers._can_add
    monkeypatch.setitem(CHANGES, e.ChipsMoved, with_none_late)
    monkeypatch.setattr(offers, "_can_add", can_add)


def overlook_marks(monkeypatch):
    monkeypatch.setattr(Marks, "_mark", lambda self, kind, seat=None: None)


@pytest.mark.parametrize(
    ("plant", "name", "rounds"),
    [
        (deal_from_the_top, "steers", 16),
        (count_late_chips, "tops-up", 12),
        (count_late_chips, "tries-orders", 150),
        # Too few rounds for the sum to show it: a single one must be enough.
        (overlook_marks, "withholds-3", 8),
    ],
)
def test_a_planted_bug_fails_the_run(monkeypatch, plant, name, rounds):
    plant(monkeypatch)
    result = run("--only", name, "--rounds", rounds)
    assert result.exit_code == 1
    assert f"These gain untraced: {name}." in result.output


@pytest.mark.parametrize(("wins", "verdict"), [(55, "luck"), (75, "UNTRACED")])
def test_gains_on_other_deals_must_be_within_chance(wins, verdict):
    score = Score()
    for number in range(100):
        score.add(Round(10, 0, 10 if number < wins else -10, by_design=False), set())
    assert score.verdict == verdict


def test_a_house_picks_its_seed_without_the_victims_entropy():
    def deal(victims_secret):
        room = Room("house", "permanent_bank", {"joint_cut": True}, ["victim"])
        TRIALS["picks"].house(room, victims_secret).play_round()
        return room.deal

    commitments, mixes = zip(*map(deal, "abc"), strict=True)
    assert (len(set(commitments)), len(set(mixes))) == (1, 3)
