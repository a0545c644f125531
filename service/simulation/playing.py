"""Playing many rounds, in batches whose cards depend only on the seed and their number."""

import signal
from collections.abc import Callable, Iterator
from functools import partial
from multiprocessing import Pool
from random import Random
from typing import Any, NamedTuple

from service.bots.strategies import choose
from service.rules import actions as a
from service.rules import engine
from service.rules import events as e
from service.rules.games import GAMES
from service.rules.refusals import bad_field
from service.rules.state import Table
from service.rules.terms import GameName
from service.rules.views import Names, table_view
from service.simulation.quick_cards import QuickCards
from service.simulation.tally import Scorer, Tally

BATCH_ROUNDS = 10_000

# These options change no odds, and each saves a command. A joint cut allows only the first.
_NO_INTERMISSION: dict[str, Any] = {"next_round_seconds": 0}
_NO_WAITING = {"auto_cut": True, "decision_seconds": None, **_NO_INTERMISSION}
_NO_NAMES = Names(None, {})
_ANSWERS = {kind.name(): kind for kind in a.Answer.__subclasses__()}


class Plan(NamedTuple):
    """What to simulate: a table, its number of seats, how many rounds, and the random seed."""

    created: e.TableCreated
    seats: int
    rounds: int
    seed: int


def make_plan(
    game: GameName, options: dict[str, Any], seats: int | None, rounds: int, seed: int
) -> Plan:
    """A checked plan for a simulation; by default, with as few seats as the game allows."""
    fewest, known = GAMES[game].fewest_seats, GAMES[game].options.__struct_fields__
    shortcuts = _NO_INTERMISSION if options.get("joint_cut") else _NO_WAITING
    hurried = {name: value for name, value in shortcuts.items() if name in known}
    created = engine.create(a.CreateTable(game, hurried | options, sandbox=False))
    table, seats = engine.new_table("", created, 0), fewest if seats is None else seats
    settings = table.options
    if not fewest <= seats <= settings.max_seats:
        raise bad_field("seats", f"Must be from {fewest} to max_seats, {settings.max_seats}.")
    credit = settings.credit_limit
    if credit is not None and settings.starting_chips + credit < settings.min_stake:
        cause = "wallet" if settings.wallet else "credit_limit"
        raise bad_field("options.starting_chips", f"With {cause}, must cover min_stake.")
    return Plan(created, seats, rounds, seed)


def simulate(plan: Plan, processes: int, progress: Callable[[int], None]) -> Tally:
    """Play the plan. `progress` is told the rounds of each batch as it is added."""
    batches = range(-(-plan.rounds // BATCH_ROUNDS))
    whole = Tally()
    # Ctrl-C is for this process alone, which then ends the others.
    deaf = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    with Pool(min(processes, len(batches)), deaf) as pool:
        for tally in pool.imap(partial(play_batch, plan), batches):
            whole.extend(tally)
            progress(tally.rounds.count)
    return whole


def play_batch(plan: Plan, number: int) -> Tally:
    """Play one batch.

    A table that cannot go on, its match being over or its seats broke, is replaced.
    """
    luck, tally = Random(f"{plan.seed}:{number}"), Tally()
    rounds = min(BATCH_ROUNDS, plan.rounds - number * BATCH_ROUNDS)
    while True:
        scorer = Scorer(tally)
        for events in _play_table(plan, luck):
            scorer.follow(events)
            if tally.rounds.count == rounds:
                return tally
        # Often because the banker has won all there is, so to leave it out would skew the mean.
        scorer.end_tenure()


def _play_table(plan: Plan, luck: Random) -> Iterator[list[e.Event]]:
    table = engine.new_table("", plan.created, 0)
    cards = QuickCards(luck, table.options.full_pack)
    for number in range(plan.seats):
        engine.decide(table, a.Cause("operator", None, a.TakeSeat(f"p{number}")), 0, cards)
    yield engine.decide(table, a.Cause("operator", None, a.Start()), 0, cards)
    while table.prompts or table.next_round_at:
        if table.next_round_at:
            cause, at = a.Cause("clock", None, a.EndIntermission()), table.next_round_at
        else:
            cause, at = _next_move(table, cards, luck), table.at
        yield engine.decide(table, cause, at, cards)


def _next_move(table: Table, cards: QuickCards, luck: Random) -> a.Cause:
    seat = next(iter(table.prompts))
    view = table_view(table, "", _NO_NAMES, table.seats[seat], cards, table.at)
    choice = choose("basic", view, luck)
    answer: Any = _ANSWERS[choice.pop("type")](**choice)
    return a.Cause("seat", seat, answer)
