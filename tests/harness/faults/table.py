"""One table, through one client. Whatever the service acknowledges goes into the evidence."""

from typing import Any, Self

import msgspec

from service.rules.views import TableView
from tests.harness.faults.choices import Plan
from tests.harness.faults.client import Client
from tests.harness.faults.evidence import (
    Command,
    Evidence,
    Receipt,
    TableRecord,
    digest,
    read_event,
)


class _Result(msgspec.Struct):
    table: TableView
    events: list[msgspec.Raw] = []
    watch_token: str = ""


_ONE_RECEIPT_IN = 10
_read_result = msgspec.json.Decoder(_Result).decode
_read_view = msgspec.json.Decoder(TableView).decode


class Table:
    def __init__(self, client: Client, key: str, evidence: Evidence, created: _Result) -> None:
        self._client, self._key, self._evidence = client, key, evidence
        self._tokens: dict[str, str] = {}
        self.view, self.watch_token = created.table, created.watch_token
        self._resent = evidence.resent
        self.path = f"/v1/tables/{self.view.id}"
        self.record = TableRecord(self.view.id, commands=[Command("create_table")])
        self.record.signed_receipts.add(self.view.receipt)
        evidence.tables[self.view.id] = self.record
        evidence.secrets.add(self.watch_token)

    @classmethod
    async def create(cls, client: Client, key: str, evidence: Evidence, plan: Plan) -> Self:
        answer = await client.ask("/v1/tables", key, {"game": plan.game, "options": plan.options})
        return cls(client, key, evidence, _read_result(answer.body))

    @property
    def closed(self) -> bool:
        return self.view.status == "closed"

    async def seat(self, player_id: str, chips: int, bot: str | None = None) -> bool:
        reference = self._new_reference()
        body = {"player_id": player_id, "buy_in": chips, "reference": reference}
        answer = await self._client.ask(
            f"{self.path}/seats", self._key, body | ({"bot": bot} if bot else {})
        )
        if answer.ok:
            self.record.commands.append(Command("take_seat", None, player_id, None, reference))
            self.record.debits[reference] = chips
            if token := answer.json()["token"]:
                self._tokens[player_id] = token
                self._evidence.secrets.add(token)
        return answer.ok

    async def buy_in(self, player_id: str, chips: int) -> None:
        reference = self._new_reference()
        action = {"type": "buy_in", "player_id": player_id, "amount": chips, "reference": reference}
        if await self.act(action):
            self.record.debits[reference] = chips
            # As a wallet that has lost its key would. Only the reference can stop this one.
            await self.act(action)

    async def act(self, action: dict[str, Any], player_id: str | None = None) -> bool:
        """As that player, or else as the operator. After a refusal the view is theirs."""
        seen = f"{self.view.seq}:{self.view.hash}"
        answer = await self._client.act(self.path, self._credential(player_id), action, seen)
        if not answer.ok:
            await self.look(player_id)
            if answer.code == "forbidden" and player_id and self._unseated(player_id):
                self._evidence.forbidden_once_unseated += 1
            return False
        result = _read_result(answer.body)
        self.record.commands.append(msgspec.convert(action, Command))
        for event in map(bytes, result.events):
            self.record.acknowledged.append(Receipt(read_event(event).seq, digest(event)))
        self._see(result.table)
        return True

    async def look(self, player_id: str | None = None) -> None:
        answer = await self._client.ask(self.path, self._credential(player_id))
        if answer.ok:
            self._see(_read_view(answer.body))

    async def wait(self) -> None:
        """Until the table moves. Nobody helps it, so one that the clock forgot stays stuck."""
        seq = self.view.seq
        while self.view.seq == seq and not self.closed:
            await self._client.ask(f"{self.path}/events?after={seq}&limit=1&wait=20", self._key)
            await self.look()

    async def order_audit(self) -> None:
        answer = await self._client.ask("/v1/audits", self._key, {"table_id": self.view.id})
        if answer.ok:
            self._evidence.audits[answer.json()["id"]] = None

    def _credential(self, player_id: str | None) -> str:
        return self._tokens[player_id] if player_id else self._key

    def _unseated(self, player_id: str) -> bool:
        gone = all(seat.player_id != player_id for seat in self.view.seats)
        return gone and "unseat_after_seconds" in self.view.options

    def _new_reference(self) -> str:
        return f"debit-{len(self.record.debits)}"

    def _see(self, view: TableView) -> None:
        # The last head before any trouble is the likeliest to be lost, so it is always kept.
        if self._evidence.resent != self._resent or self.view.seq % _ONE_RECEIPT_IN == 0:
            self.record.signed_receipts.add(self.view.receipt)
        self.view, self.record.seq, self._resent = view, view.seq, self._evidence.resent
