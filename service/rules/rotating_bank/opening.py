"""Opening a round (rule 2) and dealing its first card (rule 4)."""

from service.rules import events as e
from service.rules.actions import AnyAnswer, Deal, Offer, SellBank
from service.rules.play import Play, Question
from service.rules.rotating_bank.bank import FEWEST_SEATS
from service.rules.rotating_bank.options import own_options
from service.rules.rotating_bank.places import deal_round
from service.rules.rounds import why_no_round
from service.rules.state import Prompt, Table


def ask_for_deal(play: Play) -> None:
    if _may_deal(play.table):
        play.prompt(play.table.bank_seat, "deal")


def review(play: Play) -> None:
    if play.table.prompts and not _may_deal(play.table):
        play.withdraw_prompts()


def deal_first_cards(play: Play) -> None:
    if deal_round(play, 1, face_up=False):
        play.enter("staking")


def _may_deal(table: Table) -> bool:
    return table.banker in table.in_play() and why_no_round(table, FEWEST_SEATS) is None


def _offers(play: Play, prompt: Prompt) -> list[Offer]:
    if play.table.bank_for_sale and own_options(play.table).bank_sale:
        return [Offer("deal"), Offer("sell_bank")]
    return [Offer("deal")]


def _answer(play: Play, prompt: Prompt, answer: AnyAnswer, by_default: bool) -> None:
    table = play.table
    if isinstance(answer, SellBank):
        play.emit(e.SaleOpened(prompt.seat))
        play.enter("selling_bank")
        return
    seats = tuple(table.in_play())
    play.emit(e.RoundOpened(prompt.seat, by_default, round=table.round + 1, seats=seats))
    play.enter("first_card")


DEAL = Question(_offers, lambda play, prompt: Deal(prompt.id), _answer)
