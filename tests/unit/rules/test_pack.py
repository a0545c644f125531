"""Shuffle, cut and burn, and the pack that carries over."""

import hashlib

from service.rules import events as e
from service.rules.cards import sorted_pack
from service.rules.shuffle import shuffled
from tests.support.felt import TABLE_ID, Felt, played

# No ace meets a ten, so no natural takes the bank and the pack is dealt to its end.
KINGS_TO_ACES = [rank + suit for rank in "KQJT98765432A" for suit in "CDHS"]


def near_the_end(rounds):
    """Three seats have stood on two cards for `rounds` rounds, from a pack with its aces last."""
    felt = Felt(3, stacked_packs=[["JS"], KINGS_TO_ACES]).play("1 start, 3 cut, 1 deal, 3 cut")
    for _ in range(rounds):
        felt.play("2 stake 10, 3 stake 10, 1 pass, 2 stand, 3 stand, 1 stand, 1 deal")
    return felt


def test_the_cut_is_asked_of_the_bankers_right_only_after_the_commitment():
    felt = Felt(3, stacked_packs=[["2C", "JS"]]).play("1 start, 3 cut")
    *_, committed, prompt = felt.act(2, "deal")
    assert (committed.size, prompt.seat, prompt.kind) == (52, 1, "cut")
    assert (felt.offers(1)["cut"].min, felt.offers(1)["cut"].max) == (1, 51)


def test_the_cards_follow_from_the_revealed_seed_and_the_cut():
    felt = Felt(2, stacked_packs=[["JS"]]).play("1 start, 2 cut, 1 deal")
    felt.act(2, "cut", position=7, entropy="mine")
    felt.operator("void_round")
    seed = bytes.fromhex(felt.all(e.ShuffleRevealed)[1].seed)
    assert hashlib.sha256(seed).hexdigest() == felt.all(e.ShuffleCommitted)[1].commitment
    order = shuffled(sorted_pack(1), seed, TABLE_ID, 2, "mine", 7)
    assert felt.all(e.CardBurned)[0].card == order[0]
    assert {shown.seat: shown.card for shown in felt.all(e.CardShown)} == {1: order[1], 2: order[2]}


def test_the_pack_carries_over():
    felt = played("T 9", "T 8").play("1 deal")
    assert [deal.position for deal in felt.all(e.CardDealt)] == [1, 2, 3, 4, 5, 6]
    assert (felt.view().pack.remaining, len(felt.all(e.CardBurned))) == (45, 1)


def test_shuffle_every_round_reveals_each_seed_at_once():
    felt = played("T 9", "T 8", shuffle_every_round=True)
    assert (felt.table.pack, felt.all(e.ShuffleRevealed)[-1].shuffle) == (None, 2)


def test_a_reshuffle_in_mid_hand_leaves_out_the_hands_and_keeps_the_old_seed_sealed():
    felt = near_the_end(7).play("2 stake 10, 3 stake 10, 1 pass, 2 hit, 2 hit, 2 stand, 3 hit")
    assert felt.view().pack.remaining == 0
    felt.play("3 hit")
    assert (felt.asked(), felt.table.pack.size) == ({3: "cut"}, 52 - 9)
    _, burned, card, *_ = felt.act(3, "cut")
    assert (burned.shuffle, card.seat, card.shuffle, card.position) == (3, 3, 3, 1)
    assert len(felt.all(e.ShuffleRevealed)) == 1
    while felt.table.in_round:
        felt.act(*felt.asked(), "stand")
    assert [revealed.shuffle for revealed in felt.all(e.ShuffleRevealed)] == [1, 2]
    assert felt.table.pack.shuffle == 3


def test_a_reshuffle_can_interrupt_the_second_card():
    felt = near_the_end(8).play("2 stake 10, 3 stake 10, 1 pass")
    assert (felt.table.phase, felt.asked(), felt.table.pack.size) == ("second_card", {3: "cut"}, 49)
    assert felt.offers(3)["cut"].max == 48
    felt.play("3 cut")
    assert felt.all(e.PackCut)[-1].position == 24
    assert [len(seat.hands[0].cards) for seat in felt.view().seats] == [2, 2, 2]
