"""`max_rounds`: a table that closes by itself."""

import pytest

from service.audit.verify import verify
from service.bots.rotating_bank.staking import Terms, bank_value, staking
from service.rules import events as e
from tests.support.casino import casino
from tests.support.felt import dealt, played
from tests.support.logs import events, fault_in, lines

STANDING = "T 9 T 9 | T 9 T 9 | T 9 T 9"


def test_the_private_game_closes_after_its_last_round_and_cashes_everyone_out():
    felt = played("T 8", "T 9", max_rounds=1, chips=(50, 50))
    assert [(it.player_id, it.cashed_out) for it in felt.all(e.SeatLeft)] == [
        ("p1", 40),
        ("p2", 60),
    ]
    assert felt.events[-1] == e.TableClosed("max_rounds")
    assert verify(lines(felt)).verdict == "sound"


@pytest.mark.parametrize("pause", [0, 3])
def test_a_round_with_no_stake_does_not_count(pause):
    felt = casino(STANDING, max_rounds=2, next_round_seconds=pause)
    left = [felt.play("1 pass, 1 start").view().rounds_left]
    left.append(felt.play("1 stake 10, 1 stand").view().rounds_left)
    if pause:
        felt.time_out()
    left.append(felt.play("1 stake 10, 1 stand").view().rounds_left)
    assert (left, felt.table.round, felt.table.closed) == ([2, 1, 0], 3, True)


def test_a_voided_round_does_not_count_though_a_hand_of_it_was_paid():
    felt = dealt("T 8", "A K", "T 9", max_rounds=1).play("2 stake 10, 3 stake 10, 1 pass")
    felt.operator("void_round")
    assert (len(felt.results()), felt.view().rounds_left, felt.table.closed) == (1, 1, False)


def test_the_operators_close_stands_in_the_last_round():
    felt = casino(STANDING, max_rounds=1).play("1 stake 10")
    felt.operator("close")
    assert felt.play("1 stand").all(e.CloseOrdered) == [e.CloseOrdered("operator")]


def test_a_match_that_is_cut_short_or_passed_off_as_version_1_is_unsound():
    log = events(casino(STANDING, max_rounds=1).play("1 stake 10, 1 stand"))
    log[0]["data"]["rules_version"] = 1
    assert fault_in(log).seq == 1
    log[0]["data"]["rules_version"] = 2
    log[0]["data"]["options"]["max_rounds"] = 2
    log[0]["cause"]["action"]["options"]["max_rounds"] = 2
    assert "close_ordered" in fault_in(log).detail


def test_a_bot_values_the_bank_by_the_rounds_that_are_left():
    terms = Terms("always", 10, 10, 3)
    assert bank_value(terms, 1) == pytest.approx(staking(terms).round_value)
    assert bank_value(terms, 1) < bank_value(terms, 5) < bank_value(terms)
    assert bank_value(terms, 1000) == pytest.approx(bank_value(terms))
