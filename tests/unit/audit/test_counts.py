"""The counts of cards and chips stand alone, with no replay to get to a fault before them."""

import pytest

from service.log.faults import Unsound
from tests.support.counts import count
from tests.support.logs import eventful, events, find


@pytest.mark.parametrize(
    ("kind", "change", "words"),
    [
        ("shuffle_committed", {"size": 51}, "52 cards are in no hand"),
        ("card_dealt", {"position": 2}, "next card is at 1"),
        ("card_dealt", {"shuffle": 1}, "Shuffle 1 is not in use"),
        ("card_shown", {"seat": 3}, "holds no such card"),
        ("shuffle_revealed", {"seed": "0" * 64}, "SHA-256 of this seed"),
        ("stake_redoubled", {"amount": 30}, "cannot make it 30"),
        ("hand_settled", {"seat": 1}, "no hand left to settle"),
        ("hand_settled", {"seat": 3}, "is face down"),
        ("hand_settled", {"paid": 79}, "`paid` is 80"),
        ("bid_accepted", {"amount": 6}, "payment due is 6"),
        ("bid_accepted", {"buyer": 7}, "Nobody is in seat 7"),
        ("seat_left", {"owes": 1}, "`owes` 0"),
    ],
)
def test_an_altered_event(kind, change, words):
    log = events(eventful())
    find(log, kind)["data"] |= change
    with pytest.raises(Unsound, match=words):
        count(log)


@pytest.mark.parametrize(
    ("kind", "which", "words"),
    [
        ("pack_cut", {}, "uncut"),
        ("shuffle_revealed", {}, "seed of shuffle 1 should come first"),
        ("chips_moved", {"reason": "cash_out"}, "should be cashed out first"),
        ("seat_left", {}, "Seat 2 should be cashed out and left"),
        ("hand_settled", {}, "No payment is due"),
    ],
)
def test_a_missing_event(kind, which, words):
    log = events(eventful())
    log.remove(find(log, kind, **which))
    with pytest.raises(Unsound, match=words):
        count(log)


def test_a_hand_that_is_neither_settled_nor_paid():
    log = events(eventful())
    at = log.index(find(log, "hand_settled"))
    with pytest.raises(Unsound, match="seat 2 was never settled"):
        count(log[:at] + log[at + 2 :])


def test_a_seed_that_would_give_away_a_hidden_card():
    log = events(eventful())
    log.insert(log.index(find(log, "stake_placed")), find(log, "shuffle_revealed", shuffle=2))
    with pytest.raises(Unsound, match="while a card is face down"):
        count(log)


def test_a_bank_bought_past_the_credit_limit():
    log = events(eventful())
    log[0]["data"]["options"]["credit_limit"] = 0
    find(log, "bid_accepted")["data"]["amount"] = 900
    find(log, "chips_moved", reason="bank_sale")["data"]["amount"] = 900
    with pytest.raises(Unsound, match="past the table's credit limit"):
        count(log)
