"""The people and the operator of one table, from their seating to its close."""

from itertools import count
from random import Random

from service.rules.views import SeatView, WaitingOn
from tests.harness.faults.choices import Plan, any_answer, usual_answer
from tests.harness.faults.shares import Shares
from tests.harness.faults.table import Table


class Party:
    def __init__(self, table: Table, plan: Plan, luck: Random) -> None:
        self._table, self._plan, self._luck = table, plan, luck
        self._ids = (f"player-{number}" for number in count(1))
        self._shares = Shares(luck) if plan.options.get("joint_cut") else None
        # They sat out and never came back, so the clock must unseat them.
        self._gone: set[str] = set()

    async def sit_down(self) -> None:
        for _ in range(self._plan.people):
            await self._table.seat(next(self._ids), self._chips())
        for _ in range(self._plan.bots):
            strategy = self._luck.choice(("basic", "random"))
            await self._table.seat(next(self._ids), self._chips(), strategy)
        await self._table.look()

    async def play(self) -> None:
        """One move, or now and then something else that happens at a table."""
        table, people, chance = self._table, self._people(), self._luck.random()
        if self._short_handed() and "unseat_after_seconds" in self._plan.options:
            if not await table.seat(next(self._ids), self._chips()):
                await table.wait()
            await table.look()
        elif chance > 0.02 or not people:
            await self.move()
        elif chance > 0.005:
            await table.buy_in(self._luck.choice(people).player_id, self._chips())
        elif chance > 0.003:
            await table.act({"type": "void_round"})
        elif await table.seat(next(self._ids), self._chips()):
            await table.act({"type": "leave"}, self._luck.choice(people).player_id)

    async def move(self) -> None:
        table, people = self._table, {seat.seat: seat for seat in self._people()}
        turns = [turn for turn in table.view.waiting_on if turn.seat in people]
        if absent := [seat for seat in people.values() if seat.status == "sitting_out"]:
            await self._come_back_or_go(absent[0].player_id)
        elif turns and self._luck.random() >= self._plan.dawdling:
            await self._answer(turns[0], people[turns[0].seat].player_id)
        elif table.view.phase == "waiting":
            await table.act({"type": "start"})
        else:
            await table.wait()

    async def _come_back_or_go(self, player_id: str) -> None:
        if "unseat_after_seconds" in self._plan.options and self._luck.random() < 0.5:
            self._gone.add(player_id)
        else:
            await self._table.act({"type": "sit_in"}, player_id)

    async def _answer(self, turn: WaitingOn, player_id: str) -> None:
        if self._luck.random() < (0.5 if self._shares and turn.kind == "hand" else 0.05):
            await self._table.look(player_id)
        you = self._table.view.you
        offers = (
            you.prompt.actions if you and you.prompt and you.prompt.id == turn.prompt_id else []
        )
        # Pairs are rare, and a split is what strains a seat's lane.
        if self._shares and any(offer.type == "split" for offer in offers):
            action = {"type": "split"}
        elif offers and self._luck.random() < 0.3:
            action = any_answer(self._luck, offers)
        else:
            action = usual_answer(self._luck, turn)
        if self._shares:
            action |= self._shares.fields(action["type"], self._table.view, turn.seat)
        await self._table.act(action | {"prompt_id": turn.prompt_id}, player_id)

    def _people(self) -> list[SeatView]:
        here = (seat for seat in self._table.view.seats if seat.player_id not in self._gone)
        return [seat for seat in here if not seat.bot and seat.status != "leaving"]

    def _short_handed(self) -> bool:
        """The private game needs two, and a lone person would wait for ever."""
        people, bots = len(self._people()), sum(bool(seat.bot) for seat in self._table.view.seats)
        return not people or (self._plan.game == "rotating_bank" and people + bots < 2)

    def _chips(self) -> int:
        return self._luck.randrange(100, 5000)
