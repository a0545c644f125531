"""Keeps a number of players with wallets coming, playing a little and going."""

import asyncio
from itertools import count
from random import Random
from typing import Any

import msgspec

from service.rules.views import TableView
from tests.harness.faults.choices import GAMES, any_answer
from tests.harness.faults.client import Answer, Client
from tests.harness.faults.evidence import Evidence
from tests.harness.faults.wallets.player import Player, Seat
from tests.harness.faults.wallets.venues import Venues

_PAUSE_SECONDS = 0.08
_read_view = msgspec.json.Decoder(TableView).decode


class Crowd:
    def __init__(self, port: int, key: str, evidence: Evidence, seed: int) -> None:
        self._port, self._evidence, self._seed = port, evidence, seed
        self._venues = Venues(key)
        self.players: dict[str, Player] = {}
        self.closing = False

    async def play(self, places: int) -> None:
        """Ends after `closing` is set. Some who walked away are then still seated."""
        with Client(self._port, self._evidence) as client:
            await self._venues.open_rooms(client)
        await asyncio.gather(*map(self._keep_place, range(places)))

    async def _keep_place(self, place: int) -> None:
        port, evidence = self._port, self._evidence
        with Client(port, evidence) as client, Client(port, evidence) as second:
            for number in count():
                name = f"player-{place}-{number}"
                luck = Random(f"{self._seed}:{name}")
                player = Player(name, [client, second], self._venues, evidence, luck)
                self.players[name] = player
                await player.arrive()
                await self._stay(_Visitor(player, client, self._venues.key, evidence, luck), luck)
                if self.closing:
                    return

    async def _stay(self, visitor: "_Visitor", luck: Random) -> None:
        for _ in range(luck.randint(2, 12)):
            if self.closing or visitor.player.gone:
                return
            await visitor.visit()
            await asyncio.sleep(_PAUSE_SECONDS)


class _Visitor:
    def __init__(
        self, player: Player, client: Client, key: str, evidence: Evidence, luck: Random
    ) -> None:
        self.player, self._client, self._key = player, client, key
        self._evidence, self._luck = evidence, luck

    async def visit(self) -> None:
        seat = await self._sit()
        if seat is None:
            if not self.player.gone:
                await self.player.adjust(self._luck.randrange(100, 1000))
            return
        for _ in range(self._luck.randint(0, 14)):
            if self.player.gone or not await self._play(seat):
                return
        if self._luck.random() < 0.8 and not self.player.gone:
            await self._act(seat, {"type": "leave"})

    async def _sit(self) -> Seat | None:
        player, game, chance = self.player, self._luck.choice(GAMES), self._luck.random()
        if chance < 0.25:
            return await player.sit_by_hand(game)
        if chance < 0.4:
            # The wallet may have enough for either, and not for both.
            withdrawal = player.adjust(-self._luck.randrange(200, 1200), device=1)
            return (await asyncio.gather(player.join(game, racers=1), withdrawal))[0]
        return await player.join(game, racers=2 if chance < 0.65 else 1)

    async def _play(self, seat: Seat) -> bool:
        """One move, a top-up or a pause. False once the seat has gone."""
        view = await self._look(seat)
        if view.you is None:
            return False
        if self._luck.random() < 0.08:
            await self._excuse(seat, await self.player.top_up(seat))
        elif prompt := view.you.prompt:
            await self._act(seat, any_answer(self._luck, prompt.actions) | {"prompt_id": prompt.id})
        elif view.phase == "waiting" and view.room is None:
            await self._client.ask(f"/v1/tables/{view.id}/actions", self._key, {"type": "start"})
        else:
            await asyncio.sleep(_PAUSE_SECONDS)
        return True

    async def _look(self, seat: Seat) -> TableView:
        return _read_view((await self._client.ask(f"/v1/tables/{seat.table_id}", seat.token)).body)

    async def _act(self, seat: Seat, action: dict[str, Any]) -> None:
        path = f"/v1/tables/{seat.table_id}/actions"
        await self._excuse(seat, await self._client.ask(path, seat.token, action))

    async def _excuse(self, seat: Seat, answer: Answer | None) -> None:
        if answer and answer.code == "forbidden" and (await self._look(seat)).you is None:
            self._evidence.forbidden_once_unseated += 1
