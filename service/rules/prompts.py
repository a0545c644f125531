"""Answering prompts: by the seat, or by the table on its behalf."""

from service.rules.actions import AcceptBid, AnyAnswer, Bid, Cut, Offer, Stake
from service.rules.play import Game, Play
from service.rules.player_keys import check_signed
from service.rules.refusals import Refusal, bad_field, illegal
from service.rules.state import Prompt, Table


def answer(play: Play, game: Game, seat: int, action: AnyAnswer) -> None:
    prompt = play.table.prompts.get(seat)
    if prompt is None:
        raise Refusal("not_your_turn", "Your seat has nothing to decide. Wait for a prompt.")
    if action.prompt_id != prompt.id:
        raise Refusal("stale_prompt", f"Your open prompt is {prompt.id}. Answer that one.")
    if isinstance(action, Stake) and action.pledge and not play.table.options.lanes:
        raise bad_field("pledge", "Only a table with joint_cut takes a pledge.")
    question = game.questions[prompt.kind]
    _check_bounds(action, chosen_offer(question.offers(play, prompt), action.name()))
    check_signed(play.table.seats[seat], action)
    question.answer(play, prompt, action, False)


def play_default(play: Play, game: Game, prompt: Prompt) -> None:
    question = game.questions[prompt.kind]
    question.answer(play, prompt, question.default(play, prompt), True)


def is_abandoned(table: Table, prompt: Prompt) -> bool:
    """Whether the default is played at once, without waiting for the seat."""
    leaving = table.seats[prompt.seat].leaving
    untimed = table.options.decision_seconds is None
    return table.closing == "idle" or leaving == "asked" or (leaving == "removed" and untimed)


def chosen_offer(offers: list[Offer], name: str) -> Offer:
    for offer in offers:
        if offer.type == name:
            return offer
    choices = ", ".join(offer.type for offer in offers) or "none"
    raise illegal(f"You cannot {name} now. Your choices are: {choices}.")


def _check_bounds(action: AnyAnswer, offer: Offer) -> None:
    if isinstance(action, (Stake, Bid)):
        _check_range("amount", action.amount, offer)
    elif isinstance(action, Cut) and action.position is not None:
        if offer.min is None:
            raise bad_field("position", "Must be left out: a share is only its entropy.")
        _check_range("position", action.position, offer)
    elif isinstance(action, AcceptBid):
        bidders = [bid.seat for bid in offer.bids or ()]
        if action.seat not in bidders:
            raise bad_field("seat", f"Must be a seat that has bid: {bidders}.")


def _check_range(field: str, value: int, offer: Offer) -> None:
    assert offer.min is not None
    assert offer.max is not None
    if not offer.min <= value <= offer.max:
        raise bad_field(field, f"Must be from {offer.min} to {offer.max}.")
    if offer.step and value % offer.step:
        raise bad_field(field, f"Must be a multiple of {offer.step}, so that payouts are whole.")
