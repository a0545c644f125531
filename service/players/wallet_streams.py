"""Each wallet's stream of entries, and the state and references that the append keeps beside it."""

from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

import msgspec

from service.log.decoding import decoder
from service.players.leaderboard import Standing
from service.players.wallet_index import rows_of
from service.players.wallet_state import Change, Owner, StoredEntry, Wallet
from service.store import keys
from service.store.connection import Client
from service.store.durability import Durability
from service.store.events.batching import BatchedCommands, BatchedScript
from service.store.events.follow_ups import GRACE_MILLIS, OpenDebit, member
from service.store.events.streams import PAGE, IdempotencyKey, key_reused

_APPEND = files(__package__).joinpath("append_entry.lua").read_bytes()
STATE = "state"
_read_wallet = decoder(Wallet, "a wallet")
_read_entry = decoder(StoredEntry, "a wallet's entry")


def reference_field(change: Change) -> str:
    return f"{change.reason}:{change.reference}"


class StoredWallet(NamedTuple):
    """A wallet as it was read. An append succeeds only if Redis still holds the same `text`."""

    wallet: Wallet
    text: bytes
    # The amount for which the reference of the change in question has been used, if it has.
    used_for: int | None

    @classmethod
    def parse(cls, text: bytes | None, used_for: bytes | None = None) -> "StoredWallet":
        wallet = _read_wallet(text) if text else Wallet()
        return cls(wallet, text or b"", int(used_for) if used_for else None)


class WalletStreams:
    """Reads wallets and their entries, and appends to them."""

    def __init__(self, client: Client, durability: Durability) -> None:
        self._client = client
        self._batched = BatchedCommands(client)
        self._durability = durability
        self._append = BatchedScript(client, _APPEND)

    def read(self, owner: Owner, change: Change | None = None) -> StoredWallet:
        field = reference_field(change) if change else ""
        return StoredWallet.parse(*self._batched("HMGET", keys.wallet(*owner), STATE, field))

    def append(
        self,
        owner: Owner,
        found: StoredWallet,
        change: Change,
        at: int,
        idempotency_key: IdempotencyKey | None = None,
    ) -> Wallet | None:
        """The wallet after a change; or None, with nothing written, if it is not as `found`."""
        partition, after = keys.partition_for(*owner), found.wallet.after(change, at)
        key, body = idempotency_key or ("", "")
        entry = StoredEntry(after.seq, after.at, after.balance, change)
        names = (
            keys.wallet_stream(*owner),
            keys.wallet(*owner),
            keys.wallets(partition, owner.app),
            keys.leaderboard(partition, owner.app),
            keys.follow_ups(partition),
            keys.idempotency(partition, key),
            keys.wallet_index(partition, owner.app),
            keys.scratch(partition),
        )
        values = (
            owner.player_id,
            found.text,
            msgspec.json.encode(after),
            after.seq,
            msgspec.json.encode(entry),
            reference_field(change),
            change.amount,
            str(Standing(found.wallet.chips, owner.player_id)),
            str(Standing(after.chips, owner.player_id)),
            member(OpenDebit(*owner, change.reference)) if change.reason == "buy_in" else "",
            at + GRACE_MILLIS,
            body,
            *rows_of(owner, entry),
        )
        self._durability.require(names[0])
        reply = self._append(names, values)
        if reply == b"key_reused":
            raise key_reused()
        return after if reply == b"written" else None

    def confirm(self, owner: Owner, change: Change) -> None:
        """Refuse unless enough replicas have this change."""
        field = reference_field(change)
        self._durability.confirm_field(keys.wallet(*owner), field, str(change.amount))

    def entries(self, owner: Owner, after: int = 0, count: int = PAGE) -> Iterator[StoredEntry]:
        """A wallet's entries in order, fetched `count` at a time as they are wanted."""
        while page := self._client.xrange(keys.wallet_stream(*owner), after + 1, count=count):
            yield from (_read_entry(fields[b"e"]) for _, fields in page)
            after = int(page[-1][0].partition(b"-")[0])
