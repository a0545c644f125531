"""The tables of the trial: plain ones throughout, and some of version 2 once that is allowed."""

import asyncio
from itertools import count
from typing import Any

from bench.faults.subscriber import Subscriber
from bench.upgrade.balancing import BalancedClient
from bench.upgrade.deployment import Deployment
from bench.upgrade.evidence import UpgradeEvidence
from bench.upgrade.table import Table

_PLAIN: dict[str, dict[str, Any]] = {
    "rotating_bank": {"decision_seconds": 2, "credit_limit": None},
    "permanent_bank": {"decision_seconds": 2, "next_round_seconds": 0, "credit_limit": None},
}
_MATCH = {"max_rounds": 12, "unseat_after_seconds": 1}
_VERSION_2 = {"rotating_bank": _MATCH, "permanent_bank": _MATCH | {"round_down": True}}
_SHORT_TABLE_ROUNDS = 10
_DAWDLING = 0.02


class Host:
    def __init__(self, deployment: Deployment, key: str, evidence: UpgradeEvidence) -> None:
        self._deployment, self._key, self._evidence = deployment, key, evidence
        self.closing = False

    async def keep_place(self, place: int) -> None:
        """Play plain tables until `closing`. Most places keep one table from first to last.

        Every third place has a bot and slow people, for the timekeeper, and changes its table
        often, so that every mix of releases creates, closes and audits some.
        """
        short = place % 3 == 0
        for number in count(place):
            game = list(_PLAIN)[number % 2]
            async with asyncio.TaskGroup() as streams:
                with self._client() as client:
                    table = await self._open(client, streams, game, {})
                    await self._play_plain(table, short)
            if self.closing:
                return

    async def play_version_2(self) -> None:
        """Play a match of each game, in which one seat sits out until it is unseated."""
        await asyncio.gather(*map(self._play_match, _VERSION_2))

    async def _play_plain(self, table: Table, short: bool) -> None:
        if short:
            await table.seat("bot", "basic")
        await table.act({"type": "start"})
        while not (self.closing or (short and table.view["round"] > _SHORT_TABLE_ROUNDS)):
            await table.move(_DAWDLING * short)
        await table.act({"type": "close"})
        await self._finish(table, audited=short)

    async def _play_match(self, game: str) -> None:
        # On an odd stake, the casino has fractions to round down.
        options = _VERSION_2[game] | {"min_stake": 5}
        async with asyncio.TaskGroup() as streams:
            with self._client() as client:
                table = await self._open(client, streams, game, options)
                await table.act({"type": "sit_out"}, await table.seat("idle"))
                await table.act({"type": "start"})
                await self._finish(table, audited=True)

    async def _open(
        self, client: BalancedClient, streams: asyncio.TaskGroup, game: str, later: dict[str, Any]
    ) -> Table:
        """Create a table with two people and a subscriber."""
        body = {"game": game, "options": _PLAIN[game] | later}
        table = await Table.create(client, self._key, self._evidence, body)
        self._evidence.versions[table.record.id] = 2 if later else 1
        subscriber = Subscriber(self._client(), self._evidence, table.path, table.watch_token)
        table.record.streamed = subscriber.seen
        streams.create_task(subscriber.follow())
        for player_id in ("north", "east"):
            await table.seat(player_id)
        return table

    async def _finish(self, table: Table, audited: bool) -> None:
        while not table.closed:
            await table.move()
        if audited:
            await table.order_audit()

    def _client(self) -> BalancedClient:
        return BalancedClient(self._deployment, self._evidence)
