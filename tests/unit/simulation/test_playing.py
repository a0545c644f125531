"""Simulated play: its cards, its batches and its tables."""

from collections import Counter
from random import Random

import pytest

from service.rules import engine
from service.rules.cards import sorted_pack
from service.rules.state import Dealt, Pack
from service.simulation import playing
from service.simulation.playing import make_plan, play_batch, simulate
from service.simulation.quick_cards import QuickCards


def casino_plan(rounds=300, seed=1, **options):
    return make_plan("permanent_bank", options, None, rounds, seed)


def test_quick_cards_deal_each_card_once_and_leave_out_those_on_the_table():
    table, cards = engine.new_table("", casino_plan(decks=2).created, 0), QuickCards(Random(1), 104)
    assert sorted(cards.face(table, 1, n) for n in range(104)) == sorted(sorted_pack(2))
    table.pack = Pack(
        2, "", 102, withheld=(Dealt(1, 5, None), Dealt(1, 6, cards.face(table, 1, 6)))
    )
    on_table = [cards.face(table, 1, 5), cards.face(table, 1, 6)]
    assert sorted(on_table + [cards.face(table, 2, n) for n in range(102)]) == sorted(
        sorted_pack(2)
    )


def test_quick_cards_favour_no_card():
    table, cards = engine.new_table("", casino_plan(decks=1).created, 0), QuickCards(Random(1), 52)
    seen = Counter(cards.face(table, shuffle, 3) for shuffle in range(5200))
    # Chi-squared with 51 degrees of freedom passes 88 once in a thousand times.
    assert sum((seen[card] - 100) ** 2 / 100 for card in sorted_pack(1)) < 88


def test_the_result_depends_on_the_seed_and_not_on_the_processes(monkeypatch):
    monkeypatch.setattr(playing, "BATCH_ROUNDS", 100)
    told = []
    alone = simulate(casino_plan(350), 1, told.append)
    assert (told, alone.rounds.count) == ([100, 100, 100, 50], 350)
    assert simulate(casino_plan(350), 3, told.append) == alone
    assert simulate(casino_plan(350, seed=2), 3, told.append) != alone


def test_each_batch_has_its_own_cards(monkeypatch):
    monkeypatch.setattr(playing, "BATCH_ROUNDS", 100)
    assert play_batch(casino_plan(), 0) != play_batch(casino_plan(), 1)


def test_waiting_changes_no_result():
    patient = casino_plan(next_round_seconds=60, decision_seconds=5, idle_close_seconds=1)
    assert play_batch(patient, 0) == play_batch(casino_plan(), 0)


def test_poorer_odds_on_a_natural_gain_the_house_just_that_much():
    full, poor = (play_batch(casino_plan(natural_pays=odds), 0) for odds in ("3:2", "6:5"))
    assert poor.rounds.gain - full.rounds.gain == 3 * full.outcomes["natural"] > 0


@pytest.mark.parametrize("game", ["permanent_bank", "rotating_bank"])
def test_a_table_whose_seats_are_cleaned_out_is_replaced(game):
    options = {"credit_limit": 0, "starting_chips": 10, "auto_cut": False}
    tally = play_batch(make_plan(game, options, 2, 300, 1), 0)
    assert (tally.rounds.count, bool(tally.tenure_rounds)) == (300, game == "rotating_bank")


def test_a_tenure_that_ends_with_its_table_is_counted():
    options = {"credit_limit": 0, "starting_chips": 50}
    tally = play_batch(make_plan("rotating_bank", options, 2, 1500, 1), 0)
    assert tally.tenure_rounds > 1450
    assert abs(tally.tenure_chips.gain - tally.round_chips.gain) <= 100


def test_a_joint_cut_is_simulated_with_the_options_that_it_needs():
    plan = casino_plan(joint_cut=True)
    assert (plan.created.options["auto_cut"], plan.created.rules_version) == (False, 2)
    assert play_batch(plan, 0).rounds.count == 300
