"""Changing a wallet: adjustments, debits, cash-outs and refunds."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple, get_args

from service import clock
from service.players.limits import StoredLimits
from service.players.wallet_state import Change, Owner, Wallet, WalletReason, Winnings, Won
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
_CURABLE = ("insufficient_funds", "loss_limit_reached")


class Changed(NamedTuple):
    """A wallet after a request, and whether that request was the one that made its change."""

    found: StoredWallet
    applied: bool


class SeatChips(NamedTuple):
    """A seat's chips at a wallet table's event `seq`. `sitting` is the seq of its `seat_taken`."""

    table_id: str
    at: int
    sitting: int
    seq: int
    chips: int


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
        self, owner: Owner, change: Change, idempotency_key: IdempotencyKey | None = None
    ) -> Changed:
        check_player_id(owner.player_id)
        changed = self._once(owner, change, _check_chip_limit, idempotency_key)
        if idempotency_key and not changed.applied:
            return changed._replace(applied=self._store.was_made_with(owner, idempotency_key))
        return changed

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
        after, _ = self._once(owner, change, _check_debit_limit, None, read_earlier)
        return debit_id in after.wallet.debits

    def why_cannot_pay(
        self, owner: Owner, found: StoredWallet, limits: StoredLimits, amount: int
    ) -> Refusal | None:
        """Why a wallet that was just read cannot pay this much, even with the cash-outs due."""

        def why(it: StoredWallet) -> Refusal | None:
            if it.wallet.balance < amount:
                return _insufficient(it.wallet, amount)
            return limits.over_loss_limit(it.day_loss, amount) if amount else None

        return why(self.settle(owner) if why(found) and found.wallet.debits else found)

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
        return not (state.pending or state.over) or debit_id in self.settle(owner).wallet.debits

    def settle(self, owner: Owner) -> StoredWallet:
        """Credit each sitting that has ended, and refund each debit whose reference was closed."""
        # A change closes its debits in the wallet's own state, so a second try finds nothing to do.
        for _ in range(_ATTEMPTS + MOST_OPEN_DEBITS):
            found = self._store.read(owner)
            change = self._next_return(found.wallet)
            if change is None:
                return found
            if self._store.append(owner, found, change, clock.now()):
                self._metrics.wallet_entries.labels(change.reason).inc()
        raise busy()

    def count_play(self, owner: Owner, seat: SeatChips | None) -> None:
        """Rank a player who has played, by the chips that their seat now has if it is given."""
        for _ in range(_ATTEMPTS):
            found = self._store.read(owner)
            winnings = found.winnings | (self._won_at(seat, found) if seat else {})
            if self._store.count_winnings(owner, found, winnings):
                return
        raise busy()

    def _won_at(self, seat: SeatChips, found: StoredWallet) -> Winnings:
        """Nothing if the sitting has been cashed out, or something later is known of it."""
        debits = found.wallet.debits
        here = [debit_id for debit_id, it in debits.items() if it.table_id == seat.table_id]
        states = self._references.states(seat.table_id, here) if here else {}
        bought = [
            debit_id
            for debit_id, it in states.items()
            if it.sitting == seat.sitting and (it.seq or 0) <= seat.seq
        ]
        won = Won(seat.at, seat.seq, seat.chips - sum(debits[it].amount for it in bought))
        known = [it for it in bought if it in found.winnings]
        return {it: max(won, found.winnings.get(it, won)) for it in (known or bought)[:1]}

    def _once(
        self,
        owner: Owner,
        change: Change,
        check: Callable[[Wallet, Change], None],
        idempotency_key: IdempotencyKey | None,
        read_earlier: StoredWallet | None = None,
    ) -> Changed:
        """Make a change unless its reference has been used, and wait for replicas either way."""
        for _ in range(_ATTEMPTS):
            found, read_earlier = read_earlier or self._store.read(owner, change), None
            after: StoredWallet | None = found
            if found.used_for is None:
                after = self._try(owner, found, change, check, idempotency_key)
            elif found.used_for != change.amount:
                detail = f"This reference was used for {found.used_for:,} chips. Nothing moved."
                raise Refusal("reference_conflict", detail)
            if after:
                self._store.confirm(owner, change)
                return Changed(after, applied=found.used_for is None)
        raise busy()

    def _try(
        self,
        owner: Owner,
        found: StoredWallet,
        change: Change,
        check: Callable[[Wallet, Change], None],
        idempotency_key: IdempotencyKey | None,
    ) -> StoredWallet | None:
        """The wallet after a change. None if it is no longer as `found`."""
        try:
            if found.wallet.balance + change.amount < 0:
                raise _insufficient(found.wallet, -change.amount)
            check(found.wallet, change)
            after = self._store.append(owner, found, change, clock.now(), idempotency_key)
        except Refusal as refusal:
            # A cash-out or a refund that is due may cure it.
            if refusal.code in _CURABLE and self.settle(owner).wallet != found.wallet:
                return None
            raise
        if after:
            self._metrics.wallet_entries.labels(change.reason).inc()
        return after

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
