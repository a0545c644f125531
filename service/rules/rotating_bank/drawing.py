"""The second card (rule 7), the players' draw (rule 9) and the banker's (rule 11)."""

from service.rules import events as e
from service.rules.actions import AnyAnswer, Hit, Offer, Stand
from service.rules.cards import hard_total, total
from service.rules.dealing import show
from service.rules.play import Play, Question
from service.rules.rotating_bank import settling
from service.rules.rotating_bank.places import banker, deal_round, deal_to, players
from service.rules.state import Prompt


def deal_second_cards(play: Play) -> None:
    if deal_round(play, 2, face_up=True):
        settling.naturals(play)


def players_draw(play: Play) -> None:
    for player in players(play.table):
        hand = player.hands[0]
        if hand.outcome or hand.stood:
            continue
        if hand.wants_card:
            deal_to(play, player)
        elif total(play.faces(hand)) > 21:
            settling.bust(play, player)
        else:
            # Even on a hard 21: to stand for the player would betray the face-down card.
            play.prompt(player.number, "hand")
        return
    play.enter("banker_drawing")
    show(play, play.table.bank_seat)


def banker_draws(play: Play) -> None:
    seat = banker(play.table)
    hand = seat.hands[0]
    if hand.wants_card:
        deal_to(play, seat)
    elif hand.stood or total(play.faces(hand)) >= 21 or not settling.unsettled(play.table):
        settling.showdown(play)
    else:
        play.prompt(seat.number, "hand")


def _faces(play: Play, prompt: Prompt) -> list[str]:
    return play.faces(play.table.seats[prompt.seat].hands[0])


def _offers(play: Play, prompt: Prompt) -> list[Offer]:
    if hard_total(_faces(play, prompt)) == 21:
        return [Offer("stand")]
    return [Offer("hit"), Offer("stand")]


def _default(play: Play, prompt: Prompt) -> AnyAnswer:
    if prompt.seat == play.table.banker and total(_faces(play, prompt)) < 17:
        return Hit(prompt.id)
    return Stand(prompt.id)


def _answer(play: Play, prompt: Prompt, answer: AnyAnswer, by_default: bool) -> None:
    if isinstance(answer, Hit):
        play.emit(e.HandHit(prompt.seat, by_default, hand=0))
        return
    play.emit(e.HandStood(prompt.seat, by_default, hand=0))
    if prompt.seat != play.table.banker:
        settling.bonus_on_standing(play, play.table.seats[prompt.seat])


HAND = Question(_offers, _default, _answer)
