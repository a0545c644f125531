"""Stakes (rule 5), and doubling and redoubling them (rule 6)."""

from service.rules import events as e
from service.rules.actions import AnyAnswer, Double, Offer, Pass, Redouble, SeatAmount, Stake
from service.rules.play import Play, Question
from service.rules.rotating_bank.places import banker, players
from service.rules.state import Prompt, Seat, Table


def ask_for_stakes(play: Play) -> None:
    if play.table.last_prompted is not None:
        play.enter("doubling")
        return
    for player in players(play.table):
        play.prompt(player.number, "stake")


def ask_for_double(play: Play) -> None:
    play.prompt(play.table.bank_seat, "double")


def ask_for_redouble(play: Play) -> None:
    table = play.table
    # A seat that was passed over stays passed over, even if a buy-in has since raised its ceiling.
    turns = [table.bank_seat, *(player.number for player in players(table))]
    for number in turns[turns.index(table.last_prompted or table.bank_seat) + 1 :]:
        player = table.seats[number]
        if 2 * stake_of(player) <= _ceiling(table, player):
            play.prompt(number, "redouble")
            return
    play.enter("second_card")


def stake_of(player: Seat) -> int:
    stake = player.hands[0].stake
    assert stake is not None
    return stake


def _ceiling(table: Table, player: Seat) -> int:
    """The most that a player may have at stake.

    Each player gets an equal share of what the banker can cover. Otherwise a poor banker could win
    much while risking little.
    """
    share = table.cover(banker(table)) // (len(table.round_seats) - 1)
    return min(table.cover(player), max(share, table.options.min_stake))


def _stake_offers(play: Play, prompt: Prompt) -> list[Offer]:
    table = play.table
    most = min(table.options.max_stake, _ceiling(table, table.seats[prompt.seat]))
    return [Offer("stake", min=table.options.min_stake, max=most, step=1)]


def _answer_stake(play: Play, prompt: Prompt, answer: AnyAnswer, by_default: bool) -> None:
    assert isinstance(answer, Stake)
    play.emit(e.StakePlaced(prompt.seat, by_default, amount=answer.amount))


def _answer_double(play: Play, prompt: Prompt, answer: AnyAnswer, by_default: bool) -> None:
    if not isinstance(answer, Double):
        play.emit(e.SeatPassed(prompt.seat, by_default, kind="double"))
        play.enter("second_card")
        return
    stakes = tuple(
        SeatAmount(player.number, min(2 * stake_of(player), _ceiling(play.table, player)))
        for player in players(play.table)
    )
    play.emit(e.StakesDoubled(prompt.seat, stakes=stakes))
    play.enter("redoubling")


def _answer_redouble(play: Play, prompt: Prompt, answer: AnyAnswer, by_default: bool) -> None:
    if isinstance(answer, Redouble):
        play.emit(e.StakeRedoubled(prompt.seat, amount=2 * stake_of(play.table.seats[prompt.seat])))
    else:
        play.emit(e.SeatPassed(prompt.seat, by_default, kind="redouble"))


STAKE = Question(
    offers=_stake_offers,
    default=lambda play, prompt: Stake(prompt.id, play.table.options.min_stake),
    answer=_answer_stake,
)
DOUBLE = Question(
    offers=lambda play, prompt: [Offer("double"), Offer("pass")],
    default=lambda play, prompt: Pass(prompt.id),
    answer=_answer_double,
)
REDOUBLE = Question(
    offers=lambda play, prompt: [Offer("redouble"), Offer("pass")],
    default=lambda play, prompt: Pass(prompt.id),
    answer=_answer_redouble,
)
