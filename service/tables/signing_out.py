"""Ending a player's token, and with it the tokens of all their seats."""

import secrets
from contextlib import suppress
from dataclasses import dataclass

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
from service.tables.commands import Command
from service.tables.writing import Writer


@dataclass(frozen=True)
class _EndSeatToken(Command):
    player_id: str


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
        """End the token at every table, even if one refuses. The first refusal is raised last."""
        refusals = []
        for table_id in self._seats.candidates(Owner(ended.app, ended.player_id)):
            # However often the sweeper has to try, it reissues once at each table.
            once = IdempotencyKey(f"{ended.request_id}:{table_id}", "-")
            command = _EndSeatToken(table_id, ended.player_id, idempotency_key=once)
            try:
                with suppress(_NoSeat):
                    self._writer.execute(command, _cause_of_ending)
            except Refusal as refusal:
                # The lobby can list a table that Redis has lost.
                if refusal.code != "not_found":
                    refusals.append(refusal)
        if refusals:
            raise refusals[0]


def _cause_of_ending(command: _EndSeatToken, loaded: Loaded, at: int) -> Cause:
    seat = loaded.table.seat_of(command.player_id)
    if seat is None or seat.bot:
        raise _NoSeat
    return Cause("operator", None, ReissueToken(command.player_id))
