"""`vingtun migrate`."""

from functools import partial

import click

from service.cli.stores import find_store
from service.migrations.migration import Migration, Overrides
from service.settings import Settings
from service.store.connection import connect
from service.store.version import VERSION, StoreVersion


@click.command()
@click.option("--yes", is_flag=True, expose_value=False, help="Has no effect: nothing is asked.")
@click.option(
    "--ignore-connections",
    is_flag=True,
    help="Go on although other Python programs are connected to this Redis database.",
)
@click.option(
    "--skip-unreadable",
    is_flag=True,
    help="Go on although some logs are damaged, or the archive is away.",
)
@click.option(
    "--secret-lost",
    is_flag=True,
    help="Go on without the store's secret. Run `vingtun replace-secret` next.",
)
def migrate(**overrides: bool) -> None:
    """Bring a store from an earlier release to this one's version.

    Stop every process first, take a backup, and give this command the service's settings. It is
    safe to kill and to run again, and does nothing to a store that is up to date.
    """
    wanted = Settings.from_env()
    with find_store(wanted, may_be_new=bool(wanted.redis_url)) as settings:
        if StoreVersion(connect(settings.require_redis_url())).read() is None:
            click.echo("That Redis is empty, so there is nothing to migrate.", err=True)
            # It is no error, since a deployment may migrate before its first start.
            return
        migrate_store(settings, Overrides(**overrides))
    click.echo(f"The store has version {VERSION}.")


def migrate_store(settings: Settings, overrides: Overrides) -> None:
    say = partial(click.echo, err=True)
    for stall in Migration(settings, say, overrides).run():
        say(f"Skipped {stall.table_id}, of the app {stall.app}: {stall.obstacle}.")
