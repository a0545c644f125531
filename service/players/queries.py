"""Reading about players: their seats, their wallets' entries, and the leaderboard."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import msgspec
from msgspec import Struct

from service.auth.sealing import Sealer
from service.books.books import LEDGER_WAIT_SECONDS, Books
from service.books.models.lobby import Listing
from service.players.leaderboard import Standing, Standings
from service.players.profiles import Players
from service.players.wallet_state import Owner, StoredEntry, Wallet, WalletReason
from service.players.wallet_streams import WalletStreams
from service.players.wallets import Wallets
from service.rules.instants import to_instant
from service.rules.refusals import Refusal, bad_field
from service.rules.terms import Instant
from service.store.connection import StoreError

MOST_SEATS_LISTED = 200


class PlayerSeat(Struct):
    """A seat that a player has now. `room` is null at a table that was made by hand."""

    table_id: str
    seat: int
    room: str | None


class Player(Struct):
    """A player, and their seats at the app's newest 200 tables where they have one."""

    player_id: str
    name: str | None
    seats: list[PlayerSeat]


class WalletView(Struct):
    """`at_tables` is what was bought in at seats that are not yet cashed out."""

    player_id: str
    balance: int
    at_tables: int


class WalletEntry(Struct):
    """Chips into a wallet or, if `amount` is negative, out of it; and the `balance` after that.
    Except in an adjustment, `reference` is that of the buy-in in the table's ledger."""

    id: str
    at: Instant
    amount: int
    balance: int
    reason: WalletReason
    reference: str
    table_id: str | None


class WalletEntryPage(Struct):
    """Entries, oldest first."""

    entries: list[WalletEntry]
    next_cursor: str | None


class RankedPlayer(Struct):
    """`chips` is a wallet's `balance` and `at_tables`. To a player token, `player_id` is null in
    every row but its own."""

    rank: int
    player_id: str | None
    name: str | None
    chips: int


class Leaderboard(Struct):
    """Wallets, the richest first. Equal ones take consecutive ranks."""

    players: list[RankedPlayer]
    next_cursor: str | None


def wallet_view(owner: Owner, wallet: Wallet) -> WalletView:
    return WalletView(owner.player_id, wallet.balance, wallet.at_tables)


class PlayerQueries:
    """Answers the routes that read players, wallets and the leaderboard."""

    def __init__(
        self,
        players: Players,
        wallets: Wallets,
        wallet_streams: WalletStreams,
        standings: Standings,
        books: Books,
        sealer: Sealer,
    ) -> None:
        self._players = players
        self._wallets = wallets
        self._wallet_streams = wallet_streams
        self._standings = standings
        self._books = books
        self._sealer = sealer

    def player(self, owner: Owner) -> Player:
        if not self._books.caught_up(LEDGER_WAIT_SECONDS):
            detail = "The lobby is behind. If this lasts, check that the projector is running."
            raise Refusal("projection_behind", detail)
        listing = Listing(player_id=owner.player_id)
        seats = [
            PlayerSeat(table.id, it.seat, table.room)
            for table in self._books.lobby(owner.app, listing, None, MOST_SEATS_LISTED).tables
            for it in table.seats
            if it.player_id == owner.player_id
        ]
        return Player(owner.player_id, self._players.name(owner), seats)

    def wallet(self, owner: Owner) -> WalletView:
        """A wallet, with any cash-out that is due. If that cannot be written, as it stands."""
        with suppress(StoreError, Refusal):
            return wallet_view(owner, self._wallets.settle(owner))
        return wallet_view(owner, self._wallet_streams.read(owner).wallet)

    def entry_page(self, owner: Owner, after: int, limit: int) -> WalletEntryPage:
        found = list(islice(self._wallet_streams.entries(owner, after, limit + 1), limit + 1))
        cursor = str(found[limit - 1].seq) if len(found) > limit else None
        return WalletEntryPage([_entry(owner, each) for each in found[:limit]], cursor)

    def all_entries(self, owner: Owner, after: int) -> Iterator[WalletEntry]:
        return (_entry(owner, each) for each in self._wallet_streams.entries(owner, after))

    def leaderboard(
        self, app: str, only_id: str | None, cursor: str | None, limit: int
    ) -> Leaderboard:
        """A page of the leaderboard. With `only_id`, no other id is in it, or in its cursor."""
        rank, after = self._resume(app, cursor) if cursor else (0, None)
        found = self._standings.page(app, after, limit + 1)
        page = found[:limit]
        names = self._players.names(app, [it.player_id for it in page])
        players = [
            RankedPlayer(n, who if only_id in (None, who) else None, name, chips)
            for n, ((chips, who), name) in enumerate(zip(page, names, strict=True), rank + 1)
        ]
        if len(found) <= limit:
            return Leaderboard(players, None)
        onward = msgspec.json.encode((app, rank + limit, page[-1]))
        return Leaderboard(players, self._sealer.seal(onward).rstrip("="))

    def _resume(self, app: str, cursor: str) -> tuple[int, Standing]:
        text = self._sealer.unseal(cursor + "=" * (-len(cursor) % 4))
        with suppress(msgspec.DecodeError):
            of_app, rank, after = msgspec.json.decode(text or b"", type=tuple[str, int, Standing])
            if of_app == app:
                return rank, after
        raise bad_field("cursor", "Must be a `next_cursor` of this leaderboard.")


def _entry(owner: Owner, stored: StoredEntry) -> WalletEntry:
    change = stored.change
    return WalletEntry(
        id=f"{owner.player_id}:{stored.seq}",
        at=to_instant(stored.at),
        amount=change.amount,
        balance=stored.balance,
        reason=change.reason,
        reference=change.reference,
        table_id=change.table_id,
    )
