"""Run one worker: `python -m workers NAME`."""

# Before anything that opens a socket is imported.
from gevent import monkey

monkey.patch_all()

import click

from service.server.startup import StoreCheck
from service.settings import Settings, SetupError
from service.store.connection import connect
from service.store.durability import Durability
from service.telemetry.logs import start_logging
from service.wiring import Service
from workers import jobs, loop
from workers.loop import Duty
from workers.outages import Outages
from workers.projector import Projector
from workers.sweeper import Sweeper
from workers.timekeeper import Timekeeper


@click.group()
def main() -> None:
    """Vingtun's background workers. Each takes its settings from the environment."""
    start_logging(Settings.from_env())


@main.command()
def projector() -> None:
    """Write the read models."""
    settings = Settings.from_env()
    client = connect(settings.require_redis_url(), settings.connections)
    check = StoreCheck(client, settings.require_secrets() if settings.secret else ())
    durability = Durability(client, settings.wait_replicas, settings.accept_data_loss)
    loop.await_store("projector", durability, check)
    folding = Projector(client, settings.archive)
    loop.run("projector", client, check, Duty(folding.step, folding.next_due))


@main.command()
def timekeeper() -> None:
    """Play defaults and bots, run rooms' tables, and bring cash-outs back to wallets."""
    service = Service(Settings.from_env())
    loop.await_store("timekeeper", service.durability, service.store_check)
    service.metrics.start(service.store_check.require)
    outages = Outages(service.deadlines, service.durability)
    duties = [Duty(it.step, it.next_due) for it in (Timekeeper(service, outages), Sweeper(service))]
    loop.run("timekeeper", service.client, service.store_check, Duty(outages.step), *duties)


@main.command("jobs")
def run_jobs() -> None:
    """Deliver webhooks, run audits, and archive tables."""
    jobs.run()


if __name__ == "__main__":
    try:
        main()
    except SetupError as error:
        raise SystemExit(str(error)) from None
