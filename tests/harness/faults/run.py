"""One run, from starting the processes to stopping them."""

import asyncio
from contextlib import closing
from pathlib import Path

from tests.harness.faults.client import Client
from tests.harness.faults.evidence import WALLET_APP, WEBHOOK_TYPES, Evidence
from tests.harness.faults.gathering import gather
from tests.harness.faults.processes import Processes, running_processes
from tests.harness.faults.receiver import start_receiver
from tests.harness.faults.schedule import Fault
from tests.harness.faults.striking import Striker
from tests.harness.faults.waiting import PATIENCE_SECONDS, until
from tests.harness.faults.wallets.crowd import Crowd
from tests.harness.faults.wallets.gathering import WalletGatherer
from tests.harness.faults.wallets.striking import WalletStriker
from tests.harness.faults.workload import Workload
from tests.support.services import new_key


async def run(folder: Path, seed: int, evidence: Evidence, tables: int) -> None:
    """`folder` is for Redis's files, the sockets and the processes' output."""
    with closing(await start_receiver(evidence)) as receiver:
        async with running_processes(folder) as processes:
            redis, port = processes.redis, processes.port
            key = new_key(redis, "faults", "operator", sandbox=False)
            wallet_key = new_key(redis, WALLET_APP, "operator", sandbox=False)
            evidence.secrets |= {key, wallet_key, processes.secret}
            workload = Workload(port, key, evidence, seed)
            crowd = Crowd(port, wallet_key, evidence, seed)
            with Client(port, evidence) as client, Client(port, evidence) as second:
                await _register(client, key, receiver.sockets[0].getsockname()[1], evidence)
                await _pin_keys(client, key, evidence)
                await _play(processes, workload, crowd, evidence, tables)
                wallets = WalletGatherer(processes, second, wallet_key, evidence.wallets)
                await wallets.fetch_tables()
                await gather(processes, client, key, evidence, wallets.fetch_wallets())
    evidence.output, evidence.deaths = processes.output(), processes.deaths


async def _register(client: Client, key: str, port: int, evidence: Evidence) -> None:
    body = {"url": f"http://127.0.0.1:{port}/", "types": WEBHOOK_TYPES}
    answer = await asyncio.wait_for(client.ask("/v1/webhooks", key, body), PATIENCE_SECONDS)
    evidence.webhook_id = answer.json()["id"]
    evidence.secrets.add(answer.json()["secret"])


async def _pin_keys(client: Client, key: str, evidence: Evidence) -> None:
    answer = await asyncio.wait_for(client.ask("/v1/signing-keys", key), PATIENCE_SECONDS)
    evidence.signing_keys = tuple(answer.json()["keys"])


async def _play(
    processes: Processes, workload: Workload, crowd: Crowd, evidence: Evidence, tables: int
) -> None:
    """As many players have wallets as there are other tables."""
    striker = Striker(processes, workload, WalletStriker(processes, crowd, evidence))
    async with asyncio.TaskGroup() as tasks:
        playing = tasks.create_task(workload.play(tables))
        visiting = tasks.create_task(crowd.play(tables))
        await _strike_all(striker, workload, evidence)
        workload.idling, workload.closing, crowd.closing = False, True, True
        # Only a close is progress: a table may be stuck in a circle, too.
        if not await until(playing.done, lambda: len(workload.clients)):
            playing.cancel()
        if not await until(visiting.done):
            visiting.cancel()


async def _strike_all(striker: Striker, workload: Workload, evidence: Evidence) -> None:
    async def strike(fault: Fault) -> None:
        if await striker.strike(fault):
            evidence.bitten.append(fault)

    async def reach(events: int) -> bool:
        return await until(lambda: evidence.events_known() >= events, evidence.events_known)

    async with asyncio.TaskGroup() as strikes:
        for fault in evidence.scheduled:
            if not await reach(fault.after_events):
                return
            strikes.create_task(strike(fault))
        workload.idling = await reach(evidence.events_wanted)
