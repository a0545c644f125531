"""`vingtun keys`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, get_args

import click

from service.auth.api_keys import DEFAULT_MAX_GUESTS, create_key, create_public_key, revoke_key
from service.auth.apps import Apps, Role
from service.cli.stores import open_store
from service.rules.instants import to_instant
from service.rules.terms import MAX_AMOUNT
from service.settings import Settings
from service.store.connection import connect
from service.store.durability import Durability


@click.group()
def keys() -> None:
    """Create, list and revoke the keys of apps."""


@keys.command()
@click.option("--app", required=True, help="The app, which is made if it is new.")
@click.option(
    "--role", type=click.Choice([*get_args(Role), "public"]), default="operator", show_default=True
)
@click.option("--sandbox", is_flag=True, help="Make a new app one that may stack packs.")
@click.option(
    "--guest-chips",
    type=click.IntRange(0, MAX_AMOUNT),
    help="For a public key: what each guest's wallet starts with. By default 0.",
)
@click.option(
    "--max-guests",
    type=click.IntRange(1, 10**9),
    help=f"For a public key: the most guests in any 30 days. By default {DEFAULT_MAX_GUESTS:,}.",
)
def create(
    app: str,
    role: Role | Literal["public"],
    sandbox: bool,
    guest_chips: int | None,
    max_guests: int | None,
) -> None:
    """Print a new key. It cannot be shown again.

    A public key may stand in a page. Anyone can then make guests, so its app is for play money.
    """
    if role != "public" and (guest_chips is not None or max_guests):
        raise click.UsageError("--guest-chips and --max-guests need --role public.")
    with _changing_apps(may_be_new=True) as apps:
        if role == "public":
            terms = (guest_chips or 0, max_guests or DEFAULT_MAX_GUESTS)
            key = create_public_key(apps, app, sandbox, *terms)
        else:
            key = create_key(apps, app, role, sandbox)
    click.echo(key)


@keys.command("list")
@click.option("--app", help="Only this app's keys.")
def list_keys(app: str | None) -> None:
    """List keys by id, which is the 12 characters of a key after `vk_` or `vpk_`."""
    with open_store(Settings.from_env()) as settings:
        every = Apps(connect(settings.require_redis_url())).all_keys()
    records = [record for record in every if app in (None, record.app.name)]
    click.echo(f"{'ID':14}{'ROLE':10}{'CREATED':26}APP")
    for key in records:
        name = key.app.name + " (sandbox)" * key.app.sandbox
        click.echo(f"{key.id:14}{key.role:10}{to_instant(key.created_at):26}{name}")


@keys.command()
@click.argument("key_id")
def revoke(key_id: str) -> None:
    """End a key at once, given its id or the whole key. Tokens made with it go on working."""
    with _changing_apps() as apps:
        record = revoke_key(apps, key_id)
    click.echo(f"Revoked {record.id}, of the app {record.app.name}.")


@contextmanager
def _changing_apps(*, may_be_new: bool = False) -> Iterator[Apps]:
    with open_store(Settings.from_env(), may_be_new=may_be_new) as settings:
        client = connect(settings.require_redis_url())
        with Durability(client, settings.wait_replicas, settings.accept_data_loss).of_any_write():
            yield Apps(client)
