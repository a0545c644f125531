"""A wallet: one player's chips in one app, as a fold of entries that are never changed."""

from typing import Literal, NamedTuple

from msgspec import Struct

from service.store.events.streams import DAY_MILLIS

WalletReason = Literal["adjustment", "buy_in", "cash_out", "refund"]


class Owner(NamedTuple):
    """A player of an app, and so the owner of one wallet."""

    app: str
    player_id: str


class Change(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Chips into a wallet or, if `amount` is negative, out of it.

    A buy-in's `reference` is the id of its debit. A refund names that id too, and a cash-out the
    first of the debits that it `closes`, which are all those of its sitting.
    """

    reason: WalletReason
    amount: int
    reference: str
    table_id: str | None = None
    closes: tuple[str, ...] = ()
    # Only in an operator's adjustment.
    note: str | None = None
    key_id: str | None = None


class StoredEntry(Struct, frozen=True, forbid_unknown_fields=True):
    """A change as the wallet's stream holds it, with the balance after it."""

    seq: int
    at: int
    balance: int
    change: Change


class Debit(Struct, frozen=True, array_like=True):
    """Chips that went to a table, or are on their way."""

    table_id: str
    amount: int


class Wallet(Struct, frozen=True, forbid_unknown_fields=True):
    """A wallet's balance and open debits after entry `seq`."""

    seq: int = 0
    at: int = 0
    balance: int = 0
    # By id, oldest first. Each ends in a cash-out or a refund.
    debits: dict[str, Debit] = {}

    @property
    def at_tables(self) -> int:
        return sum(debit.amount for debit in self.debits.values())

    @property
    def chips(self) -> int:
        return self.balance + self.at_tables

    def after(self, change: Change, at: int) -> "Wallet":
        debits = {name: it for name, it in self.debits.items() if name not in change.closes}
        if change.reason == "buy_in" and change.table_id:
            debits[change.reference] = Debit(change.table_id, -change.amount)
        return Wallet(self.seq + 1, max(at, self.at), self.balance + change.amount, debits)


class DayLoss(NamedTuple):
    """One UTC day's debits, less its cash-outs and refunds. Days are counted from 1970."""

    day: int = 0
    lost: int = 0

    def after(self, change: Change, at: int) -> "DayLoss":
        if change.reason == "adjustment":
            return self
        return DayLoss(at // DAY_MILLIS, self.lost_on(at) - change.amount)

    def lost_on(self, at: int) -> int:
        return self.lost if at // DAY_MILLIS == self.day else 0


class Won(NamedTuple):
    """What a sitting had won, or lost if `net` is negative, at its table's event `seq`."""

    # The time comes first, since after a failover a later event can have a lower seq.
    at: int
    seq: int
    net: int


# By each open sitting's first debit. It follows from the tables, and not from the entries.
Winnings = dict[str, Won]
