"""Keeps a number of tables in play, opening another whenever one closes."""

import asyncio
from itertools import count
from random import Random

from tests.harness.faults.choices import Plan, plan
from tests.harness.faults.client import Client
from tests.harness.faults.evidence import Evidence
from tests.harness.faults.party import Party
from tests.harness.faults.sockets import SocketClient
from tests.harness.faults.subscriber import SocketSubscriber, Subscriber
from tests.harness.faults.table import Table

# With enough events, play only has to give the last faults something to strike.
_IDLING_SECONDS = 0.1


class Workload:
    def __init__(self, port: int, key: str, evidence: Evidence, seed: int) -> None:
        self._port, self._key, self._evidence, self._seed = port, key, evidence, seed
        # By the table that each is playing.
        self.clients: dict[str, Client] = {}
        self.subscribers: list[Subscriber | SocketSubscriber] = []
        self.idling = self.closing = False

    async def play(self, places: int) -> None:
        """Ends after `closing` is set, once every table has closed and every stream has ended."""
        async with asyncio.TaskGroup() as self._tasks:
            for place in range(places):
                self._tasks.create_task(self._keep_place(place))

    async def _keep_place(self, place: int) -> None:
        """The place decides, and not chance, so that every fault always has something to strike."""
        slow, watched = place % 3 == 0, place % 5 < 2
        with (SocketClient if place % 2 else Client)(self._port, self._evidence) as client:
            for number in count(place):
                luck = Random(f"{self._seed}:{place}:{number}")
                planned = plan(luck, number, slow)
                table = await Table.create(client, self._key, self._evidence, planned)
                if watched:
                    self._tasks.create_task(self._subscribe(table, by_socket=place % 5 == 1))
                self.clients[table.record.id] = client
                await self._host(table, planned, Party(table, planned, luck))
                del self.clients[table.record.id]
                # The operator's socket is to this table.
                client.cut()
                if self.closing:
                    return

    async def _host(self, table: Table, plan: Plan, party: Party) -> None:
        await party.sit_down()
        while not (table.closed or self.closing or table.view.round > plan.rounds):
            await party.play()
            if self.idling:
                await asyncio.sleep(_IDLING_SECONDS)
        # Before the close, so that some audits race the last round and some find it over.
        if plan.audited:
            await table.order_audit()
        if not plan.abandoned:
            await table.act({"type": "close"})
        while not table.closed:
            await (table.wait() if plan.abandoned else party.move())

    async def _subscribe(self, table: Table, by_socket: bool) -> None:
        port, evidence = self._port, self._evidence
        evidence.socket_subscribers += by_socket
        subscriber = (
            SocketSubscriber(port, evidence, table.path, table.watch_token)
            if by_socket
            else Subscriber(Client(port, evidence), evidence, table.path, table.watch_token)
        )
        table.record.streamed = subscriber.seen
        self.subscribers.append(subscriber)
        await subscriber.follow()
        self.subscribers.remove(subscriber)
