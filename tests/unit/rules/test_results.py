"""What hands win. Hands are given banker first."""

import pytest

from service.rules import events as e
from tests.support.felt import dealt, draw_out, played, staked

# A third hand stays unsettled, so that the banker has something to draw against.
WORKED = [
    ("T 9", "T 8", 10, "higher"),
    ("T 8", "T 8", -10, "tie_to_bank"),
    ("T 6 5", "9 7 5", -10, "tie_to_bank"),
    ("T 6 K", "T 6 Q", -10, "bust"),
    ("A A A 6", "T 7", 10, "higher"),
    ("T 9", "A K", -20, "banker_natural"),
    ("A Q", "A K", -10, "both_naturals"),
    ("A Q", "9 7 5", 20, "natural"),
    ("2 3 2 4 5", "T 5 6", 20, "card_bonus"),
    ("2 3 2 4 5 A", "T 5 6", 40, "card_bonus"),
    ("2 3 2 4 5 K", "T 5 Q", -10, "bust"),
    ("7 7 7", "T 5 6", 20, "three_sevens"),
]


@pytest.mark.parametrize(("player", "banker", "net", "outcome"), WORKED)
def test_worked_result(player, banker, net, outcome):
    felt = played(banker, player, "J 8")
    assert (2, outcome, net) in felt.results()
    assert felt.balances()[1] == net
    assert [card[0] for card in felt.view().seats[0].hands[0].cards] == banker.split()
    assert felt.table.banker == (2 if outcome == "natural" else 1)


@pytest.mark.parametrize(
    ("player", "moves", "net"),
    [("T 9", "1 double, 2 redouble", -80), ("A Q", "1 double, 2 pass", -20)],
)
def test_worked_result_after_doubling(player, moves, net):
    assert dealt("A K", player).play(f"2 stake 10, {moves}").balances() == [-net, net]


@pytest.mark.parametrize(
    ("bonus", "player", "banker", "result"),
    [
        ("winning_hands", "2 3 2 4 5", "T 7", ("lower", -10)),
        ("winning_hands", "2 3 2 4 7", "T 7", ("card_bonus", 20)),
        ("winning_hands", "2 3 2 4 5", "T 6 K", ("card_bonus", 20)),
        ("winning_hands", "7 7 7", "T 5 6", ("tie_to_bank", -10)),
        ("winning_hands", "7 7 7", "T 9", ("three_sevens", 20)),
        ("never", "2 3 2 4 7", "T 7", ("higher", 10)),
        ("never", "7 7 7", "T 6 K", ("banker_bust", 10)),
        ("always", "2 2 2 2 3 3 3 A A A A", "T 9", ("card_bonus", 1280)),
    ],
)
def test_bonus_options(bonus, player, banker, result):
    assert played(banker, player, bonus=bonus).results() == [(2, *result)]


def test_the_banker_earns_no_bonus():
    assert played("2 3 2 4 5", "T 7").results() == [(2, "higher", 10)]


def test_a_bonus_is_shown_and_paid_the_moment_it_stands():
    felt = staked("T 9", "2 3 2 4 5", "T 8").play("2 hit, 2 hit, 2 hit")
    assert felt.results() == []
    felt.play("2 stand")
    assert felt.view().seats[1].hands[0].total == 16
    assert (felt.balances(), felt.asked()) == ([-20, 20, 0], {3: "hand"})


def test_each_of_several_naturals_is_paid_and_the_others_play_on():
    felt = staked("T 9", "T 8", "A K", "A Q")
    assert felt.results() == [(3, "natural", 20), (4, "natural", 20)]
    assert felt.asked() == {2: "hand"}
    assert felt.play("2 stand, 1 stand").table.banker == 3


def test_a_hard_21_is_still_prompted_but_may_only_stand():
    felt = staked("T 9", "T 6 5").play("2 hit")
    assert list(felt.offers(2)) == ["stand"]


def test_a_soft_21_may_hit():
    assert list(staked("T 9", "A 5 5").play("2 hit").offers(2)) == ["hit", "stand"]


def test_the_banker_stops_unprompted_at_a_soft_21():
    assert staked("A 5 5", "T 9").play("2 stand, 1 hit").results() == [(2, "lower", -10)]


def test_the_banker_may_stand_on_anything_and_hit_on_20():
    assert played("2 2", "2 3").results() == [(2, "higher", 10)]
    assert played("T K A", "T Q").results() == [(2, "lower", -10)]


def test_with_nothing_unsettled_the_banker_only_shows():
    felt = staked("2 4", "T 6 K").play("2 hit")
    assert (felt.view().seats[0].hands[0].total, felt.asked()) == (6, {1: "deal"})


def test_stakes_come_in_any_order_and_redoubles_in_turn():
    felt = dealt("T 9", "T 8", "T 7")
    assert felt.asked() == {2: "stake", 3: "stake"}
    assert felt.play("3 stake 100, 2 stake 15, 1 double").asked() == {2: "redouble"}
    assert felt.play("2 pass").asked() == {3: "redouble"}
    assert [seat.hands[0].stake for seat in felt.play("3 redouble").view().seats] == [None, 30, 400]


def test_cards_go_to_the_banker_first_and_only_the_first_is_face_down():
    deals = [(deal.seat, deal.card) for deal in staked("9 8", "7 6", "5 4").all(e.CardDealt)]
    assert deals == [(1, None), (2, None), (3, None), (1, "8C"), (2, "6C"), (3, "4C")]


class TestCreditLimit:
    def test_the_ceiling_is_the_lesser_of_cover_and_share(self):
        felt = dealt("T 9", "T 8", "T 7", chips=(91, 30, 500), credit_limit=0)
        assert [felt.offers(seat)["stake"].max for seat in (2, 3)] == [30, 45]

    def test_a_share_is_never_less_than_the_least_stake(self):
        felt = dealt("T 9", "T 8", "T 7", chips=(10, 500, 500), credit_limit=0)
        assert felt.offers(2)["stake"].max == 10

    def test_a_double_stops_at_the_ceiling_and_no_redouble_passes_it(self):
        felt = dealt("T 9", "T 8", "T 7", chips=(500, 15, 40), credit_limit=0)
        felt.play("2 stake 10, 3 stake 10, 1 double")
        assert [seat.hands[0].stake for seat in felt.view().seats] == [None, 15, 20]
        assert felt.asked() == {3: "redouble"}

    def test_a_buy_in_counts_at_once_but_brings_no_turn_back(self):
        felt = dealt("T 9", "T 8", "T 7", chips=(500, 15, 40), credit_limit=0)
        felt.operator("buy_in", player_id="p2", amount=5)
        assert felt.offers(2)["stake"].max == 20
        felt.play("2 stake 10, 3 stake 10, 1 double").operator("buy_in", player_id="p2", amount=99)
        assert felt.play("3 pass").asked() == {2: "hand"}

    def test_a_short_payment_records_both_sums(self):
        felt = staked("A K", "T 8", chips=(100, 10), credit_limit=5)
        [settled] = felt.all(e.HandSettled)
        assert (settled.owed, settled.paid, felt.balances()) == (-20, -15, [115, -5])
        assert felt.view().seats[1].status == "cannot_cover"

    def test_the_banker_collects_first_and_then_pays_from_the_left(self):
        hands = ("T 8", "T 9", "K 9", "Q 9", "J 7")
        felt = draw_out(staked(*hands, chips=(15, 50, 50, 50, 50), credit_limit=0), *hands)
        assert [(seat, paid) for seat, _, paid in felt.results()] == [
            (5, -10), (2, 10), (3, 10), (4, 5),
        ]  # fmt: skip
