"""Play both games through faults, and then check what the service holds.

First processes are killed, connections cut and Redis filled. Then a second deployment, under
Sentinel, loses its master.
"""

import asyncio
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

import click

from service.settings import SetupError
from tests.harness.faults import failover
from tests.harness.faults.checks import TABLE_CHECKS
from tests.harness.faults.evidence import Evidence
from tests.harness.faults.run import run
from tests.harness.faults.schedule import schedule
from tests.harness.faults.summary import figures, results
from tests.harness.faults.wallets.checks import WALLET_CHECKS

CHECKS = TABLE_CHECKS | WALLET_CHECKS
_PROGRESS_SECONDS = 30


@click.command(help=__doc__)
@click.option("--seed", type=int, default=1, help="Fixes the faults and the players' choices.")
@click.option(
    "--faults", type=click.IntRange(0), default=36, help="How many must bite; 18 is each kind."
)
@click.option("--events", type=click.IntRange(1), default=50_000, help="The least to play.")
@click.option("--tables", type=click.IntRange(3, 200), default=36, help="How many play at once.")
@click.option(
    "--failovers",
    type=click.IntRange(0, 100),
    default=2,
    show_default=True,
    help="Sentinel failovers. A few more are made if none loses a card that was seen.",
)
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    help="Copy Redis's files and the processes' output to this folder.",
)
def main(
    seed: int, faults: int, events: int, tables: int, failovers: int, keep: Path | None
) -> None:
    began, evidence = time.monotonic(), Evidence(schedule(seed, faults, events), events)
    # A socket's path must be short, which the default folder's is not on macOS.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        try:
            asyncio.run(_run_aloud(Path(folder), seed, evidence, tables))
        except SetupError as error:
            raise click.ClickException(str(error)) from None
        finally:
            if keep:
                sockets = shutil.ignore_patterns("*.socket")
                shutil.copytree(folder, keep, ignore=sockets, dirs_exist_ok=True)
    complaints = {claim: list(check(evidence)) for claim, check in CHECKS.items()}
    click.echo("\n".join((*figures(evidence), *results(complaints))))
    if failovers:
        complaints |= _fail_over_aloud(failovers)
    click.echo(f"Seed {seed} took {time.monotonic() - began:,.0f} seconds.")
    sys.exit(any(complaints.values()))


def _fail_over_aloud(failovers: int) -> dict[str, list[str]]:
    evidence = failover.run_failovers(failovers)
    complaints = {claim: list(check(evidence)) for claim, check in failover.FAILOVER_CHECKS.items()}
    click.echo("\n".join((*failover.figures(evidence), *results(complaints))))
    return complaints


async def _run_aloud(folder: Path, seed: int, evidence: Evidence, tables: int) -> None:
    running = asyncio.create_task(run(folder, seed, evidence, tables))
    while not (await asyncio.wait([running], timeout=_PROGRESS_SECONDS))[0]:
        click.echo(f"{len(evidence.bitten)} faults, {evidence.events_known():,} events", err=True)
    await running


if __name__ == "__main__":
    # Being told to stop cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    main()
