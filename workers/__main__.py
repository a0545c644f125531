"""Run one worker: `python -m workers NAME`."""

import click

from service.logs import start_logging
from service.settings import Settings, SetupError
from service.store.connection import connect
from workers import loop
from workers.projector import Projector


@click.group()
def main() -> None:
    """Vingtun's background workers. Each takes its settings from the environment."""
    start_logging()


@main.command()
def projector() -> None:
    """Write snapshots, the lobby and ledgers."""
    loop.run("projector", Projector(connect(Settings.from_env().require_redis_url())).step)


if __name__ == "__main__":
    try:
        main()
    except SetupError as error:
        raise SystemExit(str(error)) from None
