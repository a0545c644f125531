"""What hands may do and what they win. A shoe reads: player, dealer, player, hole card | draws."""

import pytest

from service.rules import events as e
from service.rules.refusals import Refusal
from tests.support.casino import all_stake, casino, casino_dealt, ranks_of


def hands(felt):
    return [(ranks_of(it), it.stake, it.outcome, it.net) for it in felt.view().seats[0].hands]


@pytest.mark.parametrize(
    ("ranks", "moves", "outcome", "paid", "dealer"),
    [
        ("T T 9 8", "1 stand", "higher", 10, "T 8"),
        ("T T 7 8", "1 stand", "lower", -10, "T 8"),
        ("T T 8 8", "1 stand", "push", 0, "T 8"),
        ("T T 2 6 | K", "1 stand", "banker_bust", 10, "T 6 K"),
        ("T T 6 6 | K", "1 hit", "bust", -10, "T 6"),
        ("T T 6 6 | 5 5", "1 hit", "push", 0, "T 6 5"),
        ("2 T 2 7 | 2 3 4 5", "1 hit, 1 hit, 1 hit, 1 hit, 1 stand", "higher", 10, "T 7"),
        ("5 6 6 T | 2 4", "1 double_down", "lower", -20, "6 T 4"),
        ("T 6 2 T | K", "1 double_down", "bust", -20, "6 T"),
        ("A 6 K 5", "", "natural", 15, "6 5"),
        ("A T K 6", "", "natural", 15, "T 6"),
        ("A T K A", "", "push", 0, "T A"),
        ("T T 9 A", "", "banker_natural", -10, "T A"),
    ],
)
def test_results(ranks, moves, outcome, paid, dealer):
    felt = casino_dealt(ranks)
    if moves:
        felt.play(moves)
    assert (felt.results(), ranks_of(felt.view().dealer)) == ([(1, outcome, paid)], dealer)
    assert (felt.balances(), felt.table.house, felt.table.in_round) == ([paid], -paid, False)


def test_the_deal_goes_from_the_lowest_seat_and_only_the_hole_card_is_down():
    felt = casino_dealt("2 3 9 4 5 8", seats=2)
    dealt = [(it.seat, it.card and it.card[0]) for it in felt.all(e.CardDealt)]
    assert dealt == [(1, "2"), (2, "3"), (0, "9"), (1, "4"), (2, "5"), (0, None)]
    for viewer in (None, 1, 2):
        view = felt.view(viewer)
        assert (view.dealer.cards, view.dealer.total, view.banker) == (["9C", None], None, None)


@pytest.mark.parametrize(("odds", "paid"), [("3:2", 45), ("6:5", 36), ("1:1", 30)])
def test_what_a_natural_pays(odds, paid):
    assert all_stake(casino("A 6 K 5", natural_pays=odds), 30).balances() == [paid]


@pytest.mark.parametrize(("hits", "dealer"), [(False, "6 A"), (True, "6 A T")])
def test_soft_17(hits, dealer):
    felt = casino_dealt("T 6 8 A | T 4", dealer_hits_soft_17=hits).play("1 stand")
    assert ranks_of(felt.view().dealer) == dealer


def test_a_soft_21_stands_without_a_prompt():
    felt = casino_dealt("A 9 4 9 | 6").play("1 hit")
    assert felt.all(e.HandStood) == [e.HandStood(1, True, hand=0)]
    assert felt.results() == [(1, "higher", 10)]


def test_insurance_against_a_natural_pays_two_to_one():
    felt = casino_dealt("T A T A 9 K 9 K", seats=3)
    assert felt.asked() == dict.fromkeys((1, 2, 3), "insurance")
    felt.play("2 insure, 3 pass, 1 insure")
    assert felt.results() == [
        (1, "banker_natural", -10),
        (2, "push", 0),
        (3, "banker_natural", -10),
    ]
    assert felt.balances() == [0, 10, -10]
    assert [it.insurance and it.insurance.net for it in felt.view().seats] == [10, 10, None]


def test_insurance_without_a_natural_is_lost_at_once_and_play_goes_on():
    felt = casino_dealt("T A A 9 K 7", seats=2).play("1 insure, 2 insure")
    assert felt.all(e.ChipsMoved)[0] == e.ChipsMoved("player:p1", "house", 5, "insurance", None)
    assert (felt.balances(), ranks_of(felt.view().dealer)) == ([-5, 10], "A ?")
    assert felt.play("1 stand").balances() == [5, 10]


@pytest.mark.parametrize(("ranks", "offered"), [("T A 9 7", False), ("T K 9 7", True)])
def test_insurance_needs_its_option_and_an_ace(ranks, offered):
    assert casino_dealt(ranks, insurance=offered).asked() == {1: "hand"}


def test_21_on_split_aces_pays_even_money():
    felt = casino_dealt("A 9 A 9 | K 5").play("1 split")
    assert hands(felt) == [("A K", 10, "higher", 10), ("A 5", 10, "lower", -10)]


def test_split_aces_are_prompted_only_to_resplit():
    assert not casino_dealt("A 9 A 9 | A 5").play("1 split").table.in_round
    felt = casino_dealt("A 9 A 9 | A 8 9 K", resplit_aces=True).play("1 split")
    assert list(felt.offers(1)) == ["stand", "split"]
    assert [hand[0] for hand in hands(felt.play("1 split"))] == ["A 8", "A 9", "A K"]


def test_split_aces_that_may_hit_may_double():
    felt = casino_dealt("A 9 A 9 | A", hit_split_aces=True).play("1 split")
    assert list(felt.offers(1)) == ["hit", "stand", "double_down"]


def test_a_resplit_to_four_hands_with_doubles():
    felt = casino_dealt("8 6 8 T | 8 8 3 K | 8 9 | 2 7 | T | 2").play("1 split, 1 split, 1 split")
    assert [hand[0] for hand in hands(felt)] == ["8 3", "8", "8", "8"]
    felt.play("1 double_down")
    assert (felt.view(1).you.prompt.hand, felt.view().waiting_on[0].hand) == (1, 1)
    assert list(felt.offers(1)) == ["hit", "stand", "double_down"]
    felt.play("1 hit, 1 double_down, 1 stand")
    assert hands(felt) == [
        ("8 3 K", 20, "higher", 20),
        ("8 8 9", 10, "bust", -10),
        ("8 2 7", 20, "lower", -20),
        ("8 T", 10, "push", 0),
    ]
    assert [it.hand for it in felt.all(e.PromptOpened) if it.kind == "hand"] == [0] * 4 + [1, 2, 3]


@pytest.mark.parametrize(
    ("ranks", "options", "extra"),
    [
        ("K 9 T 9", {}, ["double_down", "split"]),
        ("K 9 T 9", {"max_hands": 1, "surrender": "late"}, ["double_down", "surrender"]),
        ("5 9 3 9", {"double_on": "9-11"}, []),
        ("5 9 4 9", {"double_on": "9-11"}, ["double_down"]),
        ("A 9 8 9", {"double_on": "9-11"}, []),
        ("5 9 4 9", {"double_on": "10-11"}, []),
        ("5 9 6 9", {"double_on": "10-11"}, ["double_down"]),
        ("5 9 7 9", {"double_on": "10-11"}, []),
    ],
)
def test_what_two_cards_are_offered(ranks, options, extra):
    assert list(casino_dealt(ranks, **options).offers(1)) == ["hit", "stand", *extra]


@pytest.mark.parametrize("move", ["1 hit", "1 split"])
def test_a_hit_or_a_split_ends_the_chance_to_surrender_or_double(move):
    felt = casino_dealt("4 9 4 9 | 2", surrender="late", double_after_split=False).play(move)
    assert list(felt.offers(1)) == ["hit", "stand"]


def test_surrender_costs_half_and_comes_after_the_check_for_a_natural():
    felt = casino_dealt("T K 6 2", surrender="late").play("1 surrender")
    assert (felt.results(), ranks_of(felt.view().dealer)) == ([(1, "surrendered", -5)], "K 2")
    assert casino_dealt("T K 6 A", surrender="late").results() == [(1, "banker_natural", -10)]


def test_with_no_hole_card_a_natural_takes_doubles_and_splits():
    felt = casino_dealt("8 K 8 | 3 T | T 9 | A", hole_card=False)
    assert felt.view().dealer.cards == ["KC"]
    felt.play("1 split, 1 double_down, 1 hit")
    assert hands(felt) == [("8 3 T", 20, "banker_natural", -20), ("8 T 9", 10, "bust", -10)]


@pytest.mark.parametrize(("second", "outcome"), [("K", "push"), ("5", "natural")])
def test_with_no_hole_card_a_natural_and_insurance_wait_for_the_second_card(second, outcome):
    felt = casino_dealt(f"A T A K 6 | T | {second}", seats=2, hole_card=False)
    assert felt.play("1 insure, 2 pass").balances() == [0, 0]
    felt.play("2 hit")
    assert (felt.results()[-1][:2], ranks_of(felt.view().dealer)) == ((1, outcome), f"A {second}")
    # Insuring a natural wins one stake either way.
    assert felt.balances() == [10, -10]


def test_with_no_hole_card_a_natural_against_a_nine_is_paid_at_once():
    assert casino_dealt("A T 9 K 6", seats=2, hole_card=False).results() == [(1, "natural", 15)]


@pytest.mark.parametrize(("chips", "extra"), [(19, []), (20, ["double_down", "split"])])
def test_a_double_or_a_split_must_be_covered(chips, extra):
    felt = casino_dealt("8 9 8 9", credit_limit=0, starting_chips=chips)
    assert list(felt.offers(1)) == ["hit", "stand", *extra]


@pytest.mark.parametrize(("chips", "kind"), [(14, "hand"), (15, "insurance")])
def test_insurance_must_be_covered(chips, kind):
    assert casino_dealt("8 A 8 9", credit_limit=0, starting_chips=chips).asked() == {1: kind}


@pytest.mark.parametrize("hole_card", [True, False])
@pytest.mark.parametrize(("chips", "offered"), [(24, False), (25, True)])
def test_insurance_counts_once_against_what_a_seat_can_cover(hole_card, chips, offered):
    felt = casino_dealt("8 A 8 9", credit_limit=0, starting_chips=chips, hole_card=hole_card)
    assert ("split" in felt.play("1 insure").offers(1)) == offered


def test_a_buy_in_counts_at_once_but_reopens_no_hand():
    felt = casino_dealt(
        "A 5 9 A 6 9 | A 5", seats=2, credit_limit=0, starting_chips=20, resplit_aces=True
    )
    felt.play("1 split").operator("buy_in", player_id="p1", amount=50)
    assert not felt.play("2 stand").table.in_round
    felt = casino_dealt("5 9 6 9", credit_limit=0, starting_chips=10)
    with pytest.raises(Refusal, match="Your choices are: hit, stand"):
        felt.play("1 double_down")
    felt.operator("buy_in", player_id="p1", amount=10)
    assert "double_down" in felt.offers(1)
