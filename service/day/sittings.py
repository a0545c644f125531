"""The buy-ins and cash-outs of a wallet table's log, each of which its wallets must have too."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from service.day.reading import Steps
from service.rules import events as e
from service.rules.terms import PLAYER


class Move(NamedTuple):
    """Chips onto a table or off it. `sitting` counts the table's sittings, from 1."""

    reason: Literal["buy_in", "cash_out"]
    player_id: str
    sitting: int
    at: str
    amount: int
    reference: str | None


class Sittings:
    """Follows a log, sound or not, and tells of each move if the table uses wallets."""

    def __init__(self, moved: Callable[[Move], None]) -> None:
        self._moved = moved
        self._has_wallets, self._count = False, 0
        # Of those who are seated and have bought in.
        self._sittings: dict[str, int] = {}
        self.steps: Steps = {
            e.TableCreated: self._created,
            e.ChipsMoved: self._chips_moved,
            e.SeatLeft: self._left,
        }

    def _created(self, event: e.TableCreated, at: str) -> None:
        self._has_wallets = bool(event.options.get("wallet"))

    def _chips_moved(self, event: e.ChipsMoved, at: str) -> None:
        if event.reason == "buy_in" and self._has_wallets:
            who = event.payee.removeprefix(PLAYER)
            if who not in self._sittings:
                self._count = self._sittings[who] = self._count + 1
            self._moved(Move("buy_in", who, self._sittings[who], at, event.amount, event.reference))

    def _left(self, event: e.SeatLeft, at: str) -> None:
        if sitting := self._sittings.pop(event.player_id, None):
            self._moved(Move("cash_out", event.player_id, sitting, at, event.cashed_out, None))
