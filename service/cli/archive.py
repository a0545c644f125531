"""`vingtun archive`."""

import click

from service.books.rebuilding import PATIENCE_SECONDS
from service.cli.stores import open_service
from service.cli.sweeps import report
from service.jobs.archiving import Archiver
from service.settings import MOST_ARCHIVE_DAYS, Settings, SetupError


@click.command()
@click.option(
    "--older-than",
    "days",
    type=click.IntRange(0, MOST_ARCHIVE_DAYS),
    metavar="DAYS",
    help="Days since a table closed. By default VINGTUN_ARCHIVE_AFTER_DAYS, or 30.",
)
@click.option("--dry-run", is_flag=True, help="Only list the tables.")
def archive(days: int | None, dry_run: bool) -> None:
    """Move long-closed tables from Redis to VINGTUN_ARCHIVE_URL.

    Each is read back and verified before its copy in Redis goes, and can still be read through
    the API. Play goes on meanwhile.
    """
    with open_service(Settings.from_env()) as service:
        settings = service.settings
        if not (settings.archive or dry_run):
            raise SetupError(
                "Set VINGTUN_ARCHIVE_URL to a directory or to s3://BUCKET/PREFIX, here and for "
                "every process of the service."
            )
        if not service.books.caught_up(PATIENCE_SECONDS):
            click.echo("The projector is behind. Tables that it has not seen close wait.", err=True)
        days = settings.archive_after_days if days is None else days
        if dry_run:
            _list(service.archiver, days)
        else:
            report(service.archiver.run(days), "Tables archived")


def _list(archiver: Archiver, days: int) -> None:
    count = 0
    for table_id in archiver.due(days):
        click.echo(table_id)
        count += 1
    click.echo(f"Tables that would be archived: {count:,}.")
