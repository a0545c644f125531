"""The computed play, through the real rules."""

from collections import Counter
from math import sqrt
from random import Random
from statistics import mean, stdev

import pytest

from service.bots import strategies
from service.bots.rotating_bank import choose
from service.bots.rotating_bank.staking import Terms, bank_value
from service.rules import engine
from service.rules import events as e
from tests.support.felt import Felt, dealt, played, staked


class Unlogged(Felt):
    """Many rounds, without the cost of copying and hashing each step."""

    def run(self, cause):
        return engine.decide(self.table, cause, self.now, self.seeds)


def computed(felt, seat):
    view = felt.view(seat)
    return choose(view, view.you.prompt)


def thumb(felt, seat):
    """The least stake, no doubling, and a draw to 17."""
    match felt.table.prompts[seat].kind:
        case "stake":
            return {"type": "stake", "amount": felt.table.options.min_stake}
        case "hand":
            [hand] = felt.view(seat).seats[seat - 1].hands
            return {"type": "hit" if hand.total < 17 else "stand"}
        case kind:
            return {"type": "deal" if kind == "deal" else "pass"}


def drawing_only(felt, seat):
    return (computed if felt.table.prompts[seat].kind == "hand" else thumb)(felt, seat)


def answer(felt, seat, choice):
    return felt.act(seat, choice.pop("type"), **choice)


def bank_takings(banker, player, seats, rounds, **options):
    """What the bank wins in each round. Any strategies are dealt the same packs."""
    felt = Unlogged(seats, auto_cut=True, shuffle_every_round=True, bank_sale=False, **options)
    felt.act(1, "start")
    takings = []
    for _ in range(rounds):
        bank = felt.table.seats[felt.table.banker]
        before = bank.balance
        felt.act(bank.number, "deal")
        while felt.table.in_round:
            seat = next(iter(felt.table.prompts))
            answer(felt, seat, (banker if seat == bank.number else player)(felt, seat))
        takings.append(bank.balance - before)
    return takings


@pytest.fixture(scope="module")
def by_thumb():
    return bank_takings(thumb, thumb, seats=4, rounds=1500)


def standard_errors(takings, others):
    gains = [one - other for one, other in zip(takings, others, strict=True)]
    return mean(gains) / (stdev(gains) / sqrt(len(gains)))


def test_the_player_beats_a_rule_of_thumb(by_thumb):
    assert standard_errors(by_thumb[:600], bank_takings(thumb, computed, 4, 600)) > 3


def test_the_banker_beats_a_rule_of_thumb(by_thumb):
    assert standard_errors(bank_takings(computed, thumb, 4, 600), by_thumb[:600]) > 3


def test_the_players_draw_gains_by_itself(by_thumb):
    assert standard_errors(by_thumb, bank_takings(thumb, drawing_only, 4, len(by_thumb))) > 3


def test_the_bankers_draw_gains_by_itself_against_the_draw_that_it_expects():
    reading, to_17 = (bank_takings(each, drawing_only, 2, 1000) for each in (drawing_only, thumb))
    assert standard_errors(reading, to_17) > 3


def random_table(seats, bonus, luck):
    least = luck.choice([1, 10, 10**9])
    return Unlogged(
        seats,
        luck.getrandbits(32),
        max_seats=seats,
        bonus=bonus,
        min_stake=least,
        max_stake=min(least * luck.choice([1, 2, 10, 1000]), 10**9),
        credit_limit=luck.choice([None, 0, 5 * least]),
        starting_chips=least * luck.choice([2, 7, 40]),
        auto_cut=luck.random() < 0.5,
        shuffle_every_round=luck.random() < 0.3,
        bank_sale=luck.random() < 0.8,
    )


@pytest.mark.parametrize("bonus", ["always", "winning_hands", "never"])
def test_the_rules_accept_every_answer(bonus):
    luck, answers = Random(bonus), Counter()
    for seats in [*range(2, 11)] * 3:
        felt = random_table(seats, bonus, luck)
        felt.act(1, "start")
        while felt.table.prompts and felt.table.round < 15:
            seat = luck.choice(list(felt.table.prompts))
            # Random moves lead to hands, stakes and bids that sound play never would.
            if felt.table.prompts[seat].kind == "cut" or luck.random() < 0.3:
                choice = strategies.choose("random", felt.view(seat), luck)
            else:
                choice = computed(felt, seat)
                answers[choice["type"]] += 1
            answer(felt, seat, choice)
    assert answers.keys() == {
        "deal", "sell_bank", "stake", "double", "redouble", "pass",
        "hit", "stand", "bid", "accept_bid", "keep_bank",
    }  # fmt: skip


def test_an_ace_is_backed_as_far_as_credit_allows():
    felt = dealt("9 9", "A 5", "6 5", chips=(500, 35, 500), credit_limit=0)
    assert [computed(felt, seat)["amount"] for seat in (2, 3)] == [35, 10]


@pytest.mark.parametrize(("stake", "choice"), [(10, "double"), (100, "pass")])
def test_a_banker_with_a_ten_fears_a_high_stake(stake, choice):
    assert computed(dealt("T 9", "6 5").play(f"2 stake {stake}"), 1) == {"type": choice}


@pytest.mark.parametrize(
    ("hand", "stake", "choice"), [("A 5", 100, "redouble"), ("6 5", 10, "pass")]
)
def test_a_rash_double_is_redoubled_on_an_ace(hand, stake, choice):
    assert computed(dealt("T 9", hand).play(f"2 stake {stake}, 1 double"), 2) == {"type": choice}


def test_a_stake_at_its_ceiling_does_not_count_against_a_double():
    felt = dealt("T 9", "A 5", "6 5", chips=(900, 100, 900), credit_limit=0)
    assert computed(felt.play("2 stake 100, 3 stake 10"), 1) == {"type": "double"}


@pytest.mark.parametrize(("bonus", "choice"), [("always", "hit"), ("never", "stand")])
def test_four_cards_draw_only_for_a_bonus(bonus, choice):
    felt = staked("T 9", "A 2 3 4", bonus=bonus).play("2 hit, 2 hit")
    assert computed(felt, 2) == {"type": choice}


@pytest.mark.parametrize(("stakes", "choice"), [((100, 10), "stand"), ((10, 100), "hit")])
def test_the_banker_draws_against_the_larger_stake(stakes, choice):
    # A hand that stood showing a 5 is most likely 15. One that shows 19 is at least 20.
    felt = dealt("T 7", "T 5", "2 9 T").play("2 stake {}, 3 stake {}, 1 pass".format(*stakes))
    assert computed(felt.play("2 stand, 3 hit, 3 stand"), 1) == {"type": choice}


def for_sale(**options):
    """Seat 2 has won the bank, and offers it to seats 1 and 3."""
    felt = played("T 9", "A K", "T 8", **options)
    answer(felt, 2, computed(felt, 2))
    return felt


def test_bids_rise_from_half_the_banks_worth_and_stop_short_of_it():
    worth = int(bank_value(Terms("always", 10, 10, 2)))
    assert computed(for_sale(max_stake=10), 1) == {"type": "bid", "amount": worth // 2}
    outbid = for_sale(max_stake=10).play(f"3 bid {worth - 1}")
    assert computed(outbid, 1) == {"type": "bid", "amount": worth}
    assert computed(for_sale(max_stake=10).play(f"3 bid {worth}"), 1) == {"type": "pass"}


def test_the_bank_is_sold_only_for_more_than_its_worth():
    worth = int(bank_value(Terms("always", 10, 10, 2)))
    felt = for_sale(max_stake=10).play(f"1 bid {worth}, 3 pass")
    assert computed(felt, 2) == {"type": "keep_bank"}
    felt = for_sale(max_stake=10).play(f"1 bid {worth}, 3 bid {worth + 1}")
    assert computed(felt, 2) == {"type": "accept_bid", "seat": 3}


def test_a_losing_bank_draws_no_bid_and_goes_for_any():
    felt = for_sale()
    assert computed(felt, 1) == {"type": "pass"}
    answer(felt.play("1 pass, 3 bid 1"), 2, computed(felt, 2))
    assert [(sale.buyer, sale.amount) for sale in felt.all(e.BidAccepted)] == [(3, 1)]
