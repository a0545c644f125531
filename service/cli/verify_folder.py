"""`vingtun verify FOLDER`."""

import sqlite3
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from pathlib import Path

import click
import msgspec

from service.cli.verify import EXIT_CODES, MARKED
from service.day import verify as day
from service.day.findings import findings
from service.log.receipts import SigningKey

SUSPECT = 5
_STEPS = 200


def verify_folder(folder: Path, keys: Sequence[SigningKey], strict: bool, as_json: bool) -> int:
    """Print a folder's report, and give the exit code."""
    try:
        with _progress() as progress:
            report = day.verify_folder(folder, keys, progress)
    except (OSError, sqlite3.OperationalError, BrokenExecutor) as error:
        # Any other way out would exit with 1, which means `unsound`.
        click.echo(f"Error: The folder could not be checked to the end: {error}", err=True)
        return EXIT_CODES["unreadable"]
    except KeyboardInterrupt:
        return 130
    click.echo(msgspec.json.encode(report).decode() if as_json else "\n".join(findings(report)))
    if report.verdict == "suspect":
        return SUSPECT
    marked = report.verdict in ("sound", "incomplete") and report.logs.marks
    return MARKED if strict and marked else EXIT_CODES[report.verdict]


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    hidden = not sys.stderr.isatty()
    with click.progressbar(length=_STEPS, label="Verifying", file=sys.stderr, hidden=hidden) as bar:
        yield lambda done, total: bar.update(_STEPS * done // max(total, 1) - bar.pos)
