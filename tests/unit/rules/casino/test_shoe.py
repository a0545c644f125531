"""The shoe: its cut, its retirement, and running out."""

import pytest

from service.audit.verify import verify
from service.rules import events as e
from service.rules.cards import PIPS, sorted_pack
from tests.support.casino import all_stake, casino, casino_dealt
from tests.support.felt import Felt
from tests.support.logs import lines

# Hands of 20, so that every round takes four cards.
TWENTIES = " ".join("TJQK" * 12)


def stand_all(felt):
    round_ = felt.table.round
    while felt.table.in_round and felt.table.round == round_:
        [seat, *_] = felt.asked()
        felt.act(seat, next(it for it in ("cut", "stand", "pass") if it in felt.offers(seat)))
    return felt


def test_the_shoe_is_shuffled_cut_and_burned_only_once_the_stakes_are_in():
    felt = casino(decks=8, auto_cut=False)
    assert felt.table.pack is None
    assert all_stake(felt).offers(1)["cut"].max == 415
    felt.act(1, "cut", position=415)
    assert [it.position for it in felt.all(e.CardDealt)][:4] == [1, 2, 3, 4]
    assert len(felt.all(e.CardBurned)) == 1


def test_the_cut_goes_round_the_seats_that_are_dealt_in():
    felt = casino(seats=3, shuffle_every_round=True, next_round_seconds=0, auto_cut=False)
    for _ in range(4):
        stand_all(all_stake(felt))
    stand_all(felt.play("1 stake 10, 2 pass, 3 stake 10"))
    assert [it.seat for it in felt.all(e.PackCut)] == [1, 2, 3, 1, 3]


@pytest.mark.parametrize(("penetration", "rounds"), [(25, 3), (26, 4)])
def test_the_shoe_is_retired_after_the_round_that_reaches_its_penetration(penetration, rounds):
    felt = casino(TWENTIES, decks=1, penetration=penetration, next_round_seconds=0)
    for _ in range(rounds):
        assert not felt.all(e.PackRetired)
        stand_all(all_stake(felt))
    assert felt.all(e.PackRetired) == [e.PackRetired(1, "penetration")]
    assert [it.shuffle for it in felt.all(e.ShuffleRevealed)] == [1]


def test_a_shoe_that_runs_out_in_mid_round():
    low_cards_last = sorted(sorted_pack(1), key=lambda card: -PIPS[card])
    felt = casino(
        seats=7,
        decks=1,
        penetration=85,
        next_round_seconds=0,
        auto_cut=False,
        stacked_packs=[low_cards_last],
    )
    stand_all(all_stake(stand_all(all_stake(felt))))
    all_stake(felt)
    while list(felt.asked().values()) == ["hand"]:
        felt.act(*felt.asked(), "hit")
    on_table = felt.table.cards_in_round()
    assert (felt.asked(), felt.table.pack.size) == ({2: "cut"}, 52 - len(on_table))
    assert (felt.view().dealer.cards[1], felt.all(e.ShuffleRevealed)) == (None, [])
    assert verify(lines(felt)).verdict == "incomplete"
    stand_all(felt)
    assert {it.shuffle for it in felt.all(e.CardDealt)} == {1, 2}
    assert felt.all(e.PackRetired) == [
        e.PackRetired(1, "exhausted"),
        e.PackRetired(2, "short_shoe"),
    ]
    assert all_stake(felt).table.pack.size == 52
    felt.operator("close")
    assert verify(lines(stand_all(felt))).verdict == "sound"


@pytest.mark.parametrize(("decks", "offered"), [(1, False), (2, True)])
def test_no_split_is_offered_once_the_players_hold_nine_hands_for_each_deck(decks, offered):
    felt = casino_dealt("2 4 5 6 7 8 9 T | 2 4 5 6 7 8 9 T | K K J", seats=7, decks=decks)
    felt.play("1 split, 1 stand, 1 stand, 2 split")
    assert sum(len(seat.hands) for seat in felt.view().seats) == 9
    assert ("split" in felt.play("2 stand, 2 stand").offers(3)) == offered


def test_a_stack_may_name_every_copy_of_a_card_and_no_more():
    stacked = ["2C", "9S", "9S", "9S", "5H"]
    felt = Felt(1, game="permanent_bank", decks=2, auto_cut=True, stacked_packs=[stacked])
    all_stake(felt.play("1 start"))
    assert [it.card for it in felt.all(e.CardDealt)][:3] == ["9S", "9S", "5H"]
    felt.operator("close")
    assert verify(lines(stand_all(felt))).verdict == "sound"
