"""How many single-seat rounds one core plays through the rules, with a view for each decision.

Time is CPU time, so other work on the machine matters little.
"""

import time
from typing import Any

import click

from service.rules.terms import GameName
from service.simulation.playing import BATCH_ROUNDS, make_plan, play_batch

_TABLES: dict[str, tuple[GameName, dict[str, Any]]] = {
    "casino game": ("permanent_bank", {}),
    "casino game, shuffled every round": ("permanent_bank", {"shuffle_every_round": True}),
    "private game, one player": ("rotating_bank", {}),
}


@click.command()
@click.option("--batches", type=click.IntRange(1, 100), default=5, show_default=True)
def main(batches: int) -> None:
    """Play some batches of 10,000 rounds at each kind of table."""
    for title, (game, options) in _TABLES.items():
        plan = make_plan(game, options, None, batches * BATCH_ROUNDS, seed=1)
        began = time.process_time()
        for number in range(batches):
            play_batch(plan, number)
        click.echo(f"{title:36}{plan.rounds / (time.process_time() - began):8,.0f} rounds/s")


if __name__ == "__main__":
    main()
