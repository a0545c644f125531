"""Ending a player's token, and with it the tokens of all their seats."""

import secrets
from contextlib import suppress
from functools import partial

from service import clock
from service.players.profiles import Players
from service.players.seats import SeatFinder
from service.players.wallet_state import Owner
from service.rules.actions import Cause, ReissueToken
from service.rules.refusals import Refusal
from service.store import keys
from service.store.events.follow_ups import FollowUps, TokenEnded, member
from service.store.events.streams import IdempotencyKey
from service.tables.cache import Loaded
from service.tables.writing import Command, Writer


class _NoSeat(Refusal):
    def __init__(self) -> None:
        super().__init__("player_not_seated", "The player has no seat here.")


class SignOuts:
    """Ends a player's tokens. A seat's is ended by a reissue whose new token goes to nobody."""

    def __init__(
        self, players: Players, seats: SeatFinder, writer: Writer, follow_ups: FollowUps
    ) -> None:
        self._players = players
        self._seats = seats
        self._writer = writer
        self._follow_ups = follow_ups

    def sign_out(self, owner: Owner) -> None:
        """The player's own token goes first, so that it cannot fetch a seat's new one."""
        ended = TokenEnded(*owner, secrets.token_hex(8))
        self._players.end_token(owner, member(ended), clock.now())
        self._players.confirm_token(owner, None)
        self.end_seat_tokens(ended)
        self._follow_ups.remove(keys.partition_for(*owner), member(ended))

    def end_seat_tokens(self, ended: TokenEnded) -> None:
        """A table that refuses does not spare the others. Its refusal is raised at the end."""
        cause, refusals = partial(_reissue, ended.player_id), []
        for table_id in self._seats.candidates(Owner(ended.app, ended.player_id)):
            # However often the sweeper has to try, it reissues once at each table.
            once = IdempotencyKey(f"{ended.request_id}:{table_id}", "-")
            try:
                with suppress(_NoSeat):
                    self._writer.execute(table_id, Command(cause, once))
            except Refusal as refusal:
                # The lobby can list a table that Redis has lost.
                if refusal.code != "not_found":
                    refusals.append(refusal)
        if refusals:
            raise refusals[0]


def _reissue(player_id: str, loaded: Loaded, at: int) -> Cause:
    seat = loaded.table.seat_of(player_id)
    if seat is None or seat.bot:
        raise _NoSeat
    return Cause("operator", None, ReissueToken(player_id))
