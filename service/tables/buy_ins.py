"""Buy-ins at a wallet table: a debit, and then the command with the debit's id as its reference."""

import hashlib
import secrets
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from msgspec import structs

from service.players.wallet_state import Owner
from service.players.wallet_streams import StoredWallet
from service.players.wallets import Wallets
from service.rules.refusals import Refusal
from service.store.events.streams import ReferenceClosed
from service.tables.commands import C, Seating, ToCause, TopUp
from service.tables.writing import Done, Writer

_MOST_REFUNDS = 100

Purchase = TypeVar("Purchase", Seating, TopUp)


class BuyIns:
    """Runs commands whose chips come from a wallet."""

    def __init__(self, writer: Writer, wallets: Wallets) -> None:
        self._writer = writer
        self._wallets = wallets

    def execute(
        self, owner: Owner, amount: int, command: Purchase, to_cause: ToCause[Purchase]
    ) -> Done:
        """Buy in once for the client's reference or idempotency key, however often it is sent.

        The debit's id is derived from that. If the debit was refunded, the next id is tried.
        """
        key = command.idempotency_key
        source = command.reference or (key.key if key else secrets.token_hex(16))
        for attempt in range(_MOST_REFUNDS):
            debit_id = _debit_id(command.table_id, owner, source, attempt)
            action = structs.replace(command.action, reference=debit_id)
            paid = replace(command, action=action, reference=debit_id)
            with suppress(ReferenceClosed):
                # So that a refusal which can be foreseen leaves no debit and refund in the wallet.
                repeat = self._writer.dry_run(paid, to_cause)
                return repeat or self.pay(owner, amount, paid, to_cause)
        detail = f"This buy-in was refunded {_MOST_REFUNDS} times. Use a new reference and key."
        raise Refusal("limit_reached", detail)

    def pay(
        self,
        owner: Owner,
        amount: int,
        command: C,
        to_cause: ToCause[C],
        read_earlier: StoredWallet | None = None,
    ) -> Done:
        """Debit the wallet and run the command. If the table refuses it, refund the debit.

        See `Wallets.debit` for `read_earlier`.
        """
        table_id, debit_id = command.table_id, command.reference
        assert debit_id is not None
        if not self._wallets.debit(owner, table_id, debit_id, amount, read_earlier):
            # The debit has been cashed out or refunded, so it must buy nothing. The table says
            # which, unless it has lost that write.
            repeat = self._writer.dry_run(command, to_cause)
            if repeat is None:
                raise ReferenceClosed
            return repeat
        try:
            return self._writer.execute(command, to_cause)
        except (Refusal, ReferenceClosed):
            self._wallets.give_up(owner, table_id, debit_id)
            raise


def _debit_id(table_id: str, owner: Owner, source: str, attempt: int) -> str:
    # With the player in it, one player's debit can never be taken for another's buy-in.
    text = f"{table_id} {owner.player_id} {source} {attempt}"
    return "deb_" + hashlib.blake2b(text.encode(), digest_size=12).hexdigest()
