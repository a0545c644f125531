"""How late defaults are played, with many tables on the clock and nobody answering."""

import asyncio
import time

import click

from bench.games import start_games
from bench.harness import fresh_service, percentile
from service.rules.actions import TimeOut
from service.rules.events import PromptOpened
from service.rules.instants import to_millis
from service.store.connection import connect
from service.store.events.streams import Streams


@click.command(help=__doc__)
@click.option("--tables", type=click.IntRange(1, 5000), default=1000)
@click.option("--decision-seconds", type=click.IntRange(1, 30), default=5)
def main(tables: int, decision_seconds: int) -> None:
    with fresh_service() as (stack, key):
        port = stack.settings.port
        games = asyncio.run(start_games(port, key, tables, 3, decision_seconds=decision_seconds))
        # Long enough for the draw for the bank and most of a round, all by default.
        time.sleep(decision_seconds * 8)
        streams = Streams(connect(stack.settings.require_redis_url()))
        late = [each for game in games for each in _lateness(streams, game.path.rpartition("/")[2])]
    click.echo(
        f"{tables:,} tables, {len(late):,} defaults, late by: least {min(late):.0f} ms   "
        f"p50 {percentile(late, 0.5):.0f} ms   p99 {percentile(late, 0.99):.0f} ms   "
        f"most {max(late):.0f} ms"
    )


def _lateness(streams: Streams, table_id: str) -> list[float]:
    """From each prompt's first deadline to the `at` of its default."""
    deadlines: dict[int, int] = {}
    late: list[float] = []
    for commit in streams.page(table_id, 0):
        if isinstance(action := commit.read_cause().action, TimeOut):
            late += [commit.at - deadlines[prompt_id] for prompt_id in action.prompt_ids]
        for event in commit.read_events():
            if isinstance(event, PromptOpened) and event.deadline:
                deadlines[event.prompt_id] = to_millis(event.deadline)
    return late


if __name__ == "__main__":
    main()
