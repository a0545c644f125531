"""`vingtun replay`."""

import sys
from collections.abc import Iterator
from typing import NoReturn

import click

from service.audit.plain_text import plain_detail
from service.audit.proof.verify import round_in
from service.audit.report import Verdict
from service.audit.rounds_in_log import LoggedRound, rounds_in
from service.audit.story import tell_round
from service.cli.evidence import FileOrLink, Source, proof_or_log
from service.cli.verify import EXIT_CODES
from service.log.entries import read_entries
from service.log.faults import Unreadable, Unsound
from service.log.ndjson import lines_of
from service.log.proofs import NoProof
from service.rules.terms import MAX_SEATS, MAX_SEQ


@click.command()
@click.argument("file", type=FileOrLink())
@click.option("--round", "wanted", type=click.IntRange(1, MAX_SEQ), help="Tell only this round.")
@click.option("--seat", type=click.IntRange(1, MAX_SEATS), help="Tell it as this seat saw it.")
def replay(file: Source, wanted: int | None, seat: int | None) -> None:
    """Tell the rounds of a table's log, or the round of a proof, in words.

    FILE is as for `vingtun verify`. This follows the hash chain, but only that checks the play, and
    whose word it is.
    """
    last = 0
    for found in _rounds(file, wanted):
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


def _rounds(file: Source, wanted: int | None) -> Iterator[LoggedRound]:
    try:
        found = file if isinstance(file, str) else proof_or_log(lines_of(file))
        if isinstance(found, str):
            yield _proven(found, wanted)
        else:
            yield from rounds_in(read_entries(found))
    except Unsound as fault:
        _stop("unsound", f"The log is unsound at event {fault.seq}. {fault.detail}")
    except (Unreadable, NoProof) as fault:
        _stop("unreadable", fault.detail)
    except OSError as error:
        _stop("unreadable", f"The file cannot be read: {error}")


def _proven(text: str, wanted: int | None) -> LoggedRound:
    found = round_in(text)
    if wanted not in (None, found.number):
        raise click.BadParameter(f"This proof is of round {found.number}.", param_hint="'--round'")
    click.echo("This only tells the round. `vingtun verify --key KEY` checks it.", err=True)
    return found


def _stop(verdict: Verdict, detail: str) -> NoReturn:
    click.echo(f"Error: {plain_detail(detail)}", err=True)
    sys.exit(EXIT_CODES[verdict])
