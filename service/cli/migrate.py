"""`vingtun migrate`."""

import click

from service.cli.rebuild import sole_rewriter
from service.cli.stores import open_store
from service.settings import Settings
from service.store.version import LATEST, StoreVersion
from service.wiring import Service


@click.command()
@click.confirmation_option(
    prompt="The first release cannot run on a migrated store. Is every process of it gone for good?"
)
def migrate() -> None:
    """Move the store to its latest version, which is smaller and no slower for a table's age.

    Play goes on meanwhile. It is safe to run again.
    """
    wanted = Settings.from_env()
    with open_store(wanted, may_be_new=bool(wanted.redis_url)) as settings:
        service = Service(settings)
        with sole_rewriter(service):
            StoreVersion(service.client).migrate()
    click.echo(f"The store has version {LATEST}.")
