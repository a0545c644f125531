"""`vingtun rebuild`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from service.cli.stores import open_service
from service.settings import Settings, SetupError
from service.wiring import Service


@click.command()
@click.option("--check", is_flag=True, help="Only compare, and exit with 1 on any difference.")
def rebuild(check: bool) -> None:
    """Compare every read model and wallet with the logs, and build again those that differ.

    Play goes on meanwhile.
    """
    with open_service(Settings.from_env()) as service, sole_rewriter(service):
        tables = differing = unread = 0
        for outcome in service.reconciler.everything(repair=not check):
            for difference in outcome.differences:
                click.echo(f"{outcome.table_id or 'no table'}: {difference}")
            tables += bool(outcome.table_id)
            differing += bool(outcome.differences)
            unread += outcome.unread
        wallets_amiss = _wallets(service, check)
    done = "differ from their logs" if check else "corrected"
    unreadable = f" {unread:,} could not be read; audit them." if unread else ""
    click.echo(f"Tables: {tables:,} compared, {differing - unread:,} {done}.{unreadable}")
    sys.exit(bool(unread or (check and differing) or wallets_amiss))


@contextmanager
def sole_rewriter(service: Service) -> Iterator[None]:
    """Hold the lease that keeps rebuilds and migrations apart, or refuse."""
    with service.leases.running("rebuild") as ours:
        if not ours:
            raise SetupError("A rebuild or migration is running, or was 10 seconds ago.")
        yield


def _wallets(service: Service, check: bool) -> bool:
    """Go through the wallets, if there are any. True if one is left amiss."""
    wallets = differing = damaged = 0
    for outcome in service.wallet_reconciler.everything(repair=not check):
        app, player_id = outcome.owner
        for difference in outcome.differences:
            click.echo(f"The wallet of {player_id} in {app}: {difference}")
        wallets += 1
        differing += bool(outcome.differences)
        damaged += outcome.damaged
    if wallets:
        done = "differ from their entries" if check else "corrected"
        unreadable = f" {damaged:,} could not be read; restore them." if damaged else ""
        click.echo(f"Wallets: {wallets:,} compared, {differing - damaged:,} {done}.{unreadable}")
    # A total cannot be judged without all of its entries.
    apps = set() if damaged else service.wallet_reconciler.totals(repair=not check)
    for app in sorted(apps):
        click.echo(
            f"The daily totals of adjustments in {app} {'differ' if check else 'were corrected'}."
        )
    return bool(damaged or (check and (differing or apps)))
