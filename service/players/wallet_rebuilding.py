"""Recomputing a wallet from its entries, to check or repair what is stored beside them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import msgspec

from service.players.adjustment_totals import AdjustmentTotals
from service.players.leaderboard import Standing
from service.players.listing import UNRANKED
from service.players.wallet_index import rows_of
from service.players.wallet_state import DayLoss, Owner, Wallet, Winnings
from service.players.wallet_streams import (
    DAY_LOSS,
    STATE,
    WINNINGS,
    StoredWallet,
    WalletStreams,
    reference_field,
)
from service.store import keys
from service.store.connection import Client, WatchError, master_of, watching
from service.store.events.follow_ups import OpenDebit, member
from service.store.events.streams import PAGE


class WalletComparison(NamedTuple):
    """How a wallet differs from its entries. If they are `damaged`, nothing is mended."""

    owner: Owner
    differences: list[str]
    damaged: bool = False


class _Damaged(Exception):
    pass


class _Fold:
    """The wallet that the entries give so far, its hash's fields and its rows in the index."""

    def __init__(self, streams: WalletStreams, owner: Owner) -> None:
        self._streams = streams
        self.owner = owner
        self.wallet, self.day_loss = Wallet(), DayLoss()
        self.fields: dict[bytes, bytes] = {}
        self.rows: list[str] = []

    def read_on(self, most: int | None = None) -> None:
        for entry in islice(self._streams.entries(self.owner, self.wallet.seq), most):
            self.wallet = wallet = self.wallet.after(entry.change, entry.at)
            if (wallet.seq, wallet.balance) != (entry.seq, entry.balance) or wallet.balance < 0:
                raise _Damaged(f"entry {entry.seq} does not follow from those before it.")
            self.fields[reference_field(entry.change).encode()] = str(entry.change.amount).encode()
            self.rows += rows_of(self.owner, entry)
            self.day_loss = self.day_loss.after(entry.change, entry.at)
        if self.day_loss.day:
            self.fields[DAY_LOSS.encode()] = msgspec.json.encode(self.day_loss)
        if self.fields:
            self.fields[STATE.encode()] = msgspec.json.encode(self.wallet)


class WalletReconciler:
    """Compares each wallet's stored state and rank with its entries, and can repair them."""

    def __init__(self, client: Client, streams: WalletStreams) -> None:
        self._client = client
        self._streams = streams

    def everything(self, *, repair: bool) -> Iterator[WalletComparison]:
        for partition in keys.PARTITIONS:
            standings = self._standings(partition)
            stored = (self._names(partition, kind) for kind in ("wallet_log", "wallet"))
            owners = {Owner(*name.split(":", 1)) for names in stored for name in names}
            for owner in sorted(owners | standings.keys()):
                yield self.compare(owner, standings[owner], repair=repair)

    def totals(self, *, repair: bool) -> set[str]:
        """The apps whose totals of adjustments differed from the entries."""
        return {
            app
            for partition in keys.PARTITIONS
            for app in self._names(partition, "wallets")
            | self._names(partition, "adjustment_totals")
            if AdjustmentTotals(self._client).reconcile(partition, app, repair=repair)
        }

    def compare(
        self, owner: Owner, standings: Sequence[str] = (), *, repair: bool = False
    ) -> WalletComparison:
        """`standings` are the rows that the owner was seen to have on the leaderboard."""
        fold = _Fold(self._streams, owner)
        try:
            # Read the entries before WATCH. A wallet in play would change during so long a read,
            # and the transaction would never succeed.
            state_is_right = self._state_is_right(fold)
            wrong = self._reconcile(fold, state_is_right, standings, repair)
            if not self._is_indexed(fold, repair):
                wrong.append("place in the audits' index")
        except (_Damaged, msgspec.DecodeError) as error:
            return WalletComparison(owner, [f"Its entries are damaged: {error}"], damaged=True)
        return WalletComparison(owner, [f"Its {part} is wrong." for part in wrong])

    def _state_is_right(self, fold: _Fold) -> bool:
        """Whether the wallet's hash agrees with its entries. If so, later appends keep it right."""
        key, stream = keys.wallet(*fold.owner), keys.wallet_stream(*fold.owner)
        transaction = master_of(self._client, key).pipeline()
        stored, length = transaction.hgetall(key).xlen(stream).execute()
        fold.read_on(length)
        if _seq_of(stored.get(STATE.encode())) > length:
            raise _Damaged(f"they end at entry {length}, and the wallet has had more.")
        winnings = stored.pop(WINNINGS.encode(), None)
        return stored == fold.fields and _winnings(winnings, fold.wallet) is not None

    def _is_indexed(self, fold: _Fold, repair: bool) -> bool:
        """Whether each entry had its rows. None is ever removed, so a repair needs no WATCH."""
        key = keys.wallet_index(keys.partition_for(*fold.owner), fold.owner.app)
        rows, whole = iter(fold.rows), True
        while page := list(islice(rows, PAGE)):
            if any(score != 0 for score in self._client.zmscore(key, page)):
                whole = False
                if repair:
                    self._client.zadd(key, dict.fromkeys(page, 0))
        return whole

    def _reconcile(
        self, fold: _Fold, state_is_right: bool, standings: Sequence[str], repair: bool
    ) -> list[str]:
        """The parts that differ from the entries, at a moment when none is added."""
        watched = [key(*fold.owner) for key in (keys.wallet_stream, keys.wallet, keys.player)]
        while True:
            with watching(self._client, *watched) as transaction, suppress(WatchError):
                fold.read_on()
                repairs = self._repairs(fold, state_is_right, standings)
                transaction.multi()
                for commands in repairs.values() if repair else ():
                    for command in commands:
                        transaction.execute_command(*command)
                transaction.execute()
                return list(repairs)

    def _repairs(
        self, fold: _Fold, state_is_right: bool, standings: Sequence[str]
    ) -> dict[str, list[tuple[object, ...]]]:
        """For each part that differs from the entries, the commands that put it right."""
        owner, wallet, client = fold.owner, fold.wallet, self._client
        partition, key = keys.partition_for(*owner), keys.wallet(*owner)
        board, index = keys.leaderboard(partition, owner.app), keys.wallets(partition, owner.app)
        # Winnings do not follow from the entries. Any that are dropped return with the next round.
        winnings = _winnings(client.hget(key, WINNINGS), wallet) or {}
        chips = StoredWallet(wallet, fold.day_loss, winnings).chips
        standing, queue = str(Standing(chips, owner.player_id)), keys.follow_ups(partition)
        ranked = wallet.seq and not client.hexists(keys.player(*owner), UNRANKED)
        repairs: dict[str, list[tuple[object, ...]]] = defaultdict(list)
        if not state_is_right:
            fields = [
                *fold.fields.items(),
                *[(WINNINGS, msgspec.json.encode(winnings))] * bool(winnings),
            ]
            repairs["state"] += [("DEL", key), *(("HSET", key, *it) for it in fields)]
        for row in standings:
            if (row != standing or not ranked) and client.zscore(board, row) is not None:
                repairs["rank"].append(("ZREM", board, row))
        if ranked and client.zscore(board, standing) != 0:
            repairs["rank"].append(("ZADD", board, 0, standing))
        if wallet.seq and not client.sismember(index, owner.player_id):
            repairs["listing"].append(("SADD", index, owner.player_id))
        wanted = [member(OpenDebit(*owner, debit_id)) for debit_id in wallet.debits]
        for queued, due in zip(wanted, wanted and client.zmscore(queue, wanted), strict=True):
            if due is None:
                repairs["follow-up"].append(("ZADD", queue, 0, queued))
        return repairs

    def _standings(self, partition: int) -> dict[Owner, list[str]]:
        found = defaultdict(list)
        for app in self._names(partition, "leaderboard"):
            for row, _ in self._client.zscan_iter(keys.leaderboard(partition, app), count=1000):
                found[Owner(app, row.decode().rpartition(" ")[2])].append(row.decode())
        return found

    def _names(self, partition: int, kind: str) -> set[str]:
        prefix = keys.all_of(partition, kind)
        found = master_of(self._client, prefix).scan_iter(prefix + "*", count=10_000)
        return {key.decode().removeprefix(prefix) for key in found}


def _winnings(text: bytes | None, wallet: Wallet) -> Winnings | None:
    """None if they are damaged."""
    with suppress(msgspec.DecodeError):
        winnings = msgspec.json.decode(text or b"{}", type=Winnings)
        if winnings.keys() <= wallet.debits.keys():
            return winnings
    return None


def _seq_of(state: bytes | None) -> int:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(state or b"", type=Wallet).seq
    return 0
