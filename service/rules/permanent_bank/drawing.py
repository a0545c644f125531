"""The players' turns: hitting, standing, doubling down, splitting and surrendering."""

from service.rules import events as e
from service.rules.actions import AnyAnswer, DoubleDown, Hit, Offer, Split, Stand, Surrender
from service.rules.cards import PIPS, total
from service.rules.chips import settle_hand
from service.rules.dealing import show
from service.rules.permanent_bank.options import own_options
from service.rules.permanent_bank.places import can_add, deal_to, players, stake_of
from service.rules.play import Play, Question
from service.rules.state import Prompt, Seat, Table
from service.rules.terms import DEALER

# A deck counts 340, a hand at most 30 and the dealer's 26, so nine hands cannot use up a deck.
_HANDS_PER_DECK = 9
_DOUBLING_TOTALS = {"any": range(21), "9-11": range(9, 12), "10-11": range(10, 12)}
_HIT, _STAND = Offer("hit"), Offer("stand")
_DOUBLE_DOWN, _SPLIT, _SURRENDER = Offer("double_down"), Offer("split"), Offer("surrender")


def players_draw(play: Play) -> None:
    for player in players(play.table):
        for number, hand in enumerate(player.hands):
            finished = hand.outcome or (hand.stood and not hand.wants_card)
            if not (finished or _play_on(play, player, number)):
                return
    play.enter("banker_drawing")
    show(play, DEALER)


def _play_on(play: Play, player: Seat, number: int) -> bool:
    """Take a hand as far as it goes without a decision. True if that finishes it."""
    table, hand = play.table, player.hands[number]
    if hand.wants_card and not deal_to(play, player.number, number):
        return False
    cards = play.faces(hand)
    count = total(cards)
    if count > 21:
        settle_hand(play, player, number, "bust", -stake_of(hand))
    elif not hand.stood:
        if count < 21 and (
            _may_hit(table, player, cards) or _may_split(table, player, cards, stake_of(hand))
        ):
            _ask(play, player, number)
            return False
        play.emit(e.HandStood(player.number, True, hand=number))
    return True


def _ask(play: Play, player: Seat, number: int) -> None:
    logged = None
    if own_options(play.table).joint_cut:
        # Log the offers. A view is not signed, so the house could otherwise hide a winning double.
        logged = tuple(offer.type for offer in _offers(play, player, number))
    play.prompt(player.number, "hand", number, logged)


def _is_split_ace(player: Seat, cards: list[str]) -> bool:
    return len(player.hands) > 1 and PIPS[cards[0]] == 1


def _may_hit(table: Table, player: Seat, cards: list[str]) -> bool:
    return not _is_split_ace(player, cards) or own_options(table).hit_split_aces


def _may_double(table: Table, player: Seat, cards: list[str], stake: int) -> bool:
    options = own_options(table)
    return (
        total(cards) in _DOUBLING_TOTALS[options.double_on]
        and (len(player.hands) == 1 or options.double_after_split)
        and _may_hit(table, player, cards)
        and can_add(table, player, stake)
    )


def _may_split(table: Table, player: Seat, cards: list[str], stake: int) -> bool:
    if PIPS[cards[0]] != PIPS[cards[1]]:
        return False
    options = own_options(table)
    return (
        len(player.hands) < options.max_hands
        and (options.resplit_aces or not _is_split_ace(player, cards))
        and sum(len(each.hands) for each in players(table)) < _HANDS_PER_DECK * options.decks
        and can_add(table, player, stake)
    )


def _offers(play: Play, player: Seat, number: int) -> list[Offer]:
    table, hand = play.table, player.hands[number]
    cards, stake = play.faces(hand), stake_of(hand)
    offers = [_HIT, _STAND] if _may_hit(table, player, cards) else [_STAND]
    if len(cards) > 2:
        return offers
    if _may_double(table, player, cards, stake):
        offers.append(_DOUBLE_DOWN)
    if _may_split(table, player, cards, stake):
        offers.append(_SPLIT)
    if len(player.hands) == 1 and own_options(table).surrender == "late":
        offers.append(_SURRENDER)
    return offers


def _answer(play: Play, prompt: Prompt, answer: AnyAnswer, by_default: bool) -> None:
    seat, number, player = prompt.seat, prompt.hand, play.table.seats[prompt.seat]
    stake = stake_of(player.hands[number])
    match answer:
        case Stand():
            play.emit(e.HandStood(seat, by_default, hand=number))
        case Hit():
            play.emit(e.HandHit(seat, hand=number))
        case DoubleDown():
            play.emit(e.HandDoubled(seat, hand=number, amount=2 * stake))
        case Split():
            play.emit(e.HandSplit(seat, hand=number, new_hand=len(player.hands), amount=stake))
        case Surrender():
            play.emit(e.HandSurrendered(seat, hand=number))
            settle_hand(play, player, number, "surrendered", -stake // 2)


HAND = Question(
    offers=lambda play, prompt: _offers(play, play.table.seats[prompt.seat], prompt.hand),
    default=lambda play, prompt: Stand(prompt.id),
    answer=_answer,
)
