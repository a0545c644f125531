"""Reading wallets and their entries."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from service.players.wallet_index import EntryPlace, WalletIndex
from service.players.wallet_state import Owner, StoredEntry, WalletReason
from service.players.wallet_streams import StoredWallet, WalletStreams, entries_at
from service.players.wallets import Wallets
from service.rules.instants import to_instant
from service.rules.refusals import Refusal
from service.rules.terms import Instant
from service.store.connection import Client, StoreError
from service.store.events.streams import PAGE
from service.store.ranges import Period


class WalletView(Struct):
    """`at_tables` is what was bought in at seats that are not yet cashed out. `in_play` is that
    with what those seats have won or lost, as of a moment ago."""

    player_id: str
    balance: int
    at_tables: int
    in_play: int

    @classmethod
    def fields_of(cls, owner: Owner, found: StoredWallet) -> tuple[str, int, int, int]:
        return owner.player_id, found.wallet.balance, found.wallet.at_tables, found.in_play


class AdjustedWallet(WalletView):
    """A wallet. `applied` is false if an earlier request had used the reference. A retry with the
    same Idempotency-Key is the same request."""

    applied: bool


class WalletEntry(Struct):
    """Chips into a wallet or, if `amount` is negative, out of it; and the `balance` after that.
    Except in an adjustment, `reference` is that of the buy-in in the table's ledger. `key_id` is
    the key that made an adjustment. To a player token, it and `note` are null."""

    id: str
    at: Instant
    amount: int
    balance: int
    reason: WalletReason
    reference: str
    table_id: str | None
    player_id: str
    note: str | None
    key_id: str | None


class WalletEntryPage(Struct):
    """Entries, oldest first unless the other `order` was asked for."""

    entries: list[WalletEntry]
    next_cursor: str | None


class Reading(NamedTuple):
    """Which of a wallet's entries are wanted, and by whom. `last_read` is a seq, or 0 for none."""

    owner: Owner
    last_read: int
    newest_first: bool
    for_key: bool


class WalletQueries:
    """Answers the routes that read wallets."""

    def __init__(self, client: Client, wallets: Wallets, streams: WalletStreams) -> None:
        self._client = client
        self._wallets = wallets
        self._streams = streams
        self._index = WalletIndex(client)

    def wallet(self, owner: Owner) -> WalletView:
        """A wallet, with any cash-out that is due. If that cannot be written, as it stands."""
        with suppress(StoreError, Refusal):
            return WalletView(*WalletView.fields_of(owner, self._wallets.settle(owner)))
        return WalletView(*WalletView.fields_of(owner, self._streams.read(owner)))

    def page(self, reading: Reading, limit: int) -> WalletEntryPage:
        found = list(islice(self.all_entries(reading, limit + 1), limit + 1))
        cursor = found[limit - 1].id.rpartition(":")[2] if len(found) > limit else None
        return WalletEntryPage(found[:limit], cursor)

    def all_entries(self, reading: Reading, at_once: int = PAGE) -> Iterator[WalletEntry]:
        owner, last_read, newest_first, for_key = reading
        if newest_first:
            stored = self._streams.entries_before(owner, last_read or None, at_once)
        else:
            stored = self._streams.entries(owner, last_read, at_once)
        return (_entry(owner, each, for_key) for each in stored)

    def page_of_app(
        self,
        app: str,
        period: Period,
        reason: WalletReason | None,
        after: EntryPlace | None,
        limit: int,
    ) -> WalletEntryPage:
        places = list(islice(self._index.places(app, period, reason, after), limit + 1))
        cursor = str(places[limit - 1]).replace(" ", "~") if len(places) > limit else None
        return WalletEntryPage(self._at(app, places[:limit]), cursor)

    def all_of_app(
        self, app: str, period: Period, reason: WalletReason | None, after: EntryPlace | None
    ) -> Iterator[WalletEntry]:
        places = self._index.places(app, period, reason, after)
        while page := list(islice(places, PAGE)):
            yield from self._at(app, page)

    def _at(self, app: str, places: list[EntryPlace]) -> list[WalletEntry]:
        return [_entry(*each, for_key=True) for each in entries_at(self._client, app, places)]


def _entry(owner: Owner, stored: StoredEntry, for_key: bool) -> WalletEntry:
    change = stored.change
    return WalletEntry(
        id=f"{owner.player_id}:{stored.seq}",
        at=to_instant(stored.at),
        amount=change.amount,
        balance=stored.balance,
        reason=change.reason,
        reference=change.reference,
        table_id=change.table_id,
        player_id=owner.player_id,
        note=change.note if for_key else None,
        key_id=change.key_id if for_key else None,
    )
