"""Buy-ins at a wallet table: a debit, and then the command with the debit's id as its reference."""

import hashlib
import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from service.players.wallet_state import Owner
from service.players.wallets import Wallets
from service.rules.refusals import Refusal
from service.store.events.streams import IdempotencyKey, ReferenceClosed
from service.tables.writing import Command, Done, Writer

_MOST_REFUNDS = 100


class Purchase(NamedTuple):
    owner: Owner
    table_id: str
    amount: int


class BuyIns:
    def __init__(self, writer: Writer, wallets: Wallets) -> None:
        self._writer = writer
        self._wallets = wallets

    def execute(
        self,
        purchase: Purchase,
        reference: str | None,
        idempotency_key: IdempotencyKey | None,
        command_with: Callable[[str], Command],
    ) -> Done:
        """Buy in once for the caller's reference or key, however often it is sent.

        One that was refunded has bought nothing, and so goes on to its next id.
        """
        source = reference or (idempotency_key.key if idempotency_key else secrets.token_hex(16))
        for attempt in range(_MOST_REFUNDS):
            command = command_with(_debit_id(purchase, source, attempt))
            with suppress(ReferenceClosed):
                # So that a refusal which can be foreseen leaves no debit and refund in the wallet.
                repeat = self._writer.dry_run(purchase.table_id, command)
                return repeat or self.pay(purchase, command)
        detail = f"This buy-in was refunded {_MOST_REFUNDS} times. Use a new reference and key."
        raise Refusal("limit_reached", detail)

    def pay(self, purchase: Purchase, command: Command) -> Done:
        """Take both steps. If the table will not have the chips, they go back at once."""
        (owner, table_id, amount), debit_id = purchase, command.reference
        assert debit_id is not None
        if not self._wallets.debit(owner, table_id, debit_id, amount):
            # The table says why, unless it has lost that write. These chips are gone in any case.
            repeat = self._writer.dry_run(table_id, command)
            if repeat is None:
                raise ReferenceClosed
            return repeat
        try:
            return self._writer.execute(table_id, command)
        except (Refusal, ReferenceClosed):
            self._wallets.give_up(owner, table_id, debit_id)
            raise


def _debit_id(purchase: Purchase, source: str, attempt: int) -> str:
    # With the player in it, one player's debit can never be taken for another's buy-in.
    text = f"{purchase.table_id} {purchase.owner.player_id} {source} {attempt}"
    return "deb_" + hashlib.blake2b(text.encode(), digest_size=12).hexdigest()
