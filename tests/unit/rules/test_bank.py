"""Finding, passing and selling the bank."""

import pytest

from service.rules import events as e
from service.rules.refusals import Refusal
from tests.support.felt import Felt, played, stack, staked


def bank_won(**options):
    """Seat 2 of four has just taken the bank with a natural, and is 20 up."""
    return played("T 9", "A K", "T 8", "T 7", **options)


def test_the_highest_seat_cuts_and_the_jack_of_spades_finds_the_banker():
    felt = Felt(3, stacked_packs=[["2C", "JC", "4C", "5C", "JS"]]).play("1 start")
    assert felt.asked() == {3: "cut"}
    felt.play("3 cut")
    assert [turned.seat for turned in felt.all(e.CardTurned)] == [1, 2, 3, 1, 2]
    assert (felt.asked(), felt.table.pack, felt.all(e.CardBurned)) == ({2: "deal"}, None, [])
    assert [revealed.shuffle for revealed in felt.all(e.ShuffleRevealed)] == [1]


def test_start_needs_two_seats_in_play():
    felt = Felt(2).play("2 sit_out")
    with pytest.raises(Refusal, match="needs 2 seats in play"):
        felt.operator("start")


def test_the_cut_for_the_bank_follows_the_highest_seat():
    felt = Felt(2).play("1 start")
    felt.operator("take_seat", player_id="p3")
    assert felt.asked() == {3: "cut"}
    assert felt.play("3 leave").asked() == {2: "cut"}
    assert felt.all(e.PackCut) == []


def test_the_draw_is_called_off_when_one_seat_is_left():
    felt = Felt(2).play("1 start, 2 sit_out")
    assert (felt.asked(), felt.table.phase, len(felt.all(e.ShuffleRevealed))) == ({}, "waiting", 1)
    assert felt.play("2 sit_in, 2 start").asked() == {2: "cut"}


def test_a_new_banker_starts_with_a_new_shuffle():
    felt = bank_won()
    assert [revealed.shuffle for revealed in felt.all(e.ShuffleRevealed)] == [1, 2]
    felt.play("2 deal")
    assert (felt.table.pack.shuffle, felt.table.pack.size, felt.all(e.PackCut)[-1].seat) == (
        3,
        52,
        1,
    )


def test_a_natural_that_is_no_longer_in_play_does_not_take_the_bank():
    felt = staked("T 9", "A K", "A Q", "T 7").play("2 sit_out, 4 stand, 1 stand")
    assert felt.table.banker == 3


def test_the_bank_goes_left_from_a_banker_who_is_not_in_play():
    felt = played("T 9", "T 8", "T 7", "K 7").play("2 sit_out, 1 sit_out")
    assert (felt.asked(), felt.all(e.BankPassed)[-1].reason) == ({3: "deal"}, "succession")
    assert list(felt.offers(3)) == ["deal"]


def test_the_bank_belongs_to_the_player_and_not_to_the_seat():
    felt = played("T 9", "T 8").play("2 sit_out, 1 leave")
    assert (felt.table.banker, felt.table.pack.shuffle) == (None, 2)
    felt.operator("take_seat", player_id="newcomer", seat=1)
    assert felt.all(e.BankPassed)[-1] == e.BankPassed(1, "newcomer", "succession")
    assert felt.table.pack is None


def test_a_leaving_banker_deals_no_round_by_default():
    felt = played("T 9", "T 8", "T 7").play("1 leave")
    assert (felt.table.round, felt.asked()) == (1, {2: "deal"})


def test_the_price_and_the_bank_move_together_and_it_is_not_resold():
    felt = bank_won().play("2 sell_bank")
    assert felt.asked() == {3: "bid", 4: "bid", 1: "bid"}
    felt.play("4 bid 30, 1 pass, 3 bid 5")
    assert [(b.seat, b.amount) for b in felt.offers(2)["accept_bid"].bids] == [(3, 5), (4, 30)]
    felt.act(2, "accept_bid", seat=3)
    assert (felt.table.banker, felt.balances()) == (3, [0, 25, -15, -10])
    assert list(felt.offers(3)) == ["deal"]


@pytest.mark.parametrize(
    "moves", ["3 pass, 4 pass, 1 pass", "3 bid 9, 4 pass, 1 pass, 2 keep_bank"]
)
def test_the_bank_is_offered_once(moves):
    felt = bank_won().play(f"2 sell_bank, {moves}")
    assert (list(felt.offers(2)), felt.balances()[1]) == (["deal"], 20)


def test_bank_sale_can_be_turned_off():
    assert list(bank_won(bank_sale=False).offers(2)) == ["deal"]


def test_a_bid_must_leave_the_least_stake():
    felt = bank_won(chips=(100, 100, 20, 21), credit_limit=0).play("2 sell_bank")
    assert {seat: felt.offers(seat)["bid"].max for seat in felt.asked()} == {4: 1, 1: 90}
    assert bank_won().play("2 sell_bank").offers(1)["bid"].max == 10**12


def test_a_bid_goes_with_its_bidder():
    felt = bank_won().play("2 sell_bank, 3 bid 9, 4 bid 8, 1 pass, 3 leave")
    felt.operator("take_seat", player_id="newcomer", seat=3)
    assert [bid.seat for bid in felt.offers(2)["accept_bid"].bids] == [4]
    assert felt.play("4 sit_out").asked() == {2: "deal"}


def test_the_sale_lapses_when_the_seller_goes():
    felt = bank_won().play("2 sell_bank, 3 bid 9, 2 leave")
    assert (felt.asked(), felt.view().bids, felt.balances()) == ({3: "deal"}, (), [0, -10, -10])


def test_of_several_naturals_the_nearest_to_the_bankers_left_takes_the_bank():
    felt = Felt(3, auto_cut=True, stacked_packs=[["2C", "JS"], stack("T 9", "A K", "A Q")])
    felt.play("1 start, 2 deal, 1 stake 10, 3 stake 10, 2 pass")
    assert (felt.results(), felt.table.banker) == ([(3, "natural", 20), (1, "natural", 20)], 3)
