"""`vingtun simulate`."""

import os
import sys
from typing import Any

import click
import msgspec

from service.api.fields import load
from service.api.schemas import OPTION_SCHEMAS
from service.rules.games import GAMES
from service.rules.terms import MAX_SEATS, GameName
from service.simulation import playing
from service.simulation.odds import in_words, odds_of

_MOST_PROCESSES = 256


def _read_options(ctx: click.Context, param: click.Parameter, texts: list[str]) -> dict[str, Any]:
    options = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not (name and equals):
            raise click.BadParameter(f"{text!a} is not NAME=VALUE, as in max_stake=50.")
        if name in options:
            raise click.BadParameter(f"{name!a} is given twice.")
        try:
            options[name] = msgspec.json.decode(os.fsencode(value))
        except (ValueError, RecursionError):
            # A word such as late, or 3:2, needs no quotes.
            options[name] = value
    return options


@click.command()
@click.argument("game", type=click.Choice(list(GAMES)))
@click.option(
    "-o",
    "--option",
    "options",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_read_options,
    help="A table option, such as decks=2 or bonus=never. May be given more than once.",
)
@click.option("--rounds", type=click.IntRange(100, 10**9), default=200_000, show_default=True)
@click.option("--seats", type=click.IntRange(1, MAX_SEATS), help="By default, the game's fewest.")
@click.option("--seed", type=click.IntRange(0, 2**53 - 1), default=1, show_default=True)
@click.option(
    "--processes",
    type=click.IntRange(1, _MOST_PROCESSES),
    default=lambda: min(os.cpu_count() or 1, _MOST_PROCESSES),
    help="By default, one for each core. The result does not depend on it.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def simulate(
    game: GameName,
    options: dict[str, Any],
    rounds: int,
    seats: int | None,
    seed: int,
    processes: int,
    as_json: bool,
) -> None:
    """Measure the bank's edge, with the basic strategy in every seat. It needs no service."""
    checked = load(OPTION_SCHEMAS[game], options, within="options")
    plan = playing.make_plan(game, checked, seats, rounds, seed)
    hidden = not sys.stderr.isatty()
    with click.progressbar(length=rounds, label="Playing", file=sys.stderr, hidden=hidden) as bar:
        odds = odds_of(plan, playing.simulate(plan, processes, bar.update))
    click.echo(msgspec.json.encode(odds).decode() if as_json else "\n".join(in_words(odds)))
