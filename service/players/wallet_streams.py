"""Each wallet's stream of entries, and the state and references that the append keeps beside it."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

import msgspec

from service.log.decoding import decoder
from service.players.leaderboard import Standing
from service.players.limits import loss_limit_reached, player_blocked
from service.players.listing import listing_keys, listing_script
from service.players.wallet_index import EntryPlace, rows_of
from service.players.wallet_state import Change, DayLoss, Owner, StoredEntry, Wallet, Winnings
from service.rules.instants import to_instant
from service.store import keys
from service.store.connection import Client
from service.store.durability import Durability
from service.store.events.batching import BatchedCommands, BatchedScript
from service.store.events.follow_ups import GRACE_MILLIS, OpenDebit, member
from service.store.events.streams import PAGE, IdempotencyKey, key_reused

_COUNT_WINNINGS = files(__package__).joinpath("count_winnings.lua").read_bytes()
# The fields of a wallet's hash, apart from one for each reference.
WALLET_FIELDS = STATE, DAY_LOSS, WINNINGS = "state", "day_loss", "winnings"
_read_wallet = decoder(Wallet, "a wallet")
_read_day_loss = decoder(DayLoss, "a wallet")
_read_winnings = decoder(Winnings, "a wallet")
_read_entry = decoder(StoredEntry, "a wallet's entry")


def reference_field(change: Change) -> str:
    return f"{change.reason}:{change.reference}"


class StoredWallet(NamedTuple):
    """A wallet as it was read. A write succeeds only if Redis still holds the same texts."""

    wallet: Wallet
    day_loss: DayLoss
    winnings: Winnings
    text: bytes = b""
    winnings_text: bytes = b""
    # The amount for which the reference of the change in question has been used, if it has.
    used_for: int | None = None

    @classmethod
    def parse(cls, fields: Sequence[bytes | None]) -> "StoredWallet":
        """From the values of `WALLET_FIELDS`, and then perhaps that of a reference."""
        text, day_loss, winnings, *used_for = fields
        return cls(
            _read_wallet(text) if text else Wallet(),
            _read_day_loss(day_loss) if day_loss else DayLoss(),
            _read_winnings(winnings) if winnings else {},
            text or b"",
            winnings or b"",
            next((int(it) for it in used_for if it), None),
        )

    @property
    def in_play(self) -> int:
        return self.wallet.at_tables + sum(it.net for it in self.winnings.values())

    @property
    def chips(self) -> int:
        """What the leaderboard counts."""
        return self.wallet.balance + self.in_play

    def after(self, change: Change, at: int) -> "StoredWallet":
        wallet = self.wallet.after(change, at)
        winnings = {debit: won for debit, won in self.winnings.items() if debit in wallet.debits}
        day_loss = self.day_loss.after(change, wallet.at)
        return StoredWallet(
            wallet, day_loss, winnings, msgspec.json.encode(wallet), _text(winnings)
        )


class WalletStreams:
    """Reads wallets and their entries, and appends to them."""

    def __init__(self, client: Client, durability: Durability) -> None:
        self._client = client
        self._batched = BatchedCommands(client)
        self._durability = durability
        self._append = BatchedScript(client, listing_script("append_entry.lua"))
        self._count_winnings = BatchedScript(client, _COUNT_WINNINGS)

    def read(self, owner: Owner, change: Change | None = None) -> StoredWallet:
        fields = (*WALLET_FIELDS, reference_field(change) if change else "")
        return StoredWallet.parse(self._batched("HMGET", keys.wallet(*owner), *fields))

    def append(
        self,
        owner: Owner,
        found: StoredWallet,
        change: Change,
        at: int,
        idempotency_key: IdempotencyKey | None = None,
    ) -> StoredWallet | None:
        """The wallet after a change; or None, with nothing written, if it is not as `found`.

        The script refuses a debit that the player's limits forbid, so no change of them is missed.
        """
        partition, after = keys.partition_for(*owner), found.after(change, at)
        key, body = idempotency_key or ("", "")
        entry = StoredEntry(after.wallet.seq, after.wallet.at, after.wallet.balance, change)
        adjustment = change.reason == "adjustment"
        names = (
            *listing_keys(owner),
            keys.wallet_stream(*owner),
            keys.wallet(*owner),
            keys.wallets(partition, owner.app),
            keys.leaderboard(partition, owner.app),
            keys.follow_ups(partition),
            keys.idempotency(partition, key),
            keys.wallet_index(partition, owner.app),
            keys.scratch(partition),
            keys.adjustment_totals(partition, owner.app),
        )
        values = (
            owner.player_id,
            at,
            found.text,
            found.winnings_text,
            after.text,
            after.winnings_text,
            "" if adjustment else msgspec.json.encode(after.day_loss),
            entry.seq,
            msgspec.json.encode(entry),
            reference_field(change),
            change.amount,
            *_standings(owner, found, after),
            body,
            member(OpenDebit(*owner, change.reference)) if change.reason == "buy_in" else "",
            at + GRACE_MILLIS,
            after.day_loss.lost,
            to_instant(entry.at)[:10] if adjustment else "",
            *rows_of(owner, entry),
        )
        self._durability.require(names[0])
        match self._append(names, values):
            case [b"key_reused"]:
                raise key_reused()
            case [b"blocked", until]:
                raise player_blocked(int(until))
            case [b"loss_limit", limit]:
                raise loss_limit_reached(int(limit), after.day_loss.lost + change.amount, entry.at)
            case [b"written"]:
                return after
        return None

    def count_winnings(self, owner: Owner, found: StoredWallet, winnings: Winnings) -> bool:
        """Rank a player who has played. False if the wallet is not as `found`."""
        board = keys.leaderboard(keys.partition_for(*owner), owner.app)
        standings = _standings(owner, found, found._replace(winnings=winnings))
        values = (found.text, found.winnings_text, _text(winnings), *standings)
        return bool(self._count_winnings((keys.player(*owner), keys.wallet(*owner), board), values))

    def was_made_with(self, owner: Owner, idempotency_key: IdempotencyKey) -> bool:
        """Whether this very request made an entry in the last 24 hours."""
        key = keys.idempotency(keys.partition_for(*owner), idempotency_key.key)
        return bool(self._batched("GET", key) == idempotency_key.body.encode())

    def confirm(self, owner: Owner, change: Change) -> None:
        """Refuse unless enough replicas have this change."""
        field = reference_field(change)
        self._durability.confirm_field(keys.wallet(*owner), field, str(change.amount))

    def entries(self, owner: Owner, after: int = 0, count: int = PAGE) -> Iterator[StoredEntry]:
        """A wallet's entries in order, fetched `count` at a time as they are wanted."""
        while page := self._client.xrange(keys.wallet_stream(*owner), after + 1, count=count):
            yield from (_read_entry(fields[b"e"]) for _, fields in page)
            after = int(page[-1][0].partition(b"-")[0])

    def entries_before(self, owner: Owner, seq: int | None, count: int) -> Iterator[StoredEntry]:
        """As `entries`, but newest first."""
        key = keys.wallet_stream(*owner)
        while page := self._client.xrevrange(key, "+" if seq is None else f"({seq}-0", count=count):
            yield from (_read_entry(fields[b"e"]) for _, fields in page)
            seq = int(page[-1][0].partition(b"-")[0])


def entries_at(
    client: Client, app: str, places: Sequence[EntryPlace]
) -> list[tuple[Owner, StoredEntry]]:
    """The entries that stand at these places, and whose they are."""
    owners, pipe = [Owner(app, it.player_id) for it in places], client.pipeline(transaction=False)
    for owner, place in zip(owners, places, strict=True):
        pipe.xrange(keys.wallet_stream(*owner), place.seq, place.seq)
    found = zip(owners, pipe.execute(), strict=True)
    return [(owner, _read_entry(fields[b"e"])) for owner, one in found for _, fields in one]


def _text(winnings: Winnings) -> bytes:
    return msgspec.json.encode(winnings) if winnings else b""


def _standings(owner: Owner, *wallets: StoredWallet) -> list[str]:
    return [str(Standing(it.chips, owner.player_id)) for it in wallets]
