"""A table's double-entry ledger, and who should pay whom."""

from collections.abc import Mapping

import msgspec
from msgspec import Struct, field

from service.books.absentee import Absentee
from service.rules.events import ChipsMoved, Event, SeatTaken
from service.rules.terms import CASHIER, PLAYER


class Account(Struct, array_like=True):
    balance: int = 0
    bought_in: int = 0
    cashed_out: int = 0

    @property
    def net(self) -> int:
        return self.balance + self.cashed_out - self.bought_in


class Ledger(Struct):
    seq: int = 0
    accounts: dict[str, Account] = {}

    def record(self, event: Event) -> None:
        self.seq += 1
        if isinstance(event, SeatTaken):
            self._account(PLAYER + event.player_id)
        elif isinstance(event, ChipsMoved):
            payer, payee = self._account(event.payer), self._account(event.payee)
            payer.balance -= event.amount
            payee.balance += event.amount
            if event.reason == "buy_in":
                payee.bought_in += event.amount
            elif event.reason == "cash_out":
                payer.cashed_out += event.amount

    def players(self) -> dict[str, Account]:
        """The players' accounts, in order of `player_id`."""
        named = sorted(it for it in self.accounts.items() if it[0].startswith(PLAYER))
        return {name.removeprefix(PLAYER): account for name, account in named}

    def _account(self, name: str) -> Account:
        return self.accounts.setdefault(name, Account())


class SlimLedger(Ledger, array_like=True):
    """A ledger that leaves out the accounts of its table's first `forgotten` departures."""

    forgotten: int = 0


def decode_ledger(raw: bytes) -> Ledger:
    return _read_slim(raw) if raw.startswith(b"[") else _read_whole(raw)


_read_whole = msgspec.json.Decoder(Ledger).decode
_read_slim = msgspec.json.Decoder(SlimLedger).decode


def account_of(absentee: Absentee) -> Account:
    return Account(-absentee.owes, absentee.bought_in, absentee.cashed_out)


class Balance(Struct):
    """An account's chips at the table. All balances sum to zero."""

    account: str
    balance: int


class PlayerResult(Struct):
    """`net` is what the player won or lost in play and in sales of the bank. `name` is their
    display name at this table, even after they have left; null if they gave none, or it is erased.
    """

    player_id: str
    name: str | None
    bought_in: int
    cashed_out: int
    net: int


class Payment(Struct):
    """A payment between two `player_id`s."""

    payer: str = field(name="from")
    payee: str = field(name="to")
    amount: int


class LedgerView(Struct):
    """The table's books up to `as_of_seq`. The payments of `settle_up` clear every `net`."""

    as_of_seq: int
    balances: list[Balance]
    results: list[PlayerResult]
    settle_up: list[Payment]


def ledger_view(ledger: Ledger, names: Mapping[str, str]) -> LedgerView:
    accounts = sorted(ledger.accounts.items())
    results = [
        PlayerResult(who, names.get(who), account.bought_in, account.cashed_out, account.net)
        for who, account in ledger.players().items()
    ]
    nets = {name.removeprefix(PLAYER): acct.net for name, acct in accounts if name != CASHIER}
    balances = [Balance(name, account.balance) for name, account in accounts]
    return LedgerView(ledger.seq, balances, results, settle_up(nets))


def settle_up(nets: dict[str, int]) -> list[Payment]:
    """The payments that clear every net.

    Fewer payments than there are people: each one clears its payer, its payee or both.
    """
    losers = sorted((-net, who) for who, net in nets.items() if net < 0)
    winners = sorted((net, who) for who, net in nets.items() if net > 0)
    payments = []
    while losers:
        (debt, payer), (claim, payee) = losers.pop(), winners.pop()
        payments.append(Payment(payer, payee, min(debt, claim)))
        if debt > claim:
            losers.append((debt - claim, payer))
        elif claim > debt:
            winners.append((claim - debt, payee))
    return payments
