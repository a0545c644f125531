"""After the play: fetching what the service holds, once its workers have had time to finish."""

import asyncio
from collections.abc import Awaitable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from service.store import keys
from service.store.events.deadlines import Deadlines
from tests.harness.faults.client import Client
from tests.harness.faults.evidence import Evidence, Log, TableRecord
from tests.harness.faults.processes import Processes
from tests.harness.faults.waiting import PATIENCE_SECONDS, patience_for, until

T = TypeVar("T")


async def gather(
    processes: Processes,
    client: Client,
    key: str,
    evidence: Evidence,
    *meanwhile: Coroutine[Any, Any, None],
) -> None:
    """What cannot be had is left out, and the check that needs it fails."""
    with suppress(TimeoutError):
        for table in evidence.tables.values():
            await _in_time(_fetch_log(client, key, table, evidence.signing_keys))
        for table in evidence.tables.values():
            await _in_time(_fetch_balances(client, key, table))
    # Ledgers wait for the projector, so any difference from here on is no mere lag.
    async with asyncio.TaskGroup() as tasks:
        for work in (_rebuild(processes, evidence), *meanwhile):
            tasks.create_task(work)
        await _await_jobs(client, key, evidence)
        await _verify_logs(evidence)
    _read_redis(processes, evidence)


async def _in_time(work: Awaitable[T]) -> T:
    return await asyncio.wait_for(work, PATIENCE_SECONDS)


async def _fetch_log(client: Client, key: str, table: TableRecord, pinned: tuple[str, ...]) -> None:
    answer = await client.ask(f"/v1/tables/{table.id}/log?signed=true", key)
    if answer.ok:
        lines = answer.body.splitlines(keepends=True)
        signature = lines.pop()
        table.log = Log(b"".join(lines), signature, tuple(table.signed_receipts), pinned)


async def _fetch_balances(client: Client, key: str, table: TableRecord) -> None:
    answer = await client.ask(f"/v1/tables/{table.id}/ledger", key)
    if answer.ok:
        table.balances = {each["account"]: each["balance"] for each in answer.json()["balances"]}


async def _rebuild(processes: Processes, evidence: Evidence) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(patience_for(evidence.events_known())):
            evidence.rebuild = await processes.run_command("rebuild", "--check")


async def _await_jobs(client: Client, key: str, evidence: Evidence) -> None:
    with suppress(TimeoutError):
        for audit_id in evidence.audits:
            evidence.audits[audit_id] = await _in_time(_verdict(client, key, audit_id))
    # A table's events are delivered in order, and its last is of a type that the webhook wants.
    last = {(table.id, table.seq) for table in evidence.tables.values()}
    await until(
        lambda: last <= {delivery[:2] for delivery in evidence.delivered},
        lambda: len(evidence.delivered),
    )


async def _verdict(client: Client, key: str, audit_id: str) -> str | None:
    while (answer := await client.ask(f"/v1/audits/{audit_id}", key)).ok:
        if verdict := answer.json()["verdict"]:
            return str(verdict)
        await asyncio.sleep(0.2)
    return None


async def _verify_logs(evidence: Evidence) -> None:
    """Each log keeps its report. It is made now because the rebuild leaves a core free."""
    for table in evidence.all_tables():
        _ = table.log.report
        await asyncio.sleep(0)


def _read_redis(processes: Processes, evidence: Evidence) -> None:
    """Not through the API, which would hide a table that no client was told of."""
    for pattern in ("vingtun:*:log:*", keys.audit("*"), keys.webhook("*")):
        names = processes.redis.scan_iter(pattern, count=10_000)
        evidence.stored_ids.update(name.decode().rpartition(":")[2] for name in names)
    evidence.awaiting_clock = list(Deadlines(processes.redis).open_tables())
