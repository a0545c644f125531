"""Moving chips. Every movement is one event between two accounts, so none is made or lost."""

from service.rules import events as e
from service.rules.play import Play
from service.rules.state import Seat
from service.rules.terms import Outcome, PaymentReason


def move_chips(
    play: Play,
    payer: str,
    payee: str,
    amount: int,
    reason: PaymentReason,
    reference: str | None = None,
) -> None:
    if amount:
        play.emit(e.ChipsMoved(payer, payee, amount, reason, reference))
        _close_if_too_rich(play)


def settle_hand(play: Play, player: Seat, hand: int, outcome: Outcome, owed: int) -> None:
    """Record a hand's result, and pay it.

    `owed` is the player's gain from the bank. Nobody pays more than they can cover.
    """
    table, stake = play.table, player.hands[hand].stake
    assert stake is not None
    own, bank = table.purse(player.number), table.purse(table.bank_seat)
    payer, payee = (bank, own) if owed > 0 else (own, bank)
    amount = min(abs(owed), payer.cover)
    paid = amount if owed > 0 else -amount
    play.emit(e.HandSettled(player.number, player.player_id, hand, outcome, stake, owed, paid))
    move_chips(play, payer.account, payee.account, amount, "hand")


def _close_if_too_rich(play: Play) -> None:
    """Order a close at the limit of chips.

    Keeps every balance far below 2^53, past which JavaScript and RFC 8785 lose digits.
    """
    table = play.table
    if table.closing in (None, "operator") and table.is_past_chip_limit():
        play.emit(e.CloseOrdered("chip_limit"))
