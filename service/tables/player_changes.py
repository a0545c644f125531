"""Changes to a player that must reach their tables too: signing out, limits, names and erasure.

Each writes the player first, and queues a follow-up in the same step. It then does that work
itself, so that its answer is true at once. The sweeper finishes whatever was cut short.
"""

import secrets

from service import clock
from service.books.statements import Statements
from service.players.limits import PlayerLimits, StoredLimits
from service.players.profiles import Players
from service.players.wallet_state import Owner
from service.players.wallets import Wallets
from service.rules.refusals import Refusal
from service.rules.seating import check_player_id
from service.store import keys
from service.store.coordination.locks import busy
from service.store.durability import Durability
from service.store.events.follow_ups import FollowUps, Renamed, TokenEnded, member
from service.tables.player_seats import PlayerSeats


class PlayerChanges:
    """The use cases that change a player and their seats together."""

    def __init__(
        self,
        players: Players,
        limits: PlayerLimits,
        wallets: Wallets,
        seats: PlayerSeats,
        statements: Statements,
        follow_ups: FollowUps,
        durability: Durability,
    ) -> None:
        self._players = players
        self._limits = limits
        self._wallets = wallets
        self._seats = seats
        self._statements = statements
        self._follow_ups = follow_ups
        self._durability = durability

    def sign_out(self, owner: Owner) -> None:
        """The player's own token goes first, so that it cannot fetch a seat's new one."""
        ended = TokenEnded(*owner, secrets.token_hex(8))
        self._players.end_token(owner, member(ended), clock.now())
        self._players.confirm_token(owner, None)
        self._seats.end_tokens(ended)
        self._follow_ups.remove(keys.partition_for(*owner), member(ended))

    def set_limits(
        self, owner: Owner, asked: dict[str, int | None], key_id: str | None, note: str | None
    ) -> StoredLimits:
        limits = self._limits.change(owner, asked, key_id, note)
        self.unseat_if_blocked(owner)
        return limits

    def unseat_if_blocked(self, owner: Owner) -> None:
        if self._limits.of(owner).block():
            self._seats.remove(owner)

    def rename(self, owner: Owner, name: str) -> None:
        check_player_id(owner.player_id)
        renamed = Renamed(*owner, secrets.token_hex(8))
        with self._durability.of_any_write():
            if self._players.set_name(owner, name, renamed):
                self._seats.rename(owner)
                self._follow_ups.remove(keys.partition_for(*owner), member(renamed))

    def erase_name(self, owner: Owner) -> None:
        with self._durability.of_any_write():
            self._players.erase_name(owner)
            self._statements.erase_name(*owner)

    def erase(self, owner: Owner) -> None:
        """Erase a player who has no seat and no chips. If it fails half way, send it again."""
        with self._durability.of_any_write():
            if tables := self._seats.tables(owner):
                detail = (
                    f"The player has a seat at {tables[0]}. Remove them, and let the round end."
                )
                raise Refusal("player_in_use", detail)
            found = self._wallets.settle(owner)
            if found.wallet.chips:
                detail = (
                    f"The player has {found.chips:,} chips. Take them with an adjustment first."
                )
                raise Refusal("player_in_use", detail)
            if not self._players.erase(owner, found):
                raise busy()
            self._statements.erase_name(*owner)
