"""The dealer's turn, in which there is nothing to decide."""

from collections.abc import Sequence

from service.rules.cards import is_natural, is_soft, total
from service.rules.permanent_bank import settling
from service.rules.permanent_bank.options import PermanentBankOptions, own_options
from service.rules.permanent_bank.places import deal_to, dealer_hand
from service.rules.play import Play
from service.rules.terms import DEALER


def must_draw(cards: Sequence[str], options: PermanentBankOptions) -> bool:
    count = total(cards)
    return count < 17 or (count == 17 and options.dealer_hits_soft_17 and is_soft(cards))


def dealer_draws(play: Play) -> None:
    table, options = play.table, own_options(play.table)
    hand = dealer_hand(table)
    if not options.hole_card:
        if len(hand.cards) == 1 and not deal_to(play, DEALER):
            return
        if is_natural(play.faces(hand)):
            settling.dealer_natural(play)
            return
        settling.no_dealer_natural(play)
    if settling.unsettled(table):
        while must_draw(play.faces(hand), options):
            if not deal_to(play, DEALER):
                return
    settling.showdown(play)
