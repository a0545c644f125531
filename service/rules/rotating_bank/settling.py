"""What hands win: naturals (rule 8), busts (9), bonuses (10) and the showdown (12)."""

from typing import NamedTuple

from service.rules.cards import is_natural, total
from service.rules.chips import settle_hand
from service.rules.dealing import show
from service.rules.play import Play
from service.rules.rotating_bank.bank import pass_bank
from service.rules.rotating_bank.options import own_options
from service.rules.rotating_bank.places import banker, players
from service.rules.rotating_bank.staking import stake_of
from service.rules.rounds import end_round
from service.rules.state import Seat, Table
from service.rules.terms import Outcome


class Result(NamedTuple):
    """A hand's outcome, and how many times its stake it wins."""

    outcome: Outcome
    stakes_won: int


def unsettled(table: Table) -> list[Seat]:
    return [player for player in players(table) if player.hands[0].outcome is None]


def naturals(play: Play) -> None:
    table = play.table
    holders = [player for player in players(table) if is_natural(_faces(play, player))]
    if not is_natural(_faces(play, banker(table))):
        _settle(play, [(player, Result("natural", 2)) for player in holders])
        play.enter("drawing")
        return
    show(play, table.bank_seat)
    both, alone = Result("both_naturals", -1), Result("banker_natural", -2)
    _settle(play, [(player, both if player in holders else alone) for player in players(table)])
    end_round(play)


def bust(play: Play, player: Seat) -> None:
    _settle(play, [(player, Result("bust", -1))])


def bonus_on_standing(play: Play, player: Seat) -> None:
    if own_options(play.table).bonus == "always" and (bonus := _bonus(_faces(play, player))):
        _settle(play, [(player, bonus)])


def showdown(play: Play) -> None:
    table = play.table
    to_beat = total(_faces(play, banker(table)))
    _settle(play, [(player, _compare(play, player, to_beat)) for player in unsettled(table)])
    heirs = [player.number for player in players(table) if player.hands[0].outcome == "natural"]
    end_round(play)
    if heir := next((seat for seat in heirs if seat in table.in_play()), None):
        pass_bank(play, heir, "natural")


def _compare(play: Play, player: Seat, to_beat: int) -> Result:
    cards = _faces(play, player)
    if total(cards) <= to_beat <= 21:
        return Result("tie_to_bank" if total(cards) == to_beat else "lower", -1)
    if own_options(play.table).bonus == "winning_hands" and (bonus := _bonus(cards)):
        return bonus
    return Result("banker_bust" if to_beat > 21 else "higher", 1)


def _bonus(cards: list[str]) -> Result | None:
    if len(cards) >= 5:
        return Result("card_bonus", 2 ** (len(cards) - 4))
    if [card[0] for card in cards] == ["7", "7", "7"]:
        return Result("three_sevens", 2)
    return None


def _settle(play: Play, results: list[tuple[Seat, Result]]) -> None:
    """Show the hands. The banker then collects, and only then pays, each from the left."""
    show(play, *(player.number for player, _ in results))
    for player, result in sorted(results, key=lambda pair: pair[1].stakes_won > 0):
        owed = result.stakes_won * stake_of(player)
        settle_hand(play, player, 0, result.outcome, owed)


def _faces(play: Play, seat: Seat) -> list[str]:
    return play.faces(seat.hands[0])
