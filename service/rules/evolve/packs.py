"""How the events of the cards change a table."""

from service.rules import events as e
from service.rules.evolve.changes import change
from service.rules.state import Dealt, Pack, Table
from service.rules.terms import DEALER

# So that a snapshot stays small, however many have walked away from a pledge.
_STALLS_KEPT = 50


def _pack(table: Table) -> Pack:
    assert table.pack is not None
    return table.pack


@change
def _shuffle_committed(table: Table, event: e.ShuffleCommitted) -> None:
    table.shuffles = event.shuffle
    table.pack = Pack(event.shuffle, event.commitment, event.size, table.cards_in_round())


@change
def _share_given(table: Table, event: e.ShareGiven) -> None:
    seat = table.seats[event.seat]
    seat.share = event.entropy
    if seat.player_id in table.stalls and not table.is_staller(seat.player_id):
        table.stalls = {it: count for it, count in table.stalls.items() if it != seat.player_id}


@change
def _share_withheld(table: Table, event: e.ShareWithheld) -> None:
    seat, stalls = table.seats[event.seat], table.stalls.copy()
    seat.hands = ()
    stalls[seat.player_id] = stalls.pop(seat.player_id, 0) + 1
    table.stalls = dict(list(stalls.items())[-_STALLS_KEPT:])


@change
def _pack_cut(table: Table, event: e.PackCut) -> None:
    pack = _pack(table)
    pack.cut, pack.entropy = event.position, event.entropy
    if table.dealer and event.seat != DEALER:
        table.last_cutter = event.seat


@change
def _card_burned(table: Table, event: e.CardBurned) -> None:
    pack = _pack(table)
    pack.burned = event.card
    pack.drawn += 1


@change
def _card_turned(table: Table, event: e.CardTurned) -> None:
    _pack(table).drawn += 1


@change
def _card_dealt(table: Table, event: e.CardDealt) -> None:
    hand = table.hands_at(event.seat)[event.hand]
    hand.cards += (Dealt(event.shuffle, event.position, event.card),)
    hand.wants_card = False
    _pack(table).drawn += 1


@change
def _card_shown(table: Table, event: e.CardShown) -> None:
    hidden = Dealt(event.shuffle, event.position, None)
    shown = Dealt(event.shuffle, event.position, event.card)
    hand = table.hands_at(event.seat)[event.hand]
    hand.cards = tuple([shown if card == hidden else card for card in hand.cards])
    # The pack in use must not depend on an earlier pack's seed once that round is over.
    if table.pack and table.pack.withheld:
        withheld = table.pack.withheld
        table.pack.withheld = tuple(shown if card == hidden else card for card in withheld)


@change
def _pack_retired(table: Table, event: e.PackRetired) -> None:
    table.retired += (_pack(table),)
    table.pack = None


@change
def _shuffle_revealed(table: Table, event: e.ShuffleRevealed) -> None:
    table.retired = tuple(pack for pack in table.retired if pack.shuffle != event.shuffle)
