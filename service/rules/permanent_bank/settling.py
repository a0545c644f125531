"""What insurance, naturals and the showdown pay, from the lowest seat up; and the round's end."""

from service.rules import events as e
from service.rules.cards import is_natural, total
from service.rules.chips import move_chips, settle_hand
from service.rules.dealing import retire_pack
from service.rules.permanent_bank.options import NATURAL_ODDS, own_options
from service.rules.permanent_bank.places import dealer_hand, players, stake_of
from service.rules.play import Play
from service.rules.rounds import end_round
from service.rules.state import Seat, Table
from service.rules.terms import HOUSE, Outcome


def unsettled(table: Table) -> list[tuple[Seat, int]]:
    return [
        (player, number)
        for player in players(table)
        for number, hand in enumerate(player.hands)
        if hand.outcome is None
    ]


def dealer_natural(play: Play) -> None:
    for player in players(play.table):
        _settle_insurance(play, player, won=True)
    for player, number in unsettled(play.table):
        if _holds_natural(play, player):
            settle_hand(play, player, number, "push", 0)
        else:
            settle_hand(play, player, number, "banker_natural", -stake_of(player.hands[number]))
    _end(play)


def no_dealer_natural(play: Play) -> None:
    """Settle lost insurance and players' naturals.

    Settles only what is still open, since a cut can make the dealer's turn start over.
    """
    dealt_in = players(play.table)
    for player in dealt_in:
        _settle_insurance(play, player, won=False)
    for player in dealt_in:
        if player.hands[0].outcome is None and _holds_natural(play, player):
            won, staked = NATURAL_ODDS[own_options(play.table).natural_pays]
            settle_hand(play, player, 0, "natural", stake_of(player.hands[0]) * won // staked)


def showdown(play: Play) -> None:
    to_beat = total(play.faces(dealer_hand(play.table)))
    for player, number in unsettled(play.table):
        hand = player.hands[number]
        outcome, stakes_won = _compare(total(play.faces(hand)), to_beat)
        settle_hand(play, player, number, outcome, stakes_won * stake_of(hand))
    _end(play)


def _compare(count: int, to_beat: int) -> tuple[Outcome, int]:
    if to_beat > 21:
        return "banker_bust", 1
    if count == to_beat:
        return "push", 0
    return ("higher", 1) if count > to_beat else ("lower", -1)


def _holds_natural(play: Play, player: Seat) -> bool:
    return len(player.hands) == 1 and is_natural(play.faces(player.hands[0]))


def _settle_insurance(play: Play, player: Seat, *, won: bool) -> None:
    if player.insurance is None or player.insurance.net is not None:
        return
    stake = player.insurance.stake
    paid = 2 * stake if won else -stake
    payer, payee = (HOUSE, player.account) if won else (player.account, HOUSE)
    play.emit(e.InsuranceSettled(player.number, player.player_id, stake, paid))
    move_chips(play, payer, payee, abs(paid), "insurance")


def _end(play: Play) -> None:
    end_round(play)
    pack, penetration = play.table.pack, own_options(play.table).penetration
    # A shoe shuffled in mid-round lacks the cards that were on the table, so it is not used again.
    if pack and pack.withheld:
        retire_pack(play, "short_shoe")
    elif pack and 100 * pack.drawn >= penetration * pack.size:
        retire_pack(play, "penetration")
