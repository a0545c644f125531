"""A table's double-entry ledger."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec import Struct

from service.books.absentee import Absentee
from service.books.model import ReadModel, Step
from service.books.rows import MEMBER, Index, Rows
from service.rules.events import ChipsMoved, SeatTaken
from service.rules.terms import PLAYER

ABSENTEES = Index("absentees", "zset")


class Account(Struct, array_like=True):
    """The chips of a player, the cashier or the house."""

    balance: int = 0
    bought_in: int = 0
    cashed_out: int = 0

    @property
    def net(self) -> int:
        return self.balance + self.cashed_out - self.bought_in


class EndedSitting(NamedTuple):
    """A departure, with the chips that came and went in that sitting."""

    absentee: Absentee
    bought_in: int
    cashed_out: int

    def __str__(self) -> str:
        """As a member of a sorted set, in which each player's departures are together, in order."""
        (player_id, departure, *rest), *chips = self
        return " ".join((player_id, f"{departure:07d}", *map(str, rest + chips)))

    @classmethod
    def parse(cls, text: str) -> "EndedSitting":
        player_id, *numbers = text.split()
        departure, owes, reissued_seq, bought_in, cashed_out = map(int, numbers)
        return cls(Absentee(player_id, departure, owes, reissued_seq), bought_in, cashed_out)


class Ledger(ReadModel):
    """The accounts of the present sittings. Each of the `forgotten` ones that ended is a row."""

    name = "ledger"
    indexes = (ABSENTEES,)

    seq: int = 0
    accounts: dict[str, Account] = {}
    forgotten: int = 0

    def fold(self, step: Step) -> Rows:
        self.seq, self.forgotten, rows = step.after.seq, step.after.forgotten, Rows()
        for event in step.events:
            if isinstance(event, SeatTaken) and step.before:
                debt = step.before.debts.get(event.player_id, 0)
                self.accounts[PLAYER + event.player_id] = Account(-debt)
            elif isinstance(event, ChipsMoved):
                self._move(event)
        for absentee in step.departures:
            account = self.accounts.pop(PLAYER + absentee.player_id)
            ended = EndedSitting(absentee, account.bought_in, account.cashed_out)
            rows[ABSENTEES.row(ABSENTEES.key_of(step.table_id), ended)] = MEMBER
        return rows

    def _move(self, move: ChipsMoved) -> None:
        payer, payee = (self.accounts.setdefault(it, Account()) for it in (move.payer, move.payee))
        payer.balance -= move.amount
        payee.balance += move.amount
        if move.reason == "buy_in":
            payee.bought_in += move.amount
        elif move.reason == "cash_out":
            payer.cashed_out += move.amount

    def including(self, ended: Iterable[EndedSitting]) -> "Ledger":
        """The ledger with these earlier sittings added in. Each player's must come in order."""
        sittings = [
            (PLAYER + it.player_id, Account(-it.owes, bought_in, cashed_out))
            for it, bought_in, cashed_out in ended
        ]
        accounts: dict[str, Account] = {}
        for name, later in (*sittings, *self.accounts.items()):
            earlier = accounts.get(name, Account())
            bought_in = earlier.bought_in + later.bought_in
            accounts[name] = Account(
                later.balance, bought_in, earlier.cashed_out + later.cashed_out
            )
        return Ledger(self.seq, accounts)

    def players(self) -> dict[str, Account]:
        """The players' accounts, in order of `player_id`."""
        named = sorted(it for it in self.accounts.items() if it[0].startswith(PLAYER))
        return {name.removeprefix(PLAYER): account for name, account in named}


_read_ledger = msgspec.json.Decoder(Ledger).decode


def decode_ledger(raw: bytes | None) -> Ledger:
    """A stored ledger. One that is missing or cannot be read has reached no event."""
    try:
        return _read_ledger(raw or b"")
    except (msgspec.DecodeError, UnicodeDecodeError):
        return Ledger()
