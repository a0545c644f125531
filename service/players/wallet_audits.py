"""Comparing wallets with the logs of wallet tables.

They lie in different slots, so a Redis that loses writes can lose one half of a buy-in or cash-out.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from msgspec import Struct

from service.log.commits import Head, read_event
from service.players.wallet_index import WalletIndex
from service.players.wallet_rebuilding import WalletReconciler
from service.players.wallet_state import Change, Owner, StoredEntry
from service.players.wallet_streams import WalletStreams
from service.players.wallets import Wallets
from service.rules.events import ChipsMoved, SeatLeft, TableCreated
from service.rules.terms import PLAYER
from service.store.events.feeds import Feeds
from service.store.events.streams import APP, Streams
from service.store.ranges import Period

_MOST_LISTED = 100


class WalletMismatch(Struct):
    """Where a wallet disagrees with a table's log or, with a null `table_id`, with its entries."""

    player_id: str
    table_id: str | None
    detail: str


class WalletAudit(Struct):
    """How many wallets were `checked`, how many `mismatches` they have, and the `first` 100."""

    checked: int
    mismatches: int
    first: list[WalletMismatch]


@dataclass
class _Sitting:
    # By reference.
    buy_ins: dict[str, int] = field(default_factory=dict)
    cashed_out: int | None = None


class _Sittings:
    """The sittings of one table, by player, as far as its log has been read."""

    def __init__(self, streams: Streams, table_id: str) -> None:
        self._streams = streams
        self.table_id = table_id
        self._seq = 0
        self.of_player: dict[str, list[_Sitting]] = defaultdict(lambda: [_Sitting()])

    def read_to(self, head: Head) -> "_Sittings":
        for commit in self._streams.commits(self.table_id, self._seq, head.seq):
            for seq, body in enumerate(commit.bodies, commit.first_seq):
                event = read_event(body) if body.type in ("chips_moved", "seat_left") else None
                if isinstance(event, ChipsMoved) and event.reason == "buy_in":
                    sitting = self.of_player[event.payee.removeprefix(PLAYER)][-1]
                    sitting.buy_ins[event.reference or f"of event {seq}"] = event.amount
                elif isinstance(event, SeatLeft):
                    self.of_player[event.player_id][-1].cashed_out = event.cashed_out
                    self.of_player[event.player_id].append(_Sitting())
            self._seq = commit.head.seq
        return self

    def ended(self, player_id: str, reference: str) -> bool:
        sittings = self.of_player.get(player_id, ())
        return any(reference in it.buy_ins and it.cashed_out is not None for it in sittings)


class WalletAuditor:
    """Finds buy-ins and cash-outs on which a wallet and a table's log disagree."""

    def __init__(
        self,
        wallets: Wallets,
        wallet_streams: WalletStreams,
        index: WalletIndex,
        reconciler: WalletReconciler,
        streams: Streams,
        feeds: Feeds,
    ) -> None:
        self._wallets = wallets
        self._wallet_streams = wallet_streams
        self._index = index
        self._reconciler = reconciler
        self._streams = streams
        self._feeds = feeds

    def audit(self, app: str, heads: Mapping[str, Head], period: Period | None) -> WalletAudit:
        """Check the wallets that played at these tables, and any that changed in the period.

        The logs are read first. A debit comes before its buy-in, so it is then sure to be seen.
        """
        tables = {
            table_id: _Sittings(self._streams, table_id).read_to(head)
            for table_id, head in heads.items()
            if self._has_wallet(table_id)
        }
        played: dict[Owner, list[_Sittings]] = defaultdict(list)
        for table in tables.values():
            for player_id in table.of_player:
                played[Owner(app, player_id)].append(table)
        owners = {*played, *self._listed(app, tables, period)}
        audit = WalletAudit(len(owners), 0, [])
        for owner in sorted(owners):
            for table_id, detail in self._mismatches(owner, played[owner], tables, period):
                audit.mismatches += 1
                if len(audit.first) < _MOST_LISTED:
                    audit.first.append(WalletMismatch(owner.player_id, table_id, detail))
        return audit

    def _listed(self, app: str, tables: Iterable[str], period: Period | None) -> Iterator[Owner]:
        if period == Period():
            yield from self._index.everyone(app)
        elif period:
            yield from self._index.changed_in(app, period)
        # A log that has lost a whole sitting no longer names its player.
        for table_id in tables:
            yield from self._index.cashed_out_at(app, table_id)

    def _has_wallet(self, table_id: str) -> bool:
        [first] = self._streams.commits_at([(table_id, 1)])
        created = read_event(first.bodies[0])
        return isinstance(created, TableCreated) and bool(created.options.get("wallet"))

    def _mismatches(
        self,
        owner: Owner,
        played: list[_Sittings],
        tables: Mapping[str, _Sittings],
        period: Period | None,
    ) -> Iterator[tuple[str | None, str]]:
        if differences := self._reconciler.compare(owner).differences:
            yield None, f"{' '.join(differences)} Run `vingtun rebuild`."
            return
        # Credit what is due first, so that a cash-out the sweeper has not reached is not reported.
        self._wallets.settle(owner)
        entries = list(self._wallet_streams.entries(owner))
        debits = {it.change.reference: it.change for it in entries if it.change.reason == "buy_in"}
        closers = {debit_id: it.change for it in entries for debit_id in it.change.closes}
        for table in played:
            for sitting in table.of_player[owner.player_id]:
                yield from ((table.table_id, it) for it in _unmatched(sitting, debits, closers))
        for entry in entries:
            if self._is_cash_out_without_sitting(owner, entry, tables, period):
                detail = f"Entry {entry.seq} is a cash-out of {entry.change.amount:,}"
                yield entry.change.table_id, f"{detail}, and the table's log has no such end."

    def _is_cash_out_without_sitting(
        self,
        owner: Owner,
        entry: StoredEntry,
        tables: Mapping[str, _Sittings],
        period: Period | None,
    ) -> bool:
        change = entry.change
        if change.reason != "cash_out" or change.table_id is None:
            return False
        table = tables.get(change.table_id)
        if table is None:
            wanted = period is not None and period.holds(entry.at)
            return wanted and not any(self._streams.metadata(change.table_id, [APP]))
        if not table.ended(owner.player_id, change.reference):
            # It may have ended since the log was read.
            head = self._feeds.head(table.table_id)
            table = _Sittings(self._streams, table.table_id).read_to(head)
        return not table.ended(owner.player_id, change.reference)


def _unmatched(
    sitting: _Sitting, debits: Mapping[str, Change], closers: Mapping[str, Change]
) -> Iterator[str]:
    for reference, amount in sitting.buy_ins.items():
        debit, closer = debits.get(reference), closers.get(reference)
        if debit is None or debit.amount != -amount:
            yield f"The buy-in {reference}, of {amount:,}, has no such debit in the wallet."
        elif closer and closer.reason == "refund":
            yield f"The buy-in {reference}, of {amount:,}, reached the table and was refunded too."
    ends = {closers[reference] for reference in sitting.buy_ins if reference in closers}
    credited = sum(end.amount for end in ends if end.reason == "cash_out")
    if sitting.cashed_out not in (None, credited):
        yield f"A sitting was cashed out for {sitting.cashed_out:,}; the wallet got {credited:,}."
