"""Changing a wallet: adjustments, debits, cash-outs and refunds."""

from collections import defaultdict
from collections.abc import Callable
from typing import get_args

from service import clock
from service.players.wallet_state import Change, Owner, Wallet, WalletReason
from service.players.wallet_streams import StoredWallet, WalletStreams
from service.rules.refusals import Refusal
from service.rules.seating import check_player_id
from service.rules.terms import MAX_BALANCE
from service.store.coordination.locks import busy
from service.store.events.references import References, ReferenceState
from service.store.events.streams import IdempotencyKey
from service.telemetry.metrics import Metrics

# Open debits are kept in the wallet's state, which every change rewrites, so they need a limit.
MOST_OPEN_DEBITS = 1000
_ATTEMPTS = 50


class Wallets:
    """Makes every change to a wallet, each at most once."""

    def __init__(self, store: WalletStreams, references: References, metrics: Metrics) -> None:
        self._store = store
        self._references = references
        self._metrics = metrics
        # Prometheus sees no increase in a series that begins at 1.
        for reason in get_args(WalletReason):
            metrics.wallet_entries.labels(reason)

    def adjust(
        self,
        owner: Owner,
        amount: int,
        reference: str,
        idempotency_key: IdempotencyKey | None = None,
    ) -> Wallet:
        check_player_id(owner.player_id)
        change = Change("adjustment", amount, reference)
        return self._once(owner, change, _check_chip_limit, idempotency_key)

    def debit(
        self,
        owner: Owner,
        table_id: str,
        debit_id: str,
        amount: int,
        read_earlier: StoredWallet | None = None,
    ) -> bool:
        """Take a buy-in's chips, once for each id. False if that debit has since been closed.

        `read_earlier` saves a read. It must be the wallet from before `debit_id` was made up.
        """
        change = Change("buy_in", -amount, debit_id, table_id)
        return debit_id in self._once(owner, change, _check_debit_limit, None, read_earlier).debits

    def shortfall(self, owner: Owner, wallet: Wallet, amount: int) -> Refusal | None:
        """Why a wallet that was just read cannot pay this much, even with the cash-outs due."""
        if wallet.balance < amount and wallet.debits:
            wallet = self.settle(owner)
        return _insufficient(wallet, amount) if wallet.balance < amount else None

    def give_up(self, owner: Owner, table_id: str, debit_id: str) -> None:
        """Refund a debit, unless the table has accepted its buy-in."""
        self._references.close(table_id, debit_id)
        self.settle(owner)

    def follow_up(self, owner: Owner, debit_id: str) -> bool:
        """Refund a debit whose request never finished, or credit it. True if it is still open."""
        debit = self._store.read(owner).wallet.debits.get(debit_id)
        if debit is None:
            return False
        state = self._references.state(debit.table_id, debit_id)
        if state.pending:
            self._references.close(debit.table_id, debit_id)
        return not (state.pending or state.over) or debit_id in self.settle(owner).debits

    def settle(self, owner: Owner) -> Wallet:
        """Credit each sitting that has ended, and refund each debit whose reference was closed."""
        # A change closes its debits in the wallet's own state, so a second try finds nothing to do.
        for _ in range(_ATTEMPTS + MOST_OPEN_DEBITS):
            found = self._store.read(owner)
            change = self._next_return(found.wallet)
            if change is None:
                return found.wallet
            if self._store.append(owner, found, change, clock.now()):
                self._metrics.wallet_entries.labels(change.reason).inc()
        raise busy()

    def _once(
        self,
        owner: Owner,
        change: Change,
        check: Callable[[Wallet, Change], None],
        idempotency_key: IdempotencyKey | None,
        read_earlier: StoredWallet | None = None,
    ) -> Wallet:
        """Make a change unless its reference has been used, and wait for replicas either way."""
        for _ in range(_ATTEMPTS):
            found, read_earlier = read_earlier or self._store.read(owner, change), None
            wallet: Wallet | None = found.wallet
            if found.used_for is None:
                if found.wallet.balance + change.amount < 0:
                    if self.settle(owner) != found.wallet:
                        continue
                    raise _insufficient(found.wallet, -change.amount)
                check(found.wallet, change)
                if wallet := self._store.append(owner, found, change, clock.now(), idempotency_key):
                    self._metrics.wallet_entries.labels(change.reason).inc()
            elif found.used_for != change.amount:
                detail = f"This reference was used for {found.used_for:,} chips. Nothing moved."
                raise Refusal("reference_conflict", detail)
            if wallet:
                self._store.confirm(owner, change)
                return wallet
        raise busy()

    def _next_return(self, wallet: Wallet) -> Change | None:
        """A cash-out or a refund that is due.

        A cash-out must close every debit of its sitting. Each debit comes before its buy-in, and
        the append fails if the wallet has changed since it was read, so none can be missed.
        """
        by_table = defaultdict(list)
        for debit_id, debit in wallet.debits.items():
            by_table[debit.table_id].append(debit_id)
        for table_id, debit_ids in by_table.items():
            states = self._references.states(table_id, debit_ids)
            for debit_id, state in states.items():
                if state.over:
                    self._references.confirm_over(table_id, debit_id, state)
                    return _return_of(wallet, debit_id, states)
        return None


def _return_of(wallet: Wallet, debit_id: str, states: dict[str, ReferenceState]) -> Change:
    debit, state = wallet.debits[debit_id], states[debit_id]
    if state.cashed_out is None:
        return Change("refund", debit.amount, debit_id, debit.table_id, (debit_id,))
    closes = tuple(each for each, other in states.items() if other.sitting == state.sitting)
    return Change("cash_out", state.cashed_out, closes[0], debit.table_id, closes)


def _check_chip_limit(wallet: Wallet, change: Change) -> None:
    if change.amount > 0 and wallet.chips + change.amount > MAX_BALANCE:
        raise Refusal("limit_reached", f"A wallet takes adjustments up to {MAX_BALANCE:,} chips.")


def _check_debit_limit(wallet: Wallet, change: Change) -> None:
    if len(wallet.debits) >= MOST_OPEN_DEBITS:
        detail = f"A wallet may have {MOST_OPEN_DEBITS:,} buy-ins at tables. Leave a seat first."
        raise Refusal("limit_reached", detail)


def _insufficient(wallet: Wallet, amount: int) -> Refusal:
    detail = f"The wallet has {wallet.balance:,} chips, and this needs {amount:,}. Nothing moved."
    return Refusal("insufficient_funds", detail)
