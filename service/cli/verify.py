"""`vingtun verify`."""

import os
import re
import sys
from collections.abc import Generator
from contextlib import closing
from typing import BinaryIO

import click
import msgspec

from service.audit import verify as audit
from service.audit.findings import findings
from service.audit.report import Verdict
from service.log.commits import Head
from service.log.ndjson import lines_of

EXIT_CODES: dict[Verdict, int] = {"sound": 0, "unsound": 1, "unreadable": 2, "incomplete": 3}

_RECEIPT = re.compile(r"[1-9][0-9]{0,15}:[0-9a-f]{64}")
# About half a second's work.
_LONG_FILE_BYTES = 2**22


def _read_receipts(ctx: click.Context, param: click.Parameter, texts: list[str]) -> list[Head]:
    for text in texts:
        if not _RECEIPT.fullmatch(text.lower()):
            raise click.BadParameter(f"{text!a} is not a seq from 1, a colon and 64 hex digits.")
    return [Head.parse(text.lower()) for text in texts]


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option(
    "--receipt",
    "receipts",
    metavar="SEQ:HASH",
    multiple=True,
    callback=_read_receipts,
    help="An event that the log must contain. May be given more than once.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def verify(file: BinaryIO, receipts: list[Head], as_json: bool) -> None:
    """Audit a table's log, offline. A FILE of - is standard input.

    Exits with 0 if the log is sound, 1 if unsound, 2 if unreadable, and 3 if it is incomplete: no
    fault was found, but the table is not closed.
    """
    try:
        # A fault ends the reading early, and the bar must be gone before the report is printed.
        with closing(_with_progress(file)) as lines:
            report = audit.verify(lines, receipts)
    except OSError as error:
        raise click.BadParameter(f"It cannot be read: {error}", param_hint="'FILE'") from None
    click.echo(msgspec.json.encode(report).decode() if as_json else "\n".join(findings(report)))
    sys.exit(EXIT_CODES[report.verdict])


def _with_progress(file: BinaryIO) -> Generator[bytes, None, None]:
    size = os.fstat(file.fileno()).st_size if sys.stderr.isatty() else 0
    if size < _LONG_FILE_BYTES:
        yield from lines_of(file)
        return
    with click.progressbar(
        length=size, label="Verifying", file=sys.stderr, update_min_steps=size // 200
    ) as bar:
        for line in lines_of(file):
            bar.update(len(line))
            yield line
