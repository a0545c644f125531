"""One player's dealings with their wallet. Each answer, or the lack of one, is evidence."""

import asyncio
from collections import defaultdict
from random import Random
from typing import Any, NamedTuple

from tests.harness.faults.client import RESEND_SECONDS, Answer, Client
from tests.harness.faults.evidence import Evidence, Purchase, WalletRecord
from tests.harness.faults.wallets.venues import Venues

_GIVING_UP = 0.3


class Seat(NamedTuple):
    table_id: str
    token: str


class Player:
    """No two of a player's requests offer the same amount, so a log tells which one it took."""

    def __init__(
        self, player_id: str, devices: list[Client], venues: Venues, seen: Evidence, luck: Random
    ) -> None:
        self.id, self._devices, self._venues = player_id, devices, venues
        self._client, self._key = devices[0], venues.key
        self._evidence, self._luck = seen, luck
        self._record = seen.wallets.players[player_id] = WalletRecord()
        self._path, self._token = f"/v1/players/{player_id}", ""
        # By room, the amounts of joins that may have left a place, which a later join would take.
        self._in_doubt: dict[str, list[int]] = defaultdict(list)
        # How many of their requests to buy chips are under way.
        self.buying = 0
        # Once set, they resend no buy-in and start nothing new, which leaves it all to the sweeper.
        self.gone = False

    async def arrive(self) -> None:
        answer = await self._client.ask(f"{self._path}/token", self._key, {})
        self._token = answer.json()["token"]
        self._evidence.secrets.add(self._token)
        await self.adjust(self._luck.randrange(600, 2500))

    async def adjust(self, amount: int, device: int = 0) -> None:
        """Every resend has a new key, and so does one after success. Only the reference counts."""
        reference = f"adjustment-{len(self._record.adjustments)}"
        if await self._adjusted(self._devices[device], amount, reference):
            self._record.adjustments[reference] = amount
            await self._adjusted(self._devices[device], amount, reference)

    async def join(self, room: str, racers: int) -> Seat | None:
        amounts = [self._new_amount() for _ in range(racers)]
        joins = (
            self._buy(device, f"/v1/rooms/{room}/seats", self._token, {"buy_in": amount})
            for device, amount in zip(self._devices, amounts, strict=False)
        )
        answers = await asyncio.gather(*joins)
        for answer in answers:
            self._expect(answer, "seat_leaving")
        possible = (*self._in_doubt[room], *amounts)
        seats = [(it.status, self._seat(it)) for it in answers if it and it.ok]
        bought = {seat.table_id for status, seat in seats if status == 201}
        self._record.purchases += [Purchase(table_id, possible) for table_id in bought]
        if racers > 1 or None in answers:
            self._in_doubt[room] += amounts
        elif not bought:
            self._record.refused.update(amounts)
        return seats[0][1] if seats else None

    async def sit_by_hand(self, game: str) -> Seat | None:
        table_id, amount = await self._venues.hand_made(self._client, game), self._new_amount()
        body = {"player_id": self.id, "buy_in": amount}
        answer = await self._buy(self._client, f"/v1/tables/{table_id}/seats", self._key, body)
        self._note(answer, table_id, amount)
        if answer and answer.code in ("table_full", "table_closed"):
            self._venues.pass_over(game, table_id)
        self._expect(answer, "already_seated")
        return self._seat(answer, table_id) if answer and answer.ok else None

    async def top_up(self, seat: Seat) -> Answer | None:
        path, amount = f"/v1/tables/{seat.table_id}/actions", self._new_amount()
        action = {"type": "buy_in", "amount": amount, "reference": f"top-up-{amount}"}
        answer = await self._buy(self._client, path, seat.token, action)
        self._note(answer, seat.table_id, amount)
        if answer and answer.ok and not self.gone:
            # Under a new key, so only the reference can stop this one.
            return await self._buy(self._client, path, seat.token, action)
        return answer

    async def _adjusted(self, client: Client, amount: int, reference: str) -> bool:
        path, body = f"{self._path}/wallet/adjustments", {"amount": amount, "reference": reference}
        while (answer := await client.ask_while(lambda: False, path, self._key, body)) is None:
            await asyncio.sleep(RESEND_SECONDS)
        if amount < 0 and reference not in self._record.adjustments:
            self._expect(answer, "insufficient_funds")
        return answer.ok

    async def _buy(
        self, client: Client, path: str, credential: str, body: dict[str, Any]
    ) -> Answer | None:
        """None if the player gave up at a failure, and so does not know what came of it."""
        patient = self._luck.random() >= _GIVING_UP
        self.buying += 1
        answer = await client.ask_while(lambda: patient and not self.gone, path, credential, body)
        self.buying -= 1
        self._record.given_up += answer is None
        self._expect(answer, "insufficient_funds")
        return answer

    def _note(self, answer: Answer | None, table_id: str, amount: int) -> None:
        if answer and answer.ok:
            self._record.purchases.append(Purchase(table_id, (amount,)))
        elif answer:
            self._record.refused.add(amount)

    def _expect(self, answer: Answer | None, code: str) -> None:
        if answer and answer.code == code:
            self._evidence.wallets.expected_refusals[answer.status, code] += 1

    def _new_amount(self) -> int:
        self._record.offered.append(300 + len(self._record.offered))
        return self._record.offered[-1]

    def _seat(self, answer: Answer, table_id: str | None = None) -> Seat:
        seat = Seat(table_id or answer.json()["table_id"], answer.json()["token"])
        self._evidence.secrets.add(seat.token)
        return seat
