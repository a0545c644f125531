"""A table's ledger as the API gives it, with who should pay whom."""

from collections.abc import Mapping

from msgspec import Struct, field

from service.books.models.ledger import Ledger
from service.rules.terms import CASHIER, PLAYER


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
