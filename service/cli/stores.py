"""Finding the store that a command works on, and refusing one that it should not."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import click

from service.cli.private_redis import has_private_store, private_redis, running_private_redis
from service.settings import Settings, SetupError
from service.store.connection import Client, connect
from service.store.durability import Durability
from service.store.probing import fault_of
from service.store.urls import describe
from service.store.version import StoreVersion
from service.wiring import Service


@contextmanager
def find_store(wanted: Settings, *, may_be_new: bool = False) -> Iterator[Settings]:
    """Settings for REDIS_URL, or for the private Redis, which is started for a while if need be.

    An empty Redis is refused unless `may_be_new`, since most commands would find nothing to do
    there, and report success.
    """
    with ExitStack() as cleanup:
        settings = wanted if wanted.redis_url else running_private_redis(wanted)
        if settings is None:
            if not (may_be_new or has_private_store(wanted)):
                raise SetupError(
                    f"REDIS_URL is not set, and {wanted.data_dir} has no private Redis; set "
                    "REDIS_URL or VINGTUN_DATA_DIR as the service has it."
                )
            settings, _ = cleanup.enter_context(private_redis(wanted))
        announce(wanted)
        client = require_usable(settings)
        if not (may_be_new or StoreVersion(client).read()):
            raise SetupError(
                "That Redis holds nothing of Vingtun's; set REDIS_URL or VINGTUN_DATA_DIR as the "
                "service has it."
            )
        yield settings


@contextmanager
def open_store(wanted: Settings, *, may_be_new: bool = False) -> Iterator[Settings]:
    """As `find_store`, for a store that must have this release's version."""
    with find_store(wanted, may_be_new=may_be_new) as settings:
        StoreVersion(connect(settings.require_redis_url())).require()
        yield settings


@contextmanager
def open_service(wanted: Settings) -> Iterator[Service]:
    """The service on a store that exists, and that knows this command's secret."""
    with open_store(wanted) as settings:
        service = Service(settings)
        service.store_check.require()
        yield service


def announce(wanted: Settings) -> None:
    """Say which store is used, so that a command run on the wrong one is noticed."""
    where = f"at {describe(wanted.redis_url)}" if wanted.redis_url else f"in {wanted.data_dir}"
    click.echo(f"Using the store {where}.", err=True)


def require_usable(settings: Settings) -> Client:
    """A client for a Redis that answers, and is not set up to lose data."""
    client = connect(settings.require_redis_url())
    if fault := fault_of(client):
        raise SetupError(f"REDIS_URL cannot be used. {fault}")
    Durability(client, settings.wait_replicas, settings.accept_data_loss).require_at_start()
    return client
