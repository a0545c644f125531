"""After the play: what the service holds about wallets, fetched without bringing in what is due.

Reading a wallet does that, and so does an audit. Either would hide a dead sweeper, so they go last.
"""

import asyncio
from contextlib import suppress
from typing import Any

import msgspec

from service.players.wallet_state import Owner
from service.players.wallet_streams import WalletStreams
from service.store.durability import Durability
from tests.harness.faults.client import RESEND_SECONDS, Client
from tests.harness.faults.evidence import WALLET_APP, Entry, Log, WalletEvidence, WalletTable
from tests.harness.faults.processes import Processes
from tests.harness.faults.waiting import PATIENCE_SECONDS, patience_for, until


class WalletGatherer:
    """What cannot be had is left out, and the check that needs it fails."""

    def __init__(self, processes: Processes, client: Client, key: str, seen: WalletEvidence):
        self._client, self._key, self._seen = client, key, seen
        self._streams = WalletStreams(processes.redis, Durability(processes.redis, 0))

    async def fetch_tables(self) -> None:
        """Once the clock has closed them."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._await_closes(), PATIENCE_SECONDS)
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                for table in await self._tables():
                    path = f"/v1/tables/{table['id']}"
                    room = (await self._get(path))["room"]
                    log = Log((await self._client.ask(f"{path}/log", self._key)).body)
                    self._seen.tables[table["id"]] = WalletTable(table["id"], room, log)

    async def fetch_wallets(self) -> None:
        """Once the sweeper has had time to finish."""
        for_each = (Owner(WALLET_APP, player_id) for player_id in self._seen.players)
        owed = [owner for owner in for_each if self._streams.read(owner).wallet.debits]
        await until(lambda: not any(self._streams.read(owner).wallet.debits for owner in owed))
        events = sum(table.log.text.count(b"\n") for table in self._seen.tables.values())
        for step in (self._entries, self._rooms, self._audit, self._views):
            with suppress(TimeoutError):
                await asyncio.wait_for(step(), patience_for(events))

    async def _await_closes(self) -> None:
        while tables := [it for it in await self._tables() if it["status"] != "closed"]:
            # Its only join was given up. The room would wait half a minute for another.
            for table_id in (it["id"] for it in tables if it["seq"] == 1):
                path = f"/v1/tables/{table_id}/actions"
                await self._client.ask(path, self._key, {"type": "close"})
            await asyncio.sleep(RESEND_SECONDS)

    async def _tables(self) -> list[Any]:
        # This is answered only when the projector has caught up, which the list does not promise.
        await self._get("/v1/players/nobody")
        return await self._pages("/v1/tables?limit=200", "tables")

    async def _entries(self) -> None:
        for player_id, record in self._seen.players.items():
            path = f"/v1/players/{player_id}/wallet/entries?limit=1000"
            record.entries = msgspec.convert(await self._pages(path, "entries"), list[Entry])

    async def _rooms(self) -> None:
        """A place whose join was given up before its debit is freed in its own time."""
        while True:
            rooms = (await self._get("/v1/rooms"))["rooms"]
            self._seen.rooms = {it["name"]: (it["tables"], it["players"]) for it in rooms}
            if not any(map(any, self._seen.rooms.values())):
                return
            await asyncio.sleep(RESEND_SECONDS)

    async def _audit(self) -> None:
        self._seen.audit = (await self._client.ask("/v1/audits", self._key, {})).json()
        while not self._seen.audit["verdict"]:
            await asyncio.sleep(RESEND_SECONDS)
            self._seen.audit = await self._get(f"/v1/audits/{self._seen.audit['id']}")

    async def _views(self) -> None:
        for player_id, record in self._seen.players.items():
            wallet = await self._get(f"/v1/players/{player_id}/wallet")
            record.served = wallet["balance"], wallet["at_tables"]

    async def _pages(self, path: str, field: str) -> list[Any]:
        page = await self._get(path)
        found = list(page[field])
        while cursor := page["next_cursor"]:
            page = await self._get(f"{path}&cursor={cursor}")
            found += page[field]
        return found

    async def _get(self, path: str) -> Any:
        return (await self._client.ask(path, self._key)).json()
