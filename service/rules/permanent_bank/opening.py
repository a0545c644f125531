"""From one round to the next: the intermission, the opening and the stakes."""

from service.rules import events as e
from service.rules.actions import AnyAnswer, Offer, Pass, Stake
from service.rules.instants import to_instant
from service.rules.permanent_bank.options import own_options
from service.rules.permanent_bank.places import players
from service.rules.play import Play, Question
from service.rules.rounds import end_round, why_no_round
from service.rules.state import Prompt, Table
from service.rules.terms import DEALER

FEWEST_SEATS = 1


def rest(play: Play) -> None:
    table = play.table
    seconds = own_options(table).next_round_seconds
    if not seconds:
        open_round(play)
    elif table.next_round_at is None:
        play.emit(e.IntermissionBegan(to_instant(table.at + seconds * 1000)))


def open_round(play: Play) -> None:
    """Open a round and ask for stakes, if one may open.

    No seat in play has its defaults played at once, so a command opens one round at most.
    """
    table = play.table
    if why_no_round(table, FEWEST_SEATS):
        return
    play.emit(e.RoundOpened(DEALER, round=table.round + 1, seats=tuple(table.in_play())))
    play.enter("staking")
    for seat in table.round_seats:
        play.prompt(seat, "stake")


def review(play: Play) -> None:
    """Withdraw the stake prompts at a closing table where nothing is staked.

    Rounds open by themselves, so a close need not wait for one that has no stakes.
    """
    table = play.table
    if table.closing and table.phase == "staking" and not _anyone_staked(table):
        play.withdraw_prompts()


def close_stakes(play: Play) -> None:
    if _anyone_staked(play.table):
        play.enter("dealing")
        return
    end_round(play)
    play.enter("waiting")


def _anyone_staked(table: Table) -> bool:
    return any(player.hands[0].stake for player in players(table))


def _offers(play: Play, prompt: Prompt) -> list[Offer]:
    table, options = play.table, own_options(play.table)
    most, step = min(options.max_stake, table.cover(table.seats[prompt.seat])), options.step
    return [Offer("stake", min=options.min_stake, max=most - most % step, step=step), Offer("pass")]


def _answer(play: Play, prompt: Prompt, answer: AnyAnswer, by_default: bool) -> None:
    if isinstance(answer, Stake):
        play.emit(e.StakePlaced(prompt.seat, amount=answer.amount, pledge=answer.pledge))
    else:
        play.emit(e.SeatPassed(prompt.seat, by_default, kind="stake"))


STAKE = Question(_offers, lambda play, prompt: Pass(prompt.id), _answer)
