"""The output of a command that goes through many tables."""

import sys
from collections.abc import Iterable

import click


def report(outcomes: Iterable[tuple[str, str, bool]], heading: str) -> None:
    """A line for each table, with what came of it and whether that went well, and then a count."""
    done = failed = 0
    for table_id, outcome, went_well in outcomes:
        click.echo(f"{table_id}: {outcome}")
        done, failed = done + went_well, failed + (not went_well)
    click.echo(f"{heading}: {done:,}." + f" Failed: {failed:,}." * bool(failed))
    sys.exit(1 if failed else 0)
