"""The simulator's arithmetic, against the plain way of doing it."""

from itertools import accumulate, combinations
from random import Random
from statistics import stdev

import pytest

from service.rules import events as e
from service.simulation.tally import Ratio, Run, Scorer, Tally
from tests.support.random_play import random_play, random_table


def ratio_of(pairs):
    ratio = Ratio()
    for gain, base in pairs:
        ratio.add(gain, base)
    return ratio


def test_on_equal_stakes_the_margin_is_the_usual_one_however_the_sample_is_divided():
    gains = Random(1).choices([-20, -10, 0, 10, 15], k=400)
    ratio = ratio_of((gain, 10) for gain in gains[:150])
    ratio.extend(ratio_of((gain, 10) for gain in gains[150:]))
    assert ratio.margin() == pytest.approx(1.96 * stdev(gains) / 10 / 400**0.5)


def test_on_unequal_stakes_the_interval_holds_the_true_edge_19_times_in_20():
    luck, held = Random(1), 0
    for _ in range(1000):
        stakes = luck.choices([10, 10, 100], k=200)
        ratio = ratio_of((stake * (1 if luck.random() < 0.7 else -1), stake) for stake in stakes)
        held += abs(ratio.gain / ratio.base - 0.4) <= ratio.margin()
    assert 930 <= held <= 970


@pytest.mark.parametrize("seed", range(20))
def test_the_worst_run_is_the_deepest_fall_even_across_batches(seed):
    gains, whole = Random(seed).choices(range(-9, 10), k=60), Run()
    for start in range(0, 60, 12):
        batch = Run()
        for gain in gains[start : start + 12]:
            batch.add(gain)
        whole.extend(batch)
    falls = [high - low for high, low in combinations(accumulate(gains, initial=0), 2)]
    assert whole.worst_fall == max(falls)


def test_tenures_are_what_each_banker_won_by_the_ledger():
    felt, tally = random_table(4, 4), Tally()
    list(random_play(felt, 4, 900))
    Scorer(tally).follow(felt.events)
    tenures = []
    for event in felt.events:
        match event:
            case e.BankPassed():
                tenures.append({"account": f"player:{event.player_id}", "gain": 0, "rounds": 0})
            case e.ChipsMoved(reason="hand"):
                mine = event.payee == tenures[-1]["account"]
                tenures[-1]["gain"] += event.amount if mine else -event.amount
            case e.RoundEnded():
                tenures[-1]["rounds"] += 1
    gains = [tenure["gain"] for tenure in tenures[:-1] if tenure["rounds"]]
    assert len(gains) > 5
    assert tally.tenure_chips == ratio_of((gain, 1) for gain in gains)
    assert (tally.worst_tenure, tally.losing_tenures) == (min(gains), sum(g < 0 for g in gains))
    assert tally.tenure_rounds == sum(tenure["rounds"] for tenure in tenures[:-1])
