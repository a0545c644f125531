"""`vingtun replay`."""

import sys
from collections.abc import Iterator
from typing import BinaryIO, NoReturn

import click

from service.audit.plain_text import plain_detail
from service.audit.report import Verdict
from service.audit.rounds_in_log import LoggedRound, rounds_in
from service.audit.story import tell_round
from service.cli.verify import EXIT_CODES
from service.log.entries import read_entries
from service.log.faults import Unreadable, Unsound
from service.log.ndjson import lines_of
from service.rules.terms import MAX_SEATS, MAX_SEQ


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--round", "wanted", type=click.IntRange(1, MAX_SEQ), help="Tell only this round.")
@click.option("--seat", type=click.IntRange(1, MAX_SEATS), help="Tell it as this seat saw it.")
def replay(file: BinaryIO, wanted: int | None, seat: int | None) -> None:
    """Tell the rounds of a table's log in words. A FILE of - is standard input.

    It follows the hash chain, but only `vingtun verify` checks the play.
    """
    last = 0
    for found in _rounds(file):
        if wanted in (None, found.number):
            gap = "\n" if last and not wanted else ""
            click.echo(gap + "\n".join(tell_round(found.records, found.seated, {}, seat)))
        if wanted == found.number:
            return
        last = found.number
    if wanted:
        held = f"Its last is round {last}." if last else "It has none."
        raise click.BadParameter(f"The log has no round {wanted}. {held}", param_hint="'--round'")
    if not last:
        click.echo("No round is opened in this log.")


def _rounds(file: BinaryIO) -> Iterator[LoggedRound]:
    try:
        yield from rounds_in(read_entries(lines_of(file)))
    except Unsound as fault:
        _stop("unsound", f"The log is unsound at event {fault.seq}. {fault.detail}")
    except Unreadable as fault:
        _stop("unreadable", fault.detail)
    except OSError as error:
        _stop("unreadable", f"The file cannot be read: {error}")


def _stop(verdict: Verdict, detail: str) -> NoReturn:
    click.echo(f"Error: {plain_detail(detail)}", err=True)
    sys.exit(EXIT_CODES[verdict])
