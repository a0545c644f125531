"""The casino game's second opinion, with bugs planted in the rules; and its rounds in words."""

import pytest

from service.audit.round_detail import round_detail
from service.audit.rounds_in_log import rounds_in
from service.audit.story import tell_round
from service.log.entries import read_entries
from service.log.faults import Unsound
from service.rules import dealing
from service.rules import events as e
from service.rules.permanent_bank import dealer, drawing, first_cards, joint_cut, settling
from service.rules.permanent_bank.options import NATURAL_ODDS
from tests.support.casino import casino_dealt
from tests.support.counts import caught, count
from tests.support.joint_cut import joint_table, opened, pledged
from tests.support.logs import eventful_casino, events, find, lines, random_felt


def test_a_natural_paid_at_the_wrong_odds(monkeypatch):
    monkeypatch.setitem(NATURAL_ODDS, "3:2", (2, 2))
    assert "owed and paid 15" in caught(casino_dealt("A 6 K 5"), "chips", e.HandSettled)


def test_a_tie_that_goes_to_the_house(monkeypatch):
    monkeypatch.setattr(settling, "_compare", lambda count, to_beat: ("tie_to_bank", -1))
    assert "is `push`" in caught(casino_dealt("T T 8 8").play("1 stand"), "chips", e.HandSettled)


def test_split_aces_paid_as_a_natural(monkeypatch):
    monkeypatch.setattr(settling, "_holds_natural", lambda play, player: len(player.hands) > 1)
    felt = casino_dealt("A 9 A | K 5 | 9", hole_card=False).play("1 split")
    assert "is `higher`" in caught(felt, "chips", e.HandSettled)


@pytest.mark.parametrize(
    ("ranks", "draws_below", "kind", "words"),
    [
        ("T T 9 6", 16, e.HandSettled, "before the dealer has finished"),
        ("T T 9 7", 18, e.CardDealt, "T 7 should take no card"),
    ],
)
def test_a_dealer_who_draws_too_little_or_too_much(monkeypatch, ranks, draws_below, kind, words):
    monkeypatch.setattr(dealer, "must_draw", lambda cards, _: dealer.total(cards) < draws_below)
    assert words in caught(casino_dealt(ranks).play("1 stand"), "chips", kind)


def test_a_dealers_natural_that_goes_unnoticed(monkeypatch):
    monkeypatch.setattr(first_cards, "is_natural", lambda cards: False)
    felt = casino_dealt("T A 6 K | K").play("1 insure, 1 hit")
    assert "against A K is paid 10" in caught(felt, "chips", e.InsuranceSettled)


def test_a_double_past_the_credit_limit(monkeypatch):
    monkeypatch.setattr(drawing, "can_add", lambda *arguments: True)
    felt = casino_dealt("5 T 6 9 | 2", credit_limit=0, starting_chips=10).play("1 double_down")
    assert "and paid -10 on 20" in caught(felt, "chips", e.HandSettled)


def test_a_card_dealt_more_often_than_there_are_decks(monkeypatch):
    monkeypatch.setattr(dealing, "card_at", lambda play, pack, position: "9C")
    assert "one 9C" in caught(casino_dealt("", decks=3), "cards", e.CardDealt)


@pytest.mark.parametrize(
    ("kind", "change", "words"),
    [
        ("shuffle_committed", {"size": 52}, "104 cards are in no hand"),
        ("card_dealt", {"card": None}, "should be face up"),
        ("hand_doubled", {"amount": 30}, "this stake to 20"),
        ("hand_doubled", {"hand": 2}, "no hand 2 in play"),
        ("hand_split", {"seat": 2, "amount": 20}, "Only a pair may split"),
        ("hand_surrendered", {"seat": 1, "hand": 1}, "Only the first two cards"),
        ("insurance_taken", {"amount": 10}, "for half the stake of 10"),
        ("insurance_settled", {"seat": 2}, "no insurance to settle"),
        ("insurance_settled", {"paid": 10}, "is paid -5"),
    ],
)
def test_the_counts_alone_catch_an_altered_event(kind, change, words):
    log = events(eventful_casino())
    find(log, kind)["data"] |= change
    with pytest.raises(Unsound, match=words):
        count(log)


def test_an_insurance_that_is_neither_settled_nor_paid():
    log = events(eventful_casino())
    at = log.index(find(log, "insurance_settled"))
    with pytest.raises(Unsound, match="seat 1 was never settled"):
        count(log[:at] + log[at + 2 :])


def rounds_of(felt):
    return list(rounds_in(read_entries(lines(felt))))


def test_a_round_has_the_dealers_hand_split_hands_and_insurance():
    first, *_, last = (round_detail(it.records, it.seated) for it in rounds_of(eventful_casino()))
    assert [(it.player_id, it.hand, it.total, it.stake, it.net) for it in first.hands] == [
        ("house", 0, 17, None, -15),
        ("p1", 0, 20, 20, 20),
        ("p1", 1, 20, 10, 10),
        ("p2", 0, 16, 20, -10),
    ]
    assert [(it.seat, it.stake, it.net) for it in first.insurances] == [(1, 5, -5)]
    assert [it.action for it in first.decisions] == [
        "stake", "stake", "cut", "insure", "pass", "split", "double_down", "hit", "stand",
        "surrender",
    ]  # fmt: skip
    assert ([it.seat for it in last.players], last.decisions[0].action) == ([2], "pass")


@pytest.mark.parametrize("seats", [2, 7])
def test_every_round_of_random_play_adds_up(seats):
    found = rounds_of(random_felt(seats, seats, 600, "permanent_bank"))
    assert len(found) > 10
    for detail in (round_detail(it.records, it.seated) for it in found):
        bank, *hands = detail.hands
        won = sum(it.amount * (1 if it.payee == "house" else -1) for it in detail.payments)
        assert won == (bank.net or 0) == -sum(it.net or 0 for it in (*hands, *detail.insurances))


def test_the_story_names_the_dealer_and_each_split_hand():
    first = rounds_of(eventful_casino())[0]
    told = "\n".join(tell_round(first.records, first.seated, {"p1": "North"}))
    for words in (
        "The house banks against North (seat 1), p2 (seat 2).",
        "The dealer gets a card face down.",
        "p2 does not insure.",
        "North loses 5 on an insurance of 5.",
        "North (first hand) doubles down, to 20.",
        "North (second hand) wins 10 on a stake of 10: 20 beats the dealer's 17.",
        "The dealer: AC 6D, total 17, net -15.",
    ):
        assert words in told


def test_a_joint_cut_dealt_from_the_top(monkeypatch):
    monkeypatch.setattr(dealing, "_next_in_lane", lambda table, pack, seat: pack.drawn)
    assert "at 2, not 1" in caught(opened(pledged(joint_table())), "cards", e.CardDealt)


def test_a_share_that_is_not_the_one_pledged(monkeypatch):
    monkeypatch.setattr(joint_cut, "_check_share", lambda *arguments: None)
    felt = pledged(joint_table())
    felt.act(2, "cut", entropy="0" * 32)
    assert "seat 2 pledged" in caught(felt, "cards", e.ShareGiven)


def test_a_mix_that_leaves_out_a_share(monkeypatch):
    mix_of = joint_cut.mix_of
    monkeypatch.setattr(joint_cut, "mix_of", lambda shares: mix_of({2: shares[2]}))
    assert "The shares mix to" in caught(opened(pledged(joint_table())), "cards", e.PackCut)
