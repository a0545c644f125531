"""`vingtun download`."""

import os
import re
import sqlite3
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from datetime import date
from pathlib import Path

import click

from service.audit.plain_text import plain
from service.cli.parsing import Parsed
from service.day import download as day
from service.day.reading import Days
from service.day.remote import DownloadError, Remote, is_in_the_clear, parse_url

# The daily report's limit.
MOST_DAYS = 366


def _parse_date(text: str) -> date:
    if re.fullmatch(r"(19[7-9]\d|2[01]\d\d)-\d\d-\d\d", text, re.ASCII):
        with suppress(ValueError):
            return date.fromisoformat(text)
    raise ValueError("It must be a date such as 2027-01-05, from 1970 to 2199.")


@click.command()
@click.argument("url", type=Parsed(parse_url))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--since", metavar="DATE", required=True, type=Parsed(_parse_date), help="The first UTC day."
)
@click.option(
    "--until",
    metavar="DATE",
    required=True,
    type=Parsed(_parse_date),
    help="The day after the last.",
)
def download(url: str, folder: Path, since: date, until: date) -> None:
    """Save some days' signed logs and wallet entries, for `vingtun verify FOLDER`.

    Needs an auditor's key in VINGTUN_KEY. If it is stopped, the same command goes on from there.
    """
    if not 1 <= (until - since).days <= MOST_DAYS:
        why = f"It must be 1 to {MOST_DAYS} days after --since. For one day, give the next."
        raise click.BadParameter(why, param_hint="'--until'")
    key, days, progress = _key(), Days(str(since), str(until)), _Progress()
    if is_in_the_clear(url):
        progress.say("The URL is not https, so the network can read the key.")
    try:
        with closing(Remote(url, key, progress.say)) as remote, closing(progress):
            manifest = day.download(remote, days, folder, progress)
    except DownloadError as error:
        raise click.ClickException(plain(str(error))) from None
    except (OSError, sqlite3.OperationalError) as error:
        raise click.ClickException(f"The download cannot be saved: {error}") from None
    logs = f"{len(manifest.logs):,} log{'s' * (len(manifest.logs) != 1)}"
    click.echo(f"Saved {logs} and the wallet entries. Check them with `vingtun verify {folder}`.")
    if not manifest.whole_days:
        click.echo("The period has not ended. Run this again once it has, for the rest.")


def _key() -> str:
    key = os.environ.get("VINGTUN_KEY", "").strip()
    if not re.fullmatch("vk_[0-9a-f_]{1,200}", key):
        lack = "is not an auditor's key, which begins vk_" if key else "is not set"
        how = "The operator makes one with `vingtun keys create --app APP --role auditor`."
        raise click.UsageError(f"VINGTUN_KEY {lack}. {how}")
    return key


class _Progress:
    """A line for each step on standard error. On a terminal, it is redrawn as the step goes on."""

    def __init__(self) -> None:
        self._redraws = sys.stderr.isatty()
        self._what = self._figure = ""
        self._shown_at = 0.0

    def count(self, what: str, so_far: int) -> None:
        self._show(what, f"{so_far:,}")

    def each(self, what: str, items: Collection[str]) -> Iterator[str]:
        for done, item in enumerate(items, 1):
            yield item
            self._show(what, f"{done:,} of {len(items):,}")

    def say(self, sentence: str) -> None:
        self.close()
        click.echo(sentence, err=True)

    def close(self) -> None:
        if self._what:
            self._draw(last=True)
        self._what = ""

    def _show(self, what: str, figure: str) -> None:
        if what != self._what:
            self.close()
            self._shown_at = time.monotonic()
        self._what, self._figure = what, figure
        if time.monotonic() - self._shown_at >= (0.1 if self._redraws else 10):
            self._draw(last=False)

    def _draw(self, last: bool) -> None:
        line = "\r" * self._redraws + f"{self._what}: {self._figure}"
        click.echo(line, nl=last or not self._redraws, err=True)
        self._shown_at = time.monotonic()
