"""Casino tables with stacked shoes."""

from collections import defaultdict
from itertools import cycle

from tests.support.felt import Felt


def shoe(ranks):
    """A burned 3, and then these ranks in the order of dealing. A `|` is only for the reader."""
    suits = defaultdict(lambda: cycle("CDHS"))
    cards = [rank + next(suits[rank]) for rank in ranks.replace("|", " ").split()]
    return ["3" + next(suits["3"]), *cards]


def casino(ranks="", seats=1, **options):
    """The first round is open, and stakes are awaited."""
    options = {"auto_cut": True, "stacked_packs": [shoe(ranks)], **options}
    return Felt(seats, game="permanent_bank", **options).play("1 start")


def all_stake(felt, amount=10):
    for seat in list(felt.asked()):
        felt.act(seat, "stake", amount=amount)
    return felt


def casino_dealt(ranks, seats=1, **options):
    return all_stake(casino(ranks, seats, **options))


def ranks_of(hand):
    return " ".join(card[0] if card else "?" for card in hand.cards)
