import copy
from math import comb

import pytest

from service.audit.findings import findings
from service.audit.luck import chance
from service.audit.report import Luck, RoundResults
from service.audit.verify import verify
from service.rules import events as e
from tests.support.casino import casino_dealt
from tests.support.felt import played
from tests.support.joint_cut import joint_table, opened, pledged, stood
from tests.support.logs import lines


def report_of(felt, player="p1"):
    return verify(lines(felt), player_id=player)


def last_net(felt):
    return felt.table.seats[1].hands[0].net


def as_results(nets):
    return RoundResults(len(nets), sum(n > 0 for n in nets), sum(n < 0 for n in nets), sum(nets))


def finish(felt, withhold):
    """Seat 1 has opened its share. Seat 2 does or does not, and the next round opens."""
    felt.time_out() if withhold else opened(felt)
    net = last_net(stood(felt))
    if withhold:
        felt.act(2, "sit_in")
    felt.time_out()
    return net


def trial(felt, withhold):
    """What seat 1 would make of this round, as a house that knows the seed can work out."""
    twin = copy.copy(felt)
    twin.events, twin.commits, twin.lines = [], felt.commits[-1:], []
    return finish(twin, withhold)


def test_marked_and_protected_rounds_are_added_up_apart():
    felt, nets = joint_table(2), {True: [], False: []}
    for number in range(30):
        withhold = number % 3 == 0
        nets[withhold].append(finish(opened(pledged(felt), 1), withhold))
    report = report_of(felt)
    assert (report.marked, report.protected) == (as_results(nets[True]), as_results(nets[False]))
    assert report.luck == Luck(10, report.marked.losses, 20, report.protected.losses, False)
    assert report.marked.net + report.protected.net == felt.table.seats[1].balance


def test_a_house_that_withholds_now_and_then_to_turn_a_win_into_a_loss_is_beyond_luck():
    felt = joint_table(2)
    while len(felt.all(e.ShareWithheld)) < 30:
        opened(pledged(felt), 1)
        tempted = felt.table.round % 3 == 0
        finish(felt, tempted and trial(felt, True) < 0 < trial(felt, False))
    report = report_of(felt)
    assert (report.marked.rounds, report.marked.losses, report.luck.beyond_luck) == (30, 30, True)
    assert "more often than luck explains" in next(findings(report))
    assert (report.verdict, report_of(felt, "p2").luck.beyond_luck) == ("incomplete", False)


def test_a_player_who_walks_away_from_bad_hands_cannot_accuse_an_honest_house():
    felt = joint_table(2)
    for number in range(150):
        opened(pledged(felt), 1)
        doomed = trial(felt, number % 2) < 0
        felt.time_out() if number % 2 else opened(felt)
        while doomed and 1 in felt.asked():
            felt.time_out()
        stood(felt)
        for seat in (1, 2):
            if felt.table.seats[seat].sitting_out:
                felt.act(seat, "sit_in")
        felt.time_out()
    report = report_of(felt)
    assert report.protected.losses < report.protected.wins / 3
    assert report.marked.losses > report.marked.wins * 2
    assert not report.luck.beyond_luck


def test_a_banker_has_results_and_a_voided_round_is_neither_won_nor_lost():
    assert report_of(played("T 9", "T 8", "T 7")).marked == RoundResults(1, 1, 0, 20)
    felt = casino_dealt("A T T K 9 9", seats=2)
    assert felt.balances() == [15, 0]
    felt.operator("void_round")
    assert report_of(felt).marked == RoundResults(1, 0, 0, 0)


@pytest.mark.parametrize("counts", [(0, 0, 0, 0), (5, 0, 9, 4), (20, 20, 380, 182), (9, 6, 40, 11)])
def test_the_chance_is_that_of_fishers_exact_test(counts):
    n, k, m, j = counts
    ways = sum(comb(k + j, i) * comb(n + m - k - j, n - i) for i in range(k, n + 1))
    assert chance(*counts) == pytest.approx(ways / comb(n + m, n))
