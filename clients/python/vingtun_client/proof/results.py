"""What each hand is owed, worked out from its cards and docs/rules.md."""

from fractions import Fraction
from math import floor

from vingtun_client.proof.faults import require
from vingtun_client.proof.hands import Hand
from vingtun_client.proof.table import Table

# An outcome and the stakes that it wins, or None if a hand still had to play.
_Result = tuple[str, Fraction | int] | None


def check_results(table: Table) -> None:
    """Judges a round as it ends, when every card is face up."""
    [bank] = table.hands_at(table.bank_seat)
    for number, seat in table.players().items():
        for hand in seat.hands:
            if table.is_casino and not (hand.stake or hand.cards):
                continue
            result = _casino(table, hand, bank) if table.is_casino else _private(table, hand, bank)
            due = result and (result[0], floor(result[1] * hand.stake))
            owed = f"`{due[0]}`, and owed {due[1]}" if due else "unfinished"
            require((hand.outcome, hand.owed) == due, "chips", f"Seat {number}'s hand is {owed}.")
        if seat.insurance:
            paid = seat.insurance["stake"] * (2 if bank.is_natural else -1)
            require(seat.insurance["net"] == paid, "chips", f"Seat {number} is insured for {paid}.")


def dealer_stands(table: Table, dealer: Hand) -> bool:
    hits_17 = dealer.is_soft and table.options["dealer_hits_soft_17"]
    return dealer.total >= (18 if hits_17 else 17)


def _casino(table: Table, hand: Hand, dealer: Hand) -> _Result:
    # With no hole card, a hand can go bust before the dealer's natural is known.
    if dealer.is_natural and (table.options["hole_card"] or hand.total <= 21):
        return ("push", 0) if hand.is_natural else ("banker_natural", -1)
    if hand.is_natural:
        return "natural", Fraction(table.options["natural_pays"].replace(":", "/"))
    if hand.surrendered:
        return "surrendered", Fraction(-1, 2)
    if hand.total > 21:
        return "bust", -1
    if not (hand.has_finished and dealer_stands(table, dealer)):
        return None
    return ("push", 0) if hand.total == dealer.total else _showdown(hand, dealer)


def _private(table: Table, hand: Hand, banker: Hand) -> _Result:
    if banker.is_natural:
        return ("both_naturals", -1) if hand.is_natural else ("banker_natural", -2)
    if hand.is_natural:
        return "natural", 2
    if hand.total > 21:
        return "bust", -1
    if not hand.has_finished:
        return None
    bonus = None if table.options["bonus"] == "never" else _bonus(hand)
    if bonus and table.options["bonus"] == "always":
        return bonus
    if not (banker.has_finished or banker.total >= 21):
        return None
    outcome, won = ("tie_to_bank", -1) if hand.total == banker.total else _showdown(hand, banker)
    return bonus if bonus and won > 0 else (outcome, won)


def _showdown(hand: Hand, bank: Hand) -> tuple[str, int]:
    if bank.total > 21:
        return "banker_bust", 1
    return ("higher", 1) if hand.total > bank.total else ("lower", -1)


def _bonus(hand: Hand) -> _Result:
    if len(hand.cards) >= 5:
        return "card_bonus", 2 ** (len(hand.cards) - 4)
    return ("three_sevens", 2) if hand.pips == [7, 7, 7] else None
