"""Reading about players: finding them, their seats, and the leaderboard."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec import Struct

from service.auth.sealing import Sealer
from service.books.books import LEDGER_WAIT_SECONDS, Books
from service.books.models.lobby import Listing
from service.players.leaderboard import Standing, Standings
from service.players.limits import LIMIT_FIELDS, Limits, StoredLimits
from service.players.listing import NAME, SEAT_NAME, UNRANKED
from service.players.profiles import Players
from service.players.search import Listed, PlayerSearch
from service.players.wallet_state import Owner
from service.players.wallet_streams import WALLET_FIELDS, StoredWallet
from service.rules.instants import to_instant
from service.rules.refusals import Refusal, bad_field
from service.rules.terms import Instant
from service.store import keys
from service.store.connection import Client

MOST_SEATS_LISTED = 200


class PlayerSeat(Struct):
    """A seat that a player has now. `room` is null at a table that was made by hand."""

    table_id: str
    seat: int
    room: str | None


class ListedPlayer(Struct):
    """`name` is the player's own, or else the last that they were seated under. `chips` is their
    wallet's `balance` and `in_play`. `last_played_at` is when they last won, lost or tied."""

    player_id: str
    name: str | None
    chips: int
    last_played_at: Instant | None
    limits: Limits


class PlayerPage(Struct):
    """Players, the latest to play first; and then those who never have, the newest first."""

    players: list[ListedPlayer]
    next_cursor: str | None


class Player(Struct):
    """A player, and their seats at the app's newest 200 tables where they have one. `rank` is null
    if they are not on the leaderboard. The rest is as in the list of players."""

    player_id: str
    name: str | None
    seats: list[PlayerSeat]
    chips: int
    rank: int | None
    last_played_at: Instant | None
    limits: Limits


class RankedPlayer(Struct):
    """`chips` is a wallet's `balance` and `in_play`. To a player token, `player_id` is null in
    every row but its own."""

    rank: int
    player_id: str | None
    name: str | None
    chips: int


class Leaderboard(Struct):
    """Wallets, the richest first. Equal ones share a rank, as in 1, 2, 2, 4."""

    players: list[RankedPlayer]
    next_cursor: str | None


class _Described(NamedTuple):
    row: ListedPlayer
    ranked: bool


class PlayerQueries:
    """Answers the routes that read players and the leaderboard."""

    def __init__(self, client: Client, players: Players, books: Books, sealer: Sealer) -> None:
        self._client = client
        self._players = players
        self._search = PlayerSearch(client)
        self._standings = Standings(client)
        self._books = books
        self._sealer = sealer

    def search(self, app: str, query: str, cursor: str | None, limit: int) -> PlayerPage:
        score, _, player_id = (cursor or "").partition("~")
        after = Listed(int(score), player_id) if cursor else None
        found = self._search.find(app, query, after, limit + 1)
        page = found[:limit]
        onward = f"{page[-1].score}~{page[-1].player_id}" if len(found) > limit else None
        return PlayerPage([it.row for it in self._described(app, page)], onward)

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
        listed = self._search.by_id(*owner) or Listed(0, owner.player_id)
        [(row, ranked)] = self._described(owner.app, [listed])
        rank = self._standings.rank(owner.app, row.chips) if ranked else None
        return Player(
            row.player_id, row.name, seats, row.chips, rank, row.last_played_at, row.limits
        )

    def leaderboard(
        self, app: str, only_id: str | None, cursor: str | None, limit: int
    ) -> Leaderboard:
        """A page of the leaderboard. With `only_id`, no other id is in it, or in its cursor."""
        passed, after = self._resume(app, cursor) if cursor else (0, None)
        found = self._standings.page(app, after, limit + 1)
        page, players = found[:limit], []
        names = self._players.names(app, [it.player_id for it in page])
        ranks = {after.chips: self._standings.rank(app, after.chips)} if after else {}
        for place, ((chips, who), name) in enumerate(zip(page, names, strict=True), passed + 1):
            shown_id = who if only_id in (None, who) else None
            players.append(RankedPlayer(ranks.setdefault(chips, place), shown_id, name, chips))
        if len(found) <= limit:
            return Leaderboard(players, None)
        onward = msgspec.json.encode((app, passed + limit, page[-1]))
        return Leaderboard(players, self._sealer.seal(onward).rstrip("="))

    def _described(self, app: str, players: Sequence[Listed]) -> list[_Described]:
        pipe = self._client.pipeline(transaction=False)
        for it in players:
            pipe.hmget(keys.player(app, it.player_id), NAME, SEAT_NAME, UNRANKED, *LIMIT_FIELDS)
            pipe.hmget(keys.wallet(app, it.player_id), WALLET_FIELDS)
        replies = pipe.execute()
        return list(map(_describe, players, replies[::2], map(StoredWallet.parse, replies[1::2])))

    def _resume(self, app: str, cursor: str) -> tuple[int, Standing]:
        text = self._sealer.unseal(cursor + "=" * (-len(cursor) % 4))
        with suppress(msgspec.DecodeError):
            of_app, passed, after = msgspec.json.decode(text or b"", type=tuple[str, int, Standing])
            if of_app == app:
                return passed, after
        raise bad_field("cursor", "Must be a `next_cursor` of this leaderboard.")


def _describe(listed: Listed, profile: list[bytes | None], wallet: StoredWallet) -> _Described:
    own_name, seat_name, unranked, *limits = profile
    name, played = own_name or seat_name, listed.last_played_at
    row = ListedPlayer(
        player_id=listed.player_id,
        name=name.decode() if name else None,
        chips=wallet.chips,
        last_played_at=to_instant(played) if played else None,
        limits=StoredLimits.parse(limits).shown(),
    )
    return _Described(row, ranked=bool(wallet.text) and not unranked)
